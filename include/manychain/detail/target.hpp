// A user's functor as the chain programs see it: its optional members, its bounds and its rows.
#pragma once

#include "manychain/detail/line.hpp"
#include "manychain/random.hpp"
// After random.hpp, which sets the width of a pack.
#include "kernels/chain/advance.hpp"
#include "kernels/samplers/metropolis.hpp"

namespace manychain::detail {

using HostReal = Number<double>;

// A member is found by its name alone, so that one with the wrong signature is an error and is not passed over.
// If the functor has the name too, it is ambiguous in a class that derives from both.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define MANYCHAIN_DETECT(Trait, member)          \
  struct Trait##Name {                           \
    int member;                                  \
  };                                             \
  template <class Functor>                       \
  struct Trait##Probe : Functor, Trait##Name {}; \
  template <class Functor>                       \
  concept Trait = !requires {                    \
    &Trait##Probe<Functor>::member;              \
  };
MANYCHAIN_DETECT(HasBounds, bounds)
MANYCHAIN_DETECT(HasExpectations, expectations)
MANYCHAIN_DETECT(HasGradient, gradient)
MANYCHAIN_DETECT(HasNames, names)
MANYCHAIN_DETECT(HasStart, start)
MANYCHAIN_DETECT(HasSomeConditionals, has_conditional)
#undef MANYCHAIN_DETECT
// NOLINTEND(bugprone-macro-parentheses)

template <class Real, int Size>
MC_FN Vector<Real, Size> as_vector(const Vector<Real, Size>& values) {
  return values;
}

template <class Base>
MC_FN Vector<Number<Base>, 1> as_vector(const Number<Base>& value) {
  return {value};
}

/// What all chain programs share.
template <class Target>
struct Program {
  static constexpr int kSize = Target::kDimension;
  static_assert(kSize >= 1 && kSize <= 256, "kDimension must be from 1 to 256");

  template <class Real>
  using Point = Vector<Real, kSize>;

  static constexpr int count_expectations() {
    if constexpr (HasExpectations<Target>) {
      return decltype(as_vector(std::declval<const Target&>().expectations(Point<HostReal>{})))::size();
    } else {
      return 0;
    }
  }
  static constexpr int kExpectations = count_expectations();
  static constexpr int kDensityRow = kSize + kExpectations;
  static constexpr int kLineRow = kDensityRow + 1;
  static constexpr bool kHasDensity = requires(const Target& functor, const Point<HostReal>& x) { functor(x); };

  Target target;

  [[nodiscard]] MC_FN Bounds bounds([[maybe_unused]] int i) const {
    if constexpr (HasBounds<Target>) {
      return target.bounds(i);
    } else {
      return {};
    }
  }

  /// The log density, or -infinity outside the bounds.
  template <class Real>
  [[nodiscard]] MC_FN Real density(const Point<Real>& x) const {
    Real log_target = target(x);
    if constexpr (HasBounds<Target>) {
      MC_UNROLL
      for (int i = 0; i < kSize; ++i) log_target = select(is_within(x[i], bounds(i)), log_target, Real(-kInfinity));
    }
    return log_target;
  }

  template <class Real>
  [[nodiscard]] MC_FN Point<Real> constrained(Point<Real> point, Real& log_jacobian) const {
    MC_UNROLL
    for (int i = 0; i < kSize; ++i) point[i] = Line(bounds(i)).value(point[i], log_jacobian);
    return point;
  }

  template <class Real>
  [[nodiscard]] MC_FN Real density_on_line(const Point<Real>& y) const {
    Real log_jacobian = 0;
    const Point<Real> x = constrained(y, log_jacobian);
    return density(x) + log_jacobian;
  }

  template <class Base>
  [[nodiscard]] MC_FN static Point<Number<Base>> load(const kernels::Chain<Base>& chain) {
    Point<Number<Base>> point;
    MC_UNROLL
    for (int i = 0; i < kSize; ++i) point[i].value = chain.load(i);
    return point;
  }

  template <class Base, int Size>
  MC_FN static void store(const kernels::Chain<Base>& chain, const Vector<Number<Base>, Size>& values,
                          int first_row = 0) {
    MC_UNROLL
    for (int i = 0; i < Size; ++i) chain.store(first_row + i, values[i].value);
  }

  template <class Base>
  MC_FN void derive([[maybe_unused]] kernels::Chain<Base>& chain) const {
    if constexpr (kExpectations > 0) store(chain, as_vector(target.expectations(load(chain))), kSize);
  }

  template <class Base>
  MC_FN void log_density([[maybe_unused]] kernels::Chain<Base>& chain) const {
    if constexpr (kHasDensity) chain.store(kDensityRow, density(load(chain)).value);
  }
};

}  // namespace manychain::detail
