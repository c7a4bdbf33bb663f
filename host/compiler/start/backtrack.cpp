#include "host/compiler/start/backtrack.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "host/compiler/graph/known_law.hpp"

namespace manychain::start {
namespace {

constexpr std::int64_t kEffortPerSearch = 20'000;
constexpr int kDeepest = 1000;
constexpr std::size_t kMostStored = 256;
constexpr std::size_t kMostUnknowns = 16;
constexpr std::size_t kMostBranches = 6;
constexpr int kMostValuesTried = 12;
constexpr int kJointAttempts = 8;
constexpr double kCostOfViolation = 1e3;

}  // namespace

bool Backtracker::mend(State& state, Vertex factor) {
  state_ = &state;
  limit_ = effort_ + kEffortPerSearch;
  return finish(solve({factor}, 0));
}

bool Backtracker::force(State& state, Vertex node, double value) {
  state_ = &state;
  limit_ = effort_ + kEffortPerSearch;
  return finish(apply_and_solve({{node, value}}, {}, 0));
}

bool Backtracker::finish(bool succeeded) {
  for (const Vertex node : std::exchange(changed_, {})) is_held_[node] = false;
  return succeeded;
}

bool Backtracker::is_violated(Vertex factor) {
  ++effort_;
  return state_->score(factor).violations > 0;
}

bool Backtracker::solve(std::vector<Vertex> open, int depth) {
  while (!open.empty() && !is_violated(open.back())) open.pop_back();
  if (open.empty()) return true;
  if (depth > kDeepest || effort_ > limit_) return false;
  return std::ranges::any_of(changes_that_mend(open.back()), [&](const Change& change) {
    return effort_ <= limit_ && apply_and_solve(change, open, depth + 1);
  });
}

bool Backtracker::apply_and_solve(const Change& change, std::vector<Vertex> open, int depth) {
  std::vector<Vertex> nodes;
  for (const auto& [node, value] : change) nodes.push_back(node);
  plan::Reach reach = search_.dependents.reach(nodes);
  reach.factors.insert(reach.factors.end(), nodes.begin(), nodes.end());
  std::erase_if(reach.factors, [&](Vertex factor) { return is_violated(factor); });
  const auto set_all = [&](const Change& values) {
    for (const auto& [node, value] : values) state_->set(node, value);
    for (const Vertex vertex : reach.changed) state_->refresh(vertex);
    effort_ += std::ssize(reach.changed);
  };

  Change old;
  for (const Vertex node : nodes) {
    old.emplace_back(node, state_->read(node));
    is_held_[node] = true;
    changed_.push_back(node);
  }
  set_all(change);
  std::ranges::copy_if(reach.factors, std::back_inserter(open), [&](Vertex factor) { return is_violated(factor); });
  if (solve(std::move(open), depth)) return true;
  set_all(old);
  for (const Vertex node : nodes) is_held_[node] = false;
  changed_.resize(changed_.size() - nodes.size());
  return false;
}

Backtracker::Inputs Backtracker::inputs_of(Vertex factor) {
  const graph::Graph& graph = search_.graph;
  Inputs inputs;
  std::unordered_set<Vertex> seen;
  const auto add_parents = [&](Vertex vertex) {
    effort_ += std::ssize(graph.parents(vertex)) / 8;
    for (const graph::Operand parent : graph.parents(vertex)) {
      if (parent < 0 || !seen.insert(parent).second) continue;
      if (!graph.is_stochastic(parent)) inputs.stored.push_back(parent);
      if (graph.is_unknown(parent) && !is_held_[parent]) inputs.unknowns.push_back(parent);
    }
  };
  if (graph.is_unknown(factor) && !is_held_[factor]) inputs.unknowns.push_back(factor);
  add_parents(factor);
  for (std::size_t next = 0; next < std::min(inputs.stored.size(), kMostStored);) add_parents(inputs.stored[next++]);
  std::ranges::sort(inputs.stored);
  // Hard constraints mostly come from discrete nodes.
  const auto continuous = std::stable_partition(inputs.unknowns.begin(), inputs.unknowns.end(),
                                                [&](Vertex x) { return search_.is_discrete(x); });
  for (auto each = inputs.unknowns.begin(); continuous - inputs.unknowns.begin() > 1 && each != continuous; ++each) {
    const auto left = static_cast<double>(continuous - each);
    std::iter_swap(each, each + static_cast<std::ptrdiff_t>(search_.proposals.uniform() * left));
  }
  inputs.unknowns.resize(std::min(inputs.unknowns.size(), kMostUnknowns));
  return inputs;
}

/// The factor's own value and bounds are among them: a rounded reading is a possible exact one, and a count a possible
/// size.
std::vector<double> Backtracker::candidates(Vertex node, Vertex factor) {
  Proposals& proposals = search_.proposals;
  std::vector<double> values;
  if (const std::optional<graph::WholeRange> support = graph::finite_support(search_.graph, node);
      support && support->size() <= kMostValuesTried) {
    for (int x = support->first; x <= support->last; ++x) values.push_back(x);
    return values;
  }
  const auto [violated, datum] = state_->factor(factor);
  const std::span<const double> cuts = violated.distribution->observable && violated.arguments.size() > 1
                                           ? violated.arguments[1].list.values
                                           : std::span<const double>{};
  const double from =
      datum >= 1 && datum <= static_cast<double>(cuts.size()) ? cuts[static_cast<int>(datum) - 1] : kernels::kNaN;
  const double to =
      datum >= 0 && datum < static_cast<double>(cuts.size()) ? cuts[static_cast<int>(datum)] : kernels::kNaN;
  const double gap =
      std::fmax(violated.lower().value_or(kernels::kNaN) - datum, datum - violated.upper().value_or(kernels::kNaN));
  const Law law = state_->law(node);
  const double x = state_->read(node);
  if (search_.is_discrete(node)) {
    values = {datum,
              x + 1,
              x - 1,
              x + gap,
              x - gap,
              0,
              std::floor(from) + 1,
              std::floor(to),
              law.upper().value_or(kernels::kNaN)};
  } else {
    values = {datum,         (from + to) / 2, from + 0.1 * std::abs(from) + 1e-3, to - 0.1 * std::abs(to),
              x + 1.5 * gap, x - 1.5 * gap};
  }
  for (const double reach : {0.5, 2.0, 6.0}) {
    values.push_back(proposals.draw(law));
    values.push_back(proposals.near(law, x, reach));
  }
  for (double& value : values) value = proposals.nudged(law, value);
  return values;
}

/// The likeliest few. Only that factor and what it is computed from are evaluated, which keeps hopeless cases cheap.
std::vector<Backtracker::Change> Backtracker::changes_that_mend(Vertex factor) {
  const Inputs inputs = inputs_of(factor);
  std::vector<std::pair<double, Change>> found;
  const auto refresh = [&] {
    for (const Vertex vertex : inputs.stored) state_->refresh(vertex);
    effort_ += 1 + std::ssize(inputs.stored);
  };
  const auto consider = [&](Change change) {
    std::erase_if(change, [&](const auto& each) {
      return !std::isfinite(each.second) || each.second == state_->read(each.first);
    });
    const auto swap_in = [&] {
      for (auto& [node, value] : change) {
        const double old = state_->read(node);
        state_->set(node, std::exchange(value, old));
      }
    };
    if (change.empty() || std::ranges::count(found, change, &std::pair<double, Change>::second) > 0) return;
    swap_in();
    refresh();
    const Score own = state_->score(factor);
    Score priors;
    for (const auto& [node, value] : change)
      priors += own.violations == 0 && node != factor ? state_->score(node) : Score{};
    swap_in();
    if (own.violations == 0)
      found.emplace_back(own.log_density + priors.log_density - kCostOfViolation * priors.violations, change);
  };

  for (const Vertex node : inputs.unknowns) {
    if (!search_.is_discrete(node) && found.size() >= kMostBranches) break;
    refresh();
    for (const double value : candidates(node, factor)) consider({{node, value}});
  }
  for (int attempt = 0; attempt < kJointAttempts && found.empty() && inputs.unknowns.size() > 1; ++attempt) {
    Change all;
    for (const Vertex node : inputs.unknowns) {
      const std::optional<graph::WholeRange> support = graph::finite_support(search_.graph, node);
      if (!support) continue;
      const double share = attempt < 2 ? attempt : search_.proposals.uniform();
      all.emplace_back(node, std::round(support->first + share * (support->last - support->first)));
    }
    if (all.size() > 1) consider(std::move(all));
  }
  refresh();

  std::ranges::stable_sort(found, std::greater{}, &std::pair<double, Change>::first);
  // Each unknown gets a turn before any gets a second.
  std::vector<Change> changes;
  std::unordered_set<Vertex> have_had_turn;
  for (const bool is_first_turn : {true, false}) {
    for (auto& [log_density, change] : found) {
      if (changes.size() < kMostBranches && !change.empty() &&
          (!is_first_turn || have_had_turn.insert(change[0].first).second))
        changes.push_back(std::exchange(change, {}));
    }
  }
  return changes;
}

}  // namespace manychain::start
