#include "host/engine/tempering/evidence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <list>

#include "host/engine/run/policy.hpp"
#include "host/engine/run/tuning.hpp"
#include "host/engine/tempering/rung_tuning.hpp"
#include "host/text/source.hpp"

namespace manychain::run {
namespace {

using kernels::HmcLayout;
using kernels::Path;

double shortfall_of_evidence(const Particles& particles, double ess) {
  constexpr double kUsualError = 0.04;
  constexpr double kLargestError = 0.1;
  const double wanted = std::min(kLargestError, kUsualError * std::sqrt(RunOptions{}.ess / ess));
  return std::max(kernels::square(particles.log_evidence().mcse / wanted), particles.shortfall_of_weights());
}

/// The settings in which HMC's positions are about standard normal under the posterior. Jumps bring in the modes that
/// no chain is in just now.
std::vector<double> fit_metric(const Job& job, const RunContext& context, const Sampled& sampled) {
  constexpr int kCopies = 128;
  constexpr int kRounds = 12;
  constexpr std::int64_t kRound = 3;
  const Ensemble& chains = sampled.chains;
  SideChains side(job, context, SideChains::Use::kMetric);
  side.reshape(job, kCopies, kExplorers, chains.values(chains.spread(std::min(kCopies, chains.shape().chains))));
  std::vector<double> settings(sampled.settings.begin(), sampled.settings.begin() + job.rows.tallies);
  set_power(job, 1, settings);
  ModesState modes = sampled.modes;
  if (job.jumps) Modes(*job.jumps, job.rows.tallies, modes).configure(1, false, settings);
  for (int round = 0; round <= kRounds && !side.is_stopped(); ++round) {
    const std::int64_t sweeps = round < kRounds ? kRound : 4 * kRound;
    const std::vector<double> tallies = side.advance(settings, sweeps);
    retune_rung(job, tallies, static_cast<double>(sweeps * kCopies), settings, round < kRounds - 2);
  }
  settings.resize(job.rows.tallies);
  return settings;
}

/// What HMC's log density leaves out: the metric's Jacobian, and a normal's constant for each node that is integrated.
double log_constant_of(const Hmc& hmc, std::span<const double> settings) {
  const std::span<const double> own = settings.subspan(hmc.first);
  double constant = 0.5 * std::log(2 * kernels::kPi) * own[HmcLayout::kResting];
  for (int i = 0; i < hmc.layout.size - own[HmcLayout::kResting]; ++i) constant += std::log(own[hmc.layout.scale(i)]);
  return constant;
}

/// The monitors and witnesses whose means the particles do not share with the chains, by more than would move the
/// evidence.
std::vector<std::string> find_mismatches(const Job& job, const Particles& particles, const Ensemble& ensemble,
                                         const Verdict& of_chains) {
  constexpr double kErrors = 6;
  constexpr double kSds = 0.1;
  constexpr double kRelativeRoundOff = 1e-9;
  const Stretch stretch = read_stretch(job, ensemble, {}, 0);
  const Verdict verdict(job, stretch, kFinalFalseAlarm);
  std::vector<std::string> names;
  for (std::size_t i = 0; i < verdict.findings().size(); ++i) {
    const Estimate& sampled = of_chains.findings()[i].estimate;
    const GroupMean own = particles.weigh(stretch.whole[i]);
    const double sd = std::max(sampled.sd, verdict.findings()[i].estimate.sd);
    const double error = std::hypot(own.mcse, std::fmax(std::fmax(sampled.mcse, sampled.superchain_mcse), 0));
    const double round_off = kRelativeRoundOff * std::abs(sampled.mean);
    if (std::abs(own.mean - sampled.mean) > std::max({kErrors * error, kSds * sd, round_off}) && std::isfinite(sd))
      names.push_back(job.name_of_judged(i));
  }
  return names;
}

/// Passes of particles along one path.
class EvidenceEstimator {
 public:
  EvidenceEstimator(Job job, const RunContext& context, std::vector<double> settings, const Verdict& of_chains)
      : job_(std::move(job)),
        ess_(context.options.ess),
        of_chains_(of_chains),
        log_constant_(job_.path == Path::kFromFitted && job_.hmc ? log_constant_of(*job_.hmc, settings) : 0),
        side_(job_, context,
              job_.path == Path::kFromFitted ? SideChains::Use::kEvidenceFromFitted
                                             : SideChains::Use::kEvidenceFromPrior),
        particles_(job_, side_, std::move(settings)) {
    constexpr double kCheapSweep = 2e4;
    constexpr int kFewestParticles = 1024;
    next_count_ = job_.cost < kCheapSweep && job_.path == Path::kFromFitted ? 4 * kFewestParticles : kFewestParticles;
  }

  /// Infinite if it can make no further pass, and 0 before its first.
  [[nodiscard]] double work_left() const { return next_count_ ? shortfall_ * particles_.work() : kernels::kInfinity; }
  [[nodiscard]] Path path() const { return job_.path; }
  [[nodiscard]] bool is_done() const { return !failure_ && shortfall_ <= 1; }
  /// Why its latest pass has given no estimate.
  [[nodiscard]] const std::optional<std::string>& failure() const { return failure_; }
  [[nodiscard]] GroupMean estimate() const {
    return {particles_.log_evidence().mean + log_constant_, particles_.log_evidence().mcse};
  }

  void make_pass() {
    constexpr double kShortfallOfMismatch = 4;
    constexpr int kMostMismatches = 2;
    const bool has_arrived =
        particles_.anneal(std::exchange(next_count_, std::nullopt).value_or(0), Particles::kGroups, true);
    if (!has_arrived && particles_.has_exact_start()) {
      failure_ = "the way to the posterior is too long";
      return;
    }
    if (has_arrived) {
      const std::vector<std::string> mismatches = find_mismatches(job_, particles_, side_.chains(), of_chains_);
      shortfall_ = std::max(shortfall_of_evidence(particles_, ess_), mismatches.empty() ? 0 : kShortfallOfMismatch);
      failure_.reset();
      if (!mismatches.empty()) {
        ++mismatches_;
        failure_ =
            fmt::format("particles that were annealed afresh differ from the chains in {}, so a mode may be missed",
                        text::listed(mismatches));
      }
      if (particles_.shortfall_of_weights() > 1) failure_ = "independent groups of particles disagree on it";
    } else {
      shortfall_ = std::fmin(particles_.shortfall_of_survivors(), kMostChains);
      failure_ = fmt::format("nearly all draws from the {} are impossible",
                             job_.path == Path::kFromPrior ? "prior" : "fitted reference");
    }
    if (mismatches_ < kMostMismatches) next_count_ = particles_.more_particles(shortfall_, ess_);
  }

 private:
  Job job_;
  double ess_;
  const Verdict& of_chains_;
  double log_constant_;
  SideChains side_;
  Particles particles_;
  std::optional<int> next_count_;
  double shortfall_ = 0;  // the factor by which the latest pass had too few particles
  int mismatches_ = 0;    // the passes that had any
  std::optional<std::string> failure_;
};

}  // namespace

bool has_precise_evidence(const Particles& particles, double ess) {
  return particles.has_exact_start() && shortfall_of_evidence(particles, ess) <= 1;
}

void add_evidence(const Job& job, const RunContext& context, const Sampled& sampled, Summary& summary) {
  constexpr double kMuchWork = 1e11;
  constexpr double kShareOfUnseenMode = 0.01;
  // One reference may leave out a minor mode, and fits the others badly.
  const bool has_modes = context.options.method != Method::kMcmc || sampled.modes.are_traps;
  const Verdict of_chains(job, read_stretch(job, sampled.chains, {}, 0), kFinalFalseAlarm);
  std::list<EvidenceEstimator> estimators;
  const auto is_over = [&] {
    return context.pacer.is_stopped() || std::ranges::any_of(estimators, &EvidenceEstimator::is_done);
  };
  const auto open = [&](Path path) {
    std::optional<Job> tempered = job.on_path(path);
    if (!tempered || !tempered->rung.draws_reference) return;
    std::vector<double> own = initial_settings(*tempered);
    if (path == Path::kFromFitted) std::ranges::copy(fit_metric(job, context, sampled), own.begin());
    estimators.emplace_back(std::move(*tempered), context, std::move(own), of_chains).make_pass();
  };
  open(has_modes ? Path::kFromPrior : Path::kFromFitted);
  for (bool has_both = false; !is_over();) {
    const auto quickest = std::ranges::min_element(estimators, {}, &EvidenceEstimator::work_left);
    const double work = quickest != estimators.end() ? quickest->work_left() : kernels::kInfinity;
    if (!has_both && (work == kernels::kInfinity || (has_modes && work > kMuchWork))) {
      has_both = true;
      open(has_modes ? Path::kFromFitted : Path::kFromPrior);
    } else if (work < kernels::kInfinity) {
      quickest->make_pass();
    } else {
      break;
    }
  }
  const auto best = std::ranges::min_element(estimators, {}, [](const EvidenceEstimator& each) {
    return each.failure() ? kernels::kInfinity : each.estimate().mcse;
  });
  const std::optional<std::string> failure = best != estimators.end() ? best->failure() : "no path leads to it";
  if (!failure && !context.pacer.is_stopped()) {
    summary.log_evidence = best->estimate().mean;
    summary.log_evidence_mcse =
        std::hypot(best->estimate().mcse, has_modes && best->path() == Path::kFromFitted ? kShareOfUnseenMode : 0);
    return;
  }
  summary.converged = false;
  summary.interrupted = context.pacer.is_stopped();
  summary.problems.push_back(
      summary.interrupted
          ? "The run was interrupted before it had the evidence."
          : fmt::format("The evidence is withheld, since {}. The other figures have passed their tests.",
                        failure.value_or("")));
}

}  // namespace manychain::run
