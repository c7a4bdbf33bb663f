#include "host/engine/run/warmup.hpp"

#include <algorithm>
#include <cmath>

#include "host/engine/diagnostics/strays.hpp"
#include "host/engine/run/shape.hpp"
#include "host/engine/run/tuning.hpp"
#include "kernels/samplers/leap.hpp"

namespace manychain::run {
namespace {

using kernels::HmcLayout;
using Task = Step::Kind;

constexpr double kWarmupFalseAlarm = 0.05;  // it only costs another window
constexpr double kEssOfModeSearch = 1e4;    // for which the watch for strays and rare modes is set

std::vector<Candidate::Guess> guesses_of(const Candidates& candidates) {
  std::vector<Candidate::Guess> guesses;
  for (const auto& candidate : candidates) guesses.push_back(candidate->guess());
  return guesses;
}

}  // namespace

Warmup::Warmup(Job& job, const RunOptions& options, const Devices& devices, Ensemble& chains, Pacer& pacer,
               State& state)
    : job_(job),
      options_(options),
      devices_(devices),
      chains_(chains),
      pacer_(pacer),
      state_(state.warmup),
      asked_chains_(state.asked_chains),
      candidates_(candidates_of(job, options)),
      sampler_selection_(guesses_of(candidates_), state_.sampler_selection) {
  state_.windows.resize(candidates_.size());
  if (job.jumps) modes_.emplace(*job.jumps, job.rows.tallies, state_.modes);
}

void Warmup::plan(bool are_final) {
  const bool may_resize = job_.explores && !are_final && chains_.shape().chains == kExplorers &&
                          (!options_.warmup || (asked_chains_ > 0 && asked_chains_ < kExplorers));
  state_.stage = may_resize ? Stage::kExploring : Stage::kFinal;
  state_.settings = initial_settings(job_);
  explore_if_few();
  if (options_.method == Method::kTempering) {
    // A run that is stopped while the ladder is tuned then has some draws to show.
    if (options_.warmup.value_or(kWarmupWithWindow) >= kWarmupWithWindow) state_.agenda.push_back(kFirstRound);
    state_.agenda.push_back({Task::kTemper});
  }
  std::ranges::copy(first_steps(), std::back_inserter(state_.agenda));
}

bool Warmup::run() {
  while (!state_.agenda.empty()) {
    const Steps next = take(state_.agenda.front());
    if (pacer_.is_stopped()) return false;
    restore_order(state_.agenda.front());
    pacer_.leave_stretch();
    state_.agenda.pop_front();
    state_.agenda.insert(state_.agenda.begin(), next.begin(), next.end());
  }
  send_settings(nullptr);
  return !state_.has_failed;
}

void Warmup::reopen(const Stretch& stretch, int growth) {
  state_.least_draws = growth * stretch.draws;
  state_.windows[sampler_selection_.chosen()] = stretch;
  sampler_selection_.spend(stretch.draws, sampler_selection_.current().work);
  sampler_selection_.unsettle();
  observe(stretch, final_verdict(), false);
  explore_if_few();
  state_.agenda = {{Task::kCycle}};
  pacer_.leave_stretch();
}

bool Warmup::reselects(const Stretch& stretch, const Verdict& verdict, std::int64_t sweeps_left) {
  constexpr double kClearGain = 0.5;
  constexpr double kEssOfOneMode = 100;  // less may be the mark of a change of mode, which must not be forgotten
  constexpr double kEssPerChain = 3;
  if (options_.warmup || candidates_.size() == 1 || needs_frequent_jumps() ||
      verdict.least_ess_of_all() < std::max(kEssOfOneMode, kEssPerChain * stretch.chains))
    return false;
  const SamplerSelection::State before = state_.sampler_selection;
  observe(stretch, verdict, true);
  const double ess = ess_per_chain();
  const double work = sampler_selection_.current().work;
  const double left = std::max(
      static_cast<double>(sweeps_left) * work,
      sampler_selection_.work_to_reach(sampler_selection_.chosen(), ess) - static_cast<double>(stretch.draws) * work);
  const int best = sampler_selection_.best(ess);
  if (best == sampler_selection_.chosen() || sampler_selection_.work_to_reach(best, ess) > kClearGain * left) {
    state_.sampler_selection = before;
    return false;
  }
  state_.agenda = {{Task::kChoose}, {Task::kConclude}};
  return true;
}

Verdict Warmup::final_verdict() const {
  if (latest_window().draws == 0) return {};
  return {job_, latest_window(), kFinalFalseAlarm, window_test(latest_window().chains)};
}

bool Warmup::has_ended_stuck() const {
  if (!options_.warmup) return false;
  const Verdict verdict = final_verdict();
  return std::ranges::any_of(verdict.findings(), &Finding::is_stuck);
}

Warmup::Steps Warmup::take(const Step& step) {
  switch (step.kind) {
    case Task::kRound:
    case Task::kSurvey:
      return tuning_round(step);
    case Task::kWindow:
      return window(step.sweeps);
    case Task::kRest:
    case Task::kRoam:
      send_settings(&step);
      pacer_.enter_stretch(true, step.kind == Task::kRoam);
      pacer_.advance_to(step.kind == Task::kRoam ? step.sweeps : step.sweeps - chains_.sweeps() + chains_.draws());
      return {};
    case Task::kTuneUntil:
      return tune_until(step.sweeps);
    case Task::kChoose:
      return choose();
    case Task::kSwitch:
      if (sampler_selection_.record(step.number).sweeps == 0) candidates_[step.number]->begin(state_.settings);
      sampler_selection_.choose(step.number);
      return {};
    case Task::kCycle:
      return next_cycle();
    case Task::kCheckCap:
      return check_cap();
    case Task::kConclude:
      return conclude();
    case Task::kResize:
      resize(step.number);
      return {};
    case Task::kMoveToGpu:
      move_to_gpu();
      return {};
    case Task::kTemper:
      return add_ladder(step.number != 0);
    case Task::kScout:
      return send_scouts();
    case Task::kFitScouts:
      if (modes_) modes_->fit(chains_, true, step.number);
      return {};
  }
  return {};
}

Warmup::Steps Warmup::tuning_round(const Step& step) {
  send_settings(&step);
  pacer_.enter_stretch(true, false);
  pacer_.advance_to(step.sweeps);
  if (pacer_.is_stopped()) return {};
  tune_on_latest(step);
  if (options_.warmup || !sampler_selection_.has_overrun() ||
      sampler_selection_.best(ess_per_chain()) == sampler_selection_.chosen())
    return {};
  state_.agenda.resize(1);
  return {{Task::kChoose}, {Task::kCycle}};
}

Warmup::Steps Warmup::window(std::int64_t sweeps) {
  Step step{Task::kWindow, sweeps};
  send_settings(&step);
  pacer_.enter_stretch(true, true);
  pacer_.observe_to(sweeps);
  if (pacer_.is_stopped()) return {};
  const Stretch& stretch = state_.windows[sampler_selection_.chosen()] = pacer_.stretch();
  Verdict verdict(job_, stretch, kWarmupFalseAlarm, window_test(stretch.chains));
  if (verdict.has_stray_chain()) {
    state_.strayed_until = chains_.sweeps() - sweeps / 2;
    state_.longest_stray = std::max(state_.longest_stray, state_.strayed_until - state_.agreed_at);
    // Where the log density has a heavy tail, no window is ever free of strays.
    if (sweeps >= kLongWindow && have_strays_returned(job_, chains_)) verdict.excuse_stray_chains();
  }
  if (has_trajectories())
    state_.has_diverged = chains_.mean_tallies(job_.plain_tallies())[job_.hmc->first + HmcLayout::kDivergences] > 0;
  observe(stretch, verdict, verdict.all_pass());
  if (verdict.all_pass()) state_.agreed_at = chains_.sweeps();
  step.may_change_coordinates = !verdict.all_pass();
  tune_on_latest(step);
  return verdict.all_pass() ? Steps{} : free_chains(verdict, sweeps);
}

/// The monitors need the ESS that is wanted, and all else the one that R-hat does. A chain that never moves still has
/// an ESS of 1.
void Warmup::observe(const Stretch& stretch, const Verdict& verdict, bool passed) {
  constexpr double kLeastEssPerChain = 0.01;
  constexpr double kFewestSweepsPerDraw = 0.1;
  double of_others = kernels::kInfinity;
  const std::span<const Finding> others = std::span(verdict.findings()).subspan(job_.names.size());
  // The log density must mix for a window to pass, but sampling does not ask for it.
  for (const Finding& finding : passed ? others.first(job_.witnesses.size()) : others)
    of_others = std::fmin(of_others, finding.estimate.ess);
  const auto sweeps_per_draw = [&](double ess) {
    const double each = ess / stretch.chains;
    return static_cast<double>(stretch.draws) / std::max(each - std::min(1.0, 2 / each), kLeastEssPerChain);
  };
  const double slowest = std::max(sweeps_per_draw(verdict.least_ess()),
                                  sweeps_per_draw(of_others) * std::min(1.0, kEssForRhat / wanted_ess()));
  sampler_selection_.observe(std::max(slowest, kFewestSweepsPerDraw), passed);
  const int chains = stretch.chains;
  const auto planned = static_cast<double>(options_.draws.value_or(planned_draws(options_.ess, chains, slowest)));
  // A window in which the chains are stuck says only that it was too short.
  const bool tells = options_.draws || slowest < static_cast<double>(stretch.draws);
  pacer_.expect(tells ? std::optional(planned) : std::nullopt);
}

/// No leap is left out of warm-up, which must find any other mode that leaps can reach, nor after a sign of one.
int Warmup::period(bool is_tuning) const {
  constexpr int kPeriodWithJumps = 2;
  const bool needs_leaps = is_tuning || state_.strayed_until > 0 || state_.has_diverged || state_.modes.are_traps;
  const int usual = sampler_selection_.period();
  if (needs_frequent_jumps()) return std::min(usual, kPeriodWithJumps);
  return needs_leaps ? std::min(usual, static_cast<int>(kernels::kSweepsPerLeap)) : usual;
}

bool Warmup::needs_frequent_jumps() const {
  return modes_ && (modes_->has_traffic() || modes_->jumps_to_watch(wanted_ess()) * kernels::kSweepsPerLeap >
                                                 wanted_ess() * sampler_selection_.current().sweeps_per_draw);
}

/// Modes that have emptied are still offered, but less often.
int Warmup::jump_period(bool is_tuning) const {
  constexpr int kIdlePeriod = 4;
  const int wanted = is_tuning || needs_frequent_jumps() ? 1 : kIdlePeriod;
  return has_trajectories() ? std::max(wanted, period(is_tuning)) : wanted;
}

/// Where chains took long to leave, they are as slow to return, so warm-up may have ended just because none was there.
/// These draws would see such a place a few times, if it had enough mass to move a mean by some standard errors.
std::int64_t Warmup::draws_to_see_strays() const {
  constexpr double kUsualChains = 128;
  if (state_.modes.are_traps) return 0;  // jumps lead back there, and are watched in their place
  return std::llround(static_cast<double>(state_.longest_stray) * std::sqrt(wanted_ess() / kEssOfModeSearch) *
                      std::min(static_cast<double>(kUsualChains / kExplorers), kUsualChains / chains_.shape().chains));
}

/// A mode with less mass moves no mean by more than a few standard errors.
bool Warmup::may_have_missed_modes() const {
  return modes_ && state_.scouting_rounds > 0 && !ladder_ends_in_prior() &&
         modes_->share_of_rare_finds() > 1 / std::sqrt(std::min(wanted_ess(), kEssOfModeSearch));
}

std::int64_t Warmup::draws_to_see_modes() const {
  constexpr double kBeyondAnyRun = 1e15;
  if (!modes_) return 0;
  return std::llround(
      std::min(modes_->jumps_to_watch(wanted_ess()) * jump_period(false) / chains_.shape().chains, kBeyondAnyRun));
}

void Warmup::send_settings(const Step* step) {
  constexpr std::int64_t kLateStray = 256;  // it has not come from its start, but may be on a plateau
  const Task task = step != nullptr ? step->kind : Task::kRest;
  const bool is_tuning = task != Task::kRest;
  for (int i = 0; i < std::ssize(candidates_); ++i) {
    const bool is_chosen = i == sampler_selection_.chosen();
    candidates_[i]->configure({.is_chosen = is_chosen,
                               .is_tuned = is_tuning && (is_chosen || (task == Task::kSurvey && i == step->number)),
                               .is_round = task == Task::kRound,
                               .sweeps_made = sampler_selection_.record(i).sweeps,
                               .period = period(is_tuning),
                               .has_plateau = state_.strayed_until >= kLateStray},
                              state_.settings);
  }
  if (modes_) {
    const bool surveys = task == Task::kRoam || (task == Task::kWindow && step->sweeps >= kSurveyedWindow);
    modes_->configure(task == Task::kRoam ? 0 : jump_period(is_tuning), surveys, state_.settings);
  }
  chains_.tune(state_.settings);
}

void Warmup::tune_on_latest(const Step& step) {
  const bool is_survey = step.kind == Task::kSurvey;
  const std::vector<double> tallies =
      chains_.mean_tallies(is_survey || has_trajectories() ? job_.rows.tallies : job_.plain_tallies());
  constexpr int kWorkOfRecording = 12;  // one watched quantity
  // Work is counted only where there is a choice, and so HMC.
  const double work = candidates_.size() > 1
                          ? tallies[job_.hmc->first + HmcLayout::kWorkTally] + kWorkOfRecording * job_.rows.watched
                          : 1;
  sampler_selection_.spend(chains_.draws(), work);
  const Tallied stretch{tallies, static_cast<double>(chains_.draws()) * chains_.shape().chains,
                        step.may_change_coordinates, sampler_selection_.period() > 0};
  const auto step_size = [&] { return has_trajectories() ? state_.settings[job_.hmc->first + HmcLayout::kStep] : 1; };
  const double old_step_size = step_size();
  const bool has_changed_kind = chosen().retune(stretch, state_.settings);
  if (has_changed_kind) sampler_selection_.observe(0, false);
  // A window whose steps were far too short overstates what the same trajectories will cost from now on.
  constexpr double kFarLonger = 1.5;
  if (step.kind == Task::kWindow && candidates_.size() > 1 && !has_changed_kind &&
      step_size() > kFarLonger * old_step_size && job_.hmc->is_alone)
    sampler_selection_.spend(0, sampler_selection_.current().work * old_step_size / step_size());
  if (is_survey) candidates_[step.number]->retune(stretch, state_.settings);
  if (!modes_) return;
  modes_->count_visits(tallies, chains_.draws(), chains_.shape().chains, step.kind == Task::kWindow);
  if (step.kind != Task::kWindow) return;
  constexpr double kMostWindowsPerDraw = 4;  // that one window can tell
  modes_->judge_slides(tallies, std::min(sampler_selection_.current().sweeps_per_draw,
                                         kMostWindowsPerDraw * static_cast<double>(step.sweeps)));
}

}  // namespace manychain::run
