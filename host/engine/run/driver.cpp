#include "host/engine/run/driver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/engine/diagnostics/figures.hpp"
#include "host/engine/diagnostics/mishaps.hpp"
#include "host/engine/diagnostics/tails.hpp"
#include "host/engine/run/pacer.hpp"
#include "host/engine/run/shape.hpp"
#include "host/engine/run/stopwatch.hpp"
#include "host/engine/run/warmup.hpp"
#include "host/engine/run/weighted.hpp"
#include "host/text/source.hpp"

namespace manychain::run {
namespace {

constexpr std::int64_t kFewestDraws = 16;
constexpr double kMostDraws = 2e9;
constexpr std::int64_t kLongerWatch = 6;  // times the draws, after a sign of another mode

class Driver {
 public:
  Driver(const Job& job, const RunOptions& options, Ensemble& chains, Pacer& pacer, State& state)
      : job_(job),
        options_(options),
        chains_(chains),
        pacer_(pacer),
        goal_(state.sampling.goal),
        warmup_(job, options, chains, pacer, state.warmup),
        confidence_(ess_confidence_factor(chains.shape().chains)) {}

  /// Whether sampling may follow.
  bool warm_up() {
    const bool settled = warmup_.run();
    verdict_ = warmup_.final_verdict();
    if (!settled) {
      cap_ = fmt::format("Warm-up had not settled after {} sweeps, and these figures are from its last window.",
                         chains_.sweeps());
    }
    return settled && !pacer_.is_stopped();
  }

  void sample() {
    const std::int64_t planned = options_.draws.value_or(std::max(
        draws_for_target(warmup_.latest_window().draws), std::min(warmup_.draws_to_see_strays(), usual_cap())));
    const std::int64_t cap = std::min(std::max(16 * planned, usual_cap()), static_cast<std::int64_t>(kMostDraws));
    pacer_.enter_sampling(planned);
    while (true) {
      observe_to(goal_);
      if (options_.draws || pacer_.is_stopped()) return;
      const bool has_ess = verdict_.least_ess() * confidence_ >= options_.ess && verdict_.has_enough_draws();
      // A chain that has just strayed gets some time to come back.
      const auto awaits_stray = [&] {
        return goal_ < kLongerWatch * planned && verdict_.has_stray_chain() && !have_strays_returned(job_, chains_);
      };
      const bool has_watched = goal_ >= draws_to_watch() && !needs_more_own_updates();
      if (has_ess && has_watched && (goal_ >= cap || (unmixed_tails().empty() && !awaits_stray()))) return;
      if (goal_ >= cap) break;
      // Looking again too soon would stop on a lucky estimate.
      const std::int64_t soonest = verdict_.has_enough_draws() ? (goal_ * 3 + 1) / 2 : goal_ * 2;
      goal_ = std::min(std::max(std::clamp(draws_for_target(goal_), soonest, goal_ * 64), draws_to_watch()), cap);
    }
    cap_ = fmt::format("Sampling stopped at its limit of {} draws per chain, with an ESS of {:.0f} for {}.", goal_,
                       verdict_.least_ess(), slowest());
  }

  void summarise(Summary& summary, const Recorder* recorder) {
    pacer_.finish();
    if (pacer_.is_stopped()) observe_to(chains_.draws());
    if (is_sampling() && verdict_.has_stray_chain() && have_strays_returned(job_, chains_))
      verdict_.excuse_stray_chains();
    summary.draws = chains_.draws();
    summary.warmup = chains_.sweeps() - chains_.draws();
    if (options_.warmup && is_sampling() && !pacer_.is_stopped()) verdict_.require_mixing(warmup_.final_verdict());
    const std::vector<double> tallies = chains_.mean_tallies(job_.plain_tallies());
    if (job_.acceptance_tally) summary.acceptance = tallies[*job_.acceptance_tally];
    const bool has_lost_monitor =
        std::ranges::any_of(verdict_.findings(), [](const Finding& f) { return std::isnan(f.estimate.sd); });
    summary.problems = problems(count_by_relation(job_, tallies, has_lost_monitor, summary));
    if (warmup_.sampler_selection().is_using_hmc())
      count_divergences(tallies[job_.hmc->first + kernels::HmcLayout::kDivergences], summary);
    summary.converged = summary.problems.empty();
    if (recorder != nullptr) recorder->finish(chains_);
    add_parameters(job_, options_, verdict_, chains_, summary);
    if (summary.converged)
      refine_quantiles(options_, options_.draws ? verdict_.least_ess() : options_.ess, chains_, summary);
  }

 private:
  [[nodiscard]] bool is_independent() const { return job_.draws == Draws::kIndependent; }

  [[nodiscard]] bool is_sampling() const { return goal_ > 0; }

  [[nodiscard]] std::int64_t usual_cap() const {
    const int chains = chains_.shape().chains;
    if (is_independent()) return most_independent_draws(job_, options_, chains);
    return std::llround(static_cast<double>(patience(job_)) /
                        std::max(1.0, warmup_.sampler_selection().relative_work())) +
           16 * std::llround(options_.ess / chains);
  }

  /// Of the trajectories among the kept draws, if the nodes' own updates run too and may make up for them.
  [[nodiscard]] double rate_of_excusable_divergences() const {
    if (!warmup_.sampler_selection().is_using_hmc() || warmup_.sampler_selection().period() == 0) return 0;
    return chains_.mean_tallies(job_.plain_tallies())[job_.hmc->first + kernels::HmcLayout::kDivergences];
  }

  /// After strays in warm-up, even one divergence may mark the way to where they were.
  [[nodiscard]] std::int64_t draws_to_watch() const {
    return rate_of_excusable_divergences() > 0 ? std::min(kLongerWatch * warmup_.draws_to_see_strays(), usual_cap())
                                               : 0;
  }

  /// The mass that trajectories miss is some times their rate of divergence. Where that could move a tail quantile, the
  /// own updates must run often enough to reach it, which the test for drift would then see.
  [[nodiscard]] bool needs_more_own_updates() const {
    constexpr double kHarmlessRate = 0.03;  // at an ESS of 1
    constexpr std::int64_t kOwnUpdates = 32;
    return rate_of_excusable_divergences() > kHarmlessRate / std::sqrt(options_.ess) &&
           chains_.draws() < kOwnUpdates * warmup_.period();
  }

  /// Those that leave divergences unexcused.
  [[nodiscard]] std::vector<std::string> unmixed_tails() const {
    constexpr double kEnoughTailEss = 400;  // in a run of fixed length
    if (rate_of_excusable_divergences() == 0) return {};
    return find_unmixed_tails(job_, chains_,
                              options_.draws ? std::min(verdict_.least_ess() / 4, kEnoughTailEss) : options_.ess / 4);
  }

  void count_divergences(double rate, Summary& summary) const {
    summary.divergences = std::llround(rate * static_cast<double>(summary.draws) * summary.chains);
    if (rate == 0) return;
    if (warmup_.sampler_selection().period() > 0) {
      if (const std::vector<std::string> names = unmixed_tails(); !names.empty()) {
        summary.problems.push_back(fmt::format(
            "{} diverged, and the chains have not mixed in the tails of {}. Try more draws, or --sampler slice.",
            text::counted(*summary.divergences, "trajectory", "trajectories"), text::listed(names)));
      }
      return;
    }
    summary.problems.push_back(fmt::format(
        "{} diverged, so the chains may have missed a part of the target. {}",
        text::counted(*summary.divergences, "trajectory", "trajectories"),
        !job_.hmc->is_only_update ? "Leave out --sampler, and other updates will run too."
                                  : "Give it bounds where its density ends, and reparametrise any funnel."));
  }

  void observe_to(std::int64_t draws) {
    verdict_ = Verdict(job_, pacer_.observe_to(draws), chains_.shape(), kFinalFalseAlarm, std::nullopt);
  }

  /// At the efficiency of the latest stretch, which had that many draws, or else at that of independent ones.
  [[nodiscard]] std::int64_t draws_for_target(std::int64_t latest) const {
    constexpr double kMargin = 1.15;
    const double per_draw = latest > 0 ? verdict_.least_ess() / static_cast<double>(latest) : chains_.shape().chains;
    return std::max(kFewestDraws,
                    static_cast<std::int64_t>(std::min(kMargin * options_.ess / confidence_ / per_draw, kMostDraws)));
  }

  [[nodiscard]] std::string slowest() const {
    for (std::size_t i = 0; i < job_.names.size(); ++i) {
      if (verdict_.findings()[i].estimate.ess == verdict_.least_ess()) return job_.names[i];
    }
    return "all values";
  }

  [[nodiscard]] std::vector<std::string> never_moved() const {
    const std::vector<double> tallies = chains_.mean_tallies(job_.plain_tallies());
    std::vector<std::string> stuck;
    const bool uses_hmc = warmup_.sampler_selection().is_using_hmc();
    if (uses_hmc && tallies[job_.hmc->first + kernels::HmcLayout::kAcceptance] == 0)
      stuck.push_back(job_.name_of(job_.hmc->label));
    for (const Tunable& tunable : job_.tunables) {
      if (tunable.must_move && tallies[tunable.first] == 0 && !(uses_hmc && tunable.yields))
        stuck.push_back(job_.name_of(tunable.label));
    }
    // An accepted proposal need not have changed every coordinate.
    for (int i = 0; i < job_.must_vary; ++i) {
      if (verdict_.findings()[i].estimate.sd == 0 && std::ranges::count(stuck, job_.names[i]) == 0)
        stuck.push_back(job_.names[i]);
    }
    return stuck;
  }

  [[nodiscard]] std::vector<std::string> problems(const std::vector<std::string>& failures) const {
    std::vector<std::string> found = verdict_.problems(job_.names);
    if (pacer_.is_stopped()) {
      found.insert(found.begin(),
                   is_sampling()
                       ? "The run was interrupted, and these figures are from the draws so far."
                       : "The run was interrupted during warm-up, and these figures are from its last sweeps.");
      return found;
    }
    if (verdict_.has_stray_chain()) found.push_back(describe_strays(job_, chains_));
    std::ranges::copy(failures, std::back_inserter(found));
    std::ranges::copy(find_passed_limits(job_, chains_), std::back_inserter(found));
    std::ranges::copy(find_far_truncations(job_, chains_), std::back_inserter(found));
    if (const std::vector<std::string> stuck = never_moved(); !stuck.empty())
      found.push_back(
          fmt::format("No chain ever moved in {}. The model may allow it only one value.", text::listed(stuck)));
    if (is_independent() && !found.empty()) return found;
    if (!cap_.empty()) found.insert(found.begin(), cap_);
    if (!verdict_.all_pass() || !cap_.empty()) found.push_back(advice());
    return found;
  }

  [[nodiscard]] std::string advice() const {
    if (options_.warmup || (options_.draws && is_sampling())) {
      return "Try a longer run: leave out --warmup and --draws, and their lengths are chosen for you.";
    }
    return job_.advice;
  }

  const Job& job_;
  const RunOptions& options_;
  Ensemble& chains_;
  Pacer& pacer_;
  std::int64_t& goal_;
  Warmup warmup_;
  double confidence_;
  Verdict verdict_;  // on the latest stretch
  std::string cap_;  // which limit the run met, if any
};

}  // namespace

Summary drive(const Job& job, const RunOptions& options, const std::shared_ptr<backend::Device>& device,
              Recorder* recorder, Checkpoint* checkpoint) {
  Stopwatch stopwatch;
  Summary summary;
  Communicator communicator(device, options);
  const backend::Shape shape =
      choose_shape(job, options, communicator, checkpoint != nullptr ? checkpoint->shape() : std::nullopt);
  summary.backend = device->backend();
  summary.chains = shape.chains;
  summary.seed = options.seed;

  // Starts come first, so that impossible data are refused without waiting for a compiler.
  const bool resumes = checkpoint != nullptr && checkpoint->fits_program();
  std::vector<std::vector<double>> starts;
  if (!resumes) starts = job.starts(shape.superchains, options.seed);
  summary.seconds.warmup = stopwatch.lap();
  Ensemble chains(std::move(communicator), job, shape, options.seed);
  summary.seconds.compile = stopwatch.lap();

  State state;
  if (resumes) {
    checkpoint->restore(state, chains);
  } else {
    chains.start(std::move(starts));
  }
  Pacer pacer(job, options, chains, state, recorder, checkpoint);
  if (job.is_weighted()) {
    sample_weighted(job, options, chains, pacer, state.sampling, summary);
  } else {
    Driver driver(job, options, chains, pacer, state);
    const bool settled = driver.warm_up();
    summary.seconds.warmup += stopwatch.lap();
    if (settled) driver.sample();
    driver.summarise(summary, recorder);
    if (recorder != nullptr) recorder->conclude(chains, summary);
  }
  summary.interrupted = summary.interrupted || pacer.is_stopped();
  summary.seconds.sampling = stopwatch.lap();
  summary.seconds.total = summary.seconds.compile + summary.seconds.warmup + summary.seconds.sampling;
  return summary;
}

}  // namespace manychain::run
