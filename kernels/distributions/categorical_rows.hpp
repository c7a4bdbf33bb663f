// Two forms that the graph gives to `dcat`, so that a row of weights need not be stored for each node.
#pragma once

#include "kernels/distributions/distribution.hpp"
#include "kernels/random/discrete.hpp"

namespace manychain::kernels {

/// log(sum(weights)), or NaN if `dcat` does not allow them.
template <class List>
MC_FN ElementOf<List> log_total_weight(const List& weights) {
  using Real = ElementOf<List>;
  const Real total = list_sum(as_stored(weights));
  return select(are_weights(as_stored(weights), total) && is_positive(total), log(total), Real(kNaN));
}

/// dcat(table[row, ]). The table lists its rows of `size` weights in turn. `log_total` is that row's
/// log_total_weight, or NaN if there is no such row.
struct PickedCategorical {
  static constexpr Support kSupport = Support::kFinite;
  static constexpr int kBetaLink = 0;

  template <class Real, class List>
  MC_FN static Mask<Real> valid(const List& /*table*/, Real log_total, Real /*row*/, Real /*size*/) {
    return is_number(log_total);
  }
  template <class Real, class List>
  MC_FN static Real lower(const List& /*table*/, Real /*log_total*/, Real /*row*/, Real /*size*/) {
    return Real(1);
  }
  template <class Real, class List>
  MC_FN static Real upper(const List& /*table*/, Real /*log_total*/, Real /*row*/, Real size) {
    return size;
  }
  template <class Real, class List>
  MC_FN static Real log_density(Real x, const List& table, Real log_total, Real row, Real size) {
    return log(list_at(as_stored(table), (row - 1) * size + x)) - log_total;
  }
  template <class Real, class List>
  MC_FN static Real draw(const Stream<Real>& stream, const List& table, Real /*log_total*/, Real row, Real size) {
    int length = 1;  // all lanes have the same size
    while (any_lane(size > length)) ++length;
    return draw_categorical(stream, Row<List>{table, (row - 1) * size, length});
  }
  /// As for Categorical.
  template <class Real, class List>
  MC_FN static Statistics<Real> as_beta_child(const List& slopes, Real x, const List& /*table*/, Real /*log_total*/,
                                              Real row, Real size) {
    const Real slope = list_at(slopes, (row - 1) * size + x);
    return {indicator<Real>(slope > 0), indicator<Real>(slope < 0)};
  }

 private:
  template <class List>
  struct Row {
    using Element = ElementOf<List>;

    const List& table;
    Element before;
    int length;

    [[nodiscard]] MC_FN int size() const { return length; }
    MC_FN Element operator[](int i) const { return list_at(table, before + Element(i + 1)); }
  };
};

/// An observed dcat whose `size` weights are its further arguments, filled up with zeros. They so join its formula,
/// where neighbours share what they are the differences of.
struct InlineCategorical {
  static constexpr Support kSupport = Support::kFinite;

  template <class Real, class... Weights>
  MC_FN static Mask<Real> valid(Real /*size*/, Weights... weights) {
    const Real total = as_stored((... + weights));
    return !(... || (weights < -kRoundOff * total)) && is_positive(total);
  }
  template <class Real, class... Weights>
  MC_FN static Real lower(Real /*size*/, Weights... /*weights*/) {
    return Real(1);
  }
  template <class Real, class... Weights>
  MC_FN static Real upper(Real size, Weights... /*weights*/) {
    return size;
  }
  template <class Real, class... Weights>
  MC_FN static Real log_density(Real x, Real /*size*/, Weights... weights) {
    return log(weight_at(x, 1, weights...) / as_stored((... + weights)));
  }
  template <class Real, class... Weights>
  MC_FN static Real draw(const Stream<Real>& /*stream*/, Real /*size*/, Weights... /*weights*/) {
    return kNaN;
  }

 private:
  template <class Real, class... Rest>
  MC_FN static Real weight_at(Real x, int position, Real weight, Rest... rest) {
    if constexpr (sizeof...(Rest) == 0) {
      return select(x == position, weight, Real(0));
    } else {
      return select(x == position, weight, weight_at(x, position + 1, rest...));
    }
  }
};

}  // namespace manychain::kernels
