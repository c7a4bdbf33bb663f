// Searches that visit the whole numbers first .. first + count - 1, in one pass with no storage.
#pragma once

#include "kernels/random/stream.hpp"
#include "kernels/samplers/search.hpp"

namespace manychain::kernels {

/// The logarithm of the density's sum.
template <class Real>
class SumSearch {
 public:
  MC_FN SumSearch(int first, int count) : first_(first), count_(count) {}

  [[nodiscard]] MC_FN bool is_open() const { return seen_ < count_; }
  [[nodiscard]] MC_FN Real trial() const { return first_ + seen_; }
  [[nodiscard]] MC_FN static Real share() { return 1; }

  /// Returns the value's mass on the scale of `total_`.
  MC_FN Real observe(Real log_density) {
    const Mask<Real> possible = log_density > -kInfinity;  // false for NaN
    const Mask<Real> higher = log_density > highest_;
    const Real ratio = seen_ == 0 ? Real(0) : select(possible, exp(-abs(log_density - highest_)), Real(0));
    const Real mass = select(higher, Real(1), ratio);
    total_ = select(higher, total_ * ratio, total_) + mass;
    highest_ = select(higher, log_density, highest_);
    ++seen_;
    return mass;
  }

  [[nodiscard]] MC_FN Real finish() const { return highest_ + log(total_); }

 protected:
  Real highest_ = -kInfinity;
  Real total_ = 0;  // relative to exp(highest_)
  int first_;
  int count_;
  int seen_ = 0;
};

/// An exact draw: each value replaces the choice so far with its share of the mass so far. It is NaN if no value is
/// possible.
template <class Real>
class EnumerationSearch : SumSearch<Real> {
 public:
  MC_FN EnumerationSearch(const Stream<Real>& stream, int first, int count)
      : SumSearch<Real>(first, count), stream_(stream) {}

  using SumSearch<Real>::is_open;
  using SumSearch<Real>::trial;
  using SumSearch<Real>::share;

  MC_FN void observe(Real log_density) {
    const bool is_even = this->seen_ % 2 == 0;
    if (is_even) uniforms_ = stream_.uniforms(this->seen_ / 2);
    const Real value = trial();
    const Real mass = SumSearch<Real>::observe(log_density);
    chosen_ = select((is_even ? uniforms_.first : uniforms_.second) * this->total_ < mass, value, chosen_);
  }

  [[nodiscard]] MC_FN Real finish() const { return select(this->highest_ < kInfinity, chosen_, Real(kNaN)); }

 private:
  Stream<Real> stream_;
  Pair<Real> uniforms_{0, 0};
  Real chosen_ = kNaN;
};

template <class Real, class LogDensity>
MC_FN Real enumerate(const Stream<Real>& stream, const LogDensity& log_density, int first, int count) {
  return run_search(EnumerationSearch<Real>(stream, first, count), log_density);
}

template <template <class> class Chain, class Real, class LogDensity>
MC_FN Real log_sum_over(const Chain<Real>& /*chain*/, const LogDensity& log_density, int first, int count) {
  return run_search(SumSearch<Real>(first, count), log_density);
}

}  // namespace manychain::kernels
