// The derivatives of the functions that are series, fractions or quadratures. `f_slope(which, arguments...)` is that of
// f in argument number `which`, from the same sum with the derivative of each term.
#pragma once

#include "kernels/math/beta_binomial.hpp"
#include "kernels/math/hypergeometric.hpp"
#include "kernels/math/noncentral.hpp"

namespace manychain::kernels {

template <class Real>
using Dual = manychain::detail::Number<Real, 1>;

template <class Real>
MC_FN Dual<Real> per(const Dual<Real>& x, Real unit) {
  return Dual<Real>::of(x.value, [&](int input) { return x.by(input) / unit; });
}

template <class Real>
MC_FN Tails<Dual<Real>> per(const Tails<Dual<Real>>& tails, Real unit) {
  return {per(tails.below, unit), per(tails.above, unit)};
}

/// `Function::at(arguments...)` with its derivative in one of them. They take turns to become Duals and go to the end.
/// Each moves in units of its own size, so that no step overflows at a tiny one.
template <class Function, int kLeft, class First, class... Rest>
MC_FN auto differentiated(int which, const First& first, const Rest&... rest) {
  if constexpr (kLeft == 0) {
    return Function::at(first, rest...);
  } else {
    const First unit = which == 0 ? select(first != 0 && is_finite(first), abs(first), First(1)) : First(1);
    const auto dual = Dual<First>::of(first, [&](int /*input*/) { return which == 0 ? unit : First(0); });
    return per(differentiated<Function, kLeft - 1>(which - 1, rest..., dual), unit);
  }
}

template <class Real>
MC_FN Real slope_of(const Dual<Real>& x) {
  return x.by(0);
}

template <class Real>
MC_FN Tails<Real> slope_of(const Tails<Dual<Real>>& tails) {
  return {tails.below.by(0), tails.above.by(0)};
}

#define MC_SLOPE_OF(name)                                                                    \
  struct name##_function {                                                                   \
    template <class... Duals>                                                                \
    MC_FN static auto at(const Duals&... arguments) {                                        \
      return name(arguments...);                                                             \
    }                                                                                        \
  };                                                                                         \
  template <class... Reals>                                                                  \
  MC_FN auto name##_slope(int which, const Reals&... arguments) {                            \
    return slope_of(differentiated<name##_function, sizeof...(Reals)>(which, arguments...)); \
  }
MC_SLOPE_OF(gamma_tails)
MC_SLOPE_OF(beta_tails)
MC_SLOPE_OF(noncentral_chi_square_log_density)
MC_SLOPE_OF(noncentral_chi_square_tails)
MC_SLOPE_OF(noncentral_t_log_density)
MC_SLOPE_OF(noncentral_t_log_window)
MC_SLOPE_OF(noncentral_t_tails)
MC_SLOPE_OF(beta_binomial_log_window)
MC_SLOPE_OF(beta_binomial_tails)
MC_SLOPE_OF(urn_log_total)
MC_SLOPE_OF(urn_tails)
#undef MC_SLOPE_OF

}  // namespace manychain::kernels
