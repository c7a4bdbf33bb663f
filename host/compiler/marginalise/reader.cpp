#include "host/compiler/marginalise/reader.hpp"

#include <algorithm>

namespace manychain::marginalise {

void Reader::forget(const Component& component) {
  for (const Vertex vertex : component.hidden) meanings_[vertex] = kNone;
  for (const Vertex vertex : component.stored) meanings_[vertex] = kNone;
}

void Reader::expand(std::span<const Vertex> stored) {
  for (const Vertex vertex : stored) define(vertex, formula(vertex));
}

Expression Reader::value(graph::Operand operand) {
  return operand >= 0 && meanings_[operand] != kNone ? meanings_[operand] : expressions_.operand(operand);
}

Expression Reader::formula(Vertex stored) {
  if (!graph_.is_list(stored)) return terms(stored)[graph_.form(stored).roots[0]];
  Words elements;
  for (const graph::Operand element : graph_.parents(stored)) elements.push_back(value(element));
  return expressions_.list(elements);
}

Expressions::Law Reader::law(Vertex stochastic) {
  const graph::Form& form = graph_.form(stochastic);
  const Words all = terms(stochastic);
  Expressions::Law law{form.distribution, form.observed != kNone ? all[form.observed] : value(stochastic)};
  for (const int root : form.roots) law.parameters.push_back(all[root]);
  if (form.from != kNone) law.from = all[form.from];
  if (form.to != kNone) law.to = all[form.to];
  return law;
}

Words Reader::terms(Vertex node) {
  const graph::Form& form = graph_.form(node);
  Words all;
  for (const graph::Term& term : form.terms) {
    if (term.kind == graph::Term::Kind::kLiteral) {
      all.push_back(expressions_.literal(term.number));
    } else if (term.kind == graph::Term::Kind::kConstant) {
      all.push_back(expressions_.number(form.constant(graph_.nodes[node].instance, term.column)));
    } else if (term.kind != graph::Term::Kind::kCall) {
      all.push_back(value(graph_.parents(node)[term.column]));
    } else {
      Words arguments;
      for (std::size_t i = 0; i < term.function->parameters.size(); ++i) arguments.push_back(all[term.arguments.at(i)]);
      all.push_back(call(*term.function, arguments));
    }
  }
  return all;
}

Expression Reader::call(const catalog::Function& function, const Words& arguments) {
  const bool is_reduction = !function.combine.empty() || function.linearity == catalog::Linearity::kListSum;
  if (!unrolls_ || !is_reduction ||
      std::ranges::none_of(arguments, [&](Expression x) { return expressions_.has_hidden(x); }))
    return expressions_.call(function, arguments);
  const int length = expressions_.length(arguments[0]);
  Words elements;
  for (int i = 0; i < length; ++i) {
    const Expression element = expressions_.element(arguments[0], i);
    elements.push_back(
        arguments.size() == 1 ? element : expressions_.call("*", {element, expressions_.element(arguments[1], i)}));
  }
  const Expression result = unroll(function.combine.empty() ? "+" : function.combine, std::move(elements));
  return function.name == "mean" ? expressions_.call("/", {result, expressions_.number(length)}) : result;
}

/// What is known comes first, in nodes of its own, so that the formulas do not depend on how much that is.
Expression Reader::unroll(std::string_view operation, Words elements) {
  std::ranges::stable_sort(elements, {}, [&](Expression x) {
    return expressions_.has_hidden(x) ? expressions_.first_hidden(x) : expressions_.is_number(x) ? -2 : -1;
  });
  const catalog::Function& function = *catalog::find_function(operation);
  Expression result = elements[0];
  for (std::size_t i = 1; i < elements.size(); ++i) {
    result = expressions_.call(function, {result, elements[i]});
    if (!expressions_.has_hidden(result)) result = expressions_.kept(result);
  }
  return result;
}

}  // namespace manychain::marginalise
