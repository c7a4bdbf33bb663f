// Metropolis-Hastings moves of all unknowns at once, between the modes that the host has fitted.
#pragma once

#include "kernels/chain/chain.hpp"
#include "kernels/samplers/jump_layout.hpp"

namespace manychain::kernels {

template <class Real>
class Jumps {
 public:
  MC_FN Jumps(Chain<Real>& chain, const int* table)
      : chain_(chain), table_(table), layout_{table[JumpTable::kSize], table[JumpTable::kOnLine]} {}

  [[nodiscard]] MC_FN bool is_due(int move) const {
    const auto period = static_cast<Word>(tuner().settings[move]);
    const int least_modes = move == JumpLayout::kSlide ? 2 : move == JumpLayout::kJump ? 1 : 0;
    return period != 0 && chain_.stream(0).iteration % period == 0 && modes() >= least_modes;
  }

  MC_LARGE_FN void survey() {
    static_cast<void>(enter(JumpLayout::kSurvey));
    MC_SHARED_FOR(chain_.team, i, 0, layout_.size, true) {
      const Real y = get(JumpRows::kPoint + i);
      tuner().tally(JumpLayout::sum(i), y);
      tuner().tally(layout_.squares(i), y * y);
    }
    tuner().tally(JumpLayout::kSurvey, 1);
    chain_.count(4.0 * layout_.size);
  }

  /// Saves the members' rows, and writes a proposal into them.
  MC_LARGE_FN void propose(int move, Real log_density) {
    set(JumpRows::kStartLogDensity, log_density);
    MC_SHARED_FOR(chain_.team, row, 0, table_[JumpTable::kValueRows], true) {
      set(saved(row), chain_.load(row));
    }
    Real log_correction = -enter(move);
    if (move == JumpLayout::kSlide) {
      slide();
    } else {
      log_correction = log_correction + jump();
    }
    set(JumpRows::kLogCorrection, log_correction + place(move == JumpLayout::kSlide ? layout_.on_line : layout_.size));
    tuner().tally(move, 1);
    chain_.count(400 + 6.0 * table_[JumpTable::kValueRows]);
  }

  /// Takes the proposal's log density, and returns that of the values which stand afterwards. A NaN rejects, and so
  /// does a pole.
  [[nodiscard]] MC_FN Real settle(int move, Real log_density) {
    const Real start = get(JumpRows::kStartLogDensity);
    const Real log_ratio = log_density - start + get(JumpRows::kLogCorrection);
    const Mask<Real> accepted = log_density < kInfinity && log(stream(move).uniform()) < log_ratio;
    MC_SHARED_FOR(chain_.team, row, 0, table_[JumpTable::kValueRows], true) {
      chain_.store(row, select(accepted, chain_.load(row), get(saved(row))));
    }
    const bool slid = move == JumpLayout::kSlide;
    tuner().tally(slid ? JumpLayout::kProgress : JumpLayout::kModes,
                  select(accepted, slid ? square(get(JumpRows::kStride)) : Real(1), Real(0)));
    return select(accepted, log_density, start);
  }

 private:
  static constexpr double kWorkOfTransform = 60;
  static constexpr double kWorkOfDraw = 150;

  [[nodiscard]] MC_FN Tuner<Real> tuner() const { return chain_.tuner(table_[JumpTable::kFirstTally]); }
  [[nodiscard]] MC_FN int modes() const { return static_cast<int>(tuner().settings[JumpLayout::kModes]); }
  [[nodiscard]] MC_FN const double* mixture() const {
    return chain_.tuner(0).settings + static_cast<int>(tuner().settings[JumpLayout::kMixture]);
  }
  [[nodiscard]] MC_FN const int* member(int i) const { return table_ + JumpTable::kMembers + i * JumpTable::kEntry; }
  [[nodiscard]] MC_FN Stream<Real> stream(int move) const { return chain_.stream(table_[JumpTable::kFirstRow] + move); }

  [[nodiscard]] MC_FN int saved(int row) const { return JumpRows::kPoint + layout_.size + row; }
  [[nodiscard]] MC_FN Real get(int row) const { return chain_.load(table_[JumpTable::kFirstRow] + row); }
  MC_FN void set(int row, Real value) const { chain_.store(table_[JumpTable::kFirstRow] + row, value); }

  /// A number of each lane's mode, by its position in the first mode.
  [[nodiscard]] MC_FN Real of_mode(Real mode, int position) const {
    const double* const first = mixture() + position;
    return Lanes<Real>::map(mode, [&](double m, int /*lane*/) { return first[layout_.constant(static_cast<int>(m))]; });
  }

  /// Sets the coordinates, and returns the log Jacobian. That is NaN where `place` would not give the values back.
  [[nodiscard]] MC_LARGE_FN Real enter(int move) {
    Real log_jacobian = 0;
    MC_SHARED_FOR(chain_.team, i, 0, layout_.size, true) {
      const int row = member(i)[JumpTable::kRow];
      const int kind = member(i)[JumpTable::kCoordinate];
      Real y = chain_.load(row);
      Real own = 0;
      if (kind == kCarriedLog || kind == kCarriedLogit) {
        const Real log1m = kind == kCarriedLogit ? chain_.load(row + 2) : Real(0);
        y = chain_.load(row + 1) - log1m;
        own = chain_.load(row + 1) + log1m;
      } else if (kind != kOwnValue) {
        const Real x = kind == kLogOfCount ? y + stream(move).branch(1).uniforms(i).first : y;
        y = log(greater(x, Real(kSmallestNormal)));
        own = select(x >= kSmallestNormal, y, Real(kNaN));
      }
      set(JumpRows::kPoint + i, y);
      log_jacobian = log_jacobian + chain_.team.own(own);
    }
    chain_.count(kWorkOfTransform * layout_.on_line);
    return chain_.team.sum(log_jacobian);
  }

  /// Sets the values of the first members, and returns the log Jacobian. That is NaN if a double cannot hold one.
  [[nodiscard]] MC_FN Real place(int count) {
    Real log_jacobian = 0;
    MC_SHARED_FOR(chain_.team, i, 0, count, true) {
      const int row = member(i)[JumpTable::kRow];
      const int kind = member(i)[JumpTable::kCoordinate];
      const Real y = get(JumpRows::kPoint + i);
      const Real log1m = kind == kCarriedLogit ? -softplus(y) : Real(0);
      const Real log_x = kind == kCarriedLogit ? -softplus(-y) : y;
      Real x = kind == kOwnValue ? y : exp(log_x);
      Mask<Real> is_held = is_finite(x) && is_finite(y);
      if (kind == kLogOfValue) is_held = is_held && x >= kSmallestNormal;
      if (kind == kLogOfCount) x = floor(x);
      if (kind == kCarriedLog || kind == kCarriedLogit) {
        x = greater(x, Real(kSmallestNormal));
        chain_.store(row + 1, log_x);
      }
      if (kind == kCarriedLogit) chain_.store(row + 2, log1m);
      chain_.store(row, x);
      const Real own = kind == kOwnValue ? Real(0) : log_x + log1m;
      log_jacobian = log_jacobian + chain_.team.own(select(is_held, own, Real(kNaN)));
    }
    chain_.count(kWorkOfTransform * layout_.on_line);
    return chain_.team.sum(log_jacobian);
  }

  /// At the coordinates, up to a constant. It leaves that of each mode in its row.
  [[nodiscard]] MC_FN Real mixture_log_density() {
    Real highest = -kInfinity;
    Real total = 0;  // relative to exp(highest)
    const int count = modes();
    MC_NO_UNROLL
    for (int mode = 0; mode < count; ++mode) {
      Real distance = 0;
      Real bonus = 0;
      MC_NO_UNROLL
      for (int i = chain_.team.rank(); i < layout_.size; i += chain_.team.size()) {
        const Real offset = get(JumpRows::kPoint + i) - mixture()[layout_.centre(mode, i)];
        if (i < layout_.on_line) {
          distance = distance + square(offset * mixture()[layout_.sharpness(mode, i)]);
        } else {
          bonus = bonus + select(offset == 0, Real(mixture()[layout_.bonus(mode, i)]), Real(0));
        }
      }
      const Real log_tail = log(1 + chain_.team.sum(distance) * (1 / JumpLayout::kFreedom));
      const Real own = mixture()[layout_.constant(mode)] + chain_.team.sum(bonus) -
                       0.5 * (JumpLayout::kFreedom + layout_.on_line) * log_tail;
      set(JumpRows::kModeLogDensities + mode, own);
      const Real ratio = select(own > -kInfinity, exp(-abs(own - highest)), Real(0));
      total = select(own > highest, total * ratio + 1, total + ratio);
      highest = greater(highest, own);
    }
    chain_.count(count * (100 + 5.0 * layout_.size));
    return highest + log(total);
  }

  /// Draws the coordinates from the mixture, and returns its log density at the old ones less that at the new.
  [[nodiscard]] MC_FN Real jump() {
    Real difference = 0;
    MC_NO_UNROLL
    for (int side = 0; side < 2; ++side) {
      const Real log_density = mixture_log_density();
      difference = side == 0 ? log_density : difference - log_density;
      if (side == 1) break;
      MC_SHARED_FOR(chain_.team, mode, 0, modes(), true) {
        const Real share = exp(get(JumpRows::kModeLogDensities + mode) - log_density);
        tuner().tally(JumpLayout::visits(mode), select(log_density > -kInfinity, share, Real(0)));
      }
      draw_coordinates();
    }
    return difference;
  }

  MC_FN void draw_coordinates() {
    static_assert(JumpLayout::kFreedom == 4, "a chi-square of 4 degrees is -2 log of a product of two uniforms");
    const Stream<Real> own = stream(JumpLayout::kJump);
    const Triple<Real> shared = own.triple(1);
    const Real mode = floor(shared.third * static_cast<double>(modes()));
    const Real spread = sqrt(-2 / log(shared.fine * shared.second));
    MC_SHARED_FOR(chain_.team, i, 0, layout_.size, true) {
      const Triple<Real> u = own.branch(2).triple(i);
      const Real centre = of_mode(mode, layout_.centre(0, i));
      const Real sharpness = of_mode(mode, layout_.sharpness(0, i));
      const double first = member(i)[JumpTable::kFirstChoice];
      const double choices = member(i)[JumpTable::kChoices];
      set(JumpRows::kPoint + i, i < layout_.on_line
                                    ? centre + spread * normals_from(u.fine, u.second).first / sharpness
                                    : select(u.fine < sharpness, centre, first + floor(u.second * choices)));
    }
    chain_.count(kWorkOfDraw * layout_.size);
  }

  /// Either order of the two modes is as likely, which makes the step symmetric.
  MC_FN void slide() {
    constexpr double kWholeWays = 0.25;
    constexpr double kHalvings = 5;
    const Triple<Real> u = stream(JumpLayout::kSlide).triple(1);
    const double count = modes();
    const Real to = floor(u.second * count);
    const Real other = floor(u.third * (count - 1));
    const Real from = select(other < to, other, other + 1);
    const Real stride = exp(lesser(kWholeWays - u.fine, Real(0)) * (kHalvings * kLog2 / (1 - kWholeWays)));
    set(JumpRows::kStride, stride);
    MC_SHARED_FOR(chain_.team, i, 0, layout_.on_line, true) {
      const Real line = of_mode(to, layout_.centre(0, i)) - of_mode(from, layout_.centre(0, i));
      set(JumpRows::kPoint + i, get(JumpRows::kPoint + i) + stride * line);
    }
    chain_.count(10.0 * layout_.on_line);
  }

  Chain<Real>& chain_;
  const int* table_;
  JumpLayout layout_;
};

/// The stages of this sweep run from the first up to the end. There are none unless `may_move` is 1.
template <class Real>
MC_FN int first_jump_stage(Chain<Real>& chain, const int* table, int may_move) {
  return may_move != 0 && Jumps<Real>(chain, table).is_due(JumpLayout::kJump) ? kProposeJump : kProposeSlide;
}

template <class Real>
MC_FN int end_of_jump_stages(Chain<Real>& chain, const int* table, int may_move) {
  return may_move != 0 && Jumps<Real>(chain, table).is_due(JumpLayout::kSlide) ? kJumpStages : kProposeSlide;
}

/// Leaves the log density's row right for the values that a move ends with.
template <class Real>
MC_FN void run_jump_stage(Chain<Real>& chain, const int* table, int stage, int log_density_row) {
  Jumps<Real> jumps(chain, table);
  const int move = stage < kProposeSlide ? JumpLayout::kJump : JumpLayout::kSlide;
  if (stage == kProposeJump || stage == kProposeSlide) {
    jumps.propose(move, chain.load(log_density_row));
  } else {
    chain.store(log_density_row, jumps.settle(move, chain.load(log_density_row)));
  }
}

template <class Real>
MC_FN void survey_if_due(Chain<Real>& chain, const int* table) {
  Jumps<Real> jumps(chain, table);
  if (jumps.is_due(JumpLayout::kSurvey)) jumps.survey();
}

}  // namespace manychain::kernels
