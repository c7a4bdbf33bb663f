#include "host/run/warmup.hpp"

#include <algorithm>

#include "host/run/flow_tuning.hpp"
#include "host/run/tuning.hpp"
#include "host/text/source.hpp"
#include "kernels/samplers/leap.hpp"

namespace manychain::run {
namespace {

using kernels::FlowLayout;

constexpr double kWarmupFalseAlarm = 0.05;  // it only costs another window
constexpr std::int64_t kFirstWindow = 32;

}  // namespace

std::int64_t patience(const Job& job) {
  return static_cast<std::int64_t>(std::clamp(1e10 / job.cost, 4096.0, 1048576.0));
}

Evidence observe(const Job& job, backend::Chains& chains, Pacer& pacer, std::int64_t draws, double false_alarm,
                 std::optional<double> ess) {
  Stretch stretch = pacer.observe_to(draws);
  if (!job.faults.empty() && !pacer.is_stopped()) {
    const std::vector<double> tallies = chains.mean_tallies();
    for (const Fault& fault : job.faults) {
      if (tallies[fault.tally] > 0) text::fail(fault.message, {.help = fault.help});
    }
  }
  for (backend::Moments* moments : {&stretch.earlier, &stretch.whole}) {
    if (!moments->empty()) moments->erase(moments->begin() + std::ssize(job.names), moments->end() - 1);
  }
  stretch.must_mix = job.must_mix;
  stretch.independent = job.draws == Draws::kIndependent;
  Verdict verdict(stretch, chains.shape(), false_alarm, ess);
  return {std::move(stretch), std::move(verdict)};
}

Warmup::Warmup(const Job& job, const RunOptions& options, backend::Chains& chains, Pacer& pacer)
    : job_(job),
      options_(options),
      chains_(chains),
      pacer_(pacer),
      race_(job, options),
      ess_(options.draws ? static_cast<double>(*options.draws) * chains.shape().chains : options.ess),
      settings_(initial_settings(job)) {}

bool Warmup::run() {
  send_settings(true);
  if (job_.draws == Draws::kIndependent) return true;
  if (options_.warmup) run_for(*options_.warmup);
  const bool settled = options_.warmup || run_until_settled();
  send_settings(false);
  return settled;
}

/// The two contenders of a race each get a share of the sweeps, if there are enough to tell them apart.
void Warmup::run_for(std::int64_t sweeps) {
  if (job_.flow && sweeps >= 200) {
    for (const std::int64_t end : {sweeps / 8, sweeps * 3 / 4}) {
      tune_until(end);
      window(sweeps / 8);
      choose();
    }
  } else if (options_.sampler == Sampler::kHamiltonian) {
    tune_until(sweeps / 4);
    choose();
  }
  tune_until(sweeps);
  send_settings(false);
  pacer_.begin_stretch(true, false);
  pacer_.advance_to(sweeps - chains_.sweeps());
}

/// Runs frozen windows, each as long as all the sweeps of its updates before it, until one passes every test.
bool Warmup::run_until_settled() {
  // The three kinds of setting of a library's HMC depend on each other.
  const int effort = std::ranges::count(job_.tunables, Tunable::Kind::kHamiltonian, &Tunable::kind) > 0 ? 4 : 1;
  tuning_rounds(1, 4, true);
  choose();
  while (!pacer_.is_stopped()) {
    if (race_.is_flowing()) {
      if (race_.sweeps() == 0) tuning_rounds(6, 2, true);
      tuning_rounds(3, std::max<std::int64_t>(3, race_.sweeps() / 24), true);
      tuning_rounds(3, std::max<std::int64_t>(4, race_.sweeps() / 24), false);
    } else {
      if (race_.sweeps() < 16) tuning_rounds(8 * effort - 1, 4, true);
      if (!job_.tunables.empty())
        tuning_rounds(4 * effort, std::max<std::int64_t>(8, race_.sweeps() / (32 * effort)), true);
    }
    window(std::max(kFirstWindow, race_.sweeps()));
    if (race_.plain_sweeps() >= static_cast<double>(patience(job_)) && !race_.has_settled()) {
      // At the cap a chance alarm would cost the run, so only a clear one counts.
      Evidence& latest = evidence_[race_.is_flowing() ? 1 : 0];
      latest.verdict = Verdict(latest.stretch, chains_.shape(), kFinalFalseAlarm, ess_);
      return latest.verdict.all_pass();
    }
    choose();
    if (race_.has_settled()) return true;
  }
  return true;
}

/// A flow takes its first metric from a few sweeps of the other updates.
void Warmup::choose() {
  constexpr double kUsualExcess = 1.4;  // of the ESS that sampling reaches
  if (!race_.should_switch(kUsualExcess * ess_ / chains_.shape().chains)) return;
  if (!race_.has_tuned_flow()) {
    surveys_ = true;
    for (int round = 0; round < 3 && chains_.sweeps() + 3 <= options_.warmup.value_or(INT64_MAX); ++round)
      tuning_rounds(1, 3, true);
    surveys_ = false;
    restart_trajectories(*job_.flow, std::span(settings_).subspan(job_.flow->first));
  }
  race_.switch_over();
}

void Warmup::send_settings(bool surveying) {
  if (job_.flow) {
    const std::span<double> own = std::span(settings_).subspan(job_.flow->first);
    own[FlowLayout::kMoving] = race_.is_flowing() ? 1 : 0;
    own[FlowLayout::kSurveying] = surveying && (surveys_ || race_.is_flowing()) ? 1 : 0;
    // No leap is left out of warm-up, which must find any other mode that leaps can reach.
    own[FlowLayout::kPeriod] = surveying ? std::min<int>(race_.period(), kernels::kSweepsPerLeap) : race_.period();
  }
  chains_.tune(settings_);
}

void Warmup::tune_on_latest(bool recentres) {
  if (pacer_.is_stopped()) return;
  const bool surveyed = job_.flow && (surveys_ || race_.is_flowing());
  const std::vector<double> tallies = chains_.mean_tallies(surveyed ? job_.rows.tallies : job_.plain_tallies());
  // Recording a monitor is work too.
  race_.spend(chains_.draws(),
              job_.flow ? tallies[job_.flow->first + FlowLayout::kMoving] + 12 * job_.rows.watched : 1);
  std::vector<Tunable> ran;
  std::ranges::copy_if(job_.tunables, std::back_inserter(ran),
                       [&](const Tunable& tunable) { return !tunable.yields || !race_.is_flowing(); });
  retune(ran, tallies, settings_);
  if (!surveyed) return;
  const FlowRound round{static_cast<double>(chains_.draws()) * chains_.shape().chains, recentres, race_.period() > 0};
  retune_flow(*job_.flow, round, std::span(tallies).subspan(job_.flow->first),
              std::span(settings_).subspan(job_.flow->first));
}

void Warmup::tuning_rounds(int rounds, std::int64_t sweeps, bool recentres) {
  for (int round = 0; round < rounds; ++round) {
    // A poor metric must not waste long trajectories on the first rounds.
    if (race_.is_flowing())
      settings_[job_.flow->first + FlowLayout::kMostSteps] =
          static_cast<double>(std::clamp<std::int64_t>(race_.sweeps() / 2, 12, 512));
    send_settings(true);
    pacer_.begin_stretch(true, false);
    pacer_.advance_to(sweeps);
    tune_on_latest(recentres);
  }
}

void Warmup::tune_until(std::int64_t sweeps) {
  const auto round = [&] { return (race_.is_flowing() ? 2 : 4) + race_.sweeps() / 8; };
  while (chains_.sweeps() + round() <= sweeps && !pacer_.is_stopped())
    tuning_rounds(1, round(), chains_.sweeps() + 3 * round() <= sweeps);
}

void Warmup::window(std::int64_t sweeps) {
  send_settings(true);
  pacer_.begin_stretch(true, true);
  Evidence& latest = evidence_[race_.is_flowing() ? 1 : 0] =
      observe(job_, chains_, pacer_, sweeps, kWarmupFalseAlarm, ess_);
  race_.observe(sweeps, latest.verdict.least_ess() / chains_.shape().chains, latest.verdict.all_pass());
  tune_on_latest(!latest.verdict.all_pass());
}

}  // namespace manychain::run
