#include "host/engine/run/warmup.hpp"

#include <algorithm>
#include <cmath>

#include "host/engine/diagnostics/mishaps.hpp"
#include "host/engine/run/hmc_tuning.hpp"
#include "host/engine/run/tuning.hpp"
#include "kernels/samplers/leap.hpp"

namespace manychain::run {
namespace {

using kernels::HmcLayout;
using Task = Step::Kind;

constexpr double kWarmupFalseAlarm = 0.05;  // it only costs another window
constexpr std::int64_t kFirstWindow = 32;
constexpr std::int64_t kLongWindow = 1024;

}  // namespace

std::int64_t patience(const Job& job) {
  return static_cast<std::int64_t>(std::clamp(1e10 / job.cost, 4096.0, 1048576.0));
}

Warmup::Warmup(const Job& job, const RunOptions& options, Ensemble& chains, Pacer& pacer, WarmupState& state)
    : job_(job),
      options_(options),
      chains_(chains),
      pacer_(pacer),
      state_(state),
      sampler_selection_(job, options, state.sampler_selection),
      ess_(options.draws ? static_cast<double>(*options.draws) * chains.shape().chains : options.ess) {
  if (chains.sweeps() > 0) return;
  state_.settings = initial_settings(job);
  std::ranges::copy(first_steps(), std::back_inserter(state_.agenda));
}

bool Warmup::run() {
  while (!state_.agenda.empty() && !pacer_.is_stopped()) {
    const Steps next = take(state_.agenda.front());
    state_.agenda.pop_front();
    state_.agenda.insert(state_.agenda.begin(), next.begin(), next.end());
  }
  send_settings(false, false);
  return !state_.has_failed;
}

Verdict Warmup::final_verdict() const {
  if (latest_window().draws == 0) return {};
  return {job_, latest_window(), chains_.shape(), kFinalFalseAlarm, ess_};
}

/// In a warm-up of fixed length, the two contenders each get a share of the sweeps if that can tell them apart.
Warmup::Steps Warmup::first_steps() const {
  if (job_.draws == Draws::kIndependent) return {};
  if (!options_.warmup && job_.has_hmc_alone()) return {{Task::kCycle}};
  if (!options_.warmup) return {{Task::kRound, 4}, {Task::kChoose}, {Task::kCycle}};
  const std::int64_t sweeps = *options_.warmup;
  Steps steps;
  if (job_.hmc && !job_.has_hmc_alone() && sweeps >= 200) {
    for (const std::int64_t end : {sweeps / 8, sweeps * 3 / 4})
      steps.insert(steps.end(), {{Task::kTuneUntil, end}, {Task::kWindow, sweeps / 8}, {Task::kChoose}});
  } else {
    if (options_.sampler == Sampler::kHamiltonian) steps = {{Task::kTuneUntil, sweeps / 4}, {Task::kChoose}};
    // A window shows whether the chains mix, which a few kept draws could not.
    if (sweeps >= 64) steps.insert(steps.end(), {{Task::kTuneUntil, sweeps * 3 / 4}, {Task::kWindow, sweeps / 8}});
  }
  steps.insert(steps.end(), {{Task::kTuneUntil, sweeps}, {Task::kRest, sweeps}});
  return steps;
}

Warmup::Steps Warmup::take(const Step& step) {
  switch (step.kind) {
    case Task::kRound:
    case Task::kSurvey:
      tuning_round(step);
      return {};
    case Task::kWindow:
      window(step.sweeps);
      return {};
    case Task::kRest:
      rest_until(step.sweeps);
      return {};
    case Task::kTuneUntil:
      return tune_until(step.sweeps);
    case Task::kChoose:
      return choose();
    case Task::kSwitch:
      if (!sampler_selection_.has_tuned_hmc())
        restart_trajectories(*job_.hmc, std::span(state_.settings).subspan(job_.hmc->first));
      sampler_selection_.switch_over();
      return {};
    case Task::kCycle:
      return next_cycle();
    case Task::kCheckCap:
      return check_cap();
    case Task::kConclude:
      return sampler_selection_.has_settled() ? Steps{} : Steps{{Task::kCycle}};
  }
  return {};
}

/// Some tuning, and then a frozen window that is as long as all the sweeps of its updates before it.
Warmup::Steps Warmup::next_cycle() const {
  Steps steps;
  std::int64_t sweeps = sampler_selection_.sweeps();
  const auto add_rounds = [&](int rounds, std::int64_t length, bool recentres) {
    steps.insert(steps.end(), rounds, {Task::kRound, length, recentres});
    sweeps += rounds * length;
  };
  if (job_.has_hmc_alone()) {
    // No other update has surveyed the target, and the step, the length and the metric depend on each other.
    if (sweeps == 0) add_rounds(32, 4, true);
    add_rounds(16, std::max<std::int64_t>(8, sweeps / 128), true);
  } else if (sampler_selection_.is_using_hmc()) {
    if (sweeps == 0) add_rounds(6, 2, true);
    add_rounds(3, std::max<std::int64_t>(3, sweeps / 24), true);
    add_rounds(3, std::max<std::int64_t>(4, sweeps / 24), false);
  } else {
    if (sweeps < 16) add_rounds(7, 4, true);
    if (!job_.tunables.empty()) add_rounds(4, std::max<std::int64_t>(8, sweeps / 32), true);
  }
  steps.insert(steps.end(), {{Task::kWindow, std::max(kFirstWindow, sweeps)}, {Task::kCheckCap}});
  return steps;
}

Warmup::Steps Warmup::tune_until(std::int64_t end) const {
  const std::int64_t length = (sampler_selection_.is_using_hmc() ? 2 : 4) + sampler_selection_.sweeps() / 8;
  if (chains_.sweeps() + length > end) return {};
  return {{Task::kRound, length, chains_.sweeps() + 3 * length <= end}, {Task::kTuneUntil, end}};
}

/// HMC takes its first metric from a few sweeps of the other updates.
Warmup::Steps Warmup::choose() {
  constexpr double kUsualExcess = 1.4;  // of the ESS that sampling reaches
  sampler_selection_.forget_stale_rival();
  if (!sampler_selection_.should_switch(kUsualExcess * ess_ / chains_.shape().chains)) return {};
  const std::int64_t room = (options_.warmup.value_or(INT64_MAX) - chains_.sweeps()) / 3;
  Steps steps(sampler_selection_.has_tuned_hmc() ? 0 : std::clamp<std::int64_t>(room, 0, 3), {Task::kSurvey, 3});
  steps.push_back({Task::kSwitch});
  return steps;
}

/// The share of a quantity's variance that lies within chains grows at best in proportion to a window's length, whether
/// they creep or hop between modes. So a long window tells how long one would have to be to pass.
bool Warmup::is_hopeless() const {
  constexpr double kShareToTry = 1.0 / 48;  // of the patience; this leaves time for stray chains to come in
  constexpr double kShareForWindow = 0.25;  // sampling takes several times as long again
  constexpr double kWindowsPerRatio = 4.2;  // for exponential autocorrelation
  const auto all = static_cast<double>(patience(job_));
  const std::int64_t window = latest_window().draws;
  if (!job_.must_mix || window < (sampler_selection_.is_using_hmc() && !job_.has_hmc_alone() ? 512 : 2048) ||
      sampler_selection_.plain_sweeps() < kShareToTry * all)
    return false;
  const Verdict verdict = final_verdict();
  return std::ranges::any_of(verdict.findings(), [&](const Finding& finding) {
    const double within_to_between = finding.estimate.ess / (chains_.shape().chains - 1) - 1;
    return finding.is_stuck && kWindowsPerRatio * static_cast<double>(window) * sampler_selection_.relative_work() >
                                   within_to_between * kShareForWindow * all;
  });
}

Warmup::Steps Warmup::check_cap() {
  const bool has_hope = sampler_selection_.plain_sweeps() < static_cast<double>(patience(job_)) && !is_hopeless();
  if (has_hope || sampler_selection_.has_settled()) return {{Task::kChoose}, {Task::kConclude}};
  state_.has_failed = !final_verdict().all_pass();
  return {};
}

void Warmup::tuning_round(const Step& step) {
  // A poor metric must not waste long trajectories on the first rounds.
  if (sampler_selection_.is_using_hmc()) {
    const auto sweeps = static_cast<double>(sampler_selection_.sweeps());
    state_.settings[job_.hmc->first + HmcLayout::kMostSteps] =
        job_.has_hmc_alone() ? std::clamp(std::floor(sweeps * sweeps / 32), 12.0, 1000.0)
                             : std::clamp(std::floor(sweeps / 2), 12.0, 512.0);
  }
  const bool surveys = step.kind == Task::kSurvey || sampler_selection_.is_using_hmc();
  send_settings(true, surveys);
  pacer_.enter_stretch(true, false);
  pacer_.advance_to(step.sweeps);
  tune_on_latest(step.recentres, surveys);
}

void Warmup::window(std::int64_t sweeps) {
  send_settings(true, sampler_selection_.is_using_hmc());
  pacer_.enter_stretch(true, true);
  const Stretch& stretch = state_.windows[sampler_selection_.is_using_hmc() ? 1 : 0] = pacer_.observe_to(sweeps);
  Verdict verdict(job_, stretch, chains_.shape(), kWarmupFalseAlarm, ess_);
  if (verdict.has_stray_chain() && !pacer_.is_stopped()) {
    state_.strayed_until = chains_.sweeps() - sweeps / 2;
    // Where the log density has a heavy tail, no window is ever free of strays.
    if (sweeps >= kLongWindow && have_strays_returned(job_, chains_)) verdict.excuse_stray_chains();
  }
  if (sampler_selection_.is_using_hmc() && !pacer_.is_stopped())
    state_.has_diverged = chains_.mean_tallies(job_.plain_tallies())[job_.hmc->first + HmcLayout::kDivergences] > 0;
  sampler_selection_.observe(sweeps, verdict.least_ess() / chains_.shape().chains, verdict.all_pass());
  tune_on_latest(!verdict.all_pass(), sampler_selection_.is_using_hmc());
}

void Warmup::rest_until(std::int64_t end) {
  send_settings(false, false);
  pacer_.enter_stretch(true, false);
  pacer_.advance_to(end - chains_.sweeps() + chains_.draws());
}

/// No leap is left out of warm-up, which must find any other mode that leaps can reach, nor after a sign of one.
int Warmup::period(bool is_tuning) const {
  const bool needs_leaps = is_tuning || state_.strayed_until > 0 || state_.has_diverged;
  return needs_leaps ? std::min<int>(sampler_selection_.period(), kernels::kSweepsPerLeap)
                     : sampler_selection_.period();
}

/// A stray this late has not come from its start. It may be on a shelf, such as that of a spread near 0.
int Warmup::long_period() const {
  constexpr std::int64_t kLateStray = 256;
  constexpr int kSweeps = 13;  // odd, to meet all the times of the Halton sequence
  return state_.strayed_until >= kLateStray && sampler_selection_.period() > 0 ? kSweeps : 0;
}

/// Where chains took long to leave, they are as slow to return, so warm-up may have ended just because none was there.
/// These draws would see such a place a few times, if it had enough mass to move a mean by some standard errors.
std::int64_t Warmup::draws_to_see_strays() const {
  constexpr double kUsualEss = 1e4;
  constexpr double kUsualChains = 128;
  return std::llround(static_cast<double>(state_.strayed_until) * std::sqrt(ess_ / kUsualEss) *
                      std::min(1.0, kUsualChains / chains_.shape().chains));
}

/// With `surveys`, the moments of HMC's members are tallied.
void Warmup::send_settings(bool is_tuning, bool surveys) {
  if (job_.hmc) {
    const std::span<double> own = std::span(state_.settings).subspan(job_.hmc->first);
    own[HmcLayout::kMoving] = sampler_selection_.is_using_hmc() ? 1 : 0;
    own[HmcLayout::kSurveying] = surveys ? 1 : 0;
    own[HmcLayout::kPeriod] = period(is_tuning);
    own[HmcLayout::kLongPeriod] = long_period();
  }
  chains_.tune(state_.settings);
}

void Warmup::tune_on_latest(bool recentres, bool surveyed) {
  if (pacer_.is_stopped()) return;
  const std::vector<double> tallies = chains_.mean_tallies(surveyed ? job_.rows.tallies : job_.plain_tallies());
  // Recording a monitor is work too.
  const bool counts_work = job_.hmc && !job_.has_hmc_alone();
  sampler_selection_.spend(chains_.draws(),
                           counts_work ? tallies[job_.hmc->first + HmcLayout::kMoving] + 12 * job_.rows.watched : 1);
  std::vector<Tunable> ran;
  std::ranges::copy_if(job_.tunables, std::back_inserter(ran),
                       [&](const Tunable& tunable) { return !tunable.yields || !sampler_selection_.is_using_hmc(); });
  retune(ran, tallies, state_.settings);
  if (!surveyed) return;
  const HmcRound round{static_cast<double>(chains_.draws()) * chains_.shape().chains, recentres,
                       sampler_selection_.period() > 0};
  retune_hmc(*job_.hmc, round, std::span(tallies).subspan(job_.hmc->first),
             std::span(state_.settings).subspan(job_.hmc->first));
}

}  // namespace manychain::run
