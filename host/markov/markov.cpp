#include "manychain/markov.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "host/engine/diagnostics/critical_values.hpp"
#include "host/engine/run/shape.hpp"
#include "host/engine/run/stopwatch.hpp"
#include "host/markov/exact.hpp"
#include "host/markov/simulation.hpp"

namespace manychain {
namespace markov {
namespace {

constexpr int kMostSteps = 10'000;

int find_state(const std::vector<std::string>& names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  text::fail(fmt::format("the chain cannot start in `{}`, since it has no such state", name),
             {.help = "its states are " + text::listed(names)});
}

/// The chain is given, so there is no method to choose, no posterior and no draw to keep.
RunOptions plain_options(RunOptions options) {
  options.method = Method::kMcmc;
  options.evidence = false;
  options.keep = 0;
  return options;
}

/// Where chains can end in different classes, longer ones tell no more: the ESS must come from their number.
RunOptions suited_to(RunOptions options, const std::vector<ClosedClass>& classes, const Distribution& limit) {
  constexpr std::int64_t kDraws = 64;
  constexpr double kFewestChains = 4096;
  constexpr double kMostRowsInAll = 0x1p25;
  constexpr std::size_t kRowsBesideStates = 28;
  const auto is_reached = [&](const ClosedClass& closed) {
    return std::ranges::any_of(closed.states, [&](int state) { return limit[state] > 0; });
  };
  if (std::ranges::count_if(classes, is_reached) < 2) return options;
  const double most = kMostRowsInAll / static_cast<double>(std::bit_ceil(limit.size() + kRowsBesideStates));
  const auto chains = std::bit_ceil(static_cast<unsigned>(std::clamp(options.ess, kFewestChains, most)));
  options.chains = options.chains.value_or(static_cast<int>(chains));
  options.draws = options.draws.value_or(kDraws);
  return options;
}

double independent_error(const MarkovState& state, double draws) {
  return std::sqrt(std::max(0.0, state.limit * (1 - state.limit)) / draws);
}

/// Chains that share a trap agree with each other, but not with the exact answer.
std::vector<std::string> states_that_miss(const MarkovSummary& summary, double ess) {
  constexpr double kFalseAlarm = 1e-4;
  constexpr double kSlackInVisits = 10;
  const double level = kFalseAlarm / static_cast<double>(summary.states.size());
  const double errors = run::largest_t(std::max(summary.chains - 1, 1), level);
  // A state with few visits has an error that is far from normal.
  const double effective = std::min(ess, static_cast<double>(summary.draws) * summary.chains);
  const double slack = kSlackInVisits / effective;
  std::vector<std::string> names;
  for (const MarkovState& state : summary.states) {
    // Without an error of its own, a state is held to that which was asked for.
    const double mcse = std::isnan(state.mcse) ? independent_error(state, effective) : state.mcse;
    if (std::abs(state.frequency - state.limit) > errors * mcse + slack) names.push_back("state " + state.name);
  }
  return names;
}

void add_run(MarkovSummary& summary, const Summary& simulated, double ess) {
  const double visits = static_cast<double>(simulated.draws) * simulated.chains;
  std::vector<std::string> withheld;
  for (std::size_t i = 0; i < summary.states.size(); ++i) {
    MarkovState& state = summary.states[i];
    state.frequency = simulated.parameters[i].mean;
    // Chains that never saw a state, or never left it, show no error. That of independent draws stands in.
    state.mcse = simulated.parameters[i].sd == 0 ? independent_error(state, visits) : simulated.parameters[i].mcse;
    if (std::isnan(state.mcse)) withheld.push_back("state " + state.name);
  }
  if (!withheld.empty()) {
    summary.notes.push_back(
        fmt::format("No error bar for {}: the chains entered or left it too seldom. The exact figures hold; a larger "
                    "--ess may settle the rest.",
                    text::listed(withheld)));
  }
  summary.problems = simulated.problems;
  summary.backend = simulated.backend;
  summary.chains = simulated.chains;
  summary.warmup = simulated.warmup;
  summary.draws = simulated.draws;
  summary.seed = simulated.seed;
  summary.seconds = simulated.seconds;
  const std::vector<std::string> names = states_that_miss(summary, ess);
  if (names.empty()) return;
  if (summary.problems.empty()) summary.problems.push_back(advice_for(summary.closed_classes));
  summary.problems.insert(
      summary.problems.begin(),
      fmt::format("The frequency is further from its exact limit than its error allows for {}.", text::listed(names)));
}

void tell_structure(const MarkovSummary& summary, const RunOptions& options) {
  if (!options.on_message) return;
  if (summary.reducible) {
    options.on_message(summary.closed_classes.size() > 1
                           ? "note: the chain is reducible, and its stationary distribution is not unique"
                           : "note: the chain is reducible: it leaves some states for good, and their frequency is 0");
  }
  if (summary.period == 1) return;
  options.on_message(fmt::format(
      "note: the chain is periodic, with period {}: its frequencies settle, but its distribution at a step may cycle",
      summary.period));
}

}  // namespace
}  // namespace markov

struct MarkovChain::Loaded {
  markov::Matrix matrix;
  std::vector<std::string> warnings;
};

MarkovChain::MarkovChain(std::shared_ptr<const Loaded> loaded) : loaded_(std::move(loaded)) {}

MarkovChain MarkovChain::from_rows(const std::vector<std::vector<double>>& rows,
                                   const std::vector<std::string>& names) {
  auto loaded = std::make_shared<Loaded>();
  loaded->matrix = markov::checked({names, rows}, nullptr, loaded->warnings);
  return MarkovChain(std::move(loaded));
}

MarkovChain MarkovChain::load(const std::filesystem::path& path) {
  auto loaded = std::make_shared<Loaded>();
  loaded->matrix = markov::read_matrix(*text::read_source(path), loaded->warnings);
  return MarkovChain(std::move(loaded));
}

const std::vector<std::string>& MarkovChain::warnings() const { return loaded_->warnings; }

MarkovSummary MarkovChain::run(const RunOptions& options, const MarkovOptions& markov) const {
  const RunOptions plain = markov::plain_options(options);
  run::check_options(plain);
  if (markov.steps < 0 || markov.steps > markov::kMostSteps) {
    text::fail(fmt::format("--steps is {}, but must be from 0 to {}", markov.steps, markov::kMostSteps));
  }
  run::Stopwatch stopwatch;
  const auto& [names, rows] = loaded_->matrix;
  const int start = markov.start ? markov::find_state(names, *markov.start) : 0;

  MarkovSummary summary;
  summary.closed_classes = markov::closed_classes(rows);
  const std::vector<ClosedClass>& classes = summary.closed_classes;
  const bool is_unique = classes.size() == 1;
  summary.reducible = classes[0].states.size() < rows.size();
  summary.period = std::ranges::max(classes, {}, &ClosedClass::period).period;
  const markov::Distribution limit = markov::limit_from(rows, classes, start);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double stationary = is_unique ? limit[i] : std::numeric_limits<double>::quiet_NaN();
    summary.states.push_back({.name = names[i], .stationary = stationary, .limit = limit[i]});
  }
  summary.start = names[start];
  summary.distances = markov::distances_to(limit, rows, start, markov.steps);
  markov::tell_structure(summary, options);

  const std::optional<int> common_start = markov.start || !is_unique ? std::optional(start) : std::nullopt;
  const RunOptions suited = markov::suited_to(plain, classes, limit);
  markov::add_run(summary, markov::simulate(loaded_->matrix, classes, common_start, suited), options.ess);
  if (!is_unique && !markov.start) {
    summary.problems.insert(
        summary.problems.begin(),
        fmt::format("The chain has {} closed classes, so its frequencies depend on where it starts. "
                    "These are from state {}; choose the start with --start.",
                    classes.size(), names[start]));
  }
  summary.converged = summary.problems.empty();
  summary.seconds.total = stopwatch.lap();
  return summary;
}

}  // namespace manychain
