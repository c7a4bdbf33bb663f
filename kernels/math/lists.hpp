// Functions of a list: anything with size(), operator[] from 0, and gather(position) for a position per lane.
#pragma once

#include "kernels/math/special.hpp"

namespace manychain::kernels {

template <class List>
using ElementOf = typename List::Element;

/// Folds a list, which is never empty, from the left. `combine` must name its types: NVRTC rejects generic lambdas.
template <class List, class Combine>
MC_FN ElementOf<List> fold(const List& list, const Combine& combine) {
  ElementOf<List> result = list[0];
  for (int i = 1; i < list.size(); ++i) result = combine(result, list[i]);
  return result;
}

template <class List>
MC_FN ElementOf<List> list_size(const List& list) {
  return ElementOf<List>(list.size());
}

template <class List>
MC_FN ElementOf<List> list_sum(const List& list) {
  using Real = ElementOf<List>;
  return fold(list, [](Real a, Real b) { return a + b; });
}

template <class List>
MC_FN ElementOf<List> list_product(const List& list) {
  using Real = ElementOf<List>;
  return fold(list, [](Real a, Real b) { return product(a, b); });
}

/// Unlike `lesser` and `greater`, these pass on a NaN in either place.
template <class Real>
MC_FN Real minimum(Real a, Real b) {
  return select(abs(b) <= kInfinity, lesser(a, b), b);
}

template <class Real>
MC_FN Real maximum(Real a, Real b) {
  return select(abs(b) <= kInfinity, greater(a, b), b);
}

template <class List>
MC_FN ElementOf<List> list_min(const List& list) {
  using Real = ElementOf<List>;
  return fold(list, [](Real a, Real b) { return minimum(a, b); });
}

template <class List>
MC_FN ElementOf<List> list_max(const List& list) {
  using Real = ElementOf<List>;
  return fold(list, [](Real a, Real b) { return maximum(a, b); });
}

template <class List>
MC_FN ElementOf<List> list_sd(const List& list) {
  const ElementOf<List> mean = list_sum(list) / list_size(list);
  ElementOf<List> squares = 0;
  for (int i = 0; i < list.size(); ++i) squares = squares + square(list[i] - mean);
  return sqrt(squares / (list_size(list) - 1));
}

template <class List>
MC_FN ElementOf<List> list_dot(const List& a, const List& b) {
  ElementOf<List> result = 0;
  for (int i = 0; i < a.size(); ++i) result = multiply_add(a[i], b[i], result);
  if (!any_lane(!is_number(result))) return result;
  ElementOf<List> stopped = 0;  // by factors of 0
  for (int i = 0; i < a.size(); ++i) stopped = stopped + product(a[i], b[i]);
  return select(is_number(result), result, stopped);
}

/// The sum of weight * log(value), in which a weight of 0 wins.
template <class List>
MC_FN ElementOf<List> list_weighted_logs(const List& weights, const List& values) {
  ElementOf<List> result = 0;
  for (int i = 0; i < weights.size(); ++i) {
    if (any_lane(weights[i] != 0)) result = result + weighted(weights[i], log(values[i]));
  }
  return result;
}

/// The same, given the logarithms.
template <class List>
MC_FN ElementOf<List> list_weighted_sum(const List& weights, const List& logarithms) {
  ElementOf<List> result = 0;
  for (int i = 0; i < weights.size(); ++i) result = result + weighted(weights[i], logarithms[i]);
  return result;
}

/// The sum of the values whose key has that sign.
template <class List>
MC_FN ElementOf<List> list_sum_by_sign(const List& values, const List& keys, ElementOf<List> sign) {
  ElementOf<List> result = 0;
  for (int i = 0; i < values.size(); ++i) result = select(sign * keys[i] > 0, result + values[i], result);
  return result;
}

/// The element at `position`, counted from 1. Any other position gives NaN, which a density reads as zero.
template <class List>
MC_FN ElementOf<List> list_at(const List& list, ElementOf<List> position) {
  using Real = ElementOf<List>;
  if (Lanes<Real>::kCount > 1 && list.size() <= 2 * Lanes<Real>::kCount) {  // cheaper than a gather
    Real result = kNaN;
    for (int i = 0; i < list.size(); ++i) result = select(position == i + 1, list[i], result);
    return result;
  }
  const Mask<Real> inside = position >= 1 && position <= list.size() && floor(position) == position;
  return select(inside, list.gather(select(inside, position - 1, Real(0))), Real(kNaN));
}

/// How many elements are less than x. A NaN in either gives NaN, here and in the two functions that follow.
template <class List>
MC_FN ElementOf<List> list_below(const List& list, ElementOf<List> x) {
  using Real = ElementOf<List>;
  Real count = 0;
  for (int i = 0; i < list.size(); ++i) {
    const Real element = list[i];
    count = select(element < x, count + 1, select(element >= x, count, Real(kNaN)));
  }
  return count;
}

/// The rank of the element at `position`, both counted from 1. Ties go by position.
template <class List>
MC_FN ElementOf<List> list_rank(const List& list, ElementOf<List> position) {
  using Real = ElementOf<List>;
  const Real x = list_at(list, position);
  Real rank = 1 + list_below(list, x);
  for (int i = 0; i < list.size(); ++i) rank = select(list[i] == x && position > i + 1, rank + 1, rank);
  return rank;
}

/// The element of the given rank: the largest one with fewer than `rank` elements below it.
template <class List>
MC_FN ElementOf<List> list_ranked(const List& list, ElementOf<List> rank) {
  ElementOf<List> result = -kInfinity;
  for (int i = 0; i < list.size(); ++i) {
    const ElementOf<List> below = list_below(list, list[i]);
    result = select(below < rank, greater(result, list[i]), select(below >= rank, result, below));
  }
  return result;
}

/// The position of the element of the given rank.
template <class List>
MC_FN ElementOf<List> list_order(const List& list, ElementOf<List> rank) {
  using Real = ElementOf<List>;
  const Real x = list_ranked(list, rank);
  Real seen = list_below(list, x);
  Real position = kNaN;
  for (int i = 0; i < list.size(); ++i) {
    const Mask<Real> tied = list[i] == x;
    seen = select(tied, seen + 1, seen);
    position = select(tied && seen == rank, Real(i + 1), position);
  }
  return position;
}

/// The sum of the elements at positions `first` to `last`, counted from 1.
template <class List>
MC_FN ElementOf<List> list_sum_between(const List& list, ElementOf<List> first, ElementOf<List> last) {
  ElementOf<List> result = 0;
  for (int i = 0; i < list.size(); ++i) result = select(first <= i + 1 && last >= i + 1, result + list[i], result);
  return result;
}

/// 1 if each element is greater than the one before, and otherwise 0.
template <class List>
MC_FN ElementOf<List> list_rises(const List& list) {
  ElementOf<List> result = 1;
  for (int i = 1; i < list.size(); ++i) result = select(list[i - 1] < list[i], result, ElementOf<List>(0));
  return result;
}

/// The broken line through the points, level beyond both ends. It is NaN unless the knots rise.
template <class List>
MC_FN ElementOf<List> list_interpolate(ElementOf<List> x, const List& knots, const List& heights) {
  using Real = ElementOf<List>;
  Real result = select(x <= knots[0], heights[0], Real(kNaN));
  for (int i = 0; i < knots.size(); ++i) {
    const int before = i == 0 ? 0 : i - 1;
    const Real share = (x - knots[before]) / (knots[i] - knots[before]);
    const Real between = heights[before] + share * (heights[i] - heights[before]);
    result = select(x >= knots[i], heights[i], select(x > knots[before], between, result));
  }
  return select(list_rises(knots) == 1, result, Real(kNaN));
}

}  // namespace manychain::kernels
