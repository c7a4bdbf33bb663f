#include "host/engine/tempering/evidence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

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

/// The settings in which HMC's positions are about standard normal under the posterior.
std::vector<double> fit_metric(const Job& job, const Host& host, const Ensemble& chains, std::vector<double> settings) {
  constexpr int kCopies = 128;
  constexpr int kRounds = 12;
  constexpr std::int64_t kRound = 3;
  SideChains side(job, host, 2);
  side.reshape(job, kCopies, kExplorers, chains.values(chains.spread(std::min(kCopies, chains.shape().chains))));
  set_power(job, 1, settings);
  for (int round = 0; round <= kRounds && !side.is_stopped(); ++round) {
    const std::int64_t sweeps = round < kRounds ? kRound : 4 * kRound;
    const std::vector<double> tallies = side.advance(settings, sweeps);
    retune_rung(job, tallies, static_cast<double>(sweeps * kCopies), settings, round < kRounds - 2);
  }
  return settings;
}

/// What HMC's log density leaves out: the metric's Jacobian, and a normal's constant for each node that is integrated.
double log_constant_of(const Hmc& hmc, std::span<const double> settings) {
  const std::span<const double> own = settings.subspan(hmc.first);
  double constant = 0.5 * std::log(2 * kernels::kPi) * own[HmcLayout::kResting];
  for (int i = 0; i < hmc.layout.size - own[HmcLayout::kResting]; ++i) constant += std::log(own[hmc.layout.scale(i)]);
  return constant;
}

/// The monitors whose means the particles do not share, by more than would move the evidence.
std::vector<std::string> find_mismatches(const Particles& particles, const Ensemble& chains, const Summary& summary) {
  constexpr double kErrors = 6;
  constexpr double kSds = 0.1;
  const Moments moments = chains.moments(0, static_cast<int>(summary.parameters.size()));
  std::vector<std::string> names;
  for (std::size_t i = 0; i < moments.size(); ++i) {
    const Parameter& sampled = summary.parameters[i];
    const GroupMean own = particles.weigh(moments[i]);
    const double distance = std::abs(own.mean - sampled.mean);
    if (distance > kErrors * std::hypot(own.mcse, sampled.mcse) && distance > kSds * sampled.sd && sampled.sd > 0)
      names.push_back(sampled.name);
  }
  return names;
}

/// Returns why there is none.
std::optional<std::string> anneal_for_evidence(const Job& job, const Host& host, std::vector<double> settings,
                                               double log_constant, Summary& summary) {
  constexpr double kCheapSweep = 2e4;
  constexpr int kFewestParticles = 1024;
  const double ess = host.options.ess;
  SideChains side(job, host, job.path == Path::kFromFitted ? 3 : 4);
  Particles particles(job, side, std::move(settings));
  std::vector<std::string> mismatches;
  const auto shortfall = [&] {
    constexpr double kLookCloser = 4;
    mismatches = find_mismatches(particles, side.chains(), summary);
    return std::max(shortfall_of_evidence(particles, ess), mismatches.empty() ? 0 : kLookCloser);
  };
  const int first = job.cost < kCheapSweep && job.path == Path::kFromFitted ? 4 * kFewestParticles : kFewestParticles;
  if (!particles.anneal_until(first, true, ess, shortfall)) {
    return particles.has_exact_start() ? "the way from the prior is too long"
                                       : "the data rule out nearly all draws from the prior";
  }
  if (particles.shortfall_of_weights() > 1) return "independent groups of particles disagree on it";
  if (!mismatches.empty()) {
    return fmt::format("particles that were annealed afresh differ from the chains in {}, so a mode may be missed",
                       text::listed(mismatches));
  }
  summary.log_evidence = particles.log_evidence().mean + log_constant;
  summary.log_evidence_mcse = particles.log_evidence().mcse;
  return std::nullopt;
}

}  // namespace

bool has_precise_evidence(const Particles& particles, double ess) {
  return particles.has_exact_start() && shortfall_of_evidence(particles, ess) <= 1;
}

void add_evidence(const Job& job, const Host& host, const Ensemble& chains, std::span<const double> settings,
                  bool has_modes, Summary& summary) {
  // One reference fits several modes badly.
  std::array paths{Path::kFromFitted, Path::kFromPrior};
  if (has_modes) std::ranges::reverse(paths);
  std::optional<std::string> failure = "no path leads to it";
  for (const Path path : paths) {
    const std::optional<Job> tempered = failure && !host.pacer.is_stopped() ? job.on_path(path) : std::nullopt;
    if (!tempered || !tempered->rung.draws_reference) continue;
    std::vector<double> own = initial_settings(*tempered);
    double log_constant = 0;
    if (path == Path::kFromFitted && job.hmc) {
      std::ranges::copy(fit_metric(job, host, chains, {settings.begin(), settings.begin() + job.rows.tallies}),
                        own.begin());
      log_constant = log_constant_of(*job.hmc, own);
    }
    failure = anneal_for_evidence(*tempered, host, std::move(own), log_constant, summary);
  }
  if (!failure) return;
  summary.converged = false;
  summary.interrupted = host.pacer.is_stopped();
  summary.problems.push_back(
      summary.interrupted
          ? "The run was interrupted before it had the evidence."
          : fmt::format("The evidence is withheld, since {}. The other figures have passed their tests.", *failure));
}

}  // namespace manychain::run
