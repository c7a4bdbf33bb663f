// What every method shares: options, kept draws, callbacks and threads.
#include <sys/wait.h>
#include <unistd.h>

#include <numeric>
#include <stdexcept>
#include <thread>

#include "tests/library/checks.hpp"
#include "tests/library/targets.hpp"

namespace manychain::test {
namespace {

/// A run through each of the driver's two paths, as text with every digit.
std::string both_kinds(const RunOptions& options) {
  std::string text;
  for (Summary summary : {hamiltonian(Gaussian{}, options), importance(Gaussian{}, Spherical<2>{}, options)}) {
    summary.seconds = {};
    text += to_json(summary);
  }
  return text;
}

TEST(Threads, EndWithTheRunSoThatAForkCanRunAgain) {
  const RunOptions options{.backend = Backend::kCpu, .draws = 20, .warmup = 20, .threads = 3};
  const std::string expected = both_kinds(options);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(both_kinds(options) == expected ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Keep, GivesAllDrawsOrThinsThemEvenly) {
  const auto run = [](int keep) { return gibbs(Gaussian{}, {.draws = 100, .warmup = 20, .chains = 10, .keep = keep}); };
  EXPECT_THAT(run(0)["a"].draws, testing::IsEmpty());
  const Parameter all = run(1 << 20)["a"];
  const Parameter thinned = run(30)["a"];
  ASSERT_THAT(all.draws, testing::AllOf(testing::SizeIs(10), testing::Each(testing::SizeIs(100))));
  ASSERT_THAT(thinned.draws, testing::AllOf(testing::SizeIs(10), testing::Each(testing::SizeIs(25))));
  double sum = 0;
  for (int chain = 0; chain < 10; ++chain) {
    sum += std::accumulate(all.draws[chain].begin(), all.draws[chain].end(), 0.0);
    for (int i = 0; i < 25; ++i) EXPECT_EQ(thinned.draws[chain][i], all.draws[chain][4 * i + 3]);
  }
  EXPECT_NEAR(sum / 1000, all.mean, 1e-12);
}

TEST(Progress, CanCancelAnyPhase) {
  const RunOptions at_once{.keep = 5, .on_progress = [](const Progress&) { return false; }};
  const Summary stopped = hamiltonian(Gaussian{}, at_once);
  expect_problem(stopped, "interrupted during warm-up");
  EXPECT_TRUE(stopped.interrupted);
  EXPECT_FALSE(hamiltonian(Gaussian{}).interrupted);
  expect_problem(importance(Gaussian{}, Spherical<2>{}, at_once), "interrupted");
  const Summary later =
      gibbs(Gaussian{}, {.draws = 1'000'000, .on_progress = [](const Progress& now) { return now.warming_up; }});
  expect_problem(later, "from the draws so far");
  EXPECT_LT(later.draws, 1'000'000);
  EXPECT_NEAR(later["b"].mean, 0, largest_z(1) * later["b"].mcse);
}

TEST(Progress, PassesExceptionsOn) {
  const RunOptions progress{.on_progress = [](const Progress&) -> bool { throw std::range_error("from progress"); }};
  const RunOptions message{.on_message = [](const std::string&) { throw std::range_error("from a message"); }};
  expect_error<std::range_error>([&] { return gibbs(Gaussian{}, progress); }, "from progress");
  expect_error<std::range_error>([&] { return gibbs(Gaussian{}, message); }, "from a message");
}

TEST(Threads, DoNotChangeResults) {
  const std::string alone = both_kinds({.threads = 1});
  EXPECT_EQ(both_kinds({.threads = 2}), alone);
  std::vector<std::string> together(3);
  {
    std::vector<std::jthread> threads;
    threads.reserve(together.size());
    for (std::string& result : together) threads.emplace_back([&result] { result = both_kinds({.threads = 1}); });
  }
  EXPECT_THAT(together, testing::Each(alone));
}

TEST(Options, AreChecked) {
  const auto refuses = [](const RunOptions& options, const std::string& part) {
    expect_error([&] { return gibbs(Gaussian{}, options); }, part);
  };
  refuses({.ess = kernels::kNaN}, "ess is nan");
  refuses({.draws = 0}, "draws is 0");
  refuses({.warmup = -1}, "warmup is -1");
  refuses({.chains = 0}, "chains is 0");
  refuses({.threads = 0}, "threads is 0");
  refuses({.keep = -1}, "keep is -1");
  refuses({.method = Method::kImportance}, "are for BUGS models");
  refuses({.sampler = Sampler::kSlice}, "are for BUGS models");
  expect_error<MachineError>([] { return gibbs(Gaussian{}, {.backend = Backend::kCuda}); }, "not compiled with nvcc");
}

TEST(Targets, AreChecked) {
  expect_error([] { return gibbs(Gaussian{.labels = {"a", "b"}}); }, "2 names, but the target has 2 coordinates and 2");
  expect_error([] { return gibbs(Gaussian{.labels = {"a", "b", "c", "b"}}); }, "`b` twice");
  expect_error([] { return gibbs(Gaussian{.second = {1, 1}}); }, "lower bound of coordinate 1");
  expect_error([] { return gibbs(Gaussian{})["z"]; }, "no parameter `z`");
}

}  // namespace
}  // namespace manychain::test
