#include "host/compiler/graph/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "host/compiler/graph/known_law.hpp"

namespace manychain::graph {
namespace {

/// Chains take the logarithm of an inverse link from its argument, so to them dbern(ilogit(900)) can give 0. Here such
/// a parameter is kept off the end that it has rounded to, lest possible data be refused.
void undo_saturation(const Form& form, TermValues<catalog::Numeric>& values) {
  if (form.distribution->id == ir::DistributionId::InlineCategorical) return;  // which takes no such logarithm
  for (const int root : form.roots) {
    double& x = values[root].scalar;
    if (x != 0 && x != 1) continue;
    const Term& term = form.terms[root];
    if (term.kind != Term::Kind::kCall || !std::isfinite(values[term.arguments[0]].scalar)) continue;
    const std::string_view name = term.function->name;
    const bool is_probability = name == "ilogit" || name == "phi" || name == "icloglog";
    if (x == 0 && (is_probability || name == "exp")) x = std::numeric_limits<double>::min();
    if (x == 1 && is_probability) x = std::nextafter(1.0, 0.0);
  }
  // Likewise towards the Poisson limit.
  if (form.distribution->id != ir::DistributionId::NegativeBinomial ||
      form.terms[form.roots[0]].kind == Term::Kind::kConstant)
    return;
  double& probability = values[form.roots[0]].scalar;
  double& size = values[form.roots[1]].scalar;
  constexpr double kHugeSize = 0x1p40;
  if (probability != 1 || !(size > kHugeSize)) return;
  probability = 1 - 1 / kHugeSize;
  size = kHugeSize;
}

/// By parts, since a wide load cannot follow at once on the store of a scalar.
void copy(const catalog::Numeric::Argument& from, catalog::Numeric::Argument& to) {
  to.scalar = from.scalar;
  to.list = from.list;
}

}  // namespace

catalog::NumberList Values::list(Vertex vertex) const {
  const int position = graph_->nodes[vertex].instance;
  return {std::span(elements_).subspan(position + 1, graph_->lists[position])};
}

void Values::interpret(Vertex node) {
  const Form& form = graph_->form(node);
  const std::size_t instance = graph_->nodes[node].instance;
  const Operand* operands = form.operands.data() + instance * form.operand_columns;
  const double* constants = form.constants.data() + instance * form.constant_columns;
  // Starts spend most of their time here, so only the part of an argument that is in use is copied.
  if (terms_.size() < form.terms.size()) terms_.resize(form.terms.size());
  catalog::Numeric::Argument* const first = terms_.data();
  catalog::Numeric::Argument* value = first;
  for (const Term& term : form.terms) {
    if (term.kind == Term::Kind::kCall) {
      const catalog::Function& function = *term.function;
      if (function.usage == catalog::Usage::kElementwise && function.parameters.size() <= 2) {
        arguments_[0].scalar = first[term.arguments[0]].scalar;
        arguments_[1].scalar = first[term.arguments[1]].scalar;
      } else {
        for (std::size_t i = 0; i < function.parameters.size(); ++i) copy(first[term.arguments[i]], arguments_[i]);
      }
      value->scalar = function.formula.numeric(arguments_);
    } else if (term.kind == Term::Kind::kOperand) {
      value->scalar = read(operands[term.column]);
    } else if (term.kind == Term::Kind::kList) {
      value->list = list(operands[term.column]);
    } else {
      value->scalar = term.kind == Term::Kind::kLiteral ? term.number : constants[term.column];
    }
    ++value;
  }
}

std::pair<const Law&, double> Values::passing_factor(Vertex node) {
  interpret(node);
  const Form& form = graph_->form(node);
  undo_saturation(form, terms_);
  law_.distribution = form.distribution;
  law_.arguments.resize(form.roots.size());
  for (std::size_t i = 0; i < form.roots.size(); ++i) {
    const bool is_list = form.terms[form.roots[i]].kind == Term::Kind::kList;
    law_.arguments[i].scalar = is_list ? 0 : terms_[form.roots[i]].scalar;
    law_.arguments[i].list = is_list ? terms_[form.roots[i]].list : catalog::NumberList{};
  }
  law_.from = form.from != kNone ? std::optional(terms_[form.from].scalar) : std::nullopt;
  law_.to = form.to != kNone ? std::optional(terms_[form.to].scalar) : std::nullopt;
  return {law_, form.observed != kNone ? terms_[form.observed].scalar : values_[node]};
}

std::pair<Law, double> Values::factor(Vertex node) { return passing_factor(node); }

void Values::refresh(Vertex vertex) {
  if (graph_->is_list(vertex)) {
    std::ranges::transform(graph_->parents(vertex), elements_.begin() + graph_->nodes[vertex].instance + 1,
                           [&](Operand element) { return read(element); });
    return;
  }
  const Form& form = graph_->form(vertex);
  if (form.is_cell()) return;
  if (const catalog::TriangleKernel* kernel = form.triangle())
    return kernel->numeric(list(graph_->parents(vertex)[0]), &values_[vertex]);
  interpret(vertex);
  values_[vertex] = terms_[form.roots[0]].scalar;
}

double draw_within_bounds(const Law& law, kernels::Stream<double> stream, kernels::Word attempts) {
  for (; stream.iteration < attempts; ++stream.iteration) {
    const double x = law.distribution->draw(stream, law.arguments);
    if (x >= law.from.value_or(-kernels::kInfinity) && x <= law.to.value_or(kernels::kInfinity)) return x;
  }
  return kernels::kNaN;
}

Values simulate(const Graph& graph, std::uint64_t seed) {
  constexpr kernels::Word kAttempts = 1'000'000;
  constexpr kernels::Word kNoChain = ~0U;
  Values values(graph);
  std::vector<bool> random(graph.size());
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    const bool has_random_parent = graph.has_marked_parent(vertex, random);
    random[vertex] = has_random_parent || graph.is_unknown(vertex);
    if (!graph.is_stochastic(vertex)) {
      values.refresh(vertex);
    } else if (graph.is_unknown(vertex)) {
      const Law law = values.law(vertex);
      const double x = draw_within_bounds(law, {kNoChain, seed, 0, static_cast<kernels::Word>(vertex)}, kAttempts);
      if (std::isnan(x))
        text::fail(graph.relation(vertex).span,
                   fmt::format("`{}` cannot be drawn from {}", graph.name(vertex), describe(law, "NaN")));
      values.set(vertex, x);
    } else if (has_random_parent) {
      text::fail(graph.relation(vertex).span,
                 fmt::format("`{}` is data, so in a data block its parameters may not be drawn", graph.name(vertex)),
                 {.help = "move the relation to the model block"});
    }
  }
  return values;
}

}  // namespace manychain::graph
