// Log densities of counts that are right at any size, by the saddle-point expansion of Loader (2000).
#pragma once

#include "host/compiler/ir/densities.hpp"
#include "kernels/distributions/discrete.hpp"

namespace manychain::catalog {

template <class Real>
Real saddle_point(kernels::Poisson /*law*/, const Real& x, const Real& mean) {
  using kernels::huge_poisson_term, kernels::log;
  return huge_poisson_term(x, x, mean - x, log(mean));
}

/// `x` is the count that may be huge.
template <class Real>
Real binomial_saddle_point(const Real& x, const Real& hits, const Real& misses, const Real& probability) {
  using kernels::exp, kernels::huge_poisson_term, kernels::log, kernels::log1m;
  const Real excess = misses * probability - hits * exp(log1m(probability));
  const Real log_size = log(hits + misses);
  return huge_poisson_term(x, hits, excess, log_size + log(probability)) +
         huge_poisson_term(x, misses, -excess, log_size + log1m(probability)) -
         huge_poisson_term(x, hits + misses, Real(0), log_size);
}

template <class Real>
Real saddle_point(kernels::Binomial /*law*/, const Real& x, const Real& probability, const Real& size) {
  return binomial_saddle_point(x, x, size - x, probability);
}

template <class Real>
Real saddle_point(kernels::NegativeBinomial /*law*/, const Real& x, const Real& probability, const Real& size) {
  using kernels::log;
  return binomial_saddle_point(x, size, x, probability) + log(size) - log(size + x);
}

/// `exact` for a huge count. `plain` knows the support, and parameters beyond the range of a double.
template <class Real>
Real if_huge(const Real& x, const Real& exact, const Real& plain) {
  using kernels::select;
  return select(x > kernels::kHugeCount && plain > -kernels::kInfinity && exact > -kernels::kInfinity, exact, plain);
}

}  // namespace manychain::catalog
