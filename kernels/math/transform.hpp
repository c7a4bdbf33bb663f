// The map between an interval and the real line on which slice and Metropolis updates and HMC move.
#pragma once

#include "kernels/math/special.hpp"

namespace manychain::kernels {

/// A condition on bounds that are numbers is a branch. One on symbolic bounds is left to the chains.
template <class Yes, class No>
MC_FN auto branch(bool condition, const Yes& yes, const No& no) {
  return condition ? yes() : no();
}
template <class Condition, class Yes, class No>
MC_FN auto branch(const Condition& condition, const Yes& yes, const No& no) {
  return select(condition, yes(), no());
}
MC_FN bool is_certain(bool condition) { return condition; }

/// The logarithm of the distance from one bound, or the log odds between two. Bounds on both sides of 0 may be so far
/// off that such a coordinate could not tell values near 0 apart. It is then shifted to be 0 there, and stretched to
/// have a slope of about 1.
template <class Bound>
class Transform {
 public:
  /// An end that it lacks is infinite. It is shifted if both lie farther from 0 than `least_shift`.
  MC_FN Transform(Bound lower, Bound upper, double least_shift = 1e-200)
      : lower_(lower),
        upper_(upper),
        has_lower_(!is_certain(lower == -kInfinity)),
        has_upper_(!is_certain(upper == kInfinity)),
        is_shifted_(least_shift < kInfinity ? lower < -least_shift && upper > least_shift : Bound(1) < 0),
        below_(has_lower_ ? -1 / lower : 0),
        above_(has_upper_ ? 1 / upper : 0),
        stretch_(is_identity() ? 1 : select(is_shifted_, greater(1 / (below_ + above_), Bound(1)), 1)) {}

  [[nodiscard]] MC_FN bool is_identity() const { return !has_lower_ && !has_upper_; }

  /// A value that has rounded onto its bound counts as lying one rounding error inside it. From any farther out on the
  /// line, no local move could bring it back.
  [[nodiscard]] MC_FN Bound log_above_lower(const Bound& x) const {
    return has_lower_ ? log_distance(x - lower_, lower_) : 0;
  }
  [[nodiscard]] MC_FN Bound log_below_upper(const Bound& x) const {
    return has_upper_ ? log_distance(upper_ - x, upper_) : 0;
  }

  /// `log_odds` is the difference of those two, unless the caller knows them better.
  [[nodiscard]] MC_FN Bound to_line(const Bound& x, const Bound& log_odds) const {
    if (is_identity()) return x;
    const Bound shifted =
        (has_lower_ ? log_relative_distance(x, lower_) : 0) - (has_upper_ ? log_relative_distance(-x, -upper_) : 0);
    return select(is_shifted_, stretch_ * shifted, log_odds);
  }

  template <class Real>
  [[nodiscard]] MC_FN Real from_line(const Real& y) const {
    if (is_identity()) return y;
    return branch(
        is_shifted_, [&] { return from_zero(y); }, [&] { return from_log_odds(y); });
  }

  /// From the nearer bound, which loses least.
  template <class Real>
  [[nodiscard]] MC_FN Real from_log_odds(const Real& y) const {
    if (!has_lower_) return has_upper_ ? upper_ - exp(-y) : y;
    if (!has_upper_) return lower_ + exp(y);
    const Bound width = upper_ - lower_;
    const bool is_vast = is_certain(width > 1e150);  // so that a share of it can underflow where the distance does not
    if (is_certain(lower_ == 0) && !is_vast) return upper_ * ilogit(y);
    const Real distance = is_vast ? exp(log(width) - softplus(abs(y))) : width * ilogit(-abs(y));
    return select(y < 0, lower_ + distance, upper_ - distance);
  }

  template <class Real>
  [[nodiscard]] MC_FN Real log_jacobian(const Real& y) const {
    const Real t = y / stretch_;
    if (!has_lower_ || !has_upper_) return has_lower_ ? t : has_upper_ ? -t : Real(0);
    const Real log_odds = t + branch(
                                  is_shifted_, [&] { return log(-lower_) - log(upper_); }, [] { return Bound(0); });
    return -abs(log_odds) - 2 * logistic_tail(log_odds);
  }

  /// What `log_jacobian` leaves out, since it does not depend on y.
  [[nodiscard]] MC_FN Bound log_constant() const {
    if (is_identity()) return 0;
    if (has_lower_ && has_upper_) return log(upper_ - lower_) - log(stretch_);
    return select(is_shifted_, -log(below_ + above_), 0) - log(stretch_);
  }

 private:
  MC_FN static Bound log_distance(const Bound& distance, const Bound& bound) {
    return log(greater(distance, 0x1p-53 * abs(bound) + kSmallestNormal));
  }

  /// log((x - bound) / -bound) for a negative bound, exact both near it and near 0.
  MC_FN static Bound log_relative_distance(const Bound& x, const Bound& bound) {
    const Bound share = x / bound;
    return select(share < 0.5, log1p(-share), log_distance(x - bound, bound) - log(-bound));
  }

  template <class Real>
  [[nodiscard]] MC_FN Real from_zero(const Real& y) const {
    const Real t = y / stretch_;
    if (!has_upper_) return -lower_ * expm1(t);
    if (!has_lower_) return -upper_ * expm1(-t);
    const Real tail = exp(-abs(t));
    const Real x =
        stretch_ * expm1(-abs(t)) / (stretch_ * select(t < 0, below_ + tail * above_, -(tail * below_ + above_)));
    return lesser(greater(x, Real(lower_)), Real(upper_));
  }

  Bound lower_;
  Bound upper_;
  bool has_lower_;
  bool has_upper_;
  Mask<Bound> is_shifted_;
  Bound below_;  // these two are the inverse distances from 0 to the bounds
  Bound above_;
  Bound stretch_;
};

}  // namespace manychain::kernels
