#include "host/compiler/start/fit.hpp"

#include <algorithm>
#include <cmath>

#include "host/compiler/start/subsets.hpp"

namespace manychain::start {
namespace {

/// Steps of all lengths on the line, and the responses and covariates of some children.
std::vector<double> values_to_try(Search& search, State& state, Vertex node, const std::vector<Vertex>& children) {
  constexpr std::size_t kMostChildren = 8;
  constexpr std::size_t kMostFromData = 24;
  constexpr int kLengths = 12;
  std::vector<double> values;
  for (const Vertex child : some_of(children, kMostChildren)) {
    const graph::Form& form = search.graph.form(child);
    for (int column = 0; column < form.constant_columns && values.size() < kMostFromData; ++column)
      values.push_back(form.constant(search.graph.nodes[child].instance, column));
    if (search.graph.is_unknown(child)) values.push_back(state.read(child));
  }
  const Law law = state.law(node);
  for (double& x : values) x = search.proposals.nudged(law, x);
  const Line line(law);
  const double y = line.coordinate(state.read(node));
  const bool is_linear = line.is_linear();
  const double unit = 1.5 + search.proposals.signed_uniform() / 2;
  for (int i = 0; i < kLengths; ++i) {
    const double step = unit * (is_linear ? std::pow(4.0, i - 1) : 0.5 * (i + 1) * (1 + i / 4.0));
    values.insert(values.end(), {line.value(y - step), line.value(y + step)});
  }
  return values;
}

/// Keeps the value of highest density on the line, judged by some children. Most values lose after a few of those.
class GridSearch {
 public:
  GridSearch(const graph::Graph& graph, State& state, Vertex node, const plan::Reach& reach)
      : state_(state),
        node_(node),
        line_(state.law(node)),
        stages_(stages_of(graph, reach, kFirstStage, kMostChildren)),
        count_(std::min(reach.factors.size(), kMostChildren)),
        weight_(static_cast<double>(reach.factors.size()) / static_cast<double>(count_)),
        best_{state.read(node)} {
    try_value(best_.value);
  }

  void try_value(double x) {
    state_.set(node_, x);
    const Score prior = state_.score(node_);
    if (prior.violations > 0) return;
    const double y = line_.is_linear() ? 0 : line_.coordinate(x);
    trial_.value = x;
    trial_.own = prior.log_density + (line_.is_linear() ? 0 : std::log(line_.value(y + 0.5) - line_.value(y - 0.5)));
    trial_.total = trial_.own;
    trial_.children.clear();
    for (const plan::Reach& stage : stages_) {
      if (cannot_be_best() || is_clearly_behind() || !add(stage)) return;
    }
    if (!(trial_.total > best_.total)) return;
    std::swap(best_, trial_);
    ceiling_ = ceiling_over(best_.children);
  }

  [[nodiscard]] double best() const { return best_.value; }
  [[nodiscard]] std::size_t children() const { return count_; }

 private:
  static constexpr std::size_t kFirstStage = 4;
  static constexpr std::size_t kMostChildren = 128;

  struct Entry {
    double value = 0;
    double own = 0;
    double total = -kernels::kInfinity;
    std::vector<double> children = {};  // their log densities
  };

  bool add(const plan::Reach& stage) {
    state_.refresh_all(stage.changed);
    return std::ranges::all_of(stage.factors, [&](Vertex factor) {
      const Score score = state_.score(factor);
      trial_.children.push_back(score.log_density);
      trial_.total += weight_ * score.log_density;
      return score.violations == 0 && !cannot_be_best();
    });
  }

  [[nodiscard]] bool cannot_be_best() const {
    return trial_.total + weight_ * static_cast<double>(count_ - trial_.children.size()) * ceiling_ < best_.total;
  }

  /// Whether it would lose even if the children so far had each done better by some standard errors. Children that
  /// the value does not affect, such as those in another class of a mixture, are no evidence.
  [[nodiscard]] bool is_clearly_behind() const {
    constexpr std::size_t kFewest = 8;
    constexpr double kStandardErrors = 2;
    const std::size_t seen = trial_.children.size();
    if (seen < kFewest || best_.children.empty()) return false;
    double gain = 0;
    double squares = 0;
    std::size_t affected = 0;
    for (std::size_t i = 0; i < seen; ++i) {
      gain += trial_.children[i] - best_.children[i];
      squares += kernels::square(trial_.children[i] - best_.children[i]);
      if (trial_.children[i] != best_.children[i]) ++affected;
    }
    const double scale = weight_ * static_cast<double>(count_) / static_cast<double>(seen);
    return affected >= kFewest && trial_.own + scale * (gain + kStandardErrors * std::sqrt(squares)) < best_.own;
  }

  State& state_;
  Vertex node_;
  Line line_;
  std::vector<plan::Reach> stages_;
  std::size_t count_;
  double weight_;
  Entry best_;
  Entry trial_;
  double ceiling_ = 0;
};

/// Returns the evaluations that it took at most.
std::size_t fit_node(Search& search, State& state, Vertex node) {
  const plan::Reach& reach = search.dependents.reach({&node, 1});
  const double old = state.read(node);
  const std::vector<double> values = values_to_try(search, state, node, reach.factors);
  GridSearch grid(search.graph, state, node, reach);
  for (const double x : values) grid.try_value(x);
  state.change(node, grid.best(), reach);
  const bool needs_check = grid.best() != old && grid.children() < reach.factors.size() && !search.subsamples;
  if (needs_check && state.score(reach.factors).violations > 0) state.change(node, old, reach);
  return values.size() * (1 + grid.children() + reach.changed.size()) + (search.subsamples ? 0 : reach.factors.size());
}

}  // namespace

void fit_flat_nodes(Search& search, State& state, const Inits& inits) {
  constexpr int kPasses = 3;
  constexpr std::size_t kMostEvaluations = 2'000'000;
  std::size_t evaluations = 0;
  for (int pass = 0; pass < kPasses; ++pass) {
    for (Vertex node = 0; node < search.graph.size() && evaluations < kMostEvaluations; ++node) {
      if (!search.is_sampled(node) || !search.graph.form(node).distribution->is_flat() || inits.contains(node))
        continue;
      // Unknown children are still all alike, and would fit a scale of 0.
      const std::vector<Vertex>& children = search.dependents.reach({&node, 1}).factors;
      evaluations += children.size();
      if (std::ranges::all_of(children, [&](Vertex child) { return search.graph.is_observed(child); }))
        evaluations += fit_node(search, state, node);
    }
  }
}

void fit_to_data(Search& search, State& state, const Inits& inits, bool scales_only) {
  constexpr std::size_t kMostNodes = 64;
  constexpr std::size_t kMostEvaluations = 2'000'000;
  std::vector<std::pair<std::size_t, Vertex>> by_children;
  for (const plan::Group& group : search.plan.groups) {
    for (int target = 0; target < group.targets() && !group.is_extra(); ++target) {
      std::size_t children = 0;
      for (const plan::FactorClass& factors : group.factors)
        children += factors.own == plan::kUnchanged ? factors.instances.of(target).size() : 0;
      for (const Vertex node : group.members_of(target)) {
        const auto is_scale = [&] { return state.law(node).lower().value_or(-1) >= 0; };
        if (children > 0 && !search.is_discrete(node) && !inits.contains(node) && (!scales_only || is_scale()))
          by_children.emplace_back(children, node);
      }
    }
  }
  std::ranges::stable_sort(by_children, std::greater{}, &std::pair<std::size_t, Vertex>::first);
  std::vector<std::pair<double, Vertex>> order;
  for (std::size_t i = 0; i < std::min(kMostNodes, by_children.size()); ++i)
    order.emplace_back(search.proposals.signed_uniform(), by_children[i].second);
  std::ranges::sort(order);
  std::size_t evaluations = 0;
  for (const auto& [key, node] : order) {
    if (evaluations < kMostEvaluations) evaluations += fit_node(search, state, node);
  }
}

}  // namespace manychain::start
