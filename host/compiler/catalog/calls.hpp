// The functions that a distribution gives a model: logdensity.foo, dfoo, pfoo and qfoo.
#pragma once

#include "host/compiler/catalog/distributions.hpp"
#include "host/compiler/catalog/saddle_points.hpp"
#include "host/compiler/ir/densities.hpp"
#include "kernels/distributions/all.hpp"

namespace manychain::catalog {

template <class D>
constexpr ir::DistributionId kIdOf = ir::DistributionId::kNone;
#define MC_ID_OF(type, ...) \
  template <>               \
  inline constexpr ir::DistributionId kIdOf<kernels::type> = ir::DistributionId::type;
MC_DISTRIBUTIONS(MC_ID_OF)
#undef MC_ID_OF

/// Their formulas. Unlike a node's density, they tell a value outside the support from arguments that are not
/// allowed, for which they are NaN.
template <class D>
struct Calls {
  template <class Real, class... Parameters>
  static Real log_density(const Real& x, const Parameters&... parameters) {
    Real result = kernels::log_density_checked<D>(x, parameters...);
    if constexpr (requires { saddle_point(D{}, x, parameters...); })
      result = if_huge(x, saddle_point(D{}, x, parameters...), result);
    return if_allowed(kernels::greater(Real(-kernels::kInfinity), result), x, parameters...);
  }

  template <class Real, class... Parameters>
  static Real density(const Real& x, const Parameters&... parameters) {
    using kernels::exp;
    return exp(log_density(x, parameters...));
  }

  template <class Real, class... Parameters>
  static Real cdf(const Real& x, const Parameters&... parameters) {
    using kernels::exp;
    return exp(log_below(x, parameters...));
  }

  template <class Real, class... Parameters>
  static Real log_below(const Real& x, const Parameters&... parameters) {
    return if_allowed(kernels::tails_anywhere<D>(x, parameters...).below, x, parameters...);
  }

  template <class Real, class... Parameters>
  static Real log_above(const Real& x, const Parameters&... parameters) {
    return if_allowed(kernels::tails_anywhere<D>(x, parameters...).above, x, parameters...);
  }

  template <class... Parameters>
  static double quantile(double p, const Parameters&... parameters) {
    return kernels::quantile_of<D>(p, parameters...);
  }

  template <class... Parameters>
  static ir::Value quantile(const ir::Value& p, Parameters... parameters) {
    if constexpr (requires { D::kHasLimit; }) D::for_drawing(parameters...);
    return ir::call({ir::Primitive::quantile_of, kIdOf<D>}, {p, parameters...});
  }

 private:
  template <class Real, class... Parameters>
  static Real if_allowed(const Real& result, const Real& x, const Parameters&... parameters) {
    using kernels::abs, kernels::select;
    return select(D::valid(parameters...) && abs(x) <= kernels::kInfinity, result, Real(kernels::kNaN));
  }
};

template <class D, class Domain, Takes... Kinds>
void add_calls(Formulas<Domain>& formulas) {
  const auto on_arguments = []<class Call>(Call) -> typename Formulas<Domain>::OfParameters {
    return [](Arguments<Domain> given) { return unpack<Domain, Takes::kScalar, Kinds...>(given, Call{}); };
  };
  formulas.call_log_density = on_arguments([](const auto&... v) { return Calls<D>::log_density(v...); });
  formulas.call_density = on_arguments([](const auto&... v) { return Calls<D>::density(v...); });
  formulas.call_cdf = on_arguments([](const auto&... v) { return Calls<D>::cdf(v...); });
  formulas.call_log_below = on_arguments([](const auto&... v) { return Calls<D>::log_below(v...); });
  formulas.call_log_above = on_arguments([](const auto&... v) { return Calls<D>::log_above(v...); });
  formulas.call_quantile = on_arguments([](const auto&... v) { return Calls<D>::quantile(v...); });
}

}  // namespace manychain::catalog
