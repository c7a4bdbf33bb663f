// Distributions and random numbers for code that runs inside chains.
#pragma once

#include <type_traits>
#include <utility>

#include "manychain/real.hpp"
// After real.hpp, which sets the width of a pack.
#include "kernels/distributions/bounded.hpp"
#include "kernels/distributions/discrete.hpp"

namespace manychain {

namespace detail {

template <class T>
inline constexpr int kRank = -1;
template <class Base, int Count>
inline constexpr int kRank<Number<Base, Count>> = Count;

/// The type that the others convert to: the Number with most derivatives, or else double.
template <class... Types>
struct Widest {
  using Type = double;
};
template <class First, class... Rest>
struct Widest<First, Rest...> {
  using Other = typename Widest<Rest...>::Type;
  using Type = std::conditional_t<(kRank<First> > kRank<Other>), First, Other>;
};

template <class Base, int Size>
struct Weights {
  using Element = Base;

  const Vector<Number<Base>, Size>& values;

  [[nodiscard]] MC_FN int size() const { return Size; }
  MC_FN Base operator[](int i) const { return values[i].value; }
};

}  // namespace detail

/// A distribution with its parameters. These functions make one, with the names and parameters of BUGS:
///
/// - `dnorm(mean, precision)`, where a precision is 1 / variance, and `dlnorm` with the same of the logarithm
/// - `dt(location, precision, freedom)`, `dlogis(location, rate)` and `ddexp(location, rate)`
/// - `dgamma(shape, rate)`, `dweib(shape, rate)`, `dexp(rate)`, `dchisqr(freedom)` and `dpar(shape, least)`
/// - `dunif(from, to)` and `dbeta(a, b)`
/// - `dbern(probability)`, `dbin(probability, size)`, `dnegbin(probability, size)` and `dpois(mean)`
template <class Family, class Parameter, int Count>
struct Distribution {
  Vector<Parameter, Count> parameters;

  /// Normalised. A value or a parameter outside its range gives -infinity or NaN, which every method takes for zero
  /// density.
  template <class X>
  [[nodiscard]] MC_FN auto log_density(const X& x) const {
    using Real = typename detail::Widest<X, Parameter>::Type;
    return log_density_of(Real(x), std::make_integer_sequence<int, Count>());
  }

 private:
  template <class Real, int... I>
  [[nodiscard]] MC_FN Real log_density_of(const Real& x, std::integer_sequence<int, I...> /*positions*/) const {
    return kernels::log_density_checked<Family>(x, Real(parameters[I])...);
  }
};

#define MANYCHAIN_DISTRIBUTION(name, Family, count)                                        \
  template <class... Parameters>                                                           \
  [[nodiscard]] MC_FN auto name(const Parameters&... parameters) {                         \
    static_assert(sizeof...(Parameters) == (count), #name " takes " #count " parameters"); \
    using Common = typename detail::Widest<Parameters...>::Type;                           \
    return Distribution<kernels::Family, Common, count>{{Common(parameters)...}};          \
  }
MANYCHAIN_DISTRIBUTION(dnorm, Normal, 2)
MANYCHAIN_DISTRIBUTION(dlogis, Logistic, 2)
MANYCHAIN_DISTRIBUTION(ddexp, Laplace, 2)
MANYCHAIN_DISTRIBUTION(dt, Student, 3)
MANYCHAIN_DISTRIBUTION(dgamma, Gamma, 2)
MANYCHAIN_DISTRIBUTION(dchisqr, ChiSquare, 1)
MANYCHAIN_DISTRIBUTION(dexp, Exponential, 1)
MANYCHAIN_DISTRIBUTION(dweib, Weibull, 2)
MANYCHAIN_DISTRIBUTION(dlnorm, LogNormal, 2)
MANYCHAIN_DISTRIBUTION(dpar, Pareto, 2)
MANYCHAIN_DISTRIBUTION(dunif, Uniform, 2)
MANYCHAIN_DISTRIBUTION(dbeta, Beta, 2)
MANYCHAIN_DISTRIBUTION(dbern, Bernoulli, 1)
MANYCHAIN_DISTRIBUTION(dbin, Binomial, 2)
MANYCHAIN_DISTRIBUTION(dpois, Poisson, 1)
MANYCHAIN_DISTRIBUTION(dnegbin, NegativeBinomial, 2)
#undef MANYCHAIN_DISTRIBUTION

/// A chain's random numbers. Every call gives fresh ones, which depend only on the seed, the chain, the sweep and the
/// number of calls before it in that sweep.
template <class Real>
class Random {
  using Base = decltype(Real::value);

 public:
  /// For the library's own use.
  MC_FN explicit Random(const kernels::Stream<Base>& first) : stream_(first) {}
  // A copy would repeat the numbers.
  Random(const Random&) = delete;
  Random& operator=(const Random&) = delete;

  /// On (0, 1), never at either end.
  MC_FN Real uniform() {
    if ((uniform_is_spare_ = !uniform_is_spare_)) uniforms_ = next_stream().uniforms();
    return Real::of(uniform_is_spare_ ? uniforms_.first : uniforms_.second);
  }

  /// With mean 0 and standard deviation 1.
  MC_FN Real normal() {
    if ((normal_is_spare_ = !normal_is_spare_)) normals_ = kernels::draw_normals(next_stream());
    return Real::of(normal_is_spare_ ? normals_.first : normals_.second);
  }

  /// A variate, as in `draw(dgamma(2, rate))`. It is NaN if a parameter is outside its range.
  template <class Family, class Parameter, int Count>
  MC_FN Real draw(const Distribution<Family, Parameter, Count>& distribution) {
    return draw_with<Family>(distribution.parameters, std::make_integer_sequence<int, Count>());
  }

  /// A position from 0, with probability proportional to its weight. It is NaN if a weight is negative or all are 0.
  template <int Size>
  MC_FN Real categorical(const Vector<Real, Size>& weights) {
    return Real::of(kernels::draw_checked<kernels::Categorical>(next_stream(), detail::Weights<Base, Size>{weights}) -
                    1);
  }

  /// For the library's own use.
  MC_FN kernels::Stream<Base> next_stream() {
    ++stream_.site;
    return stream_;
  }

 private:
  template <class Family, class Parameters, int... I>
  MC_FN Real draw_with(const Parameters& parameters, std::integer_sequence<int, I...> /*positions*/) {
    return Real::of(kernels::draw_checked<Family>(next_stream(), Real(parameters[I]).value...));
  }

  kernels::Stream<Base> stream_;
  kernels::Pair<Base> uniforms_{0, 0};
  kernels::Pair<Base> normals_{0, 0};
  bool uniform_is_spare_ = false;
  bool normal_is_spare_ = false;
};

}  // namespace manychain
