#include "host/engine/run/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/engine/diagnostics/figures.hpp"
#include "host/engine/diagnostics/mishaps.hpp"
#include "host/engine/diagnostics/tails.hpp"
#include "host/engine/run/divergences.hpp"
#include "host/engine/run/gpu_policy.hpp"
#include "host/engine/run/shape.hpp"
#include "host/engine/run/stopwatch.hpp"
#include "host/engine/run/weighted.hpp"
#include "host/engine/tempering/evidence.hpp"
#include "host/engine/tempering/ladder.hpp"
#include "host/engine/tempering/smc.hpp"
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

/// Returns whether it was not stopped on the way.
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

std::int64_t Runner::usual_cap() const {
  const int chains = chains_.shape().chains;
  if (job_.draws == Draws::kIndependent) return most_independent_draws(job_, options_, chains);
  return std::llround(static_cast<double>(patience(job_)) /
                      std::max(1.0, warmup_.sampler_selection().relative_work())) +
         16 * std::llround(options_.ess / chains);
}

/// Without a window, the draws are taken for independent.
std::int64_t Runner::planned() const {
  const double measured = warmup_.sampler_selection().current().sweeps_per_draw;
  return options_.draws.value_or(planned_draws(options_.ess, chains_.shape().chains, measured > 0 ? measured : 1));
}

void Runner::sample() {
  for (bool goes_on = true; goes_on && warm_up();) {
    Stopwatch stopwatch;
    goes_on = sample_until_enough();
    (goes_on ? seconds_.warmup : seconds_.sampling) += stopwatch.lap();
  }
}

bool Runner::sample_until_enough() {
  constexpr std::int64_t kMostDraws = 2'000'000'000;
  const std::int64_t watch =
      std::max({warmup_.draws_to_see_strays(), warmup_.draws_to_see_modes(), state_.warmup.least_draws});
  const std::int64_t least = std::min(watch, usual_cap());
  // A window in which the chains were stuck says little of how long they need, and they may well stay stuck.
  constexpr std::int64_t kShareForStuckChains = 48;
  const bool was_stuck = warmup_.has_ended_stuck();
  const std::int64_t plan =
      was_stuck ? std::min(planned(), std::max(16 * options_.warmup.value_or(0), usual_cap() / kShareForStuckChains))
                : planned();
  const std::int64_t expected = std::max(plan, least);
  const std::int64_t cap = std::min(std::max(16 * expected, usual_cap()), kMostDraws);
  cap_.clear();
  if (!enter_sampling(options_.draws.value_or(std::max(first_look(plan), least)))) return false;
  for (std::int64_t& goal = state_.sampling.goal;;) {
    pacer_.expect(options_.draws || state_.sampling.later.draws > 0 || goal != first_look(plan)
                      ? 0
                      : static_cast<double>(expected - goal));
    pacer_.observe_to(goal);
    if (options_.draws || pacer_.is_stopped()) return false;
    const Stretch stretch = pacer_.stretch();
    verdict_ = Verdict(job_, stretch, kFinalFalseAlarm);
    judged_at_ = chains_.sweeps();
    if (was_stuck) verdict_.require_mixing(warmup_.final_verdict());
    if (verdict_.is_unmixed()) return false;
    // A chain that has just strayed gets some time to come back.
    const bool is_astray = verdict_.has_stray_chain() && !have_strays_returned(job_, chains_);
    const bool awaits_stray = is_astray && goal < kLongerWatch * expected;
    if (reopens_warmup(stretch, is_astray && !awaits_stray)) return true;
    std::optional<std::int64_t> next = next_goal(awaits_stray);
    if (goal < least) next = std::max(next.value_or(0), least);
    if (!next) {
      state_.sampling.keeps_draws = true;
      return false;
    }
    if (goal >= cap) break;
    if (!state_.sampling.keeps_draws && warmup_.reselects(stretch, verdict_, *next - goal)) {
      forget_draws();
      return true;
    }
    goal = std::min(*next, cap);
  }
  const std::vector<std::string> slowest = verdict_.slowest(job_, verdict_.least_ess_of_all());
  cap_ = fmt::format("Sampling stopped at its limit of {} draws per chain, with an ESS of {:.0f} for {}.",
                     chains_.draws(), verdict_.least_ess_of_all(), slowest.empty() ? "all values" : slowest[0]);
  if (warmup_.draws_for_round_trips() > 0)
    cap_ += " Too few states have crossed the ladder, so a mode may have been missed.";
  if (const auto names = find_unmixed_tails(job_, chains_, std::min(options_.ess, kTailEss)); !names.empty())
    cap_ += fmt::format(" The outer quantiles of {} rest on too few draws.", text::listed(names));
  return false;
}

/// The draws may show what the last window was too short for. They then count as warm-up, and more must follow than
/// would show the same again.
bool Runner::reopens_warmup(const Stretch& stretch, bool has_lost_chain) {
  constexpr double kEssOfSlowChain = 3;
  if (options_.warmup || job_.draws != Draws::kMarkov || !job_.must_mix || state_.sampling.keeps_draws ||
      state_.warmup.least_draws >= usual_cap())
    return false;
  const bool is_slow = verdict_.least_ess_of_all() < kEssOfSlowChain * std::max(stretch.chains, kSavedChains) &&
                       (stretch.draws > planned() || state_.warmup.modes.are_traps);
  const bool is_stuck = verdict_.largest_rhat() > kLargestRhat &&
                        (is_slow || std::ranges::any_of(verdict_.findings(), &Finding::is_trapped));
  if (!is_stuck && !has_lost_chain && !verdict_.disagrees()) return false;
  forget_draws();
  warmup_.reopen(stretch, is_stuck || has_lost_chain ? kLongerWatch : 2);
  return true;
}

/// The tails come last, since they need the kept draws.
std::optional<std::int64_t> Runner::next_goal(bool awaits_stray) const {
  Look look{.draws = chains_.draws(),
            .ess_bound = verdict_.least_ess_bound(),
            .ess = verdict_.least_ess(),
            .ess_of_all = verdict_.least_ess_of_all(),
            .rhat = verdict_.largest_rhat()};
  const Divergences divergences(job_, options_, chains_, warmup_);
  std::int64_t least = std::min(divergences.draws_to_excuse(), usual_cap());
  least = std::max(least, warmup_.draws_for_round_trips());
  if (awaits_stray || (job_.draws == Draws::kIndependent && !verdict_.has_enough_draws()))
    least = std::max(least, 2 * look.draws);
  if (!next_look(look, options_.ess) && least <= look.draws && job_.must_mix) {
    const double usual = std::min(options_.ess, kTailEss);
    const double wanted = std::max(usual, divergences.tail_ess_to_excuse(verdict_.least_ess()));
    look.tail_ess = std::ranges::min(tail_ess(job_, chains_, kQuantileLevels.front(), wanted)) * usual / wanted;
  }
  const std::optional<std::int64_t> next = next_look(look, options_.ess);
  return least > look.draws ? std::max(least, next.value_or(0)) : next;
}

void Runner::go_on_with_saved_chains(Summary& summary) {
  constexpr double kReferees = 0.05;  // the share in the tails that other tools test
  if (recorder_ == nullptr || !recorder_->recording().selection.goes_on || options_.draws) return;
  const double wanted = recorder_->ess_to_save();
  const double ess =
      std::min({verdict_.least_ess(), std::ranges::min(tail_ess(job_, chains_, kReferees, kernels::kInfinity)),
                std::ranges::min(tail_ess(job_, chains_, 0.5, kernels::kInfinity))});
  const double in_all = wanted / ess * static_cast<double>(chains_.draws()) * chains_.shape().chains;
  do {
    if (const std::int64_t draws = recorder_->draws_to_save(in_all); !recorder_->has_saved(draws))
      advance_saved_chains(draws);
  } while (!pacer_.is_stopped() && recorder_->plans_longer(summary));
  if (!pacer_.is_stopped()) return;
  summary.problems.emplace_back(
      "The run was interrupted, and its saved chains are shorter than other tools' checks need.");
  summary.converged = false;
  summary.interrupted = true;
}

/// Four chains are too few for a GPU or for several ranks.
void Runner::advance_saved_chains(std::int64_t draws) {
  const RunOptions alone{.backend = Backend::kCpu, .threads = options_.threads, .execution = options_.execution};
  const Devices::Pointer& usual = devices_.usual();
  Communicator communicator(usual->backend() == Backend::kCpu ? usual : backend::open_device(alone), alone);
  const int count = recorder_->recording().selection.chains;
  Ensemble saved(std::move(communicator), job_, {job_.rows, count, count, 2}, options_.seed);
  recorder_->begin_sequel(chains_, saved);
  saved.tune(state_.warmup.settings);
  pacer_.advance_sequel(saved, draws);
  recorder_->note_sequel(saved);
}

/// The run's own chains have only shown that the model has starts, and have chosen the device.
Summary Runner::finish_by_smc() {
  Stopwatch stopwatch;
  pacer_.go_on();
  Summary summary = sample_by_smc(job_, warmup_.host(), recorder_);
  const int particles = summary.chains;
  seconds_.sampling += stopwatch.lap();
  describe(summary);
  summary.chains = particles;
  return summary;
}

Summary Runner::finish() {
  if (options_.method == Method::kSmc) return finish_by_smc();
  Summary summary;
  if (job_.is_weighted()) {
    Stopwatch stopwatch;
    pacer_.go_on();
    static_cast<void>(enter_sampling(first_weighted_goal(options_, chains_.shape().chains)));
    describe(summary);
    sample_weighted(job_, options_, chains_, pacer_, state_.sampling, summary);
    seconds_.sampling += stopwatch.lap();
  } else {
    sample();
    // The window of a warm-up that has failed may have been forgotten since.
    constexpr std::int64_t kDrawsToShow = 256;
    if (chains_.draws() == 0) advance(kDrawsToShow, 1);
    summary = summarise();
  }
  Stopwatch stopwatch;
  if (summary.converged) go_on_with_saved_chains(summary);
  if (checkpoint_ != nullptr && !pacer_.is_stopped()) checkpoint_->save(state_, chains_, true);
  if (!job_.is_weighted()) {
    const std::int64_t sweeps = chains_.sweeps();
    if (options_.evidence && summary.converged)
      add_evidence(plain_job_, warmup_.host(), {chains_, state_.warmup.settings, state_.warmup.modes}, summary);
    if (recorder_ != nullptr) recorder_->finish(chains_);
    if (summary.converged)
      refine_quantiles(options_, options_.draws ? verdict_.least_ess() : options_.ess, chains_, summary);
    if (recorder_ != nullptr) recorder_->conclude(chains_, summary, true);
    has_spent_draws_ = chains_.sweeps() != sweeps;
    warmup_of_spent_draws_ = summary.warmup;
  }
  seconds_.sampling += stopwatch.lap();
  describe(summary);
  return summary;
}

}  // namespace manychain::run
