#include "host/compiler/propriety/selectors.hpp"

#include <algorithm>

#include "host/compiler/graph/known_law.hpp"
#include "host/compiler/start/state.hpp"

namespace manychain::propriety {
namespace {

/// By vertex: whether a test takes it, alone or as a term of a sum.
std::vector<bool> find_thresholds(const graph::Graph& graph) {
  constexpr std::array<std::string_view, 7> kTests{"step", "<", "<=", ">", ">=", "(min)", "(max)"};
  std::vector<bool> is_threshold(graph.size());
  for (const graph::Form& form : graph.forms) {
    std::vector<bool> is_tested(form.terms.size());
    for (std::size_t i = form.terms.size(); i-- > 0;) {
      const graph::Term& term = form.terms[i];
      if (term.kind == graph::Term::Kind::kCall) {
        const bool passes_on = is_tested[i] && term.function->linearity == catalog::Linearity::kSum;
        if (!passes_on && std::ranges::count(kTests, term.function->name) == 0) continue;
        for (std::size_t k = 0; k < term.function->parameters.size(); ++k) is_tested[term.arguments.at(k)] = true;
      } else if (term.kind == graph::Term::Kind::kOperand && is_tested[i]) {
        for (int instance = 0; instance < std::ssize(form.vertices); ++instance) {
          if (const graph::Operand x = form.operands_of(instance)[term.column]; x >= 0) is_threshold[x] = true;
        }
      }
    }
  }
  return is_threshold;
}

/// NaN if its prior has no quantiles.
double far_quantile(const graph::Law& law, bool upwards) {
  constexpr double kTail = 1e-3;
  const auto quantile = law.distribution->formulas.numeric.call_quantile;
  return quantile == nullptr ? kernels::kNaN : law.call(quantile, upwards ? 1 - kTail : kTail);
}

}  // namespace

std::optional<Pushed> push_selectors(const Point& point, plan::Dependents& dependents, bool upwards) {
  constexpr double kSpareEvaluations = 2e6;
  constexpr double kEvaluationsPerVertex = 10;
  const graph::Graph& graph = point.graph;
  const std::vector<bool> is_threshold = find_thresholds(graph);
  start::State state(graph);
  graph::Values& values = state;
  values = point.values;
  double evaluations_left = kSpareEvaluations + kEvaluationsPerVertex * graph.size();
  Vertex first = graph::kNone;
  for (Vertex node = 0; node < graph.size() && evaluations_left > 0; ++node) {
    if (!point.is_active(node) || !graph.is_unknown(node)) continue;
    const double old = state.read(node);
    double end = old;
    if (const std::optional<graph::WholeRange> support = graph::finite_support(graph, node)) {
      end = upwards ? support->last : support->first;
    } else if (is_threshold[node]) {
      end = far_quantile(state.law(node), upwards);
    }
    if (end == old || !std::isfinite(end)) continue;
    const plan::Reach& reach = dependents.reach({&node, 1});
    evaluations_left -= static_cast<double>(reach.changed.size() + reach.factors.size());
    if (state.move(node, end, reach).violations > 0) {
      state.change(node, old, reach);
    } else if (first == graph::kNone) {
      first = node;
    }
  }
  return first == graph::kNone ? std::nullopt : std::optional(Pushed{std::move(values), first});
}

}  // namespace manychain::propriety
