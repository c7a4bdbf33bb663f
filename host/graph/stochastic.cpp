#include "host/graph/stochastic.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace manychain::graph {
namespace {

const catalog::Distribution& distribution_of(const bugs::Relation& relation) {
  const Expression& call = relation.value;
  const catalog::Distribution* distribution = catalog::find_distribution(call.name);
  if (distribution == nullptr) {
    std::vector<std::string_view> known;
    for (const catalog::Distribution& row : catalog::distributions()) known.push_back(row.name);
    refuse_call(call, fmt::format("there is no distribution `{}` for `{}`", call.name, relation.target.name), known);
  }
  if (call.arguments.size() != distribution->parameters.size()) {
    text::fail(call.span,
               fmt::format("`{}` takes {}, not {}", call.name,
                           text::counted(distribution->parameters.size(), "argument"), call.arguments.size()),
               {.help = fmt::format("write {}({})", call.name, fmt::join(distribution->parameter_names, ", "))});
  }
  return *distribution;
}

/// Nothing if it is left out or infinite.
std::optional<Scalar> bound(Evaluator& evaluator, const Expression& expression, double open_end) {
  if (expression.kind == Expression::Kind::kEmpty) return std::nullopt;
  const Scalar value = evaluator.scalar(expression, "a bound");
  if (value.is_known() && value.number == open_end) return std::nullopt;
  return value;
}

void check_truncation(const StochasticParts& parts, const Graph& graph, const bugs::Relation& relation) {
  const auto is_fixed = [&](const Scalar& x) {
    if (x.kind != Term::Kind::kList) return x.is_known();
    return std::ranges::all_of(graph.parents(x.id), [](Operand element) { return element < 0; });
  };
  const bool fixed_parameters = std::ranges::all_of(parts.arguments, is_fixed);
  if (relation.interval_notation && !fixed_parameters) {
    text::fail(relation.span,
               fmt::format("`I(,)` on `{}` is ambiguous, because its parameters are unknown", relation.target.name),
               {.help = "write `T(,)` for truncation, or use `dinterval` for censoring"});
  }
  const bool fixed_mass =
      fixed_parameters && is_fixed(parts.from.value_or(Scalar{})) && is_fixed(parts.to.value_or(Scalar{}));
  if (!fixed_mass && parts.distribution->formulas.numeric.log_cdf == nullptr) {
    text::fail(
        relation.span,
        fmt::format("truncating `{}` is supported only with fixed parameters and bounds, and those of `{}` are unknown",
                    relation.value.name, relation.target.name));
  }
}

}  // namespace

StochasticParts evaluate_law(Evaluator& evaluator, const Graph& graph, const bugs::Relation& relation) {
  StochasticParts parts;
  parts.distribution = &distribution_of(relation);
  for (std::size_t i = 0; i < parts.distribution->parameters.size(); ++i) {
    const Expression& argument = relation.value.arguments[i];
    const bool is_list = parts.distribution->parameters[i] == catalog::Takes::kList;
    parts.arguments.push_back(is_list ? evaluator.list(argument) : evaluator.scalar(argument, "this parameter"));
  }
  parts.from = bound(evaluator, relation.lower, -kernels::kInfinity);
  parts.to = bound(evaluator, relation.upper, kernels::kInfinity);
  if (parts.from || parts.to) check_truncation(parts, graph, relation);
  return parts;
}

}  // namespace manychain::graph
