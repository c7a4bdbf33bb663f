// The primitives that fill a triangle or a square in a chain's rows, so that a matrix takes no memory on a GPU's stack.
#pragma once

#include "kernels/chain/chain.hpp"
#include "kernels/math/matrix_exponential.hpp"

namespace manychain::kernels {

template <class Real>
MC_FN Cells<Real, Operands<Real>::kStride> cells_from(Chain<Real>& chain, const Adjoints<Real>& rows, int first) {
  return {rows.of_row(first).address(), chain.team};
}

/// A team's warps have each summed a part of them.
template <class Real>
MC_FN auto gather_adjoints(Chain<Real>& chain, const Adjoints<Real>& adjoints, int first, int count) {
  const auto cells = cells_from(chain, adjoints, first);
  MC_FLAT_FOR(chain.team, cell, 0, MC_TEAMS != 0 ? count : 0, true) {
    cells.set(cell, adjoints.of_row(first + cell).take());
  }
  return cells;
}

/// About a third of the operations of one whose cost is 2.
template <class Real>
MC_FN int triangle_work(const List<Real>& list) {
  return list.size() * (2 + triangle_rows(list.size()) / 6);
}

#define MC_MATRIX_PRIMITIVE(name, fill)                                                                            \
  template <class Real>                                                                                            \
  MC_FN void name(Chain<Real>& chain, int row, const List<Real>& list) {                                           \
    fill(list, cells_from(chain, chain.adjoints(0), row));                                                         \
  }                                                                                                                \
  template <class Real>                                                                                            \
  MC_FN void name##_adjoint(Chain<Real>& chain, const Adjoints<Real>& adjoints, int row, const List<Real>& list) { \
    const auto own = gather_adjoints(chain, adjoints, row, list.size());                                           \
    fill##_reverse(list, cells_from(chain, chain.adjoints(0), row), own,                                           \
                   [&](int cell, Real amount) { adjoints(list, cell, amount); });                                  \
    MC_FLAT_FOR(chain.team, cell, 0, list.size(), true) { own.set(cell, 0); }                                      \
  }
MC_MATRIX_PRIMITIVE(factorise, fill_factors)
MC_MATRIX_PRIMITIVE(invert_factors, fill_inverse_factors)
MC_MATRIX_PRIMITIVE(multiply_out, fill_product)
MC_MATRIX_PRIMITIVE(exponentiate, fill_exponential)
MC_MATRIX_PRIMITIVE(invert_square, fill_inverse)
MC_MATRIX_PRIMITIVE(diagonalise, fill_eigenvalues)
#undef MC_MATRIX_PRIMITIVE

}  // namespace manychain::kernels
