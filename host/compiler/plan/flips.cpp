#include "host/compiler/plan/flips.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

#include "host/compiler/graph/known_law.hpp"
#include "host/compiler/graph/values.hpp"
#include "host/compiler/plan/cost.hpp"
#include "host/compiler/plan/indicators.hpp"
#include "host/compiler/plan/sources.hpp"
#include "kernels/samplers/flip.hpp"

namespace manychain::plan {
namespace {

struct Indicator {
  Vertex node = graph::kNone;
  std::vector<Vertex> coefficients;
};

/// A coordinate on the real line must mean the same before and after a flip.
bool has_fixed_bounds(const Graph& graph, Vertex node) {
  return !graph.form(node).has_free_ends() || graph.has_constant_parents(node);
}

/// The standard deviation of a normal that is as dense as the law is near its middle.
double width_of(const graph::Law& law) {
  const double lower = law.lower().value_or(-kernels::kInfinity);
  const double upper = law.upper().value_or(kernels::kInfinity);
  double middle = law.arguments.empty() ? 0 : law.arguments[0].scalar;
  if (std::isfinite(lower)) middle = std::isfinite(upper) ? std::midpoint(lower, upper) : lower + 1;
  return std::exp(-law.log_density(std::min(middle, upper))) / std::sqrt(2 * std::numbers::pi);
}

/// It judges priors and predictors at a state with the coefficients at 0 and all other unknowns at 1.
class FlipChooser {
 public:
  FlipChooser(const Graph& graph, const std::vector<Use>& uses, Dependents& dependents,
              std::map<Vertex, std::vector<Coefficient>> coefficients)
      : graph_(graph), dependents_(dependents), coefficients_(std::move(coefficients)), values_(graph) {
    for (const auto& [indicator, list] : coefficients_) {
      for (const Coefficient& coefficient : list) switched_.insert(coefficient.node);
    }
    for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
      if (uses[vertex] != Use::kActive) continue;
      if (!graph.is_stochastic(vertex)) values_.refresh(vertex);
      if (graph.is_unknown(vertex)) values_.set(vertex, switched_.contains(vertex) ? 0 : 1);
    }
  }

  std::vector<Target> choose() {
    constexpr std::size_t kMostEntries = 1 << 22;
    std::map<std::vector<Vertex>, std::vector<Indicator>> by_children;
    std::size_t entries = 0;
    for (auto& [node, list] : coefficients_) {
      // Beside masked ones, those whose priors it changes are their children.
      const bool masks = std::ranges::any_of(list, &Coefficient::is_masked);
      std::erase_if(list, [&](const Coefficient& each) {
        return each.is_masked != masks || !has_fixed_bounds(graph_, each.node);
      });
      if (list.empty() || list.size() > kernels::kMostRedrawn) continue;
      Indicator indicator{node, {}};
      for (const Coefficient& coefficient : list) indicator.coefficients.push_back(coefficient.node);
      const Reach& reach = dependents_.reach(indicator.coefficients);
      entries += reach.factors.size() + reach.changed.size();
      if (entries > kMostEntries) break;
      const auto is_too_vague = [&, node = node](const Coefficient& each) {
        return is_vague(node, each, reach.factors.size());
      };
      if (std::ranges::any_of(list, is_too_vague)) by_children[reach.factors].push_back(std::move(indicator));
    }
    for (const auto& [children, indicators] : by_children) {
      if (!children.empty()) choose_for(indicators, children);
    }
    return std::move(targets_);
  }

 private:
  void set(Vertex node, double value, const std::vector<Vertex>& changed) {
    values_.set(node, value);
    for (const Vertex vertex : changed) values_.refresh(vertex);
  }

  template <class Visit>
  void for_each_value(Vertex indicator, const std::vector<Vertex>& changed, const Visit& visit) {
    const graph::WholeRange support = graph::enumerated_support(graph_, indicator);
    for (int value = support.first; value <= support.last; ++value) {
      set(indicator, value, changed);
      visit();
    }
  }

  /// Whether few draws from its prior would fall where children of unit information hold it, or where its spike does.
  /// A masked coefficient whose prior narrows has been given a pseudo-prior, and needs no help.
  bool is_vague(Vertex indicator, const Coefficient& coefficient, std::size_t children) {
    constexpr double kLeastRatio = 30;
    constexpr std::size_t kMostEdges = 256;
    const Sources sources = sources_of(graph_, coefficient.node, kMostEdges).value_or(Sources{});
    double narrowest = kernels::kInfinity;
    double widest = 0;
    for_each_value(indicator, sources.between, [&] {
      const double width = width_of(values_.law(coefficient.node));
      narrowest = std::fmin(narrowest, width);
      widest = std::fmax(widest, width);
    });
    if (!std::isfinite(narrowest)) return false;
    return (coefficient.is_masked ? narrowest * std::sqrt(children) : widest / narrowest) >= kLeastRatio;
  }

  /// How its first coefficient moves the parameters of some children, centred and of length 1 unless it is 0.
  std::vector<double> predictor_of(const Indicator& indicator, const std::vector<Vertex>& children) {
    constexpr std::size_t kMostRows = 256;
    constexpr double kStep = 1e-6;
    const Vertex coefficient = indicator.coefficients[0];
    const std::vector<Vertex> changed = dependents_.reach(std::array{indicator.node, coefficient}).changed;
    std::vector<double> column(std::min(kMostRows, children.size()));
    for (const double sign : {1, -1}) {
      values_.set(coefficient, sign > 0 ? kStep : 0);
      for_each_value(indicator.node, changed, [&] {
        for (std::size_t row = 0; row < column.size(); ++row) {
          const graph::Law law = values_.law(children[row * children.size() / column.size()]);
          for (const auto& argument : law.arguments)
            column[row] += sign * (argument.list.values.empty() ? argument.scalar : argument.list.values[0]);
        }
      });
    }
    const double mean = std::accumulate(column.begin(), column.end(), 0.0) / static_cast<double>(column.size());
    for (double& x : column) x -= mean;
    const double length = std::sqrt(std::inner_product(column.begin(), column.end(), column.begin(), 0.0));
    for (double& x : column) x = length > 0 && std::isfinite(length) ? x / length : 0;
    return column;
  }

  /// Each indicator with those whose predictors are most like its own, if finding them is affordable.
  std::set<std::pair<std::size_t, std::size_t>> find_rivals(const std::vector<Indicator>& indicators,
                                                            const std::vector<Vertex>& children) {
    constexpr std::size_t kRivals = 2;
    constexpr double kMostCost = 1 << 24;
    constexpr double kResolution = 1e-6;  // so that round-off does not choose among equal correlations
    const std::size_t count = indicators.size();
    double cost = 64.0 * static_cast<double>(count);
    for (const Vertex vertex : dependents_.reach(indicators[0].coefficients).changed) cost += cost_of(graph_, vertex);
    if (count < 2 || cost * static_cast<double>(count) > kMostCost) return {};
    std::vector<std::vector<double>> predictors;
    predictors.reserve(count);
    for (const Indicator& indicator : indicators) predictors.push_back(predictor_of(indicator, children));
    std::set<std::pair<std::size_t, std::size_t>> pairs;
    for (std::size_t i = 0; i < count; ++i) {
      std::vector<std::pair<double, std::size_t>> others;  // by their correlation, and then by how far on they are
      for (std::size_t distance = 1; distance < count; ++distance) {
        const std::size_t j = (i + distance) % count;
        if (indicators[i].coefficients.size() + indicators[j].coefficients.size() > kernels::kMostRedrawn) continue;
        const double correlation =
            std::inner_product(predictors[i].begin(), predictors[i].end(), predictors[j].begin(), 0.0);
        others.emplace_back(-std::round(std::abs(correlation) / kResolution), distance);
      }
      std::ranges::sort(others);
      for (std::size_t k = 0; k < std::min(kRivals, others.size()); ++k)
        pairs.insert(std::minmax({i, (i + others[k].second) % count}));
    }
    return pairs;
  }

  /// Unknowns that are always in the model and have those children. They must give way when a predictor enters.
  std::vector<Vertex> find_intercepts(const std::vector<Vertex>& children) {
    constexpr std::size_t kMostIntercepts = 2;
    constexpr std::size_t kMostEdges = 1 << 14;
    std::vector<Vertex> intercepts;
    for (const Vertex node : sources_of(graph_, children[0], kMostEdges).value_or(Sources{}).stochastic) {
      const graph::Form& form = graph_.form(node);
      if (intercepts.size() < kMostIntercepts && graph_.is_unknown(node) && !switched_.contains(node) &&
          form.distribution->support == catalog::Support::kReal && !form.is_truncated() &&
          dependents_.reach({&node, 1}).factors == children)
        intercepts.push_back(node);
    }
    return intercepts;
  }

  void choose_for(const std::vector<Indicator>& indicators, const std::vector<Vertex>& children) {
    const std::vector<Vertex> intercepts = find_intercepts(children);
    const auto pairs = find_rivals(indicators, children);
    const double pairs_each = static_cast<double>(pairs.size()) / static_cast<double>(indicators.size());
    std::vector<bool> has_rival(indicators.size());
    for (const auto& [i, j] : pairs) {
      add({&indicators[i], &indicators[j]}, intercepts, pairs_each);
      has_rival[i] = has_rival[j] = true;
    }
    for (std::size_t i = 0; i < indicators.size(); ++i) {
      if (!has_rival[i]) add({&indicators[i]}, intercepts, 1);
    }
  }

  void add(std::initializer_list<const Indicator*> indicators, const std::vector<Vertex>& intercepts,
           double targets_per_indicator) {
    constexpr int kRoundsOfBothFits = 5;
    constexpr double kEvaluationsPerIndicator = 16;  // in a sweep, against about four for the own updates
    Target target{.method = Method::kFlip, .reason = Reason::kVagueSlab};
    std::vector<Vertex>& members = target.members;
    for (const Indicator* indicator : indicators) members.push_back(indicator->node);
    target.switches.resize(members.size(), graph::kNone);
    for (int i = 0; const Indicator* indicator : indicators) {
      members.insert(members.end(), indicator->coefficients.begin(), indicator->coefficients.end());
      target.switches.resize(members.size(), i++);
    }
    members.insert(members.end(), intercepts.begin(), intercepts.end());
    const int redrawn = std::min(static_cast<int>(members.size() - indicators.size()), kernels::kMostRedrawn);
    members.resize(indicators.size() + redrawn);
    target.switches.resize(members.size(), graph::kNone);
    target.evaluations = 2 + kRoundsOfBothFits * (1 + redrawn * (redrawn + 1));
    target.turns = std::max(1, static_cast<int>(target.evaluations * targets_per_indicator / kEvaluationsPerIndicator));
    targets_.push_back(std::move(target));
  }

  const Graph& graph_;
  Dependents& dependents_;
  std::map<Vertex, std::vector<Coefficient>> coefficients_;
  std::set<Vertex> switched_;
  graph::Values values_;
  std::vector<Target> targets_;
};

}  // namespace

std::vector<Target> choose_flips(const Graph& graph, const std::vector<Use>& uses, const std::vector<int>& choices,
                                 Dependents& dependents) {
  std::map<Vertex, std::vector<Coefficient>> coefficients = find_coefficients(graph, uses, choices);
  if (coefficients.empty()) return {};
  return FlipChooser(graph, uses, dependents, std::move(coefficients)).choose();
}

}  // namespace manychain::plan
