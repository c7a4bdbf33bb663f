// The log likelihood of an observation given the parents of its node. Values that were not seen are integrated out.
#pragma once

#include <map>
#include <variant>

#include "host/api/checks/observations.hpp"

namespace manychain::checks {

class Likelihoods {
 public:
  Likelihoods(const graph::Graph& graph, Additions& additions) : graph_(graph), additions_(additions) {}

  /// Its formula, or a clause that says why it has none.
  using Result = std::variant<Formula, std::string_view>;
  [[nodiscard]] Result of(const Observation& observation);

 private:
  struct Law;

  [[nodiscard]] Result of_multivariate(const Observation& observation);
  [[nodiscard]] Result of_sum(const Sum& sum);
  [[nodiscard]] Formula of_confined(const Law& law, const std::vector<Confinement>& confinements);
  [[nodiscard]] Formula convolve(const Law& a, const Law& b, int total);
  /// The position, from 1, of a node's covariance or scale matrix among those of its size.
  [[nodiscard]] int covariance_of(Instance node, int size);

  const graph::Graph& graph_;
  Additions& additions_;
  std::map<std::pair<const bugs::Relation*, std::vector<int>>, int> covariances_;  // by the counters that they use
  std::map<int, int> covariances_by_size_;
  double convolved_ = 0;  // terms so far
};

/// The call on the right of a node's relation.
[[nodiscard]] Formula distribution_of(Instance node);

/// The sum of `term(element)` over the elements.
template <class Term>
Formula sum_over(const std::vector<Element>& elements, Additions& additions, const Term& term) {
  Kept all;
  for (const Element& element : elements) all.extend(additions.keep(term(element)));
  return call("sum", {all.formula()});
}

}  // namespace manychain::checks
