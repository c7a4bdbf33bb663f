// The stopping rule: how long a runner samples, and when it goes back to warm-up.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/engine/diagnostics/strays.hpp"
#include "host/engine/diagnostics/tails.hpp"
#include "host/engine/run/divergences.hpp"
#include "host/engine/run/runner.hpp"
#include "host/engine/run/stopwatch.hpp"
#include "host/text/source.hpp"

namespace manychain::run {
namespace {

constexpr std::int64_t kTimesThePlan = 16;  // that sampling may take

}  // namespace

std::int64_t Runner::usual_cap() const {
  const int chains = chains_.shape().chains;
  if (job_.draws == Draws::kIndependent) return most_independent_draws(job_.cost, options_.ess, chains);
  return std::llround(static_cast<double>(patience(job_.cost, job_.rungs > 1)) /
                      std::max(1.0, warmup_.sampler_selection().relative_work())) +
         kTimesThePlan * std::llround(options_.ess / chains);
}

/// Without a window, the draws are taken for independent.
std::int64_t Runner::planned() const {
  const double measured = warmup_.sampler_selection().current().sweeps_per_draw;
  return options_.draws.value_or(planned_draws(options_.ess, chains_.shape().chains, measured > 0 ? measured : 1));
}

void Runner::sample() {
  for (bool goes_on = true; goes_on && warm_up();) {
    Stopwatch stopwatch;
    goes_on = sample_until_enough();
    (goes_on ? seconds_.warmup : seconds_.sampling) += stopwatch.lap();
  }
}

bool Runner::sample_until_enough() {
  const std::int64_t watch =
      std::max({warmup_.draws_to_see_strays(), warmup_.draws_to_see_modes(), state_.warmup.least_draws});
  const std::int64_t least = std::min(watch, usual_cap());
  // A window in which the chains were stuck says little of how long they need, and they may well stay stuck.
  constexpr std::int64_t kShareForStuckChains = 48;
  const bool was_stuck = warmup_.has_ended_stuck();
  const std::int64_t plan = was_stuck ? std::min(planned(), std::max(kTimesThePlan * options_.warmup.value_or(0),
                                                                     usual_cap() / kShareForStuckChains))
                                      : planned();
  const std::int64_t expected = std::max(plan, least);
  const std::int64_t cap = std::min(std::max(kTimesThePlan * expected, usual_cap()), kMostDrawsPerChain);
  cap_.clear();
  if (!enter_sampling(options_.draws.value_or(std::max(first_look(plan), least)))) return false;
  for (std::int64_t& goal = state_.sampling.goal;;) {
    pacer_.expect(options_.draws || state_.sampling.later.draws > 0 || goal != first_look(plan)
                      ? 0
                      : static_cast<double>(expected - goal));
    pacer_.observe_to(goal);
    if (options_.draws || pacer_.is_stopped()) return false;
    const Stretch stretch = pacer_.stretch();
    verdict_ = Verdict(job_, stretch, kFinalFalseAlarm);
    judged_at_ = chains_.sweeps();
    if (was_stuck) verdict_.require_mixing(warmup_.final_verdict());
    if (verdict_.is_unmixed()) return false;
    // A chain that has just strayed gets some time to come back.
    const bool is_astray = verdict_.has_stray_chain() && !have_strays_returned(job_, chains_);
    const bool awaits_stray = is_astray && goal < kLongerWatch * expected;
    if (reopens_warmup(stretch, is_astray && !awaits_stray)) return true;
    std::optional<std::int64_t> next = next_goal(awaits_stray);
    if (goal < least) next = std::max(next.value_or(0), least);
    if (!next) {
      state_.sampling.keeps_draws = true;
      return false;
    }
    if (goal >= cap) break;
    if (!state_.sampling.keeps_draws && warmup_.reselects(stretch, verdict_, *next - goal)) {
      forget_draws();
      return true;
    }
    goal = std::min(*next, cap);
  }
  cap_ = describe_cap();
  return false;
}

std::string Runner::describe_cap() const {
  const std::vector<std::string> slowest = verdict_.slowest(job_, verdict_.least_ess_of_all());
  std::string sentences =
      fmt::format("Sampling stopped at its limit of {} draws per chain, with an ESS of {:.0f} for {}.", chains_.draws(),
                  verdict_.least_ess_of_all(), slowest.empty() ? "all values" : slowest[0]);
  if (warmup_.draws_for_round_trips() > 0) sentences += fmt::format(" {}", kProblemOfFewRoundTrips);
  if (const auto names = find_unmixed_tails(job_, chains_, std::min(options_.ess, kTailEss)); !names.empty())
    sentences += fmt::format(" The outer quantiles of {} rest on too few draws.", text::listed(names));
  return sentences;
}

/// The draws may show what the last window was too short for. They then count as warm-up, and more must follow than
/// would show the same again.
bool Runner::reopens_warmup(const Stretch& stretch, bool has_lost_chain) {
  constexpr double kEssOfSlowChain = 3;
  if (options_.warmup || job_.draws != Draws::kMarkov || !job_.must_mix || state_.sampling.keeps_draws ||
      state_.warmup.least_draws >= usual_cap())
    return false;
  const bool is_slow = verdict_.least_ess_of_all() < kEssOfSlowChain * std::max(stretch.chains, kSavedChains) &&
                       (stretch.draws > planned() || state_.warmup.modes.are_traps);
  const bool is_stuck = verdict_.largest_rhat() > kLargestRhat &&
                        (is_slow || std::ranges::any_of(verdict_.findings(), &Finding::is_trapped));
  if (!is_stuck && !has_lost_chain && !verdict_.disagrees()) return false;
  forget_draws();
  warmup_.reopen(stretch, is_stuck || has_lost_chain ? kLongerWatch : 2);
  return true;
}

/// The tails come last, since they need the kept draws.
std::optional<std::int64_t> Runner::next_goal(bool awaits_stray) const {
  Look look{.draws = chains_.draws(),
            .ess_bound = verdict_.least_ess_bound(),
            .ess = verdict_.least_ess(),
            .ess_of_all = verdict_.least_ess_of_all(),
            .rhat = verdict_.largest_rhat()};
  const Divergences divergences(job_, options_, chains_, warmup_);
  std::int64_t least = std::min(divergences.draws_to_excuse(), usual_cap());
  least = std::max(least, warmup_.draws_for_round_trips());
  if (awaits_stray || (job_.draws == Draws::kIndependent && !verdict_.has_enough_draws()))
    least = std::max(least, 2 * look.draws);
  if (!next_look(look, options_.ess) && least <= look.draws && job_.must_mix) {
    const double usual = std::min(options_.ess, kTailEss);
    const double wanted = std::max(usual, divergences.tail_ess_to_excuse(verdict_.least_ess()));
    look.tail_ess = std::ranges::min(tail_ess(job_, chains_, kQuantileLevels.front(), wanted)) * usual / wanted;
  }
  const std::optional<std::int64_t> next = next_look(look, options_.ess);
  return least > look.draws ? std::max(least, next.value_or(0)) : next;
}

}  // namespace manychain::run
