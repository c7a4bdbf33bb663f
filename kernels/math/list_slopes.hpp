// The reverse pass through the functions of lists.hpp. `f_adjoint(sink, which, adjoint, arguments...)` calls
// `sink(list, i, amount)` with the adjoint times the derivative of f in each element of argument number `which`.
#pragma once

#include "kernels/math/extremes.hpp"
#include "kernels/math/lists.hpp"

namespace manychain::kernels {

template <class Sink, class Real, class List>
MC_FN void list_sum_adjoint(const Sink& sink, int /*which*/, Real adjoint, const List& list) {
  for (int i = 0; i < list.size(); ++i) sink(list, i, adjoint);
}

template <class Sink, class Real, class List>
MC_FN void list_dot_adjoint(const Sink& sink, int which, Real adjoint, const List& a, const List& b) {
  for (int i = 0; i < a.size(); ++i) sink(which == 0 ? a : b, i, adjoint * (which == 0 ? b[i] : a[i]));
}

/// An element of 0 gets no derivative, which only costs a sampler efficiency.
template <class Sink, class Real, class List>
MC_FN void list_product_adjoint(const Sink& sink, int /*which*/, Real adjoint, const List& list) {
  const Real whole = product(adjoint, list_product(list));
  for (int i = 0; i < list.size(); ++i) sink(list, i, weighted(whole, 1 / list[i]));
}

template <class Sink, class Real, class List>
MC_FN void list_sd_adjoint(const Sink& sink, int /*which*/, Real adjoint, const List& list) {
  const Real mean = list_sum(list) / list_size(list);
  const Real factor = adjoint / (list_sd(list) * (list_size(list) - 1));
  for (int i = 0; i < list.size(); ++i) sink(list, i, factor * (list[i] - mean));
}

template <class Sink, class Real, class List>
MC_FN void list_weighted_logs_adjoint(const Sink& sink, int which, Real adjoint, const List& weights,
                                      const List& values) {
  for (int i = 0; i < weights.size(); ++i) {
    if (which == 0) sink(weights, i, weighted(adjoint, log(values[i])));
    if (which == 1) sink(values, i, weighted(adjoint * weights[i], 1 / values[i]));
  }
}

template <class Sink, class Real, class List>
MC_FN void list_weighted_sum_adjoint(const Sink& sink, int which, Real adjoint, const List& weights,
                                     const List& logarithms) {
  for (int i = 0; i < weights.size(); ++i)
    sink(which == 0 ? weights : logarithms, i, weighted(adjoint, which == 0 ? logarithms[i] : weights[i]));
}

/// Where the logarithm is extreme. Elsewhere its derivative goes through the sum.
template <class Sink, class Real, class List>
MC_FN void list_log_sum_adjoint(const Sink& sink, int /*which*/, Real adjoint, const List& logarithms, Real sum,
                                Real first, Real last) {
  const Real whole = list_log_sum(logarithms, sum, first, last);
  const Real amount = select(is_extreme(whole), adjoint, Real(0));
  for (int i = 0; i < logarithms.size(); ++i)
    sink(logarithms, i, weighted(select(first <= i + 1 && last >= i + 1, amount, Real(0)), exp(logarithms[i] - whole)));
}

template <class Sink, class Real, class List>
MC_FN void list_sum_between_adjoint(const Sink& sink, int /*which*/, Real adjoint, const List& list, Real first,
                                    Real last) {
  for (int i = 0; i < list.size(); ++i) sink(list, i, select(first <= i + 1 && last >= i + 1, adjoint, Real(0)));
}

template <class Sink, class Real, class List>
MC_FN void list_at_adjoint(const Sink& sink, int /*which*/, Real adjoint, const List& list, Real position) {
  if (Lanes<Real>::kCount > 1 && list.size() <= 2 * Lanes<Real>::kCount) {
    for (int i = 0; i < list.size(); ++i) sink(list, i, select(position == i + 1, adjoint, Real(0)));
    return;
  }
  const Real lanes = Lanes<Real>::map(position, [](double /*x*/, int lane) { return static_cast<double>(lane); });
  Lanes<Real>::map(position, [&](double i, int lane) {
    const bool inside = i >= 1 && i <= list.size();  // no branch, since a team calls the sink in step
    sink(list, inside ? static_cast<int>(i) - 1 : 0, select(lanes == (inside ? lane : -1), adjoint, Real(0)));
    return i;
  });
}

template <class Sink, class Real, class List>
MC_FN void list_ranked_adjoint(const Sink& sink, int /*which*/, Real adjoint, const List& list, Real rank) {
  list_at_adjoint(sink, 0, adjoint, list, list_order(list, rank));
}

namespace detail {

template <class Sink, class Real, class List>
MC_FN void add_to_first_equal(const Sink& sink, Real adjoint, const List& list, Real value) {
  for (int i = 0; i < list.size(); ++i) {
    sink(list, i, select(list[i] == value, adjoint, Real(0)));
    adjoint = select(list[i] == value, Real(0), adjoint);
  }
}

}  // namespace detail

template <class Sink, class Real, class List>
MC_FN void list_min_adjoint(const Sink& sink, int /*which*/, Real adjoint, const List& list) {
  detail::add_to_first_equal(sink, adjoint, list, list_min(list));
}

template <class Sink, class Real, class List>
MC_FN void list_max_adjoint(const Sink& sink, int /*which*/, Real adjoint, const List& list) {
  detail::add_to_first_equal(sink, adjoint, list, list_max(list));
}

/// The derivative in x.
template <class Real, class List>
MC_FN Real list_interpolate_slope(Real x, const List& knots, const List& heights) {
  Real slope = 0;
  for (int i = 1; i < knots.size(); ++i)
    slope = select(x > knots[i - 1] && x <= knots[i], (heights[i] - heights[i - 1]) / (knots[i] - knots[i - 1]), slope);
  return slope;
}

template <class Sink, class Real, class List>
MC_FN void list_interpolate_adjoint(const Sink& sink, int which, Real adjoint, Real x, const List& knots,
                                    const List& heights) {
  const int last = knots.size() - 1;
  if (which == 2) sink(heights, 0, select(x <= knots[0], adjoint, Real(0)));
  if (which == 2) sink(heights, last, select(x > knots[last], adjoint, Real(0)));
  for (int i = 1; i <= last; ++i) {
    const Real width = knots[i] - knots[i - 1];
    const Real share = (x - knots[i - 1]) / width;
    const Real rate = which == 2 ? adjoint : adjoint * (heights[i - 1] - heights[i]) / width;
    const Real here = select(x > knots[i - 1] && x <= knots[i], rate, Real(0));
    sink(which == 2 ? heights : knots, i - 1, here * (1 - share));
    sink(which == 2 ? heights : knots, i, here * share);
  }
}

}  // namespace manychain::kernels
