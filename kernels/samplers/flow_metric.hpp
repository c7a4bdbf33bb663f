// A flow's vectors, and the map between its coordinates y and its position z: y = centre + L z. L is a Cholesky factor
// of the covariance in which only the first columns, those of the heads, have cells below the diagonal.
#pragma once

#include "kernels/chain/chain.hpp"
#include "kernels/samplers/flow_layout.hpp"

namespace manychain::kernels {

template <class Real>
class FlowMetric {
 public:
  MC_FN FlowMetric(Chain<Real>& chain, const int* table)
      : chain_(chain),
        first_row_(table[FlowTable::kFirstRow]),
        layout_{table[FlowTable::kSize], table[FlowTable::kHeads]},
        tuner_(chain.tuner(table[FlowTable::kFirstTally])),
        settings_(tuner_.settings) {}

 protected:
  [[nodiscard]] MC_FN int row(int vector, int i) const { return first_row_ + vector * layout_.size + i; }
  [[nodiscard]] MC_FN Real get(int vector, int i) const { return chain_.load(row(vector, i)); }
  MC_FN void set(int vector, int i, Real value) const { chain_.store(row(vector, i), value); }

  /// It leaves the offsets from the centre in place of the coordinates.
  MC_FN void find_position(bool surveying) {
    MC_NO_UNROLL
    for (int part = 0; part < 2; ++part) {
      MC_SHARED_FOR(chain_.team, i, part * layout_.heads, part == 0 ? layout_.heads : layout_.size, part == 1) {
        const Real offset = get(kCoordinates, i) - settings_[FlowLayout::centre(i)];
        set(kCoordinates, i, offset);
        set(kPosition, i, (offset - from_heads(i)) * (1 / settings_[layout_.scale(i)]));
        if (surveying) survey(i, offset);
      }
    }
    chain_.count(layout_.size * (10.0 + layout_.heads * (surveying ? 3 : 1)));
  }

  MC_FN void find_coordinates() {
    MC_SHARED_FOR(chain_.team, i, 0, layout_.size, true) {
      const Real offset = settings_[layout_.scale(i)] * get(kPosition, i) + from_heads(i);
      set(kCoordinates, i, settings_[FlowLayout::centre(i)] + offset);
    }
  }

  /// The transpose of L times the coordinates' slopes.
  MC_FN void find_force() {
    const auto own = [&](int i) { return settings_[layout_.scale(i)] * get(kCoordinateSlopes, i); };
    const int stride = chain_.team.size();
    MC_NO_UNROLL
    for (int j = 0; j < layout_.heads; ++j) {
      const auto term = [&](int i) { return settings_[layout_.cell(i, j)] * get(kCoordinateSlopes, i); };
      Pair<Real> sums{0, 0};
      int i = j + 1 + chain_.team.rank();
      MC_NO_UNROLL
      for (; i + stride < layout_.size; i += 2 * stride) sums = {sums.first + term(i), sums.second + term(i + stride)};
      set(kForce, j, own(j) + chain_.team.sum(sums.first + (i < layout_.size ? sums.second + term(i) : sums.second)));
    }
    MC_SHARED_FOR(chain_.team, i, layout_.heads, layout_.size, true) {
      set(kForce, i, own(i));
    }
    chain_.count(layout_.size * (12 + (layout_.heads == layout_.size ? 1.5 : 3) * layout_.heads));
  }

  Chain<Real>& chain_;
  int first_row_;
  FlowLayout layout_;
  Tuner<Real> tuner_;
  const double* settings_;

 private:
  /// Row i of L below the diagonal, times the position.
  [[nodiscard]] MC_FN Real from_heads(int i) const {
    const double* cells = settings_ + layout_.cell(i, 0);
    Pair<Real> sums{0, 0};  // two, so that one addition need not wait for the last
    const int columns = layout_.columns(i);
    if (columns % 2 == 1) sums.first = cells[columns - 1] * get(kPosition, columns - 1);
    MC_NO_UNROLL
    for (int j = 0; j + 1 < columns; j += 2)
      sums = {sums.first + cells[j] * get(kPosition, j), sums.second + cells[j + 1] * get(kPosition, j + 1)};
    return sums.first + sums.second;
  }

  MC_FN void survey(int i, Real offset) const {
    tuner_.tally(FlowLayout::centre(i), offset);
    tuner_.tally(layout_.scale(i), square(offset));
    MC_NO_UNROLL
    for (int j = 0; j < layout_.columns(i); ++j) tuner_.tally(layout_.cell(i, j), offset * get(kCoordinates, j));
  }
};

}  // namespace manychain::kernels
