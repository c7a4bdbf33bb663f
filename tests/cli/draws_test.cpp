// Draws as other tools save them.
#include "host/io/output/read_draws.hpp"
#include "tests/cli/fixture.hpp"

namespace manychain::test::draws {
namespace {

using Chains = std::vector<std::vector<double>>;

class DrawsTest : public CliTest {};

TEST_F(DrawsTest, EveryLayoutGivesTheSameChains) {
  for (const char* content : {
           "chain,draw,a\n0,0,1.125\n1,0,3\n0,1,2\n1,1,4\n",
           "\"\",\"a\",\".chain\",\".iteration\",\".draw\"\n\"1\",2,1,2,2\n\"2\",1.125,1,1,1\n\"3\",3,2,1,3\n\"4\",4,2,"
           "2,4\n",
           "Iteration;Chain;a\n1;chain:1;1,125\n2;chain:1;2\n1;chain:2;3\n2;chain:2;4\n",
           "chain__,iter__,draw__,stepsize__,a\n1.0,1,1,0.5,1.125\n1.0,2,2,0.5,2\n2.0,1,3,0.7,3\n2.0,2,4,0.7,4\n",
           "iteration,a\n1,1.125\n2,2\n1,3\n2,4\n",
           ",a\n0,1.125\n1,2\n0,3\n1,4\n",
           "\"a\" \"chain\"\n\"1\" 1.125 1\n\"2\" 2 1\n\"3\" 3 2\n\"4\" 4 2\n",
           "# save_warmup = 1\nenergy__,a\n0,9\n# Adaptation terminated\n# 1, 1\n0,1.125\n0,2\n# \n#  Elapsed: 1\n"
           "# id = 2\nenergy__,a\n0,9\n# Adaptation terminated\n0,3\n0,4\n# Elapsed\n",
       }) {
    SCOPED_TRACE(content);
    const std::vector<output::Column> columns = output::read_draws(file("d.csv", content));
    ASSERT_EQ(columns.size(), 1);
    EXPECT_EQ(columns[0].name, "a");
    EXPECT_EQ(columns[0].chains, (Chains{{1.125, 2}, {3, 4}}));
  }
}

TEST_F(DrawsTest, AModelMayHaveAVariableCalledChain) {
  for (const char* content : {".chain,chain\n1,1\n1,2\n", "chain\n1\n2.5\n"}) {
    const std::vector<output::Column> columns = output::read_draws(file("d.csv", content));
    EXPECT_EQ(columns.at(0).name, "chain");
    EXPECT_EQ(columns.at(0).chains.size(), 1);
  }
}

TEST_F(DrawsTest, AModelMayHaveAVariableCalledDraws) {
  for (const char* content :
       {"draws,p\n8,.1\n7,.2\n3,.3\n8,.4\n", "chain,draw,p\n1,8,.1\n1,7,.2\n1,3,.3\n1,9,.4\n",
        "iter,p\n5,.1\n5,.2\n5,.3\n5,.4\n", "iteration,draws,p\n1,2,.1\n2,0,.2\n3,1,.3\n4,1,.4\n"}) {
    const std::vector<output::Column> columns = output::read_draws(file("d.csv", content));
    ASSERT_EQ(columns.size(), 2) << content;
    EXPECT_EQ(columns[1].chains, (Chains{{.1, .2, .3, .4}})) << content;
  }
}

TEST_F(DrawsTest, IterationsThatBeginAgainAreRefused) {
  std::string content = "chain,iteration,a\n";
  for (const int last : {10, 30}) {
    for (int i = 1; i <= last; ++i) content += "1," + std::to_string(i) + ",0.5\n";
  }
  expect_refusal({"summary", file("d.csv", content)}, "this line repeats");
}

TEST_F(DrawsTest, ShuffledLinesAreStillSorted) {
  std::string content = "chain,draw,a\n";
  for (int i = 0; i < 20; ++i) content += "1," + std::to_string(7 * i % 20) + "," + std::to_string(7 * i % 20) + "\n";
  const std::vector<output::Column> columns = output::read_draws(file("d.csv", content));
  ASSERT_EQ(columns.size(), 1);
  EXPECT_EQ(columns[0].chains.at(0).size(), 20);
  EXPECT_TRUE(std::ranges::is_sorted(columns[0].chains.at(0)));
}

TEST_F(DrawsTest, RefusesWhatIsNotOneRunsChains) {
  expect_refusal({"summary", file("d.csv", ".chain,.iteration,i,b\n1,1,1,0.5\n1,1,2,7\n")},
                 "d.csv:3:1: error: this line repeats");
  expect_refusal({"summary", file("d.csv", "a,.log_weight\n1,0\n2,-9\n")}, "have weights");
  static_cast<void>(file("chain1.txt", "1 0.5\n2 0.7\n"));
  for (const char* stale : {"1 0.5\n2 0.7\n3 0.1\n", "11 0.5\n12 0.7\n"}) {
    static_cast<void>(file("chain2.txt", stale));
    expect_refusal({"summary", file("index.txt", "a 1 2\n")}, "chain2.txt:1:1: error: this chain has other iterations");
  }
}

}  // namespace
}  // namespace manychain::test::draws
