// Hamiltonian Monte Carlo over a compiled model's continuous nodes, with all its vectors in the chain's rows.
#pragma once

#include "kernels/samplers/flow_metric.hpp"
#include "kernels/samplers/hamiltonian.hpp"

namespace manychain::kernels {

/// Where the force is unusually strong, as in the neck of a funnel or far from the posterior, a chain shortens its
/// steps. This is the logistic distribution of log(usual step / its step). Its density at both ends enters the
/// acceptance.
template <class Real>
struct Caution {
  Real level;

  MC_FN Caution(Real squared_force, int size)
      : level(0.5 * log(greater(squared_force * (1 / (size + 4 * sqrt(2.0 * size) + 4)), Real(1)))) {}

  [[nodiscard]] MC_FN Real width() const { return 0.1 + 0.25 * level; }
  [[nodiscard]] MC_FN Real draw(Real uniform) const { return level + width() * log(uniform / (1 - uniform)); }
  [[nodiscard]] MC_FN Real density(Real x) const {
    const Real tail = exp(-abs(x - level) / width());
    return tail / (square(1 + tail) * width());
  }
};

/// `Model` has these functions of a chain:
///   flow_enter    sets the coordinates from the values
///   flow_place    sets the values from the coordinates
///   flow_height   stores the log density of the coordinates in the last row
///   flow_pull     sets the coordinates' slopes
///   flow_refresh  recomputes the stored nodes from the values
template <class Real, class Model>
class Flow : FlowMetric<Real> {
 public:
  MC_FN Flow(Chain<Real>& chain, const int* table) : FlowMetric<Real>(chain, table), table_(table) {}

  /// Makes a trajectory if the settings ask for one. Returns 1 if the members' own updates are due, and otherwise 0.
  MC_FN int sweep() {
    const Word iteration = chain_.stream(0).iteration;
    const bool surveying = settings_[FlowLayout::kSurveying] != 0;
    const bool moving = settings_[FlowLayout::kMoving] != 0;
    // What the last trajectory left is still right if neither the settings nor another update has changed anything.
    const bool known = table_[FlowTable::kIsAlone] != 0 && !surveying && !chain_.begins_stretch() &&
                       !is_due(FlowLayout::kPeriod, iteration - 1);
    if (surveying || (moving && !known)) {
      Model::flow_enter(chain_);
      this->find_position(surveying);
    }
    if (moving) travel(known);
    return !moving || is_due(FlowLayout::kPeriod, iteration) ? 1 : 0;
  }

 private:
  using Layout = HamiltonianLayout;
  using Metric = FlowMetric<Real>;
  using Metric::chain_;
  using Metric::get;
  using Metric::layout_;
  using Metric::row;
  using Metric::set;
  using Metric::settings_;

  [[nodiscard]] MC_FN bool is_due(int setting, Word iteration) const {
    const auto period = static_cast<Word>(settings_[setting]);
    return period != 0 && iteration % period == 0;
  }

  /// Calls `visit(row, saved)` for each row of member i.
  template <class Visit>
  MC_FN void for_value_rows(int i, const Visit& visit) const {
    const int* rows = table_ + FlowTable::kMembers;
    MC_NO_UNROLL
    for (int k = 0; k <= rows[layout_.size + i]; ++k) visit(rows[i] + k, row(kStartValues + k, i));
  }

  [[nodiscard]] MC_FN Real squared_length(int vector) const {
    Real sum = 0;
    MC_NO_UNROLL
    for (int i = chain_.team.rank(); i < layout_.size; i += chain_.team.size()) sum = sum + square(get(vector, i));
    return chain_.team.sum(sum);
  }

  MC_FN void prepare() {
    MC_SHARED_FOR(chain_.team, pair, 0, (layout_.size + 1) / 2, true) {
      const Pair<Real> normals = draw_normals(chain_.stream(row(kMomentum, pair)));
      set(kMomentum, 2 * pair, normals.first);
      if (2 * pair + 1 < layout_.size) set(kMomentum, 2 * pair + 1, normals.second);
    }
    MC_SHARED_FOR(chain_.team, i, 0, layout_.size, true) {
      set(kStartPosition, i, get(kPosition, i));
      for_value_rows(i, [&](int value, int saved) { chain_.store(saved, chain_.load(value)); });
    }
    chain_.count(500 + 90.0 * layout_.size);
  }

  MC_FN void travel(bool known) {
    const Stream<Real> stream = chain_.stream(row(kFlowVectors, 0));
    // Times near a quarter of a turn decorrelate both a value and its square.
    const double time = (0.5 + 0.5 * halton(stream.iteration + 1)) * settings_[Layout::kLength];
    const double wanted = time / settings_[Layout::kStep];
    const double most = settings_[FlowLayout::kMostSteps];
    const int usual_steps = wanted < most ? 1 + static_cast<int>(wanted) : static_cast<int>(most);
    const double usual_step = wanted < most ? time / usual_steps : settings_[Layout::kStep];
    const bool is_long = is_due(FlowLayout::kLongPeriod, stream.iteration);
    const int steps = is_long ? kLongTrajectoryFactor * usual_steps : usual_steps;

    prepare();
    const Real kinetic = 0.5 * squared_length(kMomentum);
    Real start_height = 0;
    Real shortening = 0;
    Real step = 0;
    Pair<Real> chances{0, 0};  // of that shortening, at both ends
    MC_NO_UNROLL
    for (int done = 0; done <= steps; ++done) {
      const bool at_end = done == 0 || done == steps;
      if (done > 0 || !known) evaluate(at_end);
      if (at_end) {
        const Caution<Real> caution(squared_length(kForce), layout_.size);
        if (done == 0) {
          start_height = get(kFlowVectors, 0);
          shortening = caution.draw(stream.uniform());
          step = usual_step * exp(-shortening);
        }
        chances = {chances.second, caution.density(shortening)};
      }
      const Real kick = at_end ? 0.5 * step : step;
      MC_SHARED_FOR(chain_.team, i, 0, layout_.size, true) {
        const Real momentum = get(kMomentum, i) + kick * get(kForce, i);
        set(kMomentum, i, momentum);
        if (done == 0) set(kStartForce, i, get(kForce, i));
        if (done < steps) set(kPosition, i, get(kPosition, i) + step * momentum);
      }
    }
    Trajectory<Real> trajectory = measure(steps * usual_step);
    if (is_long) trajectory.change = 0;  // it has no say in the length of the others
    trajectory.energy_error = trajectory.energy_error - kinetic + (start_height - get(kFlowVectors, 0));
    trajectory.odds = chances.second / chances.first;
    settle(trajectory.is_accepted(stream, this->tuner_), start_height);
  }

  MC_FN void evaluate(bool with_height) {
    this->find_coordinates();
    Model::flow_place(chain_);
    if (with_height) Model::flow_height(chain_);
    Model::flow_pull(chain_);
    this->find_force();
  }

  [[nodiscard]] MC_FN Trajectory<Real> measure(double time) const {
    const Team& team = chain_.team;
    Trajectory<Real> own{0, 0, 0, time};
    MC_NO_UNROLL
    for (int i = team.rank(); i < layout_.size; i += team.size())
      own.add(get(kStartPosition, i), get(kPosition, i), get(kMomentum, i));
    return {team.sum(own.energy_error), team.sum(own.change), team.sum(own.outward), time};
  }

  /// The chains that have not accepted the end go back to the start.
  MC_FN void settle(Mask<Real> accepted, Real start_height) {
    if (!any_lane(!accepted)) return;
    set(kFlowVectors, 0, select(accepted, get(kFlowVectors, 0), start_height));
    MC_SHARED_FOR(chain_.team, i, 0, layout_.size, true) {
      set(kPosition, i, select(accepted, get(kPosition, i), get(kStartPosition, i)));
      set(kForce, i, select(accepted, get(kForce, i), get(kStartForce, i)));
      for_value_rows(i, [&](int value, int saved) {
        chain_.store(value, select(accepted, chain_.load(value), chain_.load(saved)));
      });
    }
    Model::flow_refresh(chain_);
  }

  const int* table_;
};

}  // namespace manychain::kernels
