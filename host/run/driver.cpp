#include "host/run/driver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/run/pacer.hpp"
#include "host/run/shape.hpp"
#include "host/run/stopwatch.hpp"
#include "host/run/tuning.hpp"
#include "host/run/weighted.hpp"
#include "host/text/source.hpp"
#include "kernels/reduce/record.hpp"
#include "kernels/samplers/hamiltonian.hpp"

namespace manychain::run {
namespace {

constexpr double kWarmupFalseAlarm = 0.05;  // it only costs another window
constexpr double kFinalFalseAlarm = 1e-4;
constexpr std::int64_t kFirstWindow = 32;
constexpr std::int64_t kFewestDraws = 16;
constexpr double kMostDraws = 2e9;

/// How long to try before giving up. It counts work and not seconds, so that a run repeats.
std::int64_t patience(const Job& job) {
  return static_cast<std::int64_t>(std::clamp(1e10 / job.cost, 4096.0, 1048576.0));
}

class Driver {
 public:
  Driver(const Job& job, const RunOptions& options, backend::Chains& chains)
      : job_(job),
        options_(options),
        chains_(chains),
        pacer_(chains, options),
        settings_(initial_settings(job.tunables, job.rows.tallies)),
        confidence_(ess_confidence_factor(chains.shape().chains)) {
    chains_.tune(settings_);
  }

  /// Whether sampling may follow.
  bool warm_up() {
    if (is_independent()) return true;
    if (options_.warmup) {
      warm_up_for(*options_.warmup);
    } else if (!warm_up_until_settled()) {
      cap_ = fmt::format("Warm-up had not settled after {} sweeps, and these figures are from its last window.",
                         chains_.sweeps());
      return false;
    }
    return !pacer_.is_stopped();
  }

  void sample() {
    sampling_ = true;
    std::int64_t draws = options_.draws.value_or(draws_for_target());
    const int chains = chains_.shape().chains;
    const std::int64_t cap = std::max<std::int64_t>(
        16 * draws, is_independent() ? most_independent_draws(job_, options_, chains)
                                     : patience(job_) + 16 * std::llround(options_.ess / chains));
    pacer_.begin_stretch(false, false);
    while (true) {
      observe(draws, kFinalFalseAlarm, std::nullopt);
      if (options_.draws || pacer_.is_stopped()) return;
      if (verdict_.least_ess() * confidence_ >= options_.ess && verdict_.has_enough_draws()) return;
      if (draws >= cap || static_cast<double>(draws) >= kMostDraws) break;
      // Looking again too soon would stop on a lucky estimate.
      draws =
          std::min({std::clamp(draws_for_target(), verdict_.has_enough_draws() ? draws * 3 / 2 : draws * 2, draws * 64),
                    cap, static_cast<std::int64_t>(kMostDraws)});
    }
    cap_ = fmt::format("Sampling stopped at its limit of {} draws per chain, with an ESS of {:.0f} for {}.", draws,
                       verdict_.least_ess(), slowest());
  }

  void summarise(Summary& summary) {
    if (pacer_.is_stopped()) observe(chains_.draws(), kFinalFalseAlarm, std::nullopt);
    summary.draws = chains_.draws();
    summary.warmup = chains_.sweeps() - chains_.draws();
    summary.problems = problems();
    const std::vector<double> tallies = chains_.mean_tallies();
    if (job_.acceptance_tally) summary.acceptance = tallies[*job_.acceptance_tally];
    if (job_.impossible_tally)
      summary.invalid_proposals =
          std::llround(tallies[*job_.impossible_tally] * static_cast<double>(summary.draws) * summary.chains);
    if (is_hamiltonian()) count_divergences(tallies, summary);
    summary.converged = summary.problems.empty();
    for (std::size_t i = 0; i < job_.names.size(); ++i) summary.parameters.push_back(parameter(i));
  }

 private:
  [[nodiscard]] bool is_independent() const { return job_.draws == Draws::kIndependent; }
  [[nodiscard]] bool is_hamiltonian() const {
    return std::ranges::count(job_.tunables, Tunable::Kind::kHamiltonian, &Tunable::kind) > 0;
  }

  void count_divergences(const std::vector<double>& tallies, Summary& summary) const {
    double rate = 0;
    for (const Tunable& tunable : job_.tunables) {
      if (tunable.kind == Tunable::Kind::kHamiltonian)
        rate += tallies[tunable.first + kernels::HamiltonianLayout::kDivergences];
    }
    summary.divergences = std::llround(rate * static_cast<double>(summary.draws) * summary.chains);
    if (rate == 0) return;
    summary.problems.push_back(
        fmt::format("{} diverged, so the chains may have missed a part of the target. Give it bounds where its density "
                    "ends, and reparametrise any funnel.",
                    text::counted(*summary.divergences, "trajectory", "trajectories")));
  }

  void tune_on_latest() {
    if (job_.tunables.empty() || pacer_.is_stopped()) return;
    retune(job_.tunables, chains_.mean_tallies(), settings_);
    chains_.tune(settings_);
  }

  void discard(std::int64_t sweeps) {
    pacer_.begin_stretch(true, false);
    pacer_.advance_to(sweeps);
  }

  void tuning_rounds(int rounds, std::int64_t sweeps) {
    for (int round = 0; round < rounds; ++round) {
      discard(sweeps);
      tune_on_latest();
    }
  }

  void warm_up_for(std::int64_t sweeps) {
    for (std::int64_t round = 4; chains_.sweeps() + round <= sweeps && !pacer_.is_stopped();
         round = 4 + chains_.sweeps() / 8) {
      tuning_rounds(1, round);
    }
    discard(sweeps - chains_.sweeps());
  }

  /// Runs frozen windows, each as long as all before it, until one passes every test. That one is discarded too.
  bool warm_up_until_settled() {
    const double ess = options_.draws ? static_cast<double>(*options_.draws) * chains_.shape().chains : options_.ess;
    const int effort = is_hamiltonian() ? 4 : 1;  // its three kinds of setting depend on each other
    tuning_rounds(8 * effort, 4);
    while (!pacer_.is_stopped()) {
      if (!job_.tunables.empty())
        tuning_rounds(4 * effort, std::max<std::int64_t>(8, chains_.sweeps() / (32 * effort)));
      pacer_.begin_stretch(true, true);
      observe(std::max(kFirstWindow, chains_.sweeps()), kWarmupFalseAlarm, ess);
      tune_on_latest();
      if (verdict_.all_pass()) return true;
      if (chains_.sweeps() < patience(job_)) continue;
      // At the cap a chance alarm would cost the run, so only a clear one counts.
      verdict_ = Verdict(stretch_, chains_.shape(), kFinalFalseAlarm, ess);
      return verdict_.all_pass();
    }
    return true;
  }

  void check_faults() const {
    if (job_.faults.empty() || pacer_.is_stopped()) return;
    const std::vector<double> tallies = chains_.mean_tallies();
    for (const Fault& fault : job_.faults) {
      if (tallies[fault.tally] > 0) text::fail(fault.message, {.help = fault.help});
    }
  }

  void observe(std::int64_t draws, double false_alarm, std::optional<double> ess) {
    stretch_ = pacer_.observe_to(draws);
    check_faults();
    stretch_.independent = is_independent();
    verdict_ = Verdict(stretch_, chains_.shape(), false_alarm, ess);
  }

  /// At the efficiency of the latest stretch, or of independent draws if there is none.
  [[nodiscard]] std::int64_t draws_for_target() const {
    constexpr double kMargin = 1.15;
    const double per_draw =
        stretch_.draws > 0 ? verdict_.least_ess() / static_cast<double>(stretch_.draws) : chains_.shape().chains;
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
    const std::vector<double> tallies = chains_.mean_tallies();
    std::vector<std::string> stuck;
    for (const Tunable& tunable : job_.tunables) {
      if (tallies[tunable.first] == 0) stuck.push_back(job_.name_of(tunable.label));
    }
    // An accepted proposal need not have changed every coordinate.
    for (int i = 0; i < job_.must_vary; ++i) {
      if (verdict_.findings()[i].estimate.sd == 0 && std::ranges::count(stuck, job_.names[i]) == 0)
        stuck.push_back(job_.names[i]);
    }
    return stuck;
  }

  [[nodiscard]] std::vector<std::string> problems() const {
    std::vector<std::string> found = verdict_.problems(job_.names);
    if (pacer_.is_stopped()) {
      found.insert(found.begin(),
                   sampling_ ? "The run was interrupted, and these figures are from the draws so far."
                             : "The run was interrupted during warm-up, and these figures are from its last sweeps.");
      return found;
    }
    if (const std::vector<std::string> stuck = never_moved(); !stuck.empty())
      found.push_back(
          fmt::format("No chain ever moved in {}. The model may allow it only one value.", text::listed(stuck)));
    if (is_independent() && !found.empty()) return found;
    if (!cap_.empty()) found.insert(found.begin(), cap_);
    if (!verdict_.all_pass() || !cap_.empty()) found.push_back(advice());
    return found;
  }

  [[nodiscard]] std::string advice() const {
    if (options_.warmup || (options_.draws && sampling_)) {
      return "Try a longer run: leave out --warmup and --draws, and their lengths are chosen for you.";
    }
    return job_.advice;
  }

  Parameter parameter(std::size_t i) {
    const auto& [estimate, disagreement, unused] = verdict_.findings()[i];
    Parameter result{job_.names[i], estimate.mean, estimate.sd, estimate.mcse, estimate.ess, estimate.rhat};
    if ((disagreement.remembers_starts || estimate.rhat > kLargestRhat) && estimate.superchain_mcse > estimate.mcse) {
      result.mcse = estimate.superchain_mcse;
      result.ess = std::pow(result.sd / result.mcse, 2);
    }
    if (options_.keep > 0) {  // before the quantiles reorder them
      const auto draws = static_cast<kernels::Word>(chains_.draws());
      const auto places = static_cast<int>(draws / kernels::thinning(draws, chains_.shape().kept_places));
      result.draws =
          by_chain(chains_.kept(static_cast<int>(i), places), chains_.shape().chains, (places - 1) / options_.keep + 1);
    }
    result.quantiles.fill(kernels::kNaN);
    if (!std::isnan(estimate.mean))
      std::ranges::copy(chains_.quantiles(static_cast<int>(i), kQuantileLevels), result.quantiles.begin());
    return result;
  }

  const Job& job_;
  const RunOptions& options_;
  backend::Chains& chains_;
  Pacer pacer_;
  std::vector<double> settings_;
  double confidence_;
  Stretch stretch_;
  Verdict verdict_;  // on `stretch_`
  std::string cap_;  // which limit the run met, if any
  bool sampling_ = false;
};

}  // namespace

Summary drive(const Job& job, const RunOptions& options, const std::shared_ptr<backend::Device>& device) {
  Stopwatch stopwatch;
  Summary summary;
  const backend::Shape shape = choose_shape(job, options, *device);
  summary.backend = device->backend();
  summary.chains = shape.chains;
  summary.seed = options.seed;

  // Starts come first, so that impossible data are refused without waiting for a compiler.
  const std::vector<std::vector<double>> starts = job.starts(shape.superchains, options.seed);
  summary.seconds.warmup = stopwatch.lap();
  backend::Chains chains(device, job.load(*device), job.reals, job.indices, shape, options.seed);
  summary.seconds.compile = stopwatch.lap();

  chains.start(starts);
  if (job.is_weighted()) {
    sample_weighted(job, options, chains, summary);
  } else {
    Driver driver(job, options, chains);
    const bool settled = driver.warm_up();
    summary.seconds.warmup += stopwatch.lap();
    if (settled) driver.sample();
    driver.summarise(summary);
  }
  summary.seconds.sampling = stopwatch.lap();
  summary.seconds.total = summary.seconds.compile + summary.seconds.warmup + summary.seconds.sampling;
  return summary;
}

}  // namespace manychain::run
