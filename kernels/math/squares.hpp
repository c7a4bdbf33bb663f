// Functions of square matrices that need not be symmetric or definite, each stored column by column. They read a list
// and fill as many cells, as those of triangles.hpp do. The list is padded to kSquaresOfCells matrices, so that the
// cells beyond the result give room to work in. They end as 0.
#pragma once

#include "kernels/math/triangles.hpp"

namespace manychain::kernels {

constexpr int kSquaresOfCells = 3;

MC_FN int square_rows(int cells) { return static_cast<int>(sqrt((cells + 0.5) / kSquaresOfCells)); }

/// One of the matrices among some cells.
template <class Out>
struct Square {
  using Real = typename Out::Element;

  const Out& cells;
  int rows;
  int position;

  MC_FN Real operator()(int i, int j) const { return cells[(position * rows + j) * rows + i]; }
  MC_FN void set(int i, int j, Real value) const { cells.set((position * rows + j) * rows + i, value); }

  /// `element(i, j)` may read no other element of this matrix.
  template <class Element>
  MC_FN void assign(const Element& element) const {
    MC_NO_UNROLL
    for (int j = 0; j < rows; ++j) {
      MC_FLAT_FOR(cells.team, i, 0, rows, true) { set(i, j, element(i, j)); }
    }
  }
  MC_FN void clear() const {
    assign([](int /*i*/, int /*j*/) { return Real(0); });
  }

  /// An element of a product of two matrices of this size.
  template <class Left, class Right>
  MC_FN Real product_at(const Left& left, const Right& right, int i, int j) const {
    Real sum = 0;
    MC_NO_UNROLL
    for (int k = 0; k < rows; ++k) sum = multiply_add(left(i, k), right(k, j), sum);
    return sum;
  }
};

/// Gauss and Jordan's elimination with partial pivoting. The cells are the inverse, the determinant and its logarithm.
/// The inverse of a singular matrix is NaN.
template <class List, class Out>
MC_LARGE_FN void fill_inverse(const List& in, const Out& out) {
  using Real = typename Out::Element;
  const int rows = square_rows(in.size());
  const Square<Out> inverse{out, rows, 0};
  const Square<Out> left{out, rows, 1};
  inverse.assign([](int i, int j) { return Real(i == j ? 1 : 0); });
  left.assign([&](int i, int j) { return in[i + j * rows]; });
  Real sign = 1;
  Real size = 1;
  Real log_size = 0;
  Mask<Real> is_singular(false);
  // A row runs through both matrices, which lie side by side.
  MC_NO_UNROLL
  for (int k = 0; k < rows; ++k) {
    MC_NO_UNROLL
    for (int i = k + 1; i < rows; ++i) {
      const Mask<Real> swaps = abs(left(i, k)) > abs(left(k, k));
      if (!any_lane(swaps)) continue;
      sign = select(swaps, -sign, sign);
      MC_FLAT_FOR(out.team, j, 0, 2 * rows, true) {
        const Real upper = inverse(k, j);
        inverse.set(k, j, select(swaps, inverse(i, j), upper));
        inverse.set(i, j, select(swaps, upper, inverse(i, j)));
      }
    }
    const Real pivot = left(k, k);
    is_singular = is_singular || pivot == 0;
    sign = select(pivot < 0, -sign, sign);
    size = size * abs(pivot);
    log_size = log_size + log(abs(pivot));
    MC_FLAT_FOR(out.team, j, 0, 2 * rows, true) { inverse.set(k, j, inverse(k, j) / pivot); }
    MC_NO_UNROLL
    for (int i = 0; i < rows; ++i) {
      if (i == k) continue;
      const Real factor = -left(i, k);
      MC_FLAT_FOR(out.team, j, 0, 2 * rows, true) {
        inverse.set(i, j, multiply_add(factor, inverse(k, j), inverse(i, j)));
      }
    }
  }
  inverse.assign([&](int i, int j) { return select(is_singular, Real(kNaN), inverse(i, j)); });
  left.clear();
  Square<Out>{out, rows, 2}.clear();
  // The product may have left the range of a double on the way.
  size = select(size > 1e-290 && size < kInfinity, size, exp(log_size));
  out.set(rows * rows, select(is_singular, Real(0), sign * size));
  out.set(rows * rows + 1, select(is_singular, Real(-kInfinity), select(sign > 0, log_size, Real(kNaN))));
}

template <class List, class Out, class Add>
MC_LARGE_FN void fill_inverse_reverse(const List& in, const Out& out, const Out& adjoints, const Add& add) {
  using Real = typename Out::Element;
  const int rows = square_rows(in.size());
  const Real of_log = weighted(adjoints[rows * rows], out[rows * rows]) + adjoints[rows * rows + 1];
  const Square<Out> inverse{out, rows, 0};
  const Square<Out> of_inverse{adjoints, rows, 0};
  const Square<Out> half{adjoints, rows, 1};
  const auto transposed = [&](int i, int j) { return inverse(j, i); };
  half.assign([&](int i, int j) { return half.product_at(of_inverse, transposed, i, j); });
  MC_NO_UNROLL
  for (int j = 0; j < rows; ++j) {
    MC_NO_UNROLL
    for (int i = 0; i < rows; ++i) add(i + j * rows, of_log * inverse(j, i) - half.product_at(transposed, half, i, j));
  }
}

/// Jacobi's rotations of a symmetric matrix. The cells are its eigenvectors as columns, and then its eigenvalues in no
/// order, which are NaN if it is not symmetric.
template <class List, class Out>
MC_LARGE_FN void fill_eigenvalues(const List& in, const Out& out) {
  using Real = typename Out::Element;
  constexpr int kMaxSweeps = 60;  // they converge quadratically
  const int rows = square_rows(in.size());
  const Square<Out> vectors{out, rows, 0};
  const Square<Out> values{out, rows, 1};
  const Square<Out> rest{out, rows, 2};
  vectors.assign([](int i, int j) { return Real(i == j ? 1 : 0); });
  rest.assign([&](int i, int j) {
    const Real lower = in[i + j * rows];
    const Real upper = in[j + i * rows];
    return symmetrised(lower, upper, abs(in[i + i * rows] * in[j + j * rows]) + abs(lower * upper));
  });
  Real invalid = 0;  // or NaN
  MC_NO_UNROLL
  for (int cell = 0; cell < rows * rows; ++cell) invalid = invalid + 0 * rest(cell, 0);
  bool has_turned = true;
  MC_NO_UNROLL
  for (int sweep = 0; sweep < kMaxSweeps && has_turned; ++sweep) {
    has_turned = false;
    MC_NO_UNROLL
    for (int pair = 0; pair < rows * rows; ++pair) {
      const int p = pair / rows;
      const int q = pair % rows;
      if (p >= q) continue;
      const Real across = rest(p, q);
      const Real first = rest(p, p);
      const Real second = rest(q, q);
      const Mask<Real> turns = abs(across) > 0x1p-54 * sqrt(abs(first)) * sqrt(abs(second));
      if (!any_lane(turns)) continue;
      has_turned = true;
      const Real ratio = (second - first) / (2 * across);
      const Real tangent = select(ratio < 0, Real(-1), Real(1)) / (abs(ratio) + sqrt(1 + square(ratio)));
      const Real cosine = 1 / sqrt(1 + square(tangent));
      const auto turn = [&](const Square<Out>& matrix, int k) {
        const Real a = matrix(k, p);
        const Real b = matrix(k, q);
        matrix.set(k, p, select(turns, cosine * (a - tangent * b), a));
        matrix.set(k, q, select(turns, cosine * (b + tangent * a), b));
      };
      MC_FLAT_FOR(out.team, k, 0, rows, true) {
        turn(vectors, k);
        if (k != p && k != q) {
          turn(rest, k);
          rest.set(p, k, rest(k, p));
          rest.set(q, k, rest(k, q));
        }
      }
      rest.set(p, p, select(turns, first - tangent * across, first));
      rest.set(q, q, select(turns, second + tangent * across, second));
      rest.set(p, q, select(turns, Real(0), across));
      rest.set(q, p, select(turns, Real(0), across));
    }
  }
  values.assign([&](int i, int j) { return j == 0 ? rest(i, i) + invalid : Real(0); });
  rest.clear();
}

/// Only the eigenvalues may have been read.
template <class List, class Out, class Add>
MC_LARGE_FN void fill_eigenvalues_reverse(const List& in, const Out& out, const Out& adjoints, const Add& add) {
  const int rows = square_rows(in.size());
  const Square<Out> vectors{out, rows, 0};
  const auto scaled = [&](int k, int j) { return adjoints[rows * rows + k] * vectors(j, k); };
  MC_NO_UNROLL
  for (int j = 0; j < rows; ++j) {
    MC_NO_UNROLL
    for (int i = 0; i < rows; ++i) add(i + j * rows, vectors.product_at(vectors, scaled, i, j));
  }
}

}  // namespace manychain::kernels
