// Runs a formula on symbolic values, and finds a law among the values of its terms.
#pragma once

#include <boost/container/static_vector.hpp>
#include <vector>

#include "host/compiler/graph/graph.hpp"

namespace manychain::graph {

template <class Domain>
using TermValues = std::vector<typename Domain::Argument>;

/// The value of each term. `leaf(term)` gives those of the constants, operands and lists.
template <class Leaf>
TermValues<catalog::Symbolic> interpret(const Formula& formula, const Leaf& leaf) {
  TermValues<catalog::Symbolic> values;
  for (const Term& term : formula.terms) {
    if (term.kind == Term::Kind::kLiteral) {
      values.emplace_back(term.number);
    } else if (term.kind == Term::Kind::kCall) {
      boost::container::static_vector<ir::Value, kMaxArguments> arguments;
      for (std::size_t i = 0; i < term.function->parameters.size(); ++i)
        arguments.push_back(values[term.arguments.at(i)]);
      values.push_back(term.function->formula.symbolic({arguments.data(), arguments.size()}));
    } else {
      values.push_back(leaf(term));
    }
  }
  return values;
}

/// The law of a stochastic formula, from the values of its terms.
template <class Domain>
catalog::Law<Domain> law_of(const Formula& formula, const TermValues<Domain>& values) {
  catalog::Law<Domain> law;
  law.distribution = formula.distribution;
  law.arguments.reserve(formula.roots.size());
  for (const int root : formula.roots) law.arguments.push_back(values[root]);
  if (formula.from != kNone) law.from = Domain::scalar(values[formula.from]);
  if (formula.to != kNone) law.to = Domain::scalar(values[formula.to]);
  return law;
}

}  // namespace manychain::graph
