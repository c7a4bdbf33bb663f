// Many data sets: their answers, their independence, the checkpoint, ranks, and launches that go together.
#include "manychain/batch.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <cmath>
#include <future>
#include <latch>
#include <numeric>
#include <random>

#include "host/api/batch/members.hpp"
#include "host/api/batch/populations.hpp"
#include "host/engine/backend/files.hpp"
#include "host/engine/backend/launch_coalescer.hpp"
#include "tests/backend/devices.hpp"
#include "tests/run/forwarding_device.hpp"
#include "tests/run/thread_ranks.hpp"
#include "tests/support/text_model.hpp"

namespace manychain {
namespace test::batch {

/// One struct in two releases.
struct Earlier {
  std::string text;
  std::array<std::optional<double>, 2> pair;
  int dropped = 0;
  std::map<std::string, bool> flags;
};
struct Later {
  int added = 3;
  std::map<std::string, bool> flags;
  std::array<std::optional<double>, 2> pair;
  std::function<void()> callback;
  std::string text;
};

}  // namespace test::batch

MC_ARCHIVE_MEMBERS(test::batch::Earlier, text, pair, dropped, flags);
MC_ARCHIVE_MEMBERS(test::batch::Later, added, flags, pair, callback, text);

}  // namespace manychain

namespace manychain::test::batch {
namespace {

using api::batch::packed;
using testing::ElementsAre;
using testing::HasSubstr;
using Fits = std::vector<BatchFit>;

constexpr const char* kCounts = "model { for (i in 1:length(y)) { y[i] ~ dpois(rate) }  rate ~ dgamma(2, 0.5) }";

ModelFiles counts_model() { return {.text = kCounts}; }

RunOptions on_cpu(int threads = 1) {
  return {.backend = Backend::kCpu, .ess = 400, .threads = threads, .execution = Execution::kInterpret};
}

DataSet counts(std::size_t number) {
  std::mt19937 random(number);
  std::vector<double> y(5 + random() % 36);
  for (double& count : y) count = static_cast<double>(random() % (2 + number % 9));
  return {"set " + std::to_string(number), {}, {{"y", {y}}}};
}

/// Without what does not repeat.
Fits fits_of(const DataSets& sets, const RunOptions& options = on_cpu(), const BatchOutput& output = {},
             const ModelFiles& model = counts_model()) {
  Fits fits;
  run_batch(model, sets, options, output, [&](BatchFit fit) {
    EXPECT_EQ(fit.position, fits.size());
    if (fit.summary) fit.summary->seconds = {};
    fit.position = 0;
    fits.push_back(std::move(fit));
  });
  return fits;
}

auto refusal(const std::string& message) { return testing::ThrowsMessage<InputError>(HasSubstr(message)); }

using BatchTest = DeviceTest;
INSTANTIATE_TEST_SUITE_P(Devices, BatchTest, testing::Values("portable", "cuda"), device_suffix);

// The spread of 150 standard normals has an sd of 0.058, so these bounds are 4 of those away.
TEST_P(BatchTest, ErrorsAreHonestAndIndependent) {
  constexpr int kSets = 150;
  RunOptions own = options();
  own.ess = 400;
  const Fits fits = fits_of({kSets, counts}, own);
  ASSERT_EQ(fits.size(), kSets);
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < kSets; ++i) {
    const std::vector<double> y = counts(i).arrays["y"].values;
    const Summary summary = fits[i].summary.value_or(Summary{});
    ASSERT_TRUE(summary.converged) << i;
    EXPECT_EQ(summary.backend, own.backend);
    EXPECT_GE(summary["rate"].ess, 400);
    const double exact = std::accumulate(y.begin(), y.end(), 2.0) / (0.5 + static_cast<double>(y.size()));
    const double z = (summary["rate"].mean - exact) / summary["rate"].mcse;
    sum += z;
    squares += z * z;
  }
  EXPECT_NEAR(std::sqrt(squares / kSets), 1, 0.24);
  EXPECT_LT(std::abs(sum), 4 * std::sqrt(kSets)) << "shared random numbers would give all one error";
}

TEST_P(BatchTest, AFitDependsOnNoOtherAndIsThatOfItsSeed) {
  RunOptions own = options();
  own.threads = 1;
  const Fits all = fits_of({6, counts}, own);
  for (const int threads : {2, 7}) {
    own.threads = threads;
    const Fits some = fits_of(data_sets_of({counts(4), {"bad", {}, {{"y", {{-1, 2}}}}}, counts(1)}), own);
    EXPECT_EQ(packed(some.at(0)), packed(all.at(4)));
    EXPECT_THAT(some.at(1).error.value_or(""), HasSubstr("y[1]"));
    EXPECT_EQ(packed(some.at(2)), packed(all.at(1)));
  }
  const Summary third = all.at(2).summary.value_or(Summary{});
  own.seed = third.seed;
  if (own.backend == Backend::kCuda) own.chains = third.chains;
  EXPECT_EQ(Model::load({.text = kCounts, .arrays = counts(2).arrays}).run(own)["rate"].mean, third["rate"].mean);
}

TEST(Batch, SetsMayLackValuesAndShareOthers) {
  const ModelFiles model{.text = "model { for (i in 1:2) { y[i] ~ dnorm(m, 1) }  m ~ dnorm(centre, 1) }",
                         .arrays = {{"centre", {{3}}}}};
  const Fits fits = fits_of(data_sets_of({{"whole", {}, {{"y", {{1, 2}}}}},
                                          {"holed", {}, {{"y", {{1, NAN}}}}},
                                          {"twice", {}, {{"y", {{1, 2}}}, {"centre", {{0}}}}}}),
                            on_cpu(), {}, model);
  for (const int i : {0, 1}) {
    const Parameter m = fits.at(i).summary.value_or(Summary{})["m"];
    EXPECT_NEAR(m.mean, 2, 4.5 * m.mcse);
    EXPECT_NEAR(m.sd, std::sqrt(1.0 / (3 - i)), 4.5 * m.mcse);
  }
  EXPECT_THAT(fits.at(2).error.value_or(""), HasSubstr("given twice"));
}

TEST(Batch, AFaultOfTheModelTheFlagsOrTheSharedDataIsOneError) {
  const auto refused = [](const std::string& cause, const ModelFiles& model, const RunOptions& options = on_cpu()) {
    for (const std::size_t count : {1, 3})
      EXPECT_THAT([&] { fits_of({count, counts}, options, {}, model); }, refusal(cause));
  };
  refused("<model>:1", {.text = "model { y ~ }"});
  refused("dgama", {.text = "model { y[1] ~ dpois(rate)  rate ~ dgama(1, 1) }"});
  refused("epx", {.text = "model { y[1] ~ dpois(epx(a))  a ~ dnorm(0, 1) }"});
  refused("takes 2 arguments", {.text = "model { y[1] ~ dpois(rate)  rate ~ dgamma(1) }"});
  refused("--monitor:1", {.text = kCounts, .monitors = {"rate["}});
  refused("at least 2", {.text = kCounts, .refits = {.folds = 1}});
  refused("need the posterior", {.text = kCounts, .predict = Predict::kPrior, .criteria = true});
  refused("need MCMC", {.text = kCounts, .criteria = true}, {.method = Method::kImportance});
  refused("is text", {.text = kCounts, .arrays = {{"rate", {.values = {}, .fault = "is text"}}}});
}

TEST(Batch, EachSetGetsItsErrorThoughAllHaveTheSame) {
  const Fits fits = fits_of(data_sets_of({{"a"}, {"b"}}));
  ASSERT_EQ(fits.size(), 2);
  EXPECT_EQ(fits[1].name, "b");
  for (const BatchFit& fit : fits) EXPECT_THAT(fit.error.value_or(""), HasSubstr("`y`"));
}

TEST(Populations, ASlowOneHoldsUpOnlySoManyOthers) {
  constexpr std::size_t kBytes = 1 << 20;
  constexpr int kAhead = 64;
  std::latch others(kAhead);
  std::atomic<int> begun = 0;
  std::vector<int> seen;
  const auto fit = [&](api::batch::Slot& slot) {
    ++begun;
    slot.outcome_bytes = kBytes;
    if (slot.position > kAhead) return 0;
    if (slot.position > 0) return others.count_down(), 0;
    others.wait();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return begun.load();
  };
  EXPECT_TRUE(api::batch::run_populations(1000, on_cpu(2), fit, [&](int outcome) { seen.push_back(outcome); }));
  EXPECT_EQ(seen.size(), 1000);
  EXPECT_EQ(seen.at(0), 1 + kAhead);
}

TEST(Populations, AFailureOrAStopEndsEndlessFits) {
  const api::Problem problem = TextModel{kCounts, "y <- 1"}.read();
  RunOptions options = on_cpu(3);
  options.ess = 1e11;
  const auto fit = [&](api::batch::Slot& slot) {
    if (slot.position == 2) throw MachineError("broken");
    return slot.open(problem)->finish();
  };
  const auto take = [](const Summary&) { ADD_FAILURE() << "a fit that was cut short"; };
  EXPECT_THROW(api::batch::run_populations(9, options, fit, take), MachineError);
  options.on_progress = [calls = 0](const Progress& progress) mutable { return progress.fits == 2 && ++calls < 2; };
  EXPECT_FALSE(api::batch::run_populations(2, options, fit, take));
}

/// A CPU that passes for a GPU.
class CountingGpu final : public ForwardingDevice {
 public:
  CountingGpu() : ForwardingDevice(backend::open_cpu(backend::cpu_targets()[0], 1, nullptr, Execution::kInterpret)) {}

  [[nodiscard]] Backend backend() const override { return Backend::kCuda; }
  [[nodiscard]] backend::Card card() const override { return {16, 2}; }
  backend::JointKernel load_joint(const backend::Program& program) override {
    ++loads;
    return [this, kernel = Device::load_joint(program)](std::span<const kernels::Launch> launches) {
      widest = std::max(widest.load(), launches.size());
      kernel(launches);
    };
  }

  std::atomic<int> loads = 0;
  std::atomic<std::size_t> widest = 0;
};

TEST(Populations, ThoseOfOneProgramShareLaunchesOnAGpu) {
  constexpr int kCount = 6;
  const auto gpu = std::make_shared<CountingGpu>();
  const auto problem_of = [](std::size_t i) { return TextModel{kCounts, "y <- c(2, " + std::to_string(i + 3) + ")"}; };
  std::latch all_are_open(kCount);
  const auto fit = [&](api::batch::Slot& slot) {
    const api::Problem problem = problem_of(slot.position).read();
    const auto session = slot.open(problem);
    all_are_open.arrive_and_wait();
    return session->finish();
  };
  std::vector<Summary> together;
  api::batch::run_populations(kCount, {.backend = Backend::kCuda, .ess = 400}, fit,
                              [&](const Summary& summary) { together.push_back(summary); }, {.gpu = gpu});
  EXPECT_EQ(gpu->loads, 1);
  EXPECT_GT(gpu->widest, 1);
  for (int i = 0; i < kCount; ++i) {
    EXPECT_EQ(together.at(i).chains, 64);
    const Summary alone = problem_of(i).run({.seed = together[i].seed, .ess = 400, .chains = 64}, gpu);
    EXPECT_EQ(packed(together[i].parameters), packed(alone.parameters));
  }
}

TEST(LaunchCoalescer, WaitsForItsMembersAndPartsTeamsOfOtherSizes) {
  std::vector<std::size_t> sizes;
  const auto launch_all = [&](std::span<const kernels::Launch> launches) {
    sizes.push_back(launches.size());
    if (launches[0].team == 32) throw MachineError("broken");
  };
  const auto coalescer = std::make_shared<backend::LaunchCoalescer>(launch_all, std::chrono::minutes(1));
  std::vector<std::future<void>> members;
  members.reserve(5);
  {
    const backend::Kernel leaves_without_a_launch = coalescer->join();
    for (const int team : {1, 32, 1, 32, 1}) {
      const auto launch = [team](backend::Kernel kernel) { std::exchange(kernel, {})({.rows = {}, .team = team}); };
      members.push_back(std::async(std::launch::async, launch, coalescer->join()));
    }
  }
  for (const int i : {0, 2, 4}) EXPECT_NO_THROW(members[i].get());
  for (const int i : {1, 3}) EXPECT_THROW(members[i].get(), MachineError);
  EXPECT_THAT(sizes, testing::UnorderedElementsAre(2, 3));
}

TEST(LaunchCoalescer, GoesOnWithoutAMemberThatIsBusy) {
  int launches = 0;
  const auto coalescer = std::make_shared<backend::LaunchCoalescer>([&](auto all) { launches += std::ssize(all); });
  const backend::Kernel busy = coalescer->join();
  coalescer->join()({});
  EXPECT_EQ(launches, 1);
}

TEST(BatchOnRanks, GivesWhatOneProcessDoes) {
  const DataSets sets{24, [](std::size_t i) { return i % 5 == 3 ? DataSet{"lost", {"/no/such/file"}} : counts(i); }};
  const Fits alone = fits_of(sets);
  ThreadRanks ranks(3);
  RunOptions options = on_cpu();
  options.ranks = ranks.first();
  // Rank 0 waits until the others have had some.
  std::atomic<int> sent = 0;
  const DataSets shared{sets.count, [&, caller = std::this_thread::get_id()](std::size_t i) {
                          const bool is_to_send = std::this_thread::get_id() == caller;
                          if (is_to_send) ++sent;
                          while (!is_to_send && sent < 12) std::this_thread::sleep_for(std::chrono::milliseconds(1));
                          return sets.at(i);
                        }};
  EXPECT_EQ(packed(fits_of(shared, options)), packed(alone));

  ranks.on_replies = [](std::vector<detail::Ranks::Reply>& replies) { replies[2].error = "broken"; };
  EXPECT_THAT([&] { fits_of(sets, options); }, testing::ThrowsMessage<MachineError>(HasSubstr("rank 2: broken")));
  ranks.on_replies = nullptr;
  EXPECT_EQ(packed(fits_of(sets, options)), packed(alone)) << "the ranks serve on";
}

class JournalTest : public testing::Test {
 protected:
  Fits resumed(const DataSets& sets, RunOptions options = on_cpu(), const ModelFiles& model = counts_model()) {
    notes_.clear();
    options.on_message = [&](const std::string& line) { notes_ += line; };
    return fits_of(sets, options, {.checkpoint = file_, .resume = true}, model);
  }

  system::TemporaryFolder folder_;
  std::filesystem::path file_ = folder_.path() / "saved";
  std::string notes_;
};

TEST_F(JournalTest, SurvivesBeingCutAnywhere) {
  ModelFiles model = counts_model();
  model.criteria = true;
  model.predict = Predict::kPosterior;
  const DataSets sets{2, [](std::size_t i) { return DataSet{"", {}, {{"y", {{2, 3.0 + static_cast<double>(i)}}}}}; }};
  const std::string whole = packed(resumed(sets, on_cpu(), model));
  const std::string bytes = backend::read_file(file_).value_or("");
  EXPECT_EQ(packed(resumed(sets, on_cpu(3), model)), whole);
  EXPECT_EQ(backend::read_file(file_), bytes) << "nothing was fitted again";
  for (std::size_t size = 1; size < bytes.size(); size += size < 300 ? 59 : bytes.size() / 7) {
    backend::write_file(file_, bytes.substr(0, size));
    EXPECT_EQ(packed(resumed(sets, on_cpu(), model)), whole) << size;
    EXPECT_EQ(packed(resumed(sets, on_cpu(), model)), whole) << size;
    EXPECT_THAT(notes_, HasSubstr("has 2 fits"));
  }
  std::string damaged = bytes;
  damaged[bytes.size() - 100] ^= 1;
  backend::write_file(file_, damaged);
  EXPECT_EQ(packed(resumed(sets, on_cpu(), model)), whole);
  EXPECT_THAT(notes_, HasSubstr("has 1 fit"));
}

TEST_F(JournalTest, FollowsEachSetsDataAndRefusesAnotherBatch) {
  static_cast<void>(resumed({3, counts}));
  DataSet changed = counts(7);
  changed.name = counts(1).name;
  const DataSets others = data_sets_of({counts(2), changed, counts(5)});
  EXPECT_EQ(packed(resumed(others)), packed(fits_of(others)));

  RunOptions longer = on_cpu();
  longer.ess = 800;
  EXPECT_THAT([&] { resumed(others, longer); }, refusal("other flags"));
  EXPECT_THAT([&] { resumed(others, on_cpu(), {.text = kCounts + std::string(" ")}); }, refusal("another model"));
  EXPECT_THAT([&] { resumed(others, on_cpu(), {.text = kCounts, .arrays = {{"n", {{1}}}}}); }, refusal("shared data"));
  backend::write_file(file_, "manychain batch 2\n");
  EXPECT_THAT([&] { resumed(others); }, refusal("later release"));
  backend::write_file(file_, "y <- 1");
  EXPECT_THAT([&] { resumed(others); }, refusal("would be overwritten"));
}

TEST_F(JournalTest, OneWithNoFitBindsNoModel) {
  EXPECT_THAT([&] { resumed({1, counts}, on_cpu(), {.text = "model { y[1] ~ dpoys(1) }"}); }, refusal("dpoys"));
  EXPECT_TRUE(resumed({1, counts}).at(0).summary);
  EXPECT_FALSE(std::filesystem::exists(folder_.path() / "saved.previous"));
}

// Never make the file again: it stands for those that users have. Its fits took a time that no new one would repeat.
TEST_F(JournalTest, AStoredOneOpensWhole) {
  std::filesystem::copy_file(STORED_CHECKPOINTS "/batch-format-1.checkpoint", file_);
  const std::optional<std::string> before = backend::read_file(file_);
  const ModelFiles model{
      .text = kCounts, .arrays = {{"shared", {{1}}}}, .predict = Predict::kPosterior, .refits = {.folds = 2}};
  const RunOptions options{.backend = Backend::kCpu, .method = Method::kTempering, .ess = 400, .evidence = true};
  backend::write_file(folder_.path() / "own.R", "y <- c(0, 1, 2)");
  const DataSets sets = data_sets_of({{"arrays", {}, {{"y", {{3, 5}}}}}, {"file", {folder_.path() / "own.R"}}});
  std::vector<Summary> stored;
  run_batch(model, sets, options, {.checkpoint = file_, .resume = true},
            [&](const BatchFit& fit) { stored.push_back(fit.summary.value_or(Summary{})); });
  EXPECT_TRUE(backend::read_file(file_) == before) << "something was fitted again";
  ASSERT_EQ(stored.size(), 2);
  EXPECT_EQ(stored[0].seconds.total, 0.114932771);
  EXPECT_NEAR(stored[1]["rate"].mean, 5 / 3.5, 4.5 * stored[1]["rate"].mcse);
  const Summary& first = stored[0];
  EXPECT_TRUE(first.converged);
  EXPECT_NEAR(first["rate"].mean, 4, 4.5 * first["rate"].mcse);
  EXPECT_NEAR(first.log_evidence.value_or(0), std::log(126) - 10 * std::log(2.5),
              4.5 * first.log_evidence_mcse.value_or(0));
  EXPECT_EQ(first.predictions.at(1).observed, 5);
  EXPECT_EQ(first.criteria.value_or(Criteria{}).pointwise.at(1).name, "y[2]");
  EXPECT_EQ(first.cross_validation.value_or(CrossValidation{}).pointwise.at(1).observed, "5");
  EXPECT_EQ(first.tempering.value_or(Tempering{{0}}).powers.back(), 1);
}

TEST(Archive, FindsMembersByName) {
  const std::string bytes = packed(std::vector{Earlier{"a", {{1.5, std::nullopt}}, 7, {{"b", true}}}, Earlier{}});
  const auto later = api::batch::unpacked<std::vector<Later>>(bytes);
  ASSERT_EQ(later.size(), 2);
  EXPECT_EQ(later[0].text, "a");
  EXPECT_THAT(later[0].pair, ElementsAre(1.5, std::nullopt));
  EXPECT_TRUE(later[0].flags.at("b"));
  EXPECT_EQ(later[0].added, 3);
  EXPECT_THROW(static_cast<void>(api::batch::unpacked<std::vector<Later>>(bytes.substr(0, bytes.size() - 1))),
               MachineError);
}

}  // namespace
}  // namespace manychain::test::batch
