// exp(t A), as a function of squares.hpp. The list has A, then t, and then 1 if A must be the intensities of a Markov
// chain, which makes the result NaN if it is not.
//
// It is Taylor's series of a scaled matrix, squared repeatedly. A shift first makes the diagonal nonnegative, so that
// for intensities nothing cancels and even tiny probabilities keep their digits (Xue and Ye 2013). Their rows are
// brought back to a sum of 1 after each squaring, or round-off would double with each.
#pragma once

#include "kernels/math/squares.hpp"

namespace manychain::kernels {

/// How far a row of intensities may miss a sum of 0, beside 1 or its size.
constexpr double kIntensitySlack = 1e-6;

template <class List, class Out>
class MatrixExponential {
 public:
  using Real = typename Out::Element;

  MC_FN MatrixExponential(const List& in, const Out& out)
      : in_(in), rows_(square_rows(in.size())), spare_{out, rows_, 1} {
    const Real time = in[rows_ * rows_];
    const Mask<Real> is_chain = in[rows_ * rows_ + 1] == 1;
    Real norm = 0;
    Real invalid = 0;  // or NaN
    is_stochastic_ = time >= 0;
    MC_NO_UNROLL
    for (int i = 0; i < rows_; ++i) {
      Real sum = 0;
      Real size = 0;
      MC_NO_UNROLL
      for (int j = 0; j < rows_; ++j) {
        const Real element = in[i + j * rows_];
        sum = sum + element;
        size = size + abs(element);
        if (i != j) is_stochastic_ = is_stochastic_ && element >= 0;
      }
      const Real slack = select(is_chain, kIntensitySlack * greater(size, Real(1)), 0x1p-50 * size);
      is_stochastic_ = is_stochastic_ && abs(sum) <= slack;
      const Real own = time * in[i + i * rows_];
      shift_ = greater(shift_, -own);
      norm = greater(norm, abs(time) * size - abs(own) + own);
      invalid = invalid + 0 * (time * size);
    }
    is_valid_ = invalid == 0 && (is_stochastic_ || !is_chain);
    norm = select(is_valid_, greater(norm, Real(0)) + shift_, Real(0));
    // The series must reach along the longest path between two states.
    if (rows_ > kLongestPath) norm = greater(norm, Real(static_cast<double>(rows_) / kLongestPath));
    MC_NO_UNROLL
    for (int halving = 0; halving < kMaxSquarings; ++halving) {
      const Mask<Real> is_large = norm * scale_ > 0.25;
      if (!any_lane(is_large)) break;
      scale_ = select(is_large, 0.5 * scale_, scale_);
    }
    step_ = scale_ * time;
    shift_ = scale_ * shift_;
  }

  /// Fills `power`. Before each change of it, `on_term(k)` or `on_squaring(lanes)` is called.
  template <class OnTerm, class OnSquaring>
  MC_FN void compute(const Square<Out>& power, const OnTerm& on_term, const OnSquaring& on_squaring) const {
    const auto base = [&](int i, int j) { return scaled(i, j); };
    // The factor that undoes the shift runs through the whole series.
    const Real unit = exp(-shift_);
    power.assign([&](int i, int j) { return i == j ? unit : Real(0); });
    MC_NO_UNROLL
    for (int k = kTerms + (rows_ < kLongestPath ? rows_ : kLongestPath); k > 0; --k) {
      on_term(k);
      const double share = 1.0 / k;
      spare_.assign([&](int i, int j) { return share * spare_.product_at(base, power, i, j); });
      power.assign([&](int i, int j) { return i == j ? spare_(i, j) + unit : spare_(i, j); });
    }
    Real reached = scale_;
    MC_NO_UNROLL
    for (int squaring = 0; squaring < kMaxSquarings; ++squaring) {
      const Mask<Real> squares = reached < 1;
      if (!any_lane(squares)) break;
      on_squaring(squares);
      spare_.assign([&](int i, int j) { return spare_.product_at(power, power, i, j); });
      MC_FLAT_FOR(power.cells.team, i, 0, rows_, true) {
        Real sum = 0;
        MC_NO_UNROLL
        for (int j = 0; j < rows_; ++j) sum = sum + spare_(i, j);
        const Real share = select(is_stochastic_, 1 / sum, Real(1));
        MC_NO_UNROLL
        for (int j = 0; j < rows_; ++j) power.set(i, j, select(squares, share * spare_(i, j), power(i, j)));
      }
      reached = 2 * reached;
    }
    spare_.clear();
  }

  /// Of the shifted matrix whose series is summed.
  [[nodiscard]] MC_FN Real scaled(int i, int j) const {
    const Real element = step_ * in_[i + j * rows_];
    return i == j ? element + shift_ : element;
  }
  [[nodiscard]] MC_FN Mask<Real> is_valid() const { return is_valid_; }

 private:
  static constexpr int kTerms = 11;  // beyond the length of a path, at a norm of a quarter
  static constexpr int kLongestPath = 24;
  static constexpr int kMaxSquarings = 1030;

  const List& in_;
  int rows_;
  Square<Out> spare_;
  Real shift_ = 0;
  Real scale_ = 1;
  Real step_ = 0;
  Mask<Real> is_stochastic_{false};
  Mask<Real> is_valid_{false};
};

template <class List, class Out>
MC_LARGE_FN void fill_exponential(const List& in, const Out& out) {
  using Real = typename Out::Element;
  const int rows = square_rows(in.size());
  const MatrixExponential<List, Out> exponential(in, out);
  const Square<Out> result{out, rows, 0};
  exponential.compute(
      result, [](int /*k*/) {}, [](Mask<Real> /*squares*/) {});
  result.assign([&](int i, int j) { return select(exponential.is_valid(), result(i, j), Real(kNaN)); });
  Square<Out>{out, rows, 2}.clear();
}

/// The adjoint of t A is the transpose of the derivative of exp in the direction of the result's transposed adjoint.
/// That goes forwards beside the exponential (Al-Mohy and Higham 2009), so no step need have been kept.
template <class List, class Out, class Add>
MC_LARGE_FN void fill_exponential_reverse(const List& in, const Out& out, const Out& adjoints, const Add& add) {
  using Real = typename Out::Element;
  const int rows = square_rows(in.size());
  const MatrixExponential<List, Out> exponential(in, out);
  const Square<Out> power{out, rows, 2};
  const Square<Out> of_result{adjoints, rows, 0};
  const Square<Out> slope{adjoints, rows, 1};
  const Square<Out> next{adjoints, rows, 2};
  const auto direction = [&](int i, int j) { return of_result(j, i); };
  const auto base = [&](int i, int j) { return exponential.scaled(i, j); };
  slope.clear();
  // The direction is not scaled with the matrix, but halved at each squaring, so that it cannot underflow.
  exponential.compute(
      power,
      [&](int k) {
        const double share = 1.0 / k;
        next.assign([&](int i, int j) {
          return share * (next.product_at(direction, power, i, j) + next.product_at(base, slope, i, j));
        });
        slope.assign(next);
      },
      [&](Mask<Real> squares) {
        next.assign([&](int i, int j) {
          return 0.5 * (next.product_at(power, slope, i, j) + next.product_at(slope, power, i, j));
        });
        slope.assign([&](int i, int j) { return select(squares, next(i, j), slope(i, j)); });
      });
  power.clear();
  Real of_time = 0;
  MC_NO_UNROLL
  for (int j = 0; j < rows; ++j) {
    MC_NO_UNROLL
    for (int i = 0; i < rows; ++i) {
      add(i + j * rows, in[rows * rows] * slope(j, i));
      of_time = multiply_add(in[i + j * rows], slope(j, i), of_time);
    }
  }
  add(rows * rows, of_time);
}

}  // namespace manychain::kernels
