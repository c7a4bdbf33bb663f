// What warm-up does next. None of it touches the chains.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/engine/run/shape.hpp"
#include "host/engine/run/warmup.hpp"
#include "host/text/source.hpp"

namespace manychain::run {
namespace {

constexpr std::int64_t kFirstWindow = 32;
constexpr int kMostScoutingRounds = 8;

std::int64_t sweeps_in(const std::vector<Step>& rounds) {
  std::int64_t sweeps = 0;
  for (const Step& round : rounds) sweeps += round.sweeps;
  return sweeps;
}

}  // namespace

/// That sampling is to reach.
double Warmup::wanted_ess() const {
  if (!options_.draws) return options_.ess;
  const int chains =
      state_.stage == Stage::kFinal || state_.stage == Stage::kParting ? chains_.shape().chains : final_chains();
  return static_cast<double>(*options_.draws) * chains;
}

/// That sampling is likely to reach, in terms of the chains that there are now.
double Warmup::ess_per_chain() const {
  constexpr double kUsualExcess = 1.25;
  constexpr int kFewestThatCostLess = 8;
  const int now = chains_.shape().chains;
  const int chains = asked_chains_ > 0 ? std::min(now, std::max(asked_chains_, kFewestThatCostLess)) : now;
  return kUsualExcess * (options_.draws ? wanted_ess() : std::max(options_.ess, kEssForRhat)) / chains;
}

int Warmup::final_chains() const {
  if (state_.home.chains > 0) return state_.home.chains;
  if (asked_chains_ > 0) return asked_chains_;
  const Workload load = workload_of(job_);
  const int usual = usual_chains(load, 0);
  const int fewest = std::min(usual, (job_.fewest_chains + kExplorers - 1) / kExplorers * kExplorers);
  if (options_.draws) return usual;
  if (job_.rungs > 1) return std::max(fewest, kExplorers);  // each copy would need round trips of its own
  return std::max(fewest, chains_for_sampling(load, options_.ess, sampler_selection_.current().sweeps_per_draw));
}

/// R-hat is left to the kept draws where those are sure to be enough for it. A window then shows that each chain has
/// been through its range several times.
WindowTest Warmup::window_test(int chains) const {
  constexpr double kEssPerChain = 2.5;
  constexpr double kEssPerExplorer = 6;
  constexpr double kEssBeforeDropping = 20;  // one explorer that keeps 0.9 sd apart then fails the window
  constexpr double kEssOfFewChains = 100;
  if (!job_.explores || options_.warmup || chains_.shape().mark_places == 0)
    return {wanted_ess(), kEssPerChain, state_.stage != Stage::kParting || options_.draws.has_value()};
  switch (state_.stage) {
    case Stage::kExploring:
      return {wanted_ess(), final_chains() < chains ? kEssBeforeDropping : kEssPerExplorer,
              options_.draws && final_chains() <= chains};
    case Stage::kScouting:
      return {wanted_ess(), kEssPerExplorer, false};
    case Stage::kParting:
      return {wanted_ess(), kEssPerChain, options_.draws.has_value()};
    default:
      return {wanted_ess(), std::max(kEssPerExplorer, kEssOfFewChains / chains), options_.draws.has_value()};
  }
}

/// In a warm-up of fixed length, two candidates each get a share of the sweeps if that can tell them apart.
Warmup::Steps Warmup::first_steps() const {
  using enum Step::Kind;
  constexpr std::int64_t kSweepsForTwoTrials = 200;
  if (job_.draws != Draws::kMarkov) return {};
  if (!options_.warmup && job_.has_hmc_alone()) return {{kCycle}};
  if (!options_.warmup) return {kFirstRound, {kChoose}, {kCycle}};
  const std::int64_t sweeps = *options_.warmup;
  const std::int64_t start = chains_.sweeps();
  Steps steps;
  if (candidates_.size() > 1 && sweeps >= kSweepsForTwoTrials) {
    for (const std::int64_t end : {sweeps / 8, sweeps * 3 / 4})
      steps.insert(steps.end(), {{kTuneUntil, start + end}, {kWindow, sweeps / 8}, {kChoose}});
  } else {
    if (options_.sampler == Sampler::kHamiltonian) steps = {{kTuneUntil, start + sweeps / 4}, {kChoose}};
    // A window shows whether the chains mix, which a few kept draws could not.
    if (sweeps >= kWarmupWithWindow)
      steps.insert(steps.end(), {{kTuneUntil, start + sweeps * 3 / 4}, {kWindow, sweeps / 8}});
  }
  steps.insert(steps.end(), {{kTuneUntil, start + sweeps}, {kRest, start + sweeps}});
  if (state_.stage == Stage::kExploring) steps.push_back({.kind = kResize, .number = final_chains()});
  return steps;
}

Warmup::Steps Warmup::tuning_rounds(int chains) const {
  Steps steps;
  for (const Rounds& rounds : chosen().rounds(sampler_selection_.current().sweeps, chains))
    steps.insert(steps.end(), rounds.count, {Step::Kind::kRound, rounds.sweeps, rounds.may_change_coordinates});
  return steps;
}

/// Some tuning, and then a frozen window that is as long as all the sweeps of the same candidate before it.
Warmup::Steps Warmup::next_cycle() const {
  using enum Step::Kind;
  const std::int64_t made = sampler_selection_.current().sweeps;
  if (state_.stage == Stage::kParting && 2 * latest_window().draws < made)
    return {{kWindow, std::max(kShortestWindow, 2 * latest_window().draws)}, {kCheckCap}};
  Steps steps = tuning_rounds(chains_.shape().chains);
  const std::int64_t length = std::max(kFirstWindow, made + sweeps_in(steps));
  steps.insert(steps.end(), {{kWindow, length}, {kCheckCap}});
  return steps;
}

Warmup::Steps Warmup::tune_until(std::int64_t end) const {
  constexpr std::int64_t kSweepsPerRoundSweep = 8;
  constexpr std::int64_t kRoundsInFinalCoordinates = 2;
  const std::int64_t shortest = has_trajectories() ? kFirstRound.sweeps / 2 : kFirstRound.sweeps;
  const std::int64_t length = shortest + sampler_selection_.current().sweeps / kSweepsPerRoundSweep;
  if (chains_.sweeps() + length > end) return {};
  return {{Step::Kind::kRound, length, chains_.sweeps() + (1 + kRoundsInFinalCoordinates) * length <= end},
          {Step::Kind::kTuneUntil, end}};
}

Warmup::Steps Warmup::choose() {
  // Scouts that have not come together yet would spoil any tuning that all chains share.
  const SamplerSelection::Record& first = sampler_selection_.record(0);
  if (state_.stage == Stage::kScouting && sampler_selection_.chosen() == 0 &&
      (first.passed ? may_have_missed_modes() : first.sweeps < kLongWindow))
    return {};
  sampler_selection_.forget_stale_rivals();
  const int chains = chains_.shape().chains;
  // Chains in different modes cannot share a metric, and a script's warm-up has no time to bring them together.
  const bool are_apart = options_.is_scripted && std::ranges::any_of(final_verdict().findings(), &Finding::is_trapped);
  const int best = are_apart ? 0 : sampler_selection_.best(ess_per_chain());
  if (best == sampler_selection_.chosen()) return {};
  constexpr std::int64_t kShortSurvey = 3;
  constexpr std::int64_t kLongSurvey = 4;
  const std::int64_t length = chains < kChainsForShortRounds && !options_.warmup ? kLongSurvey : kShortSurvey;
  std::int64_t surveys = sampler_selection_.record(best).sweeps > 0 ? 0 : candidates_[best]->guess().surveys;
  if (options_.warmup)
    surveys =
        std::min(surveys, (std::ranges::max(state_.agenda, {}, &Step::sweeps).sweeps - chains_.sweeps()) / length);
  Steps steps(std::max<std::int64_t>(surveys, 0), {.kind = Step::Kind::kSurvey, .sweeps = length, .number = best});
  steps.push_back({.kind = Step::Kind::kSwitch, .number = best});
  return steps;
}

/// The share of a quantity's variance that lies within chains grows at best in proportion to a window's length, whether
/// they creep or hop between modes. So a long window tells how long one would have to be to pass.
bool Warmup::is_hopeless() const {
  constexpr double kShareToTry = 1.0 / 48;  // of the patience; this leaves time for stray chains to come in
  constexpr double kShareForWindow = 0.25;  // sampling takes several times as long again
  constexpr double kWindowsPerRatio = 4.2;  // for exponential autocorrelation
  constexpr std::int64_t kTellingWindow = 2048;
  constexpr std::int64_t kTellingWindowOfHmc = 512;
  const auto all = static_cast<double>(most_plain_sweeps());
  const std::int64_t window = latest_window().draws;
  if (!job_.must_mix || window < (sampler_selection_.chosen() > 0 ? kTellingWindowOfHmc : kTellingWindow) ||
      sampler_selection_.plain_sweeps() < kShareToTry * all)
    return false;
  const Verdict verdict = final_verdict();
  return std::ranges::any_of(verdict.findings(), [&](const Finding& finding) {
    const double within_to_between = finding.estimate.ess / std::max(latest_window().chains - 1, 1) - 1;
    return finding.is_stuck && kWindowsPerRatio * static_cast<double>(window) * sampler_selection_.relative_work() >
                                   within_to_between * kShareForWindow * all;
  });
}

/// Once, and after about a second's work, so that the user need not wait for the end to act.
void Warmup::warn_if_slow() {
  constexpr double kLongWork = 4e9;
  constexpr std::int64_t kTellingWindow = 256;
  constexpr double kEssOfSlowChain = 2.5;
  constexpr int kMostChainsInTurn = 128;  // more run side by side
  const int chains = latest_window().chains;
  if (state_.has_warned || !job_.must_mix || latest_window().draws < kTellingWindow ||
      sampler_selection_.plain_sweeps() * job_.cost * std::min(chains, kMostChainsInTurn) < kLongWork)
    return;
  const std::vector<std::string> names = final_verdict().slowest(job_, kEssOfSlowChain * chains);
  state_.has_warned = !names.empty();
  if (names.empty() || !options_.on_message) return;
  options_.on_message(fmt::format("note: after {} sweeps the chains are still stuck apart in {}. Warm-up goes on. {}",
                                  chains_.sweeps(), text::listed(names), job_.advice));
}

Warmup::Steps Warmup::check_cap() {
  using enum Step::Kind;
  const bool has_settled = sampler_selection_.current().passed;
  if (state_.stage == Stage::kParting &&
      (has_settled || 2 * latest_window().draws < sampler_selection_.current().sweeps))
    return {{kConclude}};
  if (has_settled) return {{kChoose}, {kConclude}};
  const bool goes_on = sampler_selection_.plain_sweeps() < static_cast<double>(most_plain_sweeps()) && !is_hopeless();
  const bool has_had_its_chance = !goes_on || latest_window().draws >= kLongWindow / 2;
  if (has_had_its_chance && wants_ladder(true) && std::ranges::any_of(final_verdict().findings(), &Finding::is_trapped))
    return {{.kind = kTemper, .number = 1}};
  if (goes_on) {
    warn_if_slow();
    return {{kChoose}, {kConclude}};
  }
  state_.has_failed = !final_verdict().all_pass();
  if (state_.has_failed) return {};
  sampler_selection_.observe(sampler_selection_.current().sweeps_per_draw, true);
  return {{kConclude}};
}

/// Chains that agree may become fewer, or be copied.
Warmup::Steps Warmup::conclude() {
  using enum Step::Kind;
  if (!sampler_selection_.current().passed) return {{kCycle}};
  const Step back{.kind = kResize, .number = kExplorers};
  const bool have_scouts_failed = may_have_missed_modes() && state_.scouting_rounds > 1;
  if (wants_ladder(have_scouts_failed)) return {{.kind = kTemper, .number = have_scouts_failed ? 1 : 0}};
  if (may_have_missed_modes() && job_.rungs == 1 && state_.scouting_rounds < kMostScoutingRounds)
    return {{kScout}, {kCycle}};
  if (state_.stage == Stage::kScouting) {
    if (options_.draws || final_chains() < kExplorers) return {back, {kWindow, latest_window().draws}, {kCheckCap}};
    return {back, {kConclude}};
  }
  const int on_cpu = final_chains();
  if (std::exchange(state_.stage, Stage::kFinal) != Stage::kExploring) return {};
  const std::optional<int> on_gpu = chains_for_gpu();
  const int count = on_gpu.value_or(on_cpu);
  if (count == kExplorers && !on_gpu) return {};
  Steps steps{{.kind = on_gpu ? kMoveToGpu : kResize, .number = count}};
  if (count > kExplorers) std::ranges::copy(burn_in_copies(count), std::back_inserter(steps));
  return steps;
}

/// For that many chains, which are about to be copied from the explorers.
Warmup::Steps Warmup::burn_in_copies(int chains) const {
  using enum Step::Kind;
  constexpr std::int64_t kDrawsPerTuningSweep = 8;
  const double sweeps_per_draw = sampler_selection_.current().sweeps_per_draw;
  const auto [rest, window] = parting((chains - 1) / kExplorers + 1, sweeps_per_draw);
  Steps steps{{kRest, chains_.sweeps() + rest}};
  // So many chains tune better than the explorers could, which a long run repays.
  const Steps tuning = tuning_rounds(chains);
  const std::int64_t draws = options_.draws.value_or(planned_draws(options_.ess, chains, sweeps_per_draw));
  if (has_trajectories() && kDrawsPerTuningSweep * sweeps_in(tuning) <= draws)
    steps.insert(steps.end(), tuning.begin(), tuning.end());
  steps.insert(steps.end(), {{kWindow, window}, {kCheckCap}});
  return steps;
}

}  // namespace manychain::run
