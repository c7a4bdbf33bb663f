#include "host/api/checks/exclusions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <unordered_set>

#include "host/api/checks/observations.hpp"
#include "host/compiler/graph/known_law.hpp"
#include "host/compiler/graph/values.hpp"
#include "host/engine/diagnostics/statistics.hpp"

namespace manychain::checks {
namespace {

class ExclusionSearch {
 public:
  ExclusionSearch(const graph::Graph& graph, const plan::Plan& plan, const plan::Layout& layout,
                  std::span<const double> rows)
      : graph_(graph), values_(plan::values_at(graph, plan, layout, rows)), dependents_(graph, plan.uses) {
    for (graph::Vertex vertex = 0; vertex < graph.size(); ++vertex) {
      if (plan.uses[vertex] != plan::Use::kActive || !graph.is_unknown(vertex)) continue;
      (graph.form(vertex).distribution->is_discrete() ? discrete_ : continuous_).push_back(vertex);
    }
  }

  void leave_out_summed(const marginalise::Marginal& marginal) {
    std::erase_if(discrete_, [&](graph::Vertex node) { return is_summed_out(marginal.fates[node]); });
  }

  /// The names of the observed nodes.
  std::unordered_set<std::string> find() {
    constexpr int kMostTried = 100;
    for (const graph::Vertex node : discrete_) {
      const plan::Reach& reach = dependents_.reach({&node, 1});
      const double now = values_.read(node);
      const std::optional<graph::WholeRange> support = graph::finite_support(graph_, node);
      if (!is_possible(node, now, reach, false)) continue;  // by rounding that the chains avoid
      if (support && support->last - support->first < kMostTried) {
        for (int x = support->first; x <= support->last; ++x) is_possible(node, x, reach, true);
      } else {
        try_edge(node, now, 0, reach);
        if (support) try_edge(node, now, support->last, reach);
      }
      set(node, now, reach);
    }
    return std::move(names_);
  }

  /// The names of the observed nodes whose support moves with a continuous unknown, or that confine such a node.
  /// Which of them is in the way varies with the other unknowns, so all count.
  std::unordered_set<std::string> find_bounds() {
    std::unordered_set<std::string> names;
    std::vector<bool> varies(graph_.size());    // with a continuous unknown
    std::vector<bool> switches(graph_.size());  // at a threshold of one
    for (graph::Vertex vertex = 0; vertex < graph_.size(); ++vertex) {
      const std::span<const graph::Operand> parents = graph_.parents(vertex);
      const auto passes_on = [&](graph::Operand x) { return x >= 0 && switches[x] && !graph_.is_stochastic(x); };
      switches[vertex] =
          graph_.is_list(vertex) ? std::ranges::any_of(parents, passes_on) : has_threshold(vertex, varies, passes_on);
      if (!graph_.is_stochastic(vertex)) {
        varies[vertex] = std::ranges::any_of(parents, [&](graph::Operand x) { return x >= 0 && varies[x]; });
        continue;
      }
      const graph::Form& form = graph_.form(vertex);
      varies[vertex] = !form.distribution->is_discrete() && (graph_.is_unknown(vertex) || form.eliminated);
      if (!graph_.is_observed(vertex) || form.eliminated) continue;
      const auto moves = [&](graph::Operand x) { return x >= 0 && graph_.is_unknown(x) && has_moving_end(x, varies); };
      if (is_function(graph_.relation(vertex)) ? std::ranges::any_of(parents, moves) : has_moving_end(vertex, varies))
        names.insert(graph_.name(graph_.nodes[vertex].place));
    }
    if (std::ranges::count(switches, true) == 0) return names;
    for (const graph::Vertex node : continuous_) add_switched_off(node, switches, names);
    return names;
  }

 private:
  /// The observed nodes that a threshold makes impossible as the unknown moves, as in the ones trick, or all but so.
  void add_switched_off(graph::Vertex node, const std::vector<bool>& switches, std::unordered_set<std::string>& names) {
    plan::Reach reach = dependents_.reach({&node, 1});
    std::erase_if(reach.factors,
                  [&](graph::Vertex x) { return !switches[x] || !graph_.is_observed(x) || rules_out(x); });
    if (reach.factors.empty()) return;
    const double now = values_.read(node);
    const std::vector<double> usual = log_densities_at(node, now, reach);
    std::array<std::optional<bool>, 2> is_walled;  // below and above
    for (const double factor : {1.01, 1.1, 2.0, 10.0, 1000.0}) {
      for (const double x : {now * factor, now / factor, now + factor - 1, now - factor + 1}) {
        const std::vector<double> there = log_densities_at(node, x, reach);
        if (rules_out(node)) continue;
        std::optional<bool>& has_wall = is_walled.at(x > now ? 1 : 0);
        if (!has_wall && is_far_below(there, usual)) has_wall = meets_wall(node, now, x, reach);
        for (std::size_t i = 0; i < there.size(); ++i) {
          if (!(there[i] > (has_wall.value_or(false) ? usual[i] - kWall : -kernels::kInfinity)))
            names.insert(graph_.name(graph_.nodes[reach.factors[i]].place));
        }
      }
    }
    set(node, now, reach);
  }

  std::vector<double> log_densities_at(graph::Vertex node, double value, const plan::Reach& reach) {
    set(node, value, reach);
    std::vector<double> densities;
    densities.reserve(reach.factors.size());
    for (const graph::Vertex factor : reach.factors) densities.push_back(log_density(factor));
    return densities;
  }

  static bool is_far_below(const std::vector<double>& terms, const std::vector<double>& others) {
    return !(sum(terms) > sum(others) - kWall);
  }

  /// Whether the likelihood's fall between the two values is one observation's jump, as under a large penalty.
  bool meets_wall(graph::Vertex node, double near, double far, const plan::Reach& reach) {
    constexpr int kBisections = 40;
    const std::vector<double> usual = log_densities_at(node, near, reach);
    for (int i = 0; i < kBisections; ++i) {
      const double middle = std::midpoint(near, far);
      (is_far_below(log_densities_at(node, middle, reach), usual) ? far : near) = middle;
    }
    const std::vector<double> before = log_densities_at(node, near, reach);
    return !std::ranges::equal(log_densities_at(node, far, reach), before,
                               [](double after, double earlier) { return after > earlier - kWall; });
  }

  /// Whether a node's formula jumps as a continuous unknown moves. A defined distribution's check of its parameters
  /// does not count, since a built-in one's does not.
  template <class Switches>
  [[nodiscard]] bool has_threshold(graph::Vertex node, const std::vector<bool>& varies,
                                   const Switches& switches) const {
    constexpr auto kTests = std::to_array<std::string_view>(
        {"step", "<", "<=", ">", ">=", "==", "!=", "equals", "trunc", "round", "floor", "ceiling", "sign"});
    const graph::Form& form = graph_.form(node);
    const std::vector<bool> varying = varying_terms(node, varies);
    std::vector<bool> counts(form.terms.size());
    for (const int root : form.roots) counts[root] = true;
    for (const int part : {form.from, form.to, form.observed}) {
      if (part != graph::kNone) counts[part] = true;
    }
    for (std::size_t i = form.terms.size(); i-- > 0;) {
      const graph::Term& term = form.terms[i];
      const bool is_parent = term.kind == graph::Term::Kind::kOperand || term.kind == graph::Term::Kind::kList;
      if (counts[i] && is_parent && switches(graph_.parents(node)[term.column])) return true;
      if (!counts[i] || term.function == nullptr || term.function->name == catalog::kNanUnless) continue;
      if (varying[i] && std::ranges::count(kTests, term.function->name) > 0) return true;
      for (std::size_t k = 0; k < term.function->parameters.size(); ++k) counts[term.arguments.at(k)] = true;
    }
    return false;
  }

  [[nodiscard]] std::vector<bool> varying_terms(graph::Vertex node, const std::vector<bool>& varies) const {
    using Kind = graph::Term::Kind;
    const graph::Form& form = graph_.form(node);
    std::vector<bool> terms;
    for (const graph::Term& term : form.terms) {
      bool own = false;
      if (term.kind == Kind::kOperand || term.kind == Kind::kList) {
        const graph::Operand operand = form.operands_of(graph_.nodes[node].instance)[term.column];
        own = operand >= 0 && varies[operand];
      }
      for (std::size_t i = 0; term.kind == Kind::kCall && i < term.function->parameters.size(); ++i)
        own = own || terms[term.arguments.at(i)];
      terms.push_back(own);
    }
    return terms;
  }

  bool has_moving_end(graph::Vertex node, const std::vector<bool>& varies) {
    const graph::Form& form = graph_.form(node);
    const std::vector<bool> terms = varying_terms(node, varies);
    if ((form.from != graph::kNone && terms[form.from]) || (form.to != graph::kNone && terms[form.to])) return true;
    graph::Law law = values_.law(node);
    law.from = law.to = std::nullopt;
    const auto ends = std::pair(law.lower(), law.upper());
    for (std::size_t i = 0; i < form.roots.size(); ++i) {
      if (terms[form.roots[i]]) law.arguments[i].scalar = 2 * std::abs(law.arguments[i].scalar) + 1;
    }
    return ends != std::pair(law.lower(), law.upper());
  }

  void set(graph::Vertex node, double x, const plan::Reach& reach) {
    values_.set(node, x);
    for (const graph::Vertex vertex : reach.changed) values_.refresh(vertex);
  }

  double log_density(graph::Vertex factor) {
    const auto [law, x] = values_.factor(factor);
    return law.log_density(x);
  }

  bool rules_out(graph::Vertex factor) { return !(log_density(factor) > -kernels::kInfinity); }

  /// With `records`, it records an observation that alone is in the way.
  bool is_possible(graph::Vertex node, double x, const plan::Reach& reach, bool records) {
    set(node, x, reach);
    if (rules_out(node)) return false;
    graph::Vertex obstacle = graph::kNone;
    for (const graph::Vertex factor : reach.factors) {
      if (!rules_out(factor)) continue;
      if (obstacle != graph::kNone) return false;
      obstacle = factor;
    }
    if (obstacle == graph::kNone) return true;
    // What a function or a sum confines is integrated out of its likelihood.
    const graph::Form& form = graph_.form(obstacle);
    if (records && graph_.is_observed(obstacle) && !form.eliminated && !is_function(graph_.relation(obstacle)))
      names_.insert(graph_.name(graph_.nodes[obstacle].place));
    return false;
  }

  /// Tries the first impossible value on the way to `end`.
  void try_edge(graph::Vertex node, double possible, double end, const plan::Reach& reach) {
    if (is_possible(node, end, reach, false)) return;
    while (true) {
      const double middle = std::floor((possible + end) / 2);
      if (middle == possible || middle == end) break;
      (is_possible(node, middle, reach, false) ? possible : end) = middle;
    }
    is_possible(node, end, reach, true);
  }

  static constexpr double kWall = 8;  // a fall in log density that too few of the kept draws take

  const graph::Graph& graph_;
  graph::Values values_;
  plan::Dependents dependents_;
  std::vector<graph::Vertex> discrete_;
  std::vector<graph::Vertex> continuous_;
  std::unordered_set<std::string> names_;
};

void withhold(const std::unordered_set<std::string>& found, std::string_view cause, Criteria& criteria) {
  std::vector<std::string> names;
  for (Criteria::Point& point : criteria.pointwise) {
    if (!found.contains(point.name)) continue;
    point.elpd_loo = point.pareto_k = kernels::kNaN;
    names.push_back(point.name);
  }
  if (names.empty()) return;
  criteria.elpd_loo = criteria.se_elpd_loo = criteria.p_loo = kernels::kNaN;
  criteria.warnings.push_back(
      fmt::format("elpd_loo is withheld. Only a new fit can leave out {}, because {}", text::listed(names), cause));
}

}  // namespace

void withhold_exclusions(const graph::Graph& graph, const plan::Plan& plan, const plan::Layout& layout,
                         std::span<const double> rows, const Extras& extras, Criteria& criteria) {
  ExclusionSearch search(graph, plan, layout, rows);
  const auto with_points = [&](std::unordered_set<std::string> names) {
    for (const auto& [name, point] : extras.joined) {
      if (names.contains(name)) names.insert(point);
    }
    return names;
  };
  if (!extras.joined.empty()) search.leave_out_summed(*plan.marginal);
  withhold(with_points(search.find()),
           "it alone rules out a value of a discrete unknown. Sum that unknown out of the model's likelihood, as "
           "--summed-criteria does where it can.",
           criteria);
  withhold(with_points(search.find_bounds()), "such an observation bounds a continuous unknown, or all but does.",
           criteria);
}

}  // namespace manychain::checks
