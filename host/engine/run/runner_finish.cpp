// A whole run by any method, and what follows its verdict: the saved chains, the evidence and the last figures.
#include <algorithm>

#include "host/engine/diagnostics/figures.hpp"
#include "host/engine/diagnostics/tails.hpp"
#include "host/engine/run/runner.hpp"
#include "host/engine/run/stopwatch.hpp"
#include "host/engine/run/weighted.hpp"
#include "host/engine/tempering/evidence.hpp"
#include "host/engine/tempering/smc.hpp"

namespace manychain::run {

void Runner::go_on_with_saved_chains(Summary& summary) {
  constexpr double kTailOfOtherTools = 0.05;  // the share beyond the quantiles whose ESS they test
  if (recorder_ == nullptr || !recorder_->recording().selection.goes_on || options_.draws) return;
  const double wanted = recorder_->ess_to_save();
  const double ess =
      std::min({verdict_.least_ess(), std::ranges::min(tail_ess(job_, chains_, kTailOfOtherTools, kernels::kInfinity)),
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
  Summary summary = sample_by_smc(job_, warmup_.context(), recorder_);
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
      add_evidence(plain_job_, warmup_.context(), {chains_, state_.warmup.settings, state_.warmup.modes}, summary);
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
