// The chain program of a target that gives its prior and its likelihood apart.
#pragma once

#include "manychain/detail/programs.hpp"
// After programs.hpp, which sets the width of a pack.
#include "kernels/samplers/block_layout.hpp"
#include "kernels/samplers/ladder.hpp"
#include "kernels/samplers/slice.hpp"

namespace manychain::detail {

/// It keeps the target's optional members.
template <class Target>
struct Posterior : Target {
  template <class Real>
  MC_FN Real operator()(const Vector<Real, Target::kDimension>& x) const {
    return this->log_prior(x) + this->log_likelihood(x);
  }
};

/// Each rung takes Metropolis steps in all coordinates at once, and then a slice update of each.
template <class Target>
struct Tempered : OnTheLine<Posterior<Target>> {
  static constexpr int kSize = Target::kDimension;
  static constexpr int kRungRow = Program<Posterior<Target>>::kLineRow + kSize;
  static constexpr int kFirstSlice = kernels::BlockLayout{kSize}.width();

  template <class Base>
  MC_FN void sweep(kernels::Chain<Base>& chain) const {
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array has no device functions
    const int table[kernels::RungTable::kSize] = {kRungRow, kFirstSlice + kSize, kRungRow};
    const int rungs = kernels::count_rungs(chain, table);
    MC_NO_UNROLL
    for (int rung = 0; rung < rungs; ++rung) {
      const double power = chain.tuner(kFirstSlice + kSize).settings[kernels::RungLayout::kPower];
      this->move_to(chain, power > 0 ? update(chain, power) : draw(chain));
      chain.store(kRungRow + kernels::RungLayout::kLogRatio, log_ratio(this->load(chain)).value);
      kernels::climb_rungs(chain, table, 1);
    }
    kernels::climb_rungs(chain, table, -rungs);
    kernels::swap_rungs(chain, table);
  }

  /// The log likelihood, or -infinity where the prior rules the point out.
  template <class Real>
  MC_FN Real log_ratio(const Vector<Real, kSize>& x) const {
    auto is_possible = abs(this->target.log_prior(x)) < kInfinity;
    MC_UNROLL
    for (int i = 0; i < kSize; ++i) is_possible = is_possible && is_within(x[i], this->bounds(i));
    return select(is_possible, this->target.log_likelihood(x), Real(-kInfinity));
  }

  /// A draw beyond the bounds has no position, and so gets no weight.
  template <class Base>
  MC_FN kernels::Point<Base, kSize> draw(const kernels::Chain<Base>& chain) const {
    Random<Number<Base>> random(chain.stream(0));
    const Vector<Number<Base>, kSize> x = as_vector(this->target.draw_prior(random));
    kernels::Point<Base, kSize> point;
    MC_UNROLL
    for (int i = 0; i < kSize; ++i) {
      const Line line(this->bounds(i));
      const Base y =
          kernels::Lanes<Base>::map(x[i].value, [&](double own, int /*lane*/) { return line.position(own); });
      point.at[i] = select(is_within(x[i], this->bounds(i)), Number<Base>::of(y), Number<Base>(kernels::kNaN)).value;
    }
    return point;
  }

  template <class Base>
  MC_FN kernels::Point<Base, kSize> update(const kernels::Chain<Base>& chain, double power) const {
    using Position = kernels::Point<Base, kSize>;
    const auto log_target = [&](const Position& point) {
      Number<Base> log_jacobian = 0;
      const auto x = this->constrained(this->template wrapped<Number<Base>>(point), log_jacobian);
      return (this->target.log_prior(x) + power * log_ratio(x) + log_jacobian).value;
    };
    Position point = kernels::block_metropolis(chain.stream(0), chain.tuner(0), log_target, this->position(chain));
    MC_NO_UNROLL
    for (int i = 0; i < kSize; ++i) {
      const auto along = [&](Base y) {
        point.at[i] = y;
        return log_target(point);
      };
      const Base start = point.at[i];
      point.at[i] = kernels::slice(chain.stream(1 + i), chain.tuner(kFirstSlice + i), along, start);
    }
    return point;
  }
};

}  // namespace manychain::detail
