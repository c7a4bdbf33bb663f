// Reading and checking a transition matrix, and the exact answers.
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "host/markov/exact.hpp"
#include "tests/reading/refusal.hpp"

namespace manychain::test {
namespace {

using markov::Rows;
using testing::AllOf;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;
using Names = std::vector<std::string>;

markov::Matrix read_matrix(const std::string& content, Names* notes = nullptr) {
  Names ignored;
  return markov::read_matrix(*text::make_source("p.csv", content), notes != nullptr ? *notes : ignored);
}

std::string matrix_refusal(const std::string& content) {
  return refusal([&] { return read_matrix(content); });
}

markov::Distribution limit_of(const Rows& rows, int start = 0) {
  return markov::limit_from(rows, markov::closed_classes(rows), start);
}

TEST(MatrixFile, ReadsEveryLayoutAlike) {
  const Names numbers{"1", "2"};
  const Names words{"sun", "rain"};
  const std::vector<std::pair<std::string, Names>> files{
      {"0.5,0.5\n0.35,0.65\n", numbers},
      {"0,5;0,5\r\n0,35;0,65", numbers},
      {"\"0,5\",\"0,5\"\n\"0,35\",\"0,65\"\n", numbers},
      {"  .5   .5\n.35\t.65\n", numbers},
      {"# from numpy\n5.0e-01 5.0e-01\n3.5e-01 6.5e-01\n", numbers},
      {"1/2,1/2\n35%,65 %\n", numbers},
      {"Weather\n0.5,0.5,\n\n0.35,0.65,\n,,\n", numbers},
      {",,\n,0.5,0.5\n,0.35,0.65\n", numbers},
      {"0,1\n0.5,0.5\n0.35,0.65\n", {"0", "1"}},
      {",0,1\n0,0.5,0.5\n1,0.35,0.65\n", {"0", "1"}},
      {"state,1,2\n1,0.5,0.5\n2,0.35,0.65\n", numbers},
      {"\xEF\xBB\xBFsun,rain\n0.5,0.5\n0.35,0.65\n", words},
      {"sun\t0.5\t0.5\nrain\t0.35\t0.65\n", words},
      {"\"\",\"sun\",\"rain\"\n\"1\",0.5,0.5\n\"2\",0.35,0.65\n", words},
      {"\"sun\" \"rain\"\n\"sun\" 0.5 0.5\n\"rain\" 0.35 0.65\n", words},
      {"The weather;;\nfrom/to;sun;rain\nsun;0,5;0,5\nrain;0,35;0,65\n", words},
      {",rain,sun\nsun,0.5,0.5\nrain,0.65,0.35\n", words},
      {",Rain,SUN\nsun,0.5,0.5\nrain,0.65,0.35\n", words},
      {",to rain,to sun\nsun,0.5,0.5\nrain,0.65,0.35\n", words},
      {",sun,wet\nsun,0.5,0.5\nrain,0.35,0.65\n", words},
      {",S,R\nsun,0.5,0.5\nrain,0.35,0.65\n", words},
      {",V1,V2\nsun,0.5,0.5\nrain,0.35,0.65\n", words},
      {",wet.day,dry.day\ndry day,0.5,0.5\nwet day,0.65,0.35\n", {"dry day", "wet day"}},
      {",1,0\n0,0.5,0.5\n1,0.65,0.35\n", {"0", "1"}},
      {",1,2\n2,0.5,0.5\n1,0.65,0.35\n", {"2", "1"}},
      {",X1,X0\n0,0.5,0.5\n1,0.65,0.35\n", {"X0", "X1"}},
      {",A-,A+\nA+,0.5,0.5\nA-,0.65,0.35\n", {"A+", "A-"}},
      {",to A-,to A+\nA+,0.5,0.5\nA-,0.65,0.35\n", {"A+", "A-"}},
      {",to -,to +\n+,0.5,0.5\n-,0.65,0.35\n", {"+", "-"}},
      {",to >5,to <5\n<5,0.5,0.5\n>5,0.65,0.35\n", {"<5", ">5"}},
      {",A.,A..1\nA+,0.5,0.5\nA-,0.35,0.65\n", {"A+", "A-"}},
      {",X.1,X1\n-1,0.5,0.5\n1,0.35,0.65\n", {"X.1", "X1"}},
      {",X1,X2\n-2,0.5,0.5\n-1,0.35,0.65\n", {"X1", "X2"}},
      {",X1,X.1\n-1,0.5,0.5\n1,0.65,0.35\n", {"X.1", "X1"}},
  };
  for (const auto& [content, names] : files) {
    SCOPED_TRACE(content);
    const markov::Matrix matrix = read_matrix(content);
    EXPECT_EQ(matrix.names, names);
    EXPECT_EQ(matrix.rows, (Rows{{0.5, 0.5}, {0.35, 0.65}}));
  }
}

TEST(MatrixFile, TakesZerosAndOnesAsEntriesWhereThatMakesASquare) {
  EXPECT_EQ(read_matrix("0,1\n1,0\n").rows, (Rows{{0, 1}, {1, 0}}));
  EXPECT_EQ(read_matrix("1\n").rows, (Rows{{1}}));
  Names notes;
  EXPECT_EQ(read_matrix("0,1\n0,1\n1,0\n", &notes).rows, (Rows{{0, 1}, {1, 0}}));
  EXPECT_THAT(notes, ElementsAre(HasSubstr("p.csv:1: note: this row is taken as the names")));
}

TEST(MatrixFile, RescalesRoundedRowsAndSaysSo) {
  Names notes;
  const markov::Matrix matrix = read_matrix("0.333,0.333,0.333\n0.1,0.2,0.7\n0,0,1\n", &notes);
  EXPECT_DOUBLE_EQ(matrix.rows[0][0], 1.0 / 3);
  EXPECT_THAT(notes, ElementsAre(testing::EndsWith("rescaled: row 1 sums to 0.999")));
}

TEST(MatrixFile, NamesTheLineAndTheCauseOfAFault) {
  const std::vector<std::array<std::string, 3>> faults{
      {"a,b\n0.5,0.5\n0.3,0.6\n", "p.csv:3:1", "row 2 (`b`) sums to 0.9, not 1"},
      {"0.5,0.49\n0,1\n", "p.csv:1:1", "row 1 sums to 0.99"},
      {"0.5,0.35\n0.5,0.65\n", "row 1 sums to 0.85", "the columns sum to 1"},
      {"50,50\n35,65\n", "sums to 100", "percentages"},
      {"5,3\n2,7\n", "sums to 8", "counts"},
      {"0.5,0.5\n0,0\n", "row 2 sums to 0,", "1 on the diagonal"},
      {"0.5,0.5\n1.2,-0.2\n", "p.csv:2:5", "row 2, column 2 is -0.2"},
      {"0.5,0.5\nInf,0\n", "p.csv:2:1", "infinite"},
      {"1,\n0.5,0.5\n", "p.csv:1:3", "row 1, column 2 is missing"},
      {"0.5,0.5\nNA,1\n", "p.csv:2:1", "missing"},
      {"0.5,0.5\n0.35,O.65\n", "p.csv:2:6", "`O.65` in row 2 is not a number"},
      {"0.5,0.25,0.25\n0.5,0.25,0.25\n", "not square", "2 rows and 3 columns"},
      {"0.5,0.5\n0.5,0.5\n0.5,0.5\n", "not square", "3 rows and 2 columns"},
      {"a,b,state\n.5,.5,b\n0,1,a\n", "p.csv:2:7", "last column holds text"},
      {"1,0,0\n0.5,0.5\n0,0,1\n", "p.csv:2:1", "2 fields"},
      {"a,a\n1,0\n0,1\n", "p.csv:3", "two states are named `a`"},
      {",b,c\na,1,0\nb,0,1\n", "p.csv:3", "`b` names row 2 but column 1"},
      {",R,S\nsun,1,0\nrain,0,1\n", "p.csv:2", "no column is named `sun`"},
      {",AA,A\nA.,1,0\nAA.x,0,1\n", "p.csv:2", "no column is named `A.`"},
      {",up,down\n?,1,0\n!,0,1\n", "p.csv:2", "no column is named `?`"},
      {",a-,a+\nA+,1,0\nA-x,0,1\n", "p.csv:2", "no column is named `A+`"},
      {",wet,dry\nsun,1,0\nrain,0,1\n", "p.csv:2", "no column is named `sun`"},
      {",2,0\n1,1,0\n2,0,1\n", "p.csv:3", "`2` names row 2 but column 1"},
      {",S2,S1\n1,1,0\n2,0,1\n", "p.csv:2", "may count the rows"},
      {"\n\n", "p.csv:1", "empty"},
      {repeat("0.5,0.5\n", 3000), "3000 states", "2000"},
  };
  for (const auto& [content, first, second] : faults) {
    EXPECT_THAT(matrix_refusal(content), AllOf(HasSubstr(first), HasSubstr(second)));
  }
}

TEST(MatrixFile, DamagedFilesAreReadOrRefusedWithAPlace) {
  std::mt19937 engine(1);
  for (int i = 0; i < 3000; ++i) {
    const std::string message = matrix_refusal(damaged("Title\n\"\",\"a\",b\na,0.5,1/2\n\"b\",35%,0.65\n", engine));
    ASSERT_TRUE(message == kAccepted || message.starts_with("p.csv:")) << message;
  }
}

TEST(MatrixInMemory, IsCheckedToo) {
  const auto fault = [](const Rows& rows, const Names& names = {}) {
    return refusal([&] { return MarkovChain::from_rows(rows, names); });
  };
  EXPECT_THAT(fault({}), HasSubstr("0 states"));
  EXPECT_THAT(fault({{1, 0}, {1}}), HasSubstr("row 2 has 1 entry"));
  EXPECT_THAT(fault({{1}}, {"a", "b"}), HasSubstr("1 row, but 2 names"));
  EXPECT_THAT(fault({{1, 0}, {0.5, 0.6}}), HasSubstr("row 2 sums to 1.1"));
}

TEST(ExactAnswers, FindClosedClassesAndTheirPeriods) {
  // State 0 leads to an absorbing state and to loops of lengths 2 and 4.
  const Rows rows{{0.2, 0.2, 0.6, 0, 0, 0}, {0, 1, 0, 0, 0, 0}, {0, 0, 0, 1, 0, 0},
                  {0, 0, 0.5, 0, 0.5, 0},   {0, 0, 0, 0, 0, 1}, {0, 0, 1, 0, 0, 0}};
  EXPECT_THAT(markov::closed_classes(rows),
              ElementsAre(testing::FieldsAre(ElementsAre(1), 1), testing::FieldsAre(ElementsAre(2, 3, 4, 5), 2)));
  EXPECT_THAT(limit_of(rows), Pointwise(DoubleNear(1e-15), {0.0, 0.25, 0.25, 0.25, 0.125, 0.125}));
  EXPECT_THAT(limit_of(rows, 1), ElementsAre(0, 1, 0, 0, 0, 0));
  EXPECT_EQ(markov::closed_classes({{0, 1, 0}, {0.5, 0, 0.5}, {1, 0, 0}})[0].period, 1) << "loops of lengths 2 and 3";
}

TEST(ExactAnswers, KeepTheirAccuracyWhenAChainNearlyFallsApart) {
  EXPECT_THAT(limit_of({{1, 1e-30}, {3e-30, 1}}), Pointwise(DoubleNear(1e-15), {0.75, 0.25}));

  // Each state is a million times as likely as the one before, so the ratio of the ends overflows.
  constexpr int kStates = 100;
  Rows rows(kStates, markov::Distribution(kStates));
  for (int i = 0; i < kStates; ++i) {
    rows[i][std::min(i + 1, kStates - 1)] = 0.5;
    rows[i][std::max(i - 1, 0)] = 0.5e-6;
    rows[i][i] += 0.5 - 0.5e-6;
  }
  const markov::Distribution limit = limit_of(rows);
  EXPECT_NEAR(limit[kStates - 1], 1 - 1e-6, 1e-14);
  EXPECT_NEAR(limit[kStates - 41] / 1e-240, 1 - 1e-6, 1e-12);
}

TEST(ExactAnswers, SurviveProductsThatUnderflow) {
  EXPECT_THAT(limit_of({{1, 1e-200, 0, 0}, {1, 0, 1e-200, 2e-200}, {0, 0, 1, 0}, {0, 0, 0, 1}}),
              Pointwise(DoubleNear(1e-15), {0.0, 0.0, 1.0 / 3, 2.0 / 3}));

  // Two wells, with a pass between them that is 1e-6000 times as likely. The last step doubles the second well.
  constexpr int kStates = 41;
  Rows rows(kStates, markov::Distribution(kStates));
  for (int i = 0; i + 1 < kStates; ++i) {
    rows[i][i + 1] = i < kStates / 2 ? 1e-300 : 0.5;
    rows[i + 1][i] = i < kStates / 2 ? 0.5 : 1e-300;
  }
  rows[kStates - 1][kStates - 2] /= 2;
  for (int i = 0; i < kStates; ++i) rows[i][i] = 1 - std::accumulate(rows[i].begin(), rows[i].end(), 0.0);
  const markov::Distribution limit = limit_of(rows);
  EXPECT_NEAR(limit.front(), 1.0 / 3, 1e-14);
  EXPECT_NEAR(limit.back(), 2.0 / 3, 1e-14);
  EXPECT_NEAR(limit[1] / 2e-300, 1.0 / 3, 1e-14);
}

}  // namespace
}  // namespace manychain::test
