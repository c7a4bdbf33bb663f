// HMC for a target that has no other update to reach the places where a trajectory is unstable.
#pragma once

#include "kernels/samplers/hmc.hpp"

namespace manychain::kernels {

/// The step that suits most of a target is unstable where it curves more, as in the tail of a gamma on the log scale.
/// So a trajectory that is rejected for a large error is run again with shorter steps. That is reversible if every
/// longer step also fails from its end, which is checked. Only one that blows up at the shortest step has diverged.
template <class Real>
class RetryingHmc : public Hmc<Real> {
 public:
  MC_FN RetryingHmc(Chain<Real>& chain, const int* table) : Hmc<Real>(chain, table) {}

  /// The coordinates lie in the rows from `first_row` on, and are all that the model's procedures read.
  template <class Model>
  MC_FN void sweep(const Model& model, int first_row) {
    const HmcSchedule usual = this->schedule();
    each([&](int i) { set(kCoordinates, i, chain_.load(first_row + i)); });
    this->find_position(usual.surveys);
    each([&](int i) { set(kStartPosition, i, get(kPosition, i)); });
    const Real threshold = this->threshold();
    Mask<Real> searching(true);
    Mask<Real> diverged(false);
    MC_NO_UNROLL
    for (int level = 0; level < kLevels; ++level) {
      if (!any_lane(searching)) break;
      Mask<Real> accepted = searching;
      Real ratio_at_end = 1;
      // The way out, and then the ways back. The loop keeps the code to one copy of the gradient.
      MC_NO_UNROLL
      for (int turn = 0; turn <= level; ++turn) {
        if (!any_lane(accepted)) break;
        const HmcSchedule plan = at_level(usual, turn == 0 ? level : turn - 1);
        each([&](int i) { set(kPosition, i, get(turn == 0 ? int{kStartPosition} : kEndPosition, i)); });
        if (turn == 0) this->draw_momentum();
        if (turn > 0) each([&](int i) { set(kMomentum, i, -get(kEndMomentum, i)); });
        integrate<Model, Chain<Real>, Real>(model, chain_, this, 1, plan);
        const Trajectory<Real> trajectory = this->measure(plan);
        const Mask<Real> is_reached = threshold < ratio_at_end * trajectory.ratio();
        const Mask<Real> fails =
            !is_reached && !(is_finite(trajectory.energy_error) && trajectory.energy_error < kLargeError);
        accepted = accepted && (turn == 0 ? is_reached : fails);
        if (turn > 0) continue;
        if (level == 0) trajectory.tally(this->tuner_);
        ratio_at_end = trajectory.ratio();
        searching = searching && fails;
        diverged = searching && !trajectory.is_stable();
        each([&](int i) {
          set(kEndCoordinates, i, get(kCoordinates, i));
          set(kEndPosition, i, get(kPosition, i));
          set(kEndMomentum, i, get(kMomentum, i));
        });
      }
      each([&](int i) {
        chain_.store(first_row + i, select(accepted, get(kEndCoordinates, i), chain_.load(first_row + i)));
      });
    }
    this->tuner_.tally(HmcLayout::kDivergences, indicator<Real>(diverged));
  }

 private:
  using Hmc<Real>::chain_;
  using Hmc<Real>::get;
  using Hmc<Real>::set;

  static constexpr int kLevels = 3;  // each has steps a quarter as long as the last
  static constexpr double kLargeError = 4;
  /// No values need saving, so their vectors are free.
  static constexpr int kEndCoordinates = kStartValues;
  static constexpr int kEndPosition = kStartValues + 1;
  static constexpr int kEndMomentum = kStartValues + 2;

  MC_FN static HmcSchedule at_level(HmcSchedule plan, int level) {
    plan.steps <<= 2 * level;
    plan.usual_step /= 1 << 2 * level;
    plan.is_known = false;
    plan.may_shrink_steps = false;  // a chain far from the mode would crawl, with no other update to bring it in
    return plan;
  }

  template <class Visit>
  MC_FN void each(const Visit& visit) const {
    for (int i = 0; i < this->layout_.size; ++i) visit(i);
  }
};

}  // namespace manychain::kernels
