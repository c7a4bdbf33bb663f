// Backend::kAuto, with a CPU that passes for a GPU.
#include <gmock/gmock.h>

#include "host/io/checkpoint/header.hpp"
#include "manychain/errors.hpp"
#include "tests/run/forwarding_device.hpp"
#include "tests/run/thread_ranks.hpp"
#include "tests/support/text_model.hpp"

namespace manychain::test::moving {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::shared_ptr<backend::Device> open_cpu(int threads = 1) {
  return backend::open_cpu(backend::cpu_targets().front(), threads, nullptr, Execution::kInterpret);
}

class FakeGpu final : public ForwardingDevice {
 public:
  explicit FakeGpu(backend::Card card) : ForwardingDevice(open_cpu()), card_(card) {}

  [[nodiscard]] Backend backend() const override { return Backend::kCuda; }
  [[nodiscard]] std::string description() const override { return "a fake"; }
  [[nodiscard]] backend::Card card() const override { return card_; }
  [[nodiscard]] std::size_t free_bytes() const override { return free; }

  std::size_t free = std::size_t{1} << 32;
  std::optional<kernels::Word> first_sweep;
  kernels::Word samplers = 0;

 private:
  void before_launch(const kernels::Launch& launch) override {
    if (!first_sweep) first_sweep = launch.first_iteration;
    samplers |= launch.samplers;
  }

  backend::Card card_;
};

class MemoryCheckpoint final : public run::Checkpoint {
 public:
  [[nodiscard]] std::optional<backend::Shape> shape() const override {
    return header_.empty() ? std::nullopt : std::optional(header().shape);
  }
  [[nodiscard]] bool was_on_gpu() const override { return header().state.warmup.belongs_on_gpu; }
  [[nodiscard]] int rungs() const override { return header().state.warmup.rungs; }
  [[nodiscard]] std::int64_t draws_to_carry() const override { return 0; }
  void carry_draws_over(run::SamplingState& /*state*/, run::Ensemble& /*chains*/) override {}
  void reject_carried_draws(const std::vector<std::string>& /*names*/) override {}
  [[nodiscard]] bool is_due() override { return false; }

  void restore(run::State& state, run::Ensemble& chains) override {
    state = header().state;
    chains.write({0, chains.shape().chains}, rows_);
    chains.set_clock(header().clock);
    for (int i = 0; i < chains.shape().rows.watched; ++i) {
      chains.write_kept(i, kept_[i]);
      if (!marks_[i].empty()) chains.write_kept(i, marks_[i], backend::Series::kMarks);
    }
  }

  void save(const run::State& state, const run::Ensemble& chains, bool /*is_last*/) override {
    checkpoint::Header header;
    header.shape = chains.shape();
    header.clock = {chains.sweeps(), chains.draws()};
    header.state = state;
    header_ = checkpoint::encode(header);
    rows_ = chains.read({0, chains.shape().chains});
    kept_ = marks_ = {};
    for (int i = 0; i < chains.shape().rows.watched; ++i) {
      kept_.push_back(chains.kept(i, chains.shape().kept_places));
      marks_.push_back(chains.marks(i, 1));
    }
  }

 private:
  [[nodiscard]] checkpoint::Header header() const { return checkpoint::decode(header_, ""); }

  std::string header_;
  std::vector<double> rows_;
  std::vector<std::vector<double>> kept_;
  std::vector<std::vector<double>> marks_;
};

/// Its model is small, but claims to be so costly that a million draws are worth a GPU.
class MovingTest : public testing::Test {
 protected:
  MovingTest() {
    job_.cost = 1e6;
    job_.serial_share = 1;
  }

  [[nodiscard]] run::Devices devices(int threads = 1) {
    const auto open_gpu = [this] {
      ++openings_;
      if (!gpu_) throw MachineError("there is none");
      return gpu_;
    };
    return {open_cpu(threads), open_gpu, [this](const std::string& note) { notes_.push_back(note); }};
  }

  [[nodiscard]] Summary run_with(const RunOptions& options, int threads = 1) {
    Summary summary = run::drive(job_, options, devices(threads));
    EXPECT_TRUE(summary.converged);
    EXPECT_NEAR(summary.parameters[0].mean, 1.0 / 3, 5 * summary.parameters[0].mcse);
    return summary;
  }

  static std::string figures(Summary summary) {
    summary.seconds = {};
    return to_json(summary);
  }

  api::Problem problem_ = TextModel{"p ~ dbeta(1, 1)  y ~ dbin(p, 10)", "y <- 3"}.read();
  api::Compiled compiled_ = api::compile(problem_, {});
  run::Job job_ = api::make_job(problem_, compiled_);
  std::shared_ptr<FakeGpu> gpu_ = std::make_shared<FakeGpu>(backend::Card{132, 2});
  int openings_ = 0;
  std::vector<std::string> notes_;
  const RunOptions long_{.ess = 2e6};
};

TEST_F(MovingTest, AShortJobNeverOpensTheGpu) {
  EXPECT_EQ(run_with({}).backend, Backend::kCpu);
  EXPECT_EQ(openings_, 0);
  EXPECT_THAT(notes_, ElementsAre(HasSubstr("using the CPU (1 thread")));
}

TEST_F(MovingTest, ALongJobWarmsUpOnTheCpuAndMovesAtTheSameSweepOnAnyThreads) {
  const Summary summary = run_with(long_);
  EXPECT_EQ(summary.backend, Backend::kCuda);
  EXPECT_GE(summary.chains, 16'384);
  EXPECT_GT(gpu_->first_sweep.value_or(0), 0);
  EXPECT_LT(gpu_->first_sweep.value_or(0), summary.warmup) << "the copies part before any draw is kept";
  EXPECT_EQ(gpu_->samplers, 0) << "no other sampler is tried there, so none is compiled";
  EXPECT_THAT(notes_, ElementsAre(HasSubstr("using the CPU"), "note: using the GPU, a fake"));
  EXPECT_EQ(figures(run_with(long_, 3)), figures(summary));
}

TEST_F(MovingTest, ItResumesExactlyFromEitherSideOfTheMove) {
  MemoryCheckpoint checkpoint;
  RunOptions stopping = long_;
  bool has_stopped = true;
  stopping.on_progress = [&](const Progress& /*progress*/) { return !(has_stopped = true); };
  Summary resumed;
  while (std::exchange(has_stopped, false))
    resumed = run::Runner(job_, stopping, devices(), nullptr, &checkpoint).finish();
  EXPECT_EQ(figures(resumed), figures(run_with(long_)));
}

TEST_F(MovingTest, ChainsGoBackToTheGpuAfterARunWithoutOne) {
  MemoryCheckpoint checkpoint;
  const auto resume = [&](double ess) {
    return run::Runner(job_, {.ess = ess}, devices(), nullptr, &checkpoint).finish().backend;
  };
  EXPECT_EQ(resume(2e6), Backend::kCuda);
  const auto gpu = std::exchange(gpu_, nullptr);
  EXPECT_EQ(resume(3e6), Backend::kCpu);
  gpu_ = gpu;
  EXPECT_EQ(resume(4e6), Backend::kCuda);
}

TEST_F(MovingTest, AWarmupOfFixedLengthIsDecidedAtTheStart) {
  EXPECT_EQ(run_with({.ess = 4e6, .warmup = 16}).backend, Backend::kCuda);
  EXPECT_EQ(gpu_->first_sweep, 0);
}

TEST_F(MovingTest, ItStaysAndSaysWhyIfTheGpuIsSlowFullOrMissing) {
  const std::string on_cpu = figures(run::drive(job_, long_, open_cpu()));
  gpu_->free = 1000;
  RunOptions told = long_;
  told.on_message = [this](const std::string& warning) { notes_.push_back(warning); };
  EXPECT_EQ(run_with(told).backend, Backend::kCpu);
  EXPECT_THAT(notes_.back(), testing::AllOf(HasSubstr("stay on the CPU"), HasSubstr("MiB are free")));
  gpu_ = std::make_shared<FakeGpu>(backend::Card{28, 64});
  EXPECT_EQ(figures(run_with(long_)), on_cpu);
  EXPECT_THAT(notes_.back(), HasSubstr("because a fake would be no quicker"));
  gpu_ = nullptr;
  EXPECT_EQ(figures(run_with(long_)), on_cpu);
  EXPECT_THAT(notes_.back(), HasSubstr("because there is none"));
}

TEST_F(MovingTest, ASamplerIsAskedForOnceItIsTried) {
  const RunOptions options{.sampler = Sampler::kHamiltonian};
  EXPECT_TRUE(run::drive(job_, options, gpu_).converged);
  EXPECT_NE(gpu_->samplers & kernels::kHmcSampler, 0);
}

TEST(Ranks, ThatShareAGpuDivideItsMemory) {
  ThreadRanks ranks(4);
  ranks.on_replies = [](std::vector<detail::Ranks::Reply>& replies) {
    for (std::size_t rank = 0; rank < replies.size(); ++rank)
      replies[rank].numbers = {rank == 0 ? 4000.0 : 9000.0, 1, 2, 3, rank == 0 ? 4.0 : 5.0};
  };
  EXPECT_EQ(run::Communicator(open_cpu(), {.ranks = ranks.first()}).free_bytes(), 3000);
}

}  // namespace
}  // namespace manychain::test::moving
