// Operators as functions, so that every primitive of the IR has a name.
#pragma once

#include "kernels/math/tails.hpp"

namespace manychain::kernels {

#define MC_OPERATOR(name, expression) \
  template <class T>                  \
  MC_FN auto name(T a, T b) {         \
    return expression;                \
  }
MC_OPERATOR(add, a + b)
MC_OPERATOR(subtract, a - b)
MC_OPERATOR(multiply, a* b)
MC_OPERATOR(divide, a / b)
MC_OPERATOR(is_less, a < b)
MC_OPERATOR(is_at_most, a <= b)
MC_OPERATOR(is_equal, a == b)
MC_OPERATOR(both, a&& b)
MC_OPERATOR(one_or_both, a || b)
MC_OPERATOR(add_indices, a + b)
MC_OPERATOR(subtract_indices, a - b)
MC_OPERATOR(multiply_indices, a* b)
#undef MC_OPERATOR

template <class Real>
MC_FN Real negate(Real x) {
  return -x;
}

template <class Mask>
MC_FN Mask opposite(Mask mask) {
  return !mask;
}

/// a b - c
template <class Real>
MC_FN Real multiply_subtract(Real a, Real b, Real c) {
  return multiply_add(a, b, -c);
}

/// c - a b
template <class Real>
MC_FN Real subtract_product(Real a, Real b, Real c) {
  return multiply_add(-a, b, c);
}

template <class Real>
MC_FN Real probit_from_logs(Real log_below, Real log_above) {
  return normal_with_tails<Real>({log_below, log_above});
}

}  // namespace manychain::kernels
