// Measures whose density is 1 on all of their support. Their mass is infinite, so they have no tails and no variates.
#pragma once

#include "kernels/distributions/distribution.hpp"
#include "kernels/random/stream.hpp"

namespace manychain::kernels {

template <Support Kind>
struct Level {
  static constexpr Support kSupport = Kind;
  static constexpr bool kIsLevel = true;

  MC_FN static constexpr bool valid() { return true; }
  template <class Real>
  MC_FN static Real log_density(Real /*x*/) {
    return Real(0);
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& /*stream*/) {
    return kNaN;
  }
};

/// dflat(), which is a normal of precision 0.
struct Flat : Level<Support::kReal> {
  static constexpr Family kPriorFamily = Family::kNormal;
  static constexpr Family kBoundedFamilies[] = {Family::kGamma};  // NOLINT(*-c-arrays)

  template <class Real>
  MC_FN static Statistics<Real> as_prior(Real /*x*/) {
    return {Real(0), Real(0)};
  }
  MC_FN static Statistics<double> as_bounded_prior(Family /*family*/) { return {1, 0}; }
};

/// dhalfflat(), which is a gamma of shape 1 and rate 0.
struct HalfFlat : Level<Support::kPositive> {
  static constexpr Family kPriorFamily = Family::kGamma;
  static constexpr Family kBoundedFamilies[] = {Family::kNormal};  // NOLINT(*-c-arrays)

  template <class Real>
  MC_FN static Statistics<Real> as_prior(Real /*x*/) {
    return {Real(1), Real(0)};
  }
  MC_FN static Statistics<double> as_bounded_prior(Family /*family*/) { return {0, 0}; }
};

/// The measures under a node whose density is a factor of its own.
struct LevelReals : Flat {};
struct LevelCounts : Level<Support::kCounts> {};

}  // namespace manychain::kernels
