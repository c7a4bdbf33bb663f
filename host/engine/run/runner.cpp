#include "host/engine/run/runner.hpp"

#include <algorithm>
#include <utility>

#include "host/engine/run/gpu_policy.hpp"
#include "host/engine/run/shape.hpp"
#include "host/engine/run/stopwatch.hpp"
#include "host/engine/run/weighted.hpp"
#include "host/text/source.hpp"

namespace manychain::run {
namespace {

/// Chains that go on stay on the kind of device that they were on, if that is known.
Devices::Pointer first_device(const Job& job, RunOptions options, const Devices& devices, const Checkpoint* checkpoint,
                              const std::optional<Handover>& handover) {
  constexpr std::int64_t kShortestSmc = 100;  // sweeps, which every particle makes on the one device
  std::optional<bool> was_on_gpu = handover ? handover->is_on_gpu : std::nullopt;
  if (checkpoint != nullptr && checkpoint->shape()) was_on_gpu = checkpoint->was_on_gpu();
  if (handover) options.chains = handover->shape.chains;
  if (options.method == Method::kSmc) options.warmup = kShortestSmc;
  if (job.draws != Draws::kMarkov) options.warmup = 0;
  const bool may_move =
      job.explores && !options.warmup && !handover && options.chains.value_or(kExplorers) >= kExplorers;
  Workload load = workload_of(job);
  load.cost /= job.overstatement;
  const Devices::Pointer gpu = devices.gpu_if([&](const backend::Card& card) {
    return was_on_gpu ? *was_on_gpu : should_start_on_gpu(load, card, options, may_move);
  });
  return gpu ? gpu : devices.usual();
}

}  // namespace

struct Runner::Opening {
  Job job;
  Devices devices;
  Ensemble chains;
  Seconds seconds;
  std::unique_ptr<State> state;  // unless warm-up is still to be planned
  bool are_final = false;
};

Runner::Opening Runner::open(const Job& plain, const RunOptions& options, const Devices& devices,
                             const Checkpoint* checkpoint, std::optional<Handover> handover) {
  Stopwatch stopwatch;
  Job job = plain;
  if (checkpoint != nullptr && checkpoint->shape() && checkpoint->rungs() > 1)
    job = with_rungs(plain.on_path(kernels::Path::kFromPrior).value_or(plain), checkpoint->rungs());
  Communicator communicator(first_device(job, options, devices, checkpoint, handover), options);
  devices.announce(communicator.own().device());
  std::optional<backend::Shape> saved = checkpoint != nullptr ? checkpoint->shape() : std::nullopt;
  const bool resumes = saved.has_value();
  if (handover) saved = handover->shape;
  const backend::Shape shape = first_shape(job, options, communicator, saved);

  // Starts come first, so that impossible data are refused without waiting for a compiler.
  std::vector<std::vector<double>> starts;
  if (handover) starts = std::move(handover->values);
  if (!resumes && starts.empty()) starts = job.starts(shape.superchains, options.seed);
  const Seconds seconds{.warmup = stopwatch.lap()};
  Ensemble chains(std::move(communicator), job, shape, options.seed);
  Opening opening{std::move(job), devices, std::move(chains), seconds, {}};
  opening.seconds.compile = stopwatch.lap();
  if (!resumes) opening.chains.start(std::move(starts));
  if (handover) {
    opening.chains.set_clock({handover->sweeps, 0});
    opening.state = std::move(handover->state);
    opening.are_final = handover->are_final;
  }
  return opening;
}

Runner::Runner(const Job& job, const RunOptions& options, const Devices& devices, Recorder* recorder,
               Checkpoint* checkpoint, std::optional<Handover> handover)
    : Runner(job, options, recorder, checkpoint, open(job, options, devices, checkpoint, std::move(handover))) {}

Runner::Runner(const Job& job, const RunOptions& options, Recorder* recorder, Checkpoint* checkpoint, Opening opening)
    : plain_job_(job),
      job_(std::move(opening.job)),
      options_(options),
      devices_(std::move(opening.devices)),
      recorder_(recorder),
      checkpoint_(checkpoint),
      seconds_(opening.seconds),
      chains_(std::move(opening.chains)),
      state_(opening.state ? *opening.state
                           : State{.asked_chains = options.chains.value_or(0), .warmup = {}, .sampling = {}}),
      pacer_(job_, options, chains_, state_, recorder, checkpoint),
      warmup_(job_, options, devices_, chains_, pacer_, state_) {
  if (checkpoint != nullptr && checkpoint->shape()) {
    checkpoint->restore(state_, chains_);
  } else if (!opening.state) {
    warmup_.plan(opening.are_final);
  }
  if (chains_.communicator().own().device().backend() == Backend::kCuda) state_.warmup.belongs_on_gpu = true;
}

bool Runner::warm_up() {
  Stopwatch stopwatch;
  pacer_.go_on();
  if (std::exchange(has_spent_draws_, false)) forget_draws();
  const bool settled = warmup_.run();
  seconds_.warmup += stopwatch.lap();
  return settled;
}

bool Runner::enter_sampling(std::int64_t first_goal) {
  pacer_.enter_stretch(false, false);
  pacer_.expect(0);
  if (checkpoint_ != nullptr && checkpoint_->draws_to_carry() > 0) carry_draws_over();
  if (pacer_.is_stopped()) return false;
  if (!is_sampling()) {
    warn_of_idle_ranks(chains_.shape().chains, chains_.communicator().size(), options_);
    if (recorder_ != nullptr)
      recorder_->begin_sampling(chains_, planned(), warmup_.sampler_selection().current().sweeps_per_draw);
  }
  state_.sampling.set_first_goal(options_, first_goal, chains_.draws());
  return true;
}

/// A release may have mended a fault, so the old draws must agree with new ones before they count.
void Runner::carry_draws_over() {
  constexpr double kEssToCompare = 4000;
  constexpr std::int64_t kFewestDraws = 64;
  const double sweeps_per_draw = std::max(warmup_.sampler_selection().current().sweeps_per_draw, 1.0);
  pacer_.advance_to(std::max(
      kFewestDraws,
      std::min(checkpoint_->draws_to_carry(), planned_draws(kEssToCompare, chains_.shape().chains, sweeps_per_draw))));
  if (pacer_.is_stopped()) return;
  const Stretch fresh = job_.is_weighted() ? Stretch{} : pacer_.stretch();
  const auto fresh_weighted = job_.is_weighted() ? chains_.weighted_moments() : std::vector<kernels::WeightedMoments>{};
  checkpoint_->carry_draws_over(state_.sampling, chains_);
  state_.sampling.keeps_draws = true;
  const std::vector<std::string> names =
      job_.is_weighted() ? find_differences(job_, chains_.shape().chains, fresh_weighted, chains_.weighted_moments())
                         : find_differences(job_, fresh, read_stretch(job_, chains_, {}, 0));
  if (names.empty()) return;
  checkpoint_->reject_carried_draws(names);
  forget_draws();
  pacer_.enter_stretch(false, false);
}

void Runner::forget_draws() {
  pacer_.leave_stretch();
  state_.sampling = {};
  chains_.forget();
  cap_.clear();
  judged_at_ = -1;
  if (recorder_ != nullptr) recorder_->forget_draws();
}

/// The draws of another program are in its checkpoint alone until they are carried over.
void Runner::bring_up_to_date() {
  if (std::exchange(has_spent_draws_, false)) forget_draws();
  if (checkpoint_ != nullptr && checkpoint_->draws_to_carry() > 0 && !(warm_up() && enter_sampling(planned())))
    text::fail("these chains must first warm up again and take over their old draws");
}

void Runner::set_values(std::vector<std::vector<double>> values) {
  if (job_.rungs > 1) {
    std::vector<std::vector<double>> ladders = chains_.values(chains_.spread(static_cast<int>(values.size())));
    for (std::size_t i = 0; i < values.size(); ++i) std::ranges::copy(values[i], ladders[i].begin());
    values = std::move(ladders);
  }
  chains_.start(std::move(values));
  forget_draws();
}

bool Runner::advance(std::int64_t count, std::int64_t thin, const std::function<void()>& take) {
  if (!warm_up() && pacer_.is_stopped()) return false;
  Stopwatch stopwatch;
  if (!enter_sampling(count * thin)) return false;
  const std::int64_t goal = state_.sampling.goal = chains_.draws() + count * thin;
  while (chains_.draws() < goal && !pacer_.is_stopped()) {
    const std::int64_t next = take ? chains_.draws() + thin : goal;
    pacer_.observe_to(next, goal);
    if (take && chains_.draws() == next) take();
  }
  state_.sampling.keeps_draws = true;
  cap_.clear();
  seconds_.sampling += stopwatch.lap();
  return !pacer_.is_stopped();
}

}  // namespace manychain::run
