// HMC's vectors, and the map between its coordinates y and its position z: y = centre + L z. L is a Cholesky factor
// of the covariance in which only the first columns, those of the heads, have cells below the diagonal.
#pragma once

#include "kernels/chain/chain.hpp"
#include "kernels/samplers/hmc_layout.hpp"

namespace manychain::kernels {

template <class Real>
class HmcMetric {
 public:
  MC_FN HmcMetric(Chain<Real>& chain, const int* table)
      : chain_(chain),
        first_row_(table[HmcTable::kFirstRow]),
        layout_{table[HmcTable::kSize], table[HmcTable::kHeads]},
        tuner_(chain.tuner(table[HmcTable::kFirstTally])),
        settings_(tuner_.settings) {}

  /// It leaves the offsets from the centre in place of the coordinates.
  MC_FN void find_position(bool surveying) {
    MC_NO_UNROLL
    for (int part = 0; part < 2; ++part) {
      MC_SHARED_FOR(chain_.team, i, part * layout_.heads, part == 0 ? layout_.heads : layout_.size, part == 1) {
        const Real offset = get(kCoordinates, i) - settings_[HmcLayout::centre(i)];
        set(kCoordinates, i, offset);
        set(kPosition, i, (offset - from_heads(i)) * (1 / settings_[layout_.scale(i)]));
        if (surveying) survey(i, offset);
      }
    }
    chain_.count(layout_.size * (10.0 + layout_.heads * (surveying ? 3 : 1)));
  }

  MC_FN void find_coordinates() {
    MC_SHARED_FOR(chain_.team, i, 0, layout_.size, true) {
      const Real offset = multiply_add(Real(settings_[layout_.scale(i)]), get(kPosition, i), from_heads(i));
      set(kCoordinates, i, settings_[HmcLayout::centre(i)] + offset);
    }
  }

  /// The transpose of L times the coordinates' slopes.
  MC_FN void find_force() {
    const int stride = chain_.team.size();
    MC_NO_UNROLL
    for (int j = 0; j < layout_.heads; ++j) {
      Pair<Real> sums{0, 0};
      int i = j + 1 + chain_.team.rank();
      MC_NO_UNROLL
      for (; i + stride < layout_.size; i += 2 * stride)
        sums = {add_slope(sums.first, i, j), add_slope(sums.second, i + stride, j)};
      if (i < layout_.size) sums.second = add_slope(sums.second, i, j);
      set(kForce, j, own_force(j) + chain_.team.sum(sums.first + sums.second));
    }
    MC_SHARED_FOR(chain_.team, i, layout_.heads, layout_.size, true) {
      set(kForce, i, own_force(i));
    }
    chain_.count(layout_.size * (12 + (layout_.heads == layout_.size ? 1.5 : 3) * layout_.heads));
  }

 protected:
  [[nodiscard]] MC_FN int row(int vector, int i) const { return first_row_ + vector * layout_.size + i; }
  [[nodiscard]] MC_FN Real get(int vector, int i) const { return chain_.load(row(vector, i)); }
  MC_FN void set(int vector, int i, Real value) const { chain_.store(row(vector, i), value); }

  Chain<Real>& chain_;
  int first_row_;
  HmcLayout layout_;
  Tuner<Real> tuner_;
  const double* settings_;

 private:
  [[nodiscard]] MC_FN Real own_force(int i) const { return settings_[layout_.scale(i)] * get(kCoordinateSlopes, i); }
  [[nodiscard]] MC_FN Real add_slope(Real sum, int i, int j) const {
    return multiply_add(Real(settings_[layout_.cell(i, j)]), get(kCoordinateSlopes, i), sum);
  }

  /// Row i of L below the diagonal, times the position.
  [[nodiscard]] MC_FN Real from_heads(int i) const {
    const double* cells = settings_ + layout_.cell(i, 0);
    Pair<Real> sums{0, 0};  // two, so that one addition need not wait for the last
    const int columns = layout_.columns(i);
    if (columns % 2 == 1) sums.first = cells[columns - 1] * get(kPosition, columns - 1);
    MC_NO_UNROLL
    for (int j = 0; j + 1 < columns; j += 2)
      sums = {multiply_add(Real(cells[j]), get(kPosition, j), sums.first),
              multiply_add(Real(cells[j + 1]), get(kPosition, j + 1), sums.second)};
    return sums.first + sums.second;
  }

  MC_FN void survey(int i, Real offset) const {
    tuner_.tally(HmcLayout::centre(i), offset);
    tuner_.tally(layout_.scale(i), square(offset));
    const int columns = layout_.columns(i);
    MC_NO_UNROLL
    for (int j = 0; j < columns; ++j) tuner_.tally(layout_.cell(i, j), offset * get(kCoordinates, j));
  }
};

}  // namespace manychain::kernels
