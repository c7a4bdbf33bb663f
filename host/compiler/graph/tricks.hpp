// The ones trick, by which a model multiplies its likelihood by p through `one ~ dbern(p)`.
#pragma once

#include "host/compiler/graph/evaluator.hpp"

namespace manychain::graph {

/// log(p), or NaN where p is no probability, if p is a product with exponentials or densities among its factors. It is
/// then found from their logarithms, and so neither underflows nor pays for them.
[[nodiscard]] std::optional<Scalar> log_of_likelihood(Evaluator& evaluator, Scalar p);

}  // namespace manychain::graph
