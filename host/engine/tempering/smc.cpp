#include "host/engine/tempering/smc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/engine/diagnostics/critical_values.hpp"
#include "host/engine/diagnostics/figures.hpp"
#include "host/engine/diagnostics/labels.hpp"
#include "host/engine/diagnostics/mishaps.hpp"
#include "host/engine/run/policy.hpp"
#include "host/engine/run/tuning.hpp"
#include "host/engine/tempering/evidence.hpp"

namespace manychain::run {
namespace {

/// Few particles leave too few in each group.
constexpr int kFewestParticles = 32 * Particles::kGroups;

class Smc {
 public:
  Smc(Job job, const RunContext& context)
      : job_(std::move(job)),
        context_(context),
        side_(job_, context, SideChains::Use::kSmc),
        particles_(job_, side_, initial_settings(job_)) {
    job_.must_mix = false;  // each particle may keep to its mode
  }

  /// Returns whether the particles are at the posterior.
  bool sample() {
    const RunOptions& options = context_.options;
    const int each = (std::max(options.chains.value_or(0), kFewestParticles) - 1) / Particles::kGroups + 1;
    for (std::optional<int> count = each * Particles::kGroups; count;) {
      if (!particles_.anneal(*count, Particles::kGroups, false)) return false;
      const double shortfall = draw();
      if (shortfall <= 1 || options.chains || options.draws || side_.is_stopped()) break;
      count = particles_.more_particles(shortfall, options.ess);
    }
    return true;
  }

  [[nodiscard]] Summary summarise(bool has_arrived) {
    Summary summary;
    const Ensemble& chains = side_.chains();
    summary.chains = chains.shape().chains;
    summary.draws = chains.draws();
    summary.warmup = particles_.sweeps() - chains.draws();
    summary.tempering = {particles_.powers()};
    if (!has_arrived || side_.is_stopped()) return unfinished(std::move(summary));
    summary.problems = verdict_.problems(job_);
    for (const std::vector<std::string>& found :
         {count_by_relation(job_, chains.mean_tallies(), verdict_.has_lost_monitor(), summary),
          find_passed_limits(job_, chains), find_far_truncations(job_, chains)})
      summary.problems.insert(summary.problems.end(), found.begin(), found.end());
    if (particles_.shortfall_of_weights() > 1)
      summary.problems.emplace_back("The groups of particles differ widely in weight, so their errors are not known.");
    if (shortfall_ > 1 && !context_.options.draws && (!context_.options.chains || summary.problems.empty())) {
      summary.problems.push_back(fmt::format(
          "{} particles are too few for this ESS, by a factor of {:.2g}. Set more with --chains, or try --method "
          "tempering.",
          summary.chains, shortfall_));
    }
    summary.converged = summary.problems.empty();
    add_parameters(job_, context_.options, verdict_, chains, summary);
    for (std::size_t i = 0; i < summary.parameters.size(); ++i) {
      Parameter& parameter = summary.parameters[i];
      parameter.mean = means_[i].mean;
      if (!(parameter.mcse > 0)) continue;
      parameter.mcse = means_[i].mcse;
      parameter.ess = kernels::square(parameter.sd / parameter.mcse);
    }
    if (!particles_.has_exact_start()) summary.notes.emplace_back(kNoteOnMarkovStart);
    if (!summary.converged) return summary;
    if (job_.jumps)
      note_modes(Modes(*job_.jumps, job_.rows.tallies, modes_).shares(chains.mean_tallies()), {}, "particles and jumps",
                 summary);
    note_swapped_labels(job_, chains, summary);
    return summary;
  }

  void add_evidence(const Job& plain, Summary& summary) const {
    if (!has_precise_evidence(particles_, context_.options.ess))
      return run::add_evidence(plain, context_, {side_.chains(), particles_.settings(), modes_}, summary);
    summary.log_evidence = particles_.log_evidence().mean;
    summary.log_evidence_mcse = particles_.log_evidence().mcse;
  }

  void record(Recorder& recorder, Summary& summary) {
    recorder.save_particles(side_.chains());
    recorder.finish(side_.chains());
    recorder.conclude(side_.chains(), summary, true);
  }

 private:
  /// Makes and judges the draws, and returns the factor by which the particles are too few. Draws that still drift
  /// count as moves of the last stage. Where each particle mixes, more draws cost less than more particles.
  double draw() {
    constexpr int kMostWindows = 5;
    constexpr int kTuningRounds = 8;
    constexpr double kEssOfMixingParticle = 1.5;
    constexpr double kMargin = 1.3;
    constexpr double kLeastGrowth = 2;
    constexpr double kMostGrowth = 8;
    constexpr std::int64_t kFewestDraws = 16;
    const std::optional<std::int64_t>& asked = context_.options.draws;
    std::int64_t draws = asked.value_or(std::max(kFewestDraws, particles_.sweeps() / 4));
    for (int round = 0; !job_.rung.has_hot_trajectories && round < kTuningRounds; ++round) particles_.tune(1);
    if (!std::exchange(has_sought_modes_, true)) modes_ = particles_.find_modes();
    std::vector<double> settings = particles_.settings();
    if (job_.jumps) Modes(*job_.jumps, job_.rows.tallies, modes_).configure(1, false, settings);
    bool mixes = false;
    for (int window = 0; window < kMostWindows && judge(settings, draws); ++window) {
      const double of_draws = shortfall_of_draws();
      mixes = verdict_.least_ess_of_all() > kEssOfMixingParticle * side_.chains().shape().chains;
      const bool lengthens = of_draws > 1 && mixes && !asked && particles_.shortfall_of_weights() <= 1;
      shortfall_ = std::max(of_draws, particles_.shortfall_of_weights());
      if (!verdict_.disagrees() && !lengthens) break;
      if (!asked)
        draws = std::llround(static_cast<double>(draws) *
                             std::clamp(lengthens ? kMargin * of_draws : 0, kLeastGrowth, kMostGrowth));
    }
    return particles_.shortfall_of_weights() > 1 && mixes ? particles_.shortfall_of_weights() : shortfall_;
  }

  /// Of a new window. Returns whether it was not stopped.
  bool judge(std::span<const double> settings, std::int64_t draws) {
    const std::int64_t half = (draws + 1) / 2;
    static_cast<void>(side_.advance(settings, half));
    if (side_.is_stopped()) return false;
    Moments earlier = judged_moments(job_, side_.chains());
    side_.advance_to(draws);
    if (side_.is_stopped()) return false;
    const Stretch stretch = read_stretch(job_, side_.chains(), std::move(earlier), draws > 1 ? half : 0);
    verdict_ = Verdict(job_, stretch, kFinalFalseAlarm);
    verdict_.excuse_starts();
    means_.clear();
    for (const auto& groups : stretch.whole) means_.push_back(particles_.weigh(groups));
    return true;
  }

  [[nodiscard]] double shortfall_of_draws() const {
    const double ess = context_.options.ess;
    const double confidence = ess_confidence_factor(std::max(particles_.effective_groups() - 1, 1.0));
    const double excess_of_rhat = (kernels::square(verdict_.largest_rhat()) - 1) / (kernels::square(kLargestRhat) - 1);
    double most = excess_of_rhat;
    for (std::size_t i = 0; i < verdict_.findings().size(); ++i) {
      const double wanted = i < job_.names.size() ? ess / confidence : std::min(ess, kTailEss);
      const double sd = verdict_.findings()[i].estimate.sd;
      if (sd > 0) most = std::fmax(most, wanted * kernels::square(means_[i].mcse / sd));
    }
    return most;
  }

  /// Particles on the way are of no use for the posterior.
  [[nodiscard]] Summary unfinished(Summary summary) const {
    summary.problems = {side_.is_stopped() ? "The run was interrupted before its particles had reached the posterior."
                                           : "The way from the prior is too long for the particles. Tighten vague "
                                             "priors, or leave out --method."};
    using kernels::kNaN;
    for (const std::string& name : job_.names) {
      Parameter& parameter = summary.parameters.emplace_back(Parameter{name, kNaN, kNaN, kNaN, kNaN, kNaN});
      parameter.quantiles.fill(kNaN);
      for (const double level : context_.options.quantiles) parameter.chosen_quantiles[level] = kNaN;
    }
    return summary;
  }

  Job job_;
  RunContext context_;
  SideChains side_;
  Particles particles_;
  ModesState modes_;  // from the first pass, whose particles are few
  bool has_sought_modes_ = false;
  Verdict verdict_;
  std::vector<GroupMean> means_;  // of the quantities that are judged
  double shortfall_ = 0;
};

}  // namespace

Summary sample_by_smc(const Job& job, const RunContext& context, Recorder* recorder) {
  Smc smc(job.on_path(kernels::Path::kFromPrior).value(), context);  // NOLINT(bugprone-unchecked-optional-access)
  const bool has_arrived = smc.sample();
  Summary summary = smc.summarise(has_arrived);
  if (context.options.evidence && summary.converged) smc.add_evidence(job, summary);
  if (recorder != nullptr && has_arrived && !context.pacer.is_stopped()) smc.record(*recorder, summary);
  return summary;
}

}  // namespace manychain::run
