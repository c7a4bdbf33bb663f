// Reading the chains' rows from outside. A reduction is a functor that Thrust maps on a GPU and a loop on a CPU.
#pragma once

#include "kernels/chain/launch.hpp"

namespace manychain::kernels {

struct StateView {
  const double* numbers = nullptr;
  Rows rows;
  int tile_width = 0;

  [[nodiscard]] MC_FN double at(int chain, int row) const { return numbers[rows.position(tile_width, chain, row)]; }
};

/// Runs of chains that are each reduced by one thread. Results are numbered as [row][piece].
struct Pieces {
  const int* cuts = nullptr;  // where each begins, and where the last ends
  int count = 0;

  [[nodiscard]] MC_FN int row_of(Offset result) const { return static_cast<int>(result / count); }
  [[nodiscard]] MC_FN int begin_of(Offset result) const { return cuts[result % count]; }
  [[nodiscard]] MC_FN int end_of(Offset result) const { return cuts[result % count + 1]; }
};

struct SumRows {
  StateView state;
  Pieces pieces;
  int first_row = 0;

  MC_FN double operator()(Offset result) const {
    const int row = first_row + pieces.row_of(result);
    double sum = 0;
    for (int chain = pieces.begin_of(result); chain < pieces.end_of(result); ++chain) sum += state.at(chain, row);
    return sum;
  }
};

/// Results are numbered as [chain][row]. A negative row gives 0.
struct PickValues {
  StateView state;
  const int* chains = nullptr;
  const int* rows = nullptr;
  int row_count = 0;

  MC_FN double operator()(Offset result) const {
    const int row = rows[result % row_count];
    return row < 0 ? 0 : state.at(chains[result / row_count], row);
  }
};

/// Gives some chains the first rows of others, which are not among them. Its results are 0.
struct CopyChains {
  double* numbers = nullptr;
  StateView state;
  const int* pairs = nullptr;  // each is a chain and its parent
  int row_count = 0;

  MC_FN double operator()(Offset pair) const {
    for (int row = 0; row < row_count; ++row)
      numbers[state.rows.position(state.tile_width, pairs[2 * pair], row)] = state.at(pairs[2 * pair + 1], row);
    return 0;
  }
};

}  // namespace manychain::kernels
