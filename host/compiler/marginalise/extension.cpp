#include "host/compiler/marginalise/extension.hpp"

#include <algorithm>
#include <tuple>

namespace manychain::marginalise {

using graph::Term;

Graph& Extension::own() { return graph_ ? *graph_ : graph_.emplace(original_); }

bool Extension::is_stored_apart(Expression x) const {
  using enum Expressions::Kind;
  constexpr int kMostInlinedTerms = 512;
  return expressions_.kind(x) == kList || expressions_.kind(x) == kKept || expressions_.terms(x) > kMostInlinedTerms;
}

/// Deepest first and without recursion, since stored nodes can make a chain as long as the data.
void Extension::store_parts(Expression x) {
  std::vector<std::pair<Expression, bool>> waiting;
  const auto open = [&](Expression whole) {
    for (const Expression argument : expressions_.arguments(whole)) {
      if (expressions_.kind(argument) >= Expressions::Kind::kCall) waiting.emplace_back(argument, false);
    }
  };
  for (open(x); !waiting.empty();) {
    const auto [next, is_ready] = waiting.back();
    waiting.pop_back();
    if (is_ready) {
      std::ignore = store(next);
    } else if (!is_stored_apart(next)) {
      open(next);
    } else if (!stored_.contains(next)) {
      waiting.emplace_back(next, true);
      open(next);
    }
  }
}

graph::Operand Extension::store(Expression x) {
  using enum Expressions::Kind;
  if (expressions_.kind(x) == kVertex) return expressions_.id(x);
  if (expressions_.is_number(x)) return own().add_constant(expressions_.value(x));
  if (const auto found = stored_.find(x); found != stored_.end()) return found->second;
  store_parts(x);
  Vertex vertex = kNone;
  if (expressions_.kind(x) == kLaw) {
    vertex = add_law(expressions_.parts(x));
  } else if (expressions_.kind(x) == kList) {
    vertex = add_list(expressions_.arguments(x));
  } else if (expressions_.kind(x) == kKept) {
    vertex = store(expressions_.arguments(x)[0]);
  } else {
    graph::Form draft;
    draft.roots = {add_term(draft, x, true)};
    vertex = finish(draft);
  }
  return stored_[x] = vertex;
}

Vertex Extension::add_unknown(const Expressions::Law& law) {
  store_parts(expressions_.law(law));
  return add_law(law);
}

Vertex Extension::add_placeholder() {
  return add_law({catalog::find_distribution("dnorm"), kNone, {expressions_.literal(0), expressions_.literal(1)}});
}

int Extension::add_term(graph::Form& draft, Expression x, bool is_root) {
  using enum Expressions::Kind;
  Term term;
  if (expressions_.kind(x) == kLiteral) {
    term.number = expressions_.value(x);
  } else if (expressions_.is_number(x)) {
    term = {Term::Kind::kConstant, draft.constant_columns++};
    draft.constants.push_back(expressions_.value(x));
  } else if (expressions_.kind(x) == kCall && (is_root || !is_stored_apart(x))) {
    term = {Term::Kind::kCall, 0, 0, &expressions_.function(x)};
    std::ranges::transform(expressions_.arguments(x), term.arguments.begin(),
                           [&](Expression argument) { return add_term(draft, argument); });
  } else {
    draft.operands.push_back(store(x));
    term = {graph().is_list(draft.operands.back()) ? Term::Kind::kList : Term::Kind::kOperand, draft.operand_columns++};
  }
  draft.terms.push_back(term);
  return static_cast<int>(draft.terms.size()) - 1;
}

Vertex Extension::add_law(const Expressions::Law& law) {
  graph::Form draft;
  draft.distribution = law.distribution;
  for (const Expression parameter : law.parameters) draft.roots.push_back(add_term(draft, parameter));
  if (law.from != kNone) draft.from = add_term(draft, law.from);
  if (law.to != kNone) draft.to = add_term(draft, law.to);
  if (law.value != kNone) draft.observed = add_term(draft, law.value);
  return finish(draft);
}

Vertex Extension::add_list(const Words& elements) {
  Words operands;
  for (const Expression element : elements) operands.push_back(store(element));
  return own().add_list({operands.data(), operands.size()});
}

Vertex Extension::finish(const graph::Form& draft) {
  Words words{draft.distribution != nullptr ? static_cast<int>(draft.distribution->id) : kNone, draft.from, draft.to,
              draft.observed};
  for (const Term& term : draft.terms) {
    words.push_back(term.function != nullptr ? ~static_cast<int>(term.function - catalog::functions().data())
                                             : static_cast<int>(term.kind));
    if (term.kind == Term::Kind::kLiteral) append_number(words, term.number);
  }
  Graph& graph = own();
  const auto [number, is_new] = formulas_.add(words);
  // No message names these nodes, so any relation will do.
  if (is_new)
    graph.forms.push_back({static_cast<const graph::Formula&>(draft), {&graph.forms[0].relation(0)}, {}, {}, {}});
  return graph.add_node(static_cast<int>(original_.forms.size()) + number, draft);
}

}  // namespace manychain::marginalise
