// Factors that are no distribution of their own. The graph builds multivariate distributions from scalar nodes and
// these.
#pragma once

#include "kernels/distributions/distribution.hpp"
#include "kernels/math/lists.hpp"
#include "kernels/math/stirling.hpp"
#include "kernels/random/stream.hpp"

namespace manychain::kernels {

/// An observed node whose log density is its argument.
struct Potential {
  static constexpr Support kSupport = Support::kReal;

  template <class Real>
  MC_FN static Mask<Real> valid(Real log_density) {
    return log_density < kInfinity;
  }
  template <class Real>
  MC_FN static Real log_density(Real /*x*/, Real log_density) {
    return log_density;
  }
  template <class Real>
  MC_FN static Real draw(const Stream<Real>& /*stream*/, Real /*log_density*/) {
    return kNaN;
  }
};

/// An observed dmulti, as a node whose value is the total of its counts.
struct Counts {
  static constexpr Support kSupport = Support::kCounts;
  static constexpr int kBetaLink = 0;

  template <class Real, class List>
  MC_FN static Mask<Real> valid(const List& weights, const List& /*counts*/, Real /*log_coefficient*/) {
    return are_weights(weights, list_sum(weights)) && list_sum(weights) < kInfinity;
  }
  template <class Real, class List>
  MC_FN static Real log_density(Real x, const List& weights, const List& counts, Real log_coefficient) {
    return log_coefficient + list_weighted_logs(counts, weights) - weighted(x, log(list_sum(weights)));
  }
  template <class Real, class List>
  MC_FN static Real draw(const Stream<Real>& /*stream*/, const List& /*weights*/, const List& /*counts*/,
                         Real /*log_coefficient*/) {
    return kNaN;
  }
  /// As for Categorical.
  template <class Real, class List>
  MC_FN static Statistics<Real> as_beta_child(const List& slopes, Real /*x*/, const List& /*weights*/,
                                              const List& counts, Real /*log_coefficient*/) {
    return {list_sum_by_sign(counts, slopes, Real(1)), list_sum_by_sign(counts, slopes, Real(-1))};
  }
};

/// The log density of Counts as that of Poisson counts given their total, whose terms do not cancel.
template <class List>
MC_FN ElementOf<List> log_multinomial_term(const List& weights, const List& counts) {
  using Real = ElementOf<List>;
  const Real total = list_sum(counts);
  const Real scale = total / list_sum(weights);
  Real result = -log_poisson_term(total, Real(0), log(total));
  for (int i = 0; i < counts.size(); ++i) {
    const Real mean = scale * weights[i];
    result = result + log_poisson_term<Real>(counts[i], mean - counts[i], log(mean));
  }
  return result;
}

/// Its derivatives, as in list_slopes.hpp. The counts have none.
template <class Sink, class Real, class List>
MC_FN void log_multinomial_term_adjoint(const Sink& sink, int which, Real adjoint, const List& weights,
                                        const List& counts) {
  if (which != 0) return;
  const Real scale = list_sum(counts) / list_sum(weights);
  for (int i = 0; i < counts.size(); ++i)
    sink(weights, i, weighted(adjoint, weighted(counts[i], 1 / weights[i]) - scale));
}

}  // namespace manychain::kernels
