// What the host and the updates of a block of nodes agree on.
#pragma once

#include "kernels/config.hpp"

namespace manychain::kernels {

/// The most nodes of a BUGS model that move together.
constexpr int kMaxBlock = 12;

/// Positions in a block update's settings and tallies.
///   0: the step's scale; the acceptance rate
///   centre(i): a point near the mean; the offsets from it
///   cell(i, j), j <= i: the Cholesky factor of the covariance; the products of the offsets
struct BlockLayout {
  int size;

  [[nodiscard]] MC_FN static constexpr int centre(int i) { return 1 + i; }
  [[nodiscard]] MC_FN constexpr int cell(int i, int j) const { return 1 + size + i * (i + 1) / 2 + j; }
  [[nodiscard]] MC_FN constexpr int width() const { return cell(size, 0); }
};

}  // namespace manychain::kernels
