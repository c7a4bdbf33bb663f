// What the first release's docs let a program write, beyond examples/. Change it only for a break in the changelog.
#include <gmock/gmock.h>

#include <fstream>

#include "host/system/folders.hpp"
#include "manychain/manychain.hpp"
#include "tests/backend/environment.hpp"
#include "tests/library/checks.hpp"

namespace manychain::test::released {
namespace {

struct EveryVariate {
  static constexpr int kDimension = 18;

  template <class Real>
  MANYCHAIN_FN Vector<Real, kDimension> draw(Random<Real>& random) const {
    Real trials = 0;
    for (auto going = Real(1) > 0; any_lane(going); going = going && random.uniform() > 0.25)
      trials += select(going, 1, 0);
    return {random.draw(dnorm(1, 4)),
            random.draw(dlogis(2, 4)),
            random.draw(ddexp(3, 4)),
            random.draw(dt(4, 2, 30)),
            random.draw(dgamma(3, 2)),
            random.draw(dchisqr(5)),
            random.draw(dexp(4)),
            random.draw(dweib(2, 4)),
            random.draw(dlnorm(1, 16)),
            random.draw(dpar(21, 2)),
            random.draw(dunif(1, 4)),
            random.draw(dbeta(3, 2)),
            random.draw(dbern(0.3)),
            random.draw(dbin(0.3, 7)),
            random.draw(dpois(3.5)),
            random.draw(dnegbin(0.4, 3)),
            random.categorical(Vector<Real, 3>{1, 1, 2}),
            trials};
  }
};

TEST(ReleasedLibrary, DrawsEveryDistributionByItsParameters) {
  expect_means(monte_carlo(EveryVariate{}, kManyChains),
               {1, 2, 3, 4, 1.5, 5, 0.25, std::tgamma(1.5) / 2, std::exp(1 + 1.0 / 32), 2.1, 2.5, 0.6, 0.3, 2.1, 3.5,
                4.5, 1.25, 4});
}

class ReleasedFilesTest : public testing::Test {
 protected:
  [[nodiscard]] std::filesystem::path path(const std::string& name) const { return folder_.path() / name; }

  [[nodiscard]] std::filesystem::path file(const std::string& name, const std::string& text) const {
    std::ofstream(path(name)) << text;
    return path(name);
  }

 private:
  system::TemporaryFolder folder_;
  ScopedVariable cache_{"XDG_CACHE_HOME", path("cache")};
};

// Designated initialisers compile only while the members keep their order.
TEST_F(ReleasedFilesTest, AModelTakesEveryMemberByNameAndInOrder) {
  const Model model = Model::load({.model = "coin.bug",
                                   .text = "model { p ~ dbeta(1, 1)  for (i in 1:2) { y[i] ~ dbin(p, n[1, i]) } }",
                                   .data = {file("y.csv", "y\n3\n1\n")},
                                   .inits = {file("p.json", R"({"p": 0.4})")},
                                   .monitors = {"p"},
                                   .arrays = {{"n", Array{.values = {6, 4}, .extents = {1, 2}}}},
                                   .init_arrays = {{{"p", {{0.6}}}}},
                                   .array_order = ArrayOrder::kAuto,
                                   .predict = Predict::kPosterior,
                                   .criteria = true});
  model.check();
  EXPECT_THAT(model.warnings(), testing::IsEmpty());
  EXPECT_THAT(model.explain(), HasSubstr("beta"));
  EXPECT_THAT(model.generated_source(), HasSubstr("beta"));

  Progress last;
  const Summary summary = model.run({.backend = Backend::kCpu,
                                     .method = Method::kMcmc,
                                     .sampler = Sampler::kAuto,
                                     .scan = Scan::kRandom,
                                     .seed = 7,
                                     .ess = 4000,
                                     .draws = 200,
                                     .warmup = 50,
                                     .chains = 128,
                                     .threads = 1,
                                     .keep = 200,
                                     .on_progress = [&](const Progress& now) { return (last = now).fraction <= 1; },
                                     .on_message = [](const std::string& /*line*/) {}},
                                    {.draws = path("draws.csv"),
                                     .coda = path("coda"),
                                     .report = path("fit.html"),
                                     .thin = 2,
                                     .chains = 8,
                                     .checkpoint = path("fit.ckpt"),
                                     .resume = true,
                                     .checkpoint_seconds = 60});
  expect_means(summary, {5.0 / 12}, /*least_ess=*/4000);
  EXPECT_TRUE(!last.warming_up && last.sweeps > 50);
  EXPECT_THAT(summary["p"].draws, testing::AllOf(testing::SizeIs(128), testing::Each(testing::SizeIs(200))));
  EXPECT_THAT(summary.unsaved, testing::IsEmpty());
  EXPECT_EQ(summary.predictions.at(1).observed, 1);

  const DrawsSummary saved = summarise_draws(path("draws.csv"));
  EXPECT_TRUE(saved.chains == 8 && saved.draws == 100);
  EXPECT_EQ(summarise_draws(path("codaindex.txt")).parameters.at(0).ess_bulk, saved.parameters.at(0).ess_bulk);
  const Comparison ranked = compare({file("a.json", to_json(summary)), file("b.json", to_json(summary))});
  EXPECT_EQ(ranked.models.at(1).elpd_loo, summary.criteria.value().elpd_loo);
  for (const std::string& text : {to_table(saved), to_json(saved)}) EXPECT_THAT(text, HasSubstr("rhat"));
  for (const std::string& text : {to_table(ranked), to_json(ranked)}) EXPECT_THAT(text, HasSubstr("b.json"));
}

TEST_F(ReleasedFilesTest, HasTheOtherCommandsAsFunctions) {
  const std::string model = file("m.bug", "model { x ~ dexp(2) }");
  const std::vector<Summary> runs = run_script(
      file("s.cmd", "model in \"" + model + "\"\ncompile\nmonitor x\nupdate 1000\n"), {.backend = Backend::kCpu});
  EXPECT_NEAR(runs.at(0)["x"].mean, 0.5, largest_z(1) * runs.at(0)["x"].sd / std::sqrt(1000));

  const MarkovChain weather = MarkovChain::load(file("weather.csv", "sun,rain\n0.5,0.5\n0.35,0.65\n"));
  const MarkovSummary days = weather.run({.backend = Backend::kCpu}, {.start = "rain", .steps = 2});
  EXPECT_DOUBLE_EQ(days.states.at(0).stationary, 7.0 / 17);
  EXPECT_THAT(days.distances, testing::SizeIs(3));

  EXPECT_THAT(describe_devices(), HasSubstr("CPU"));
  clear_kernel_cache();
  EXPECT_EQ(clear_kernel_cache(), 0);
}

}  // namespace
}  // namespace manychain::test::released
