#include "host/engine/run/sampler_selection.hpp"

#include <algorithm>
#include <utility>

namespace manychain::run {
namespace {

constexpr double kSweepsInFirstTrial = 80;

}  // namespace

SamplerSelection::SamplerSelection(std::vector<Candidate::Guess> guesses, State& state)
    : guesses_(std::move(guesses)), state_(state) {
  state_.records.resize(guesses_.size());
}

double SamplerSelection::spent() const {
  double all = 0;
  for (const Record& each : state_.records) all += each.spent;
  return all;
}

int SamplerSelection::period() const {
  constexpr int kLongestPeriod = 32;
  constexpr double kWorkPerWorkOfFirst = 10;
  if (guesses_[chosen()].is_forced) return 0;
  int period = 1;
  while (period < kLongestPeriod && period * current().work < kWorkPerWorkOfFirst * record(0).work) period *= 2;
  return period;
}

void SamplerSelection::spend(std::int64_t sweeps, double work) {
  Record& own = state_.records[chosen()];
  own.sweeps += sweeps;
  own.work = work;
  own.spent += static_cast<double>(sweeps) * work;
  own.spent_by_all = spent();
  guess_work();
}

void SamplerSelection::guess_work() {
  for (std::size_t i = 1; i < guesses_.size(); ++i) {
    if (state_.records[i].sweeps == 0) state_.records[i].work = record(0).work * guesses_[i].work;
  }
}

void SamplerSelection::observe(double sweeps_per_draw, bool passed) {
  state_.records[chosen()].sweeps_per_draw = sweeps_per_draw;
  state_.records[chosen()].passed = passed;
}

void SamplerSelection::unsettle() {
  for (Record& each : state_.records) each.passed = false;
}

void SamplerSelection::start_anew(std::int64_t most_sweeps) {
  state_.chosen = 0;
  state_.records[0].passed = false;
  state_.records[0].sweeps = std::min(record(0).sweeps, most_sweeps);
  for (Record& each : std::span(state_.records).subspan(1)) each = {.spent = each.spent};
  guess_work();
}

bool SamplerSelection::has_settled_rival() const {
  return std::ranges::count(state_.records, true, &Record::passed) > (current().passed ? 1 : 0);
}

bool SamplerSelection::has_overrun() const {
  constexpr double kFarMore = 4;
  return current().sweeps_per_draw == 0 && chosen() > 0 && relative_work() > kFarMore * guesses_[chosen()].work;
}

/// Each cycle of tuning and a window is about as long as all before it.
double SamplerSelection::work_of_trial(int candidate) const {
  constexpr double kGrowthOfCycle = 1.5;
  const Record& own = record(candidate);
  return own.passed ? 0 : own.work * std::max(kSweepsInFirstTrial, kGrowthOfCycle * static_cast<double>(own.sweeps));
}

bool SamplerSelection::is_on_trial(int candidate) const {
  return record(candidate).sweeps_per_draw == 0 || (guesses_[candidate].ages && !record(candidate).passed);
}

/// One that has not been measured, or whose tuning has not settled, is given the benefit of the doubt, but must pay for
/// its tuning.
double SamplerSelection::work_to_reach(int candidate, double ess) const {
  constexpr double kDrawsToSettle = 15;
  constexpr double kHope = 0.4;  // of the sweeps per draw, after more tuning
  constexpr double kDoubt = 1.5;
  const Record& own = record(candidate);
  if (own.sweeps_per_draw == 0) return own.work * guesses_[candidate].sweeps_per_draw * ess + work_of_trial(candidate);
  const bool may_improve = is_on_trial(candidate) && (candidate != chosen() || own.sweeps < 2 * kSweepsInFirstTrial);
  // A window that was too short to pass has not seen the slowest moves.
  const double change = may_improve ? kHope : own.passed ? 1 : kDoubt;
  const double each = own.work * own.sweeps_per_draw * change;
  return each * ess + (own.passed ? 0 : std::max(each * kDrawsToSettle, work_of_trial(candidate)));
}

void SamplerSelection::forget_stale_rivals() {
  constexpr double kStaleAfter = 4;
  for (int i = 0; i < std::ssize(guesses_); ++i) {
    Record& other = state_.records[i];
    if (i == chosen() || other.sweeps_per_draw == 0 || other.passed || state_.has_retried_settled) continue;
    if (i == 0 && current().passed) {
      other.sweeps_per_draw = 0;
    } else if (guesses_[i].ages && (current().passed || spent() > kStaleAfter * other.spent_by_all)) {
      other = {.spent = other.spent};
    } else {
      continue;
    }
    state_.has_retried_settled = current().passed;
  }
  guess_work();
}

/// The trials of one candidate may cost a share of what the other has cost and is going to.
bool SamplerSelection::is_in_budget(int candidate, int other, double ess) const {
  constexpr double kShareForTrials = 0.35;
  constexpr double kTrustedGrowth = 8;
  constexpr double kUnnoticedWork = 2e6;  // of a chain; a few milliseconds in all
  const Record& leader = record(other);
  double ahead = work_to_reach(other, ess);
  // A window that has failed may have seen only chains that are still on their way in.
  if (!leader.passed && leader.sweeps_per_draw > 0 && work_of_trial(candidate) > kUnnoticedWork &&
      !guesses_[candidate].is_trusted)
    ahead = std::min(ahead, kTrustedGrowth * leader.spent);
  return record(candidate).spent + work_of_trial(candidate) <= kShareForTrials * (leader.spent + ahead);
}

int SamplerSelection::best(double ess) const {
  constexpr double kClearGain = 0.8;
  if (const auto forced = std::ranges::find_if(guesses_, &Candidate::Guess::is_forced); forced != guesses_.end())
    return static_cast<int>(forced - guesses_.begin());
  const auto per_draw = [](const Record& of) { return of.work * of.sweeps_per_draw; };
  const auto deserves_turn = [&](int rival) {
    const bool ends_trial = record(rival).passed && !current().passed && !is_in_budget(chosen(), rival, ess);
    if (work_to_reach(rival, ess) >= work_to_reach(chosen(), ess) * (ends_trial ? 1 / kClearGain : kClearGain))
      return false;
    const bool is_ahead = per_draw(record(rival)) > 0 && per_draw(record(rival)) < kClearGain * per_draw(current());
    return !is_on_trial(rival) || is_ahead || is_in_budget(rival, chosen(), ess);
  };
  int best = chosen();
  for (int i = 0; i < std::ssize(guesses_); ++i) {
    if (i != chosen() && deserves_turn(i) && (best == chosen() || work_to_reach(i, ess) < work_to_reach(best, ess)))
      best = i;
  }
  return best;
}

}  // namespace manychain::run
