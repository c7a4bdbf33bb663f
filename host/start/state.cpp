#include "host/start/state.hpp"

#include <algorithm>
#include <cmath>

namespace manychain::start {

void State::interpret(Vertex node) {
  const graph::Form& form = graph_->form(node);
  const int instance = graph_->nodes[node].instance;
  const auto leaf = [&](const graph::Term& term) -> catalog::Numeric::Argument {
    if (term.kind == graph::Term::Kind::kConstant) return {form.constant(instance, term.column)};
    const graph::Operand operand = form.operands_of(instance)[term.column];
    if (term.kind == graph::Term::Kind::kOperand) return {read(operand)};
    const int position = graph_->nodes[operand].instance;
    return {0, {std::span(elements_).subspan(position + 1, graph_->lists[position])}};
  };
  graph::interpret<catalog::Numeric>(form, leaf, terms_);
}

Law State::law(Vertex node) {
  interpret(node);
  return graph::law_of<catalog::Numeric>(graph_->form(node), terms_);
}

double State::outcome(Vertex node) {
  if (!graph_->is_observed(node)) return values_[node];
  interpret(node);
  return terms_[graph_->form(node).observed].scalar;
}

void State::refresh(Vertex vertex) {
  if (graph_->is_list(vertex)) {
    std::ranges::transform(graph_->parents(vertex), elements_.begin() + graph_->nodes[vertex].instance + 1,
                           [&](graph::Operand element) { return read(element); });
    return;
  }
  interpret(vertex);
  values_[vertex] = terms_[graph_->form(vertex).roots[0]].scalar;
}

Score State::score(Vertex factor) {
  const Law own = law(factor);
  const double x = graph_->is_observed(factor) ? terms_[graph_->form(factor).observed].scalar : values_[factor];
  const double log_density = own.log_density(x);
  // A continuous unknown on its bound has no place on the unconstrained scale.
  const bool on_bound =
      graph_->is_unknown(factor) && !own.distribution->is_discrete() && (x == own.lower() || x == own.upper());
  return std::isfinite(log_density) && !on_bound ? Score{0, log_density} : Score{1, 0};
}

Score State::move(Vertex node, double value, const plan::Reach& reach) {
  set(node, value);
  for (const Vertex vertex : reach.changed) refresh(vertex);
  Score total = score(node);
  for (const Vertex child : reach.factors) {
    const Score part = score(child);
    total = {total.violations + part.violations, total.log_density + part.log_density};
  }
  return total;
}

}  // namespace manychain::start
