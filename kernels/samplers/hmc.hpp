// Hamiltonian Monte Carlo over a model's continuous nodes or a functor's coordinates, with all its vectors in the
// chain's rows.
#pragma once

#include "kernels/samplers/hmc_metric.hpp"
#include "kernels/samplers/rung_layout.hpp"
#include "kernels/samplers/trajectory.hpp"

namespace manychain::kernels {

/// Where the force is unusually strong, as in the neck of a funnel or far from the posterior, a chain shortens its
/// steps. This is the logistic distribution of log(usual step / its step). Its density at both ends enters the
/// acceptance.
template <class Real>
struct StepShrinkage {
  Real level;

  MC_FN StepShrinkage(Real squared_force, int size)
      : level(0.5 * log(greater(squared_force * (1 / (size + 4 * sqrt(2.0 * size) + 4)), Real(1)))) {}

  [[nodiscard]] MC_FN Real width() const { return 0.1 + 0.25 * level; }
  [[nodiscard]] MC_FN Real draw(Real uniform) const { return level + width() * log(uniform / (1 - uniform)); }
  [[nodiscard]] MC_FN Real density(Real x) const {
    const Real tail = exp(-abs(x - level) / width());
    return tail / (square(1 + tail) * width());
  }
};

/// What one sweep does. It follows from the settings and the iteration, so all chains share it.
struct HmcSchedule {
  bool surveys = false;
  bool moves = false;
  bool is_known = false;  // the position and the force, from the last trajectory
  bool are_own_updates_due = false;
  bool is_long = false;
  bool may_shrink_steps = true;
  int steps = 0;  // none draws from the reference of a fitted path
  double usual_step = 0;
};

/// The parts of a trajectory that lie between the model's procedures.
template <class Real>
class Hmc : public HmcMetric<Real> {
 public:
  MC_FN Hmc(Chain<Real>& chain, const int* table) : HmcMetric<Real>(chain, table), table_(table) {}

  [[nodiscard]] MC_FN HmcSchedule schedule() const {
    const Word iteration = chain_.stream(0).iteration;
    HmcSchedule plan{settings_[HmcLayout::kSurveying] != 0, settings_[HmcLayout::kMoving] != 0};
    // What the last trajectory left is still right if neither the settings nor another update has changed anything.
    plan.is_known = table_[HmcTable::kIsAlone] != 0 && !plan.surveys && !chain_.begins_stretch() &&
                    !is_due(HmcLayout::kPeriod, iteration - 1);
    plan.are_own_updates_due = !plan.moves || is_due(HmcLayout::kPeriod, iteration);
    if (!plan.moves) return plan;
    if (is_on_fitted_path() && power() == 0) {
      plan.is_known = false;
      return plan;
    }
    // Times near a quarter of a turn decorrelate both a value and its square.
    const double time = (0.5 + 0.5 * halton(iteration + 1)) * settings_[HmcLayout::kLength];
    const double wanted = time / settings_[HmcLayout::kStep];
    const double most = settings_[HmcLayout::kMostSteps];
    const int usual_steps = wanted < most ? 1 + static_cast<int>(wanted) : static_cast<int>(most);
    plan.usual_step = wanted < most ? time / usual_steps : settings_[HmcLayout::kStep];
    plan.is_long = is_due(HmcLayout::kLongPeriod, iteration);
    plan.steps = plan.is_long ? kLongTrajectoryFactor * usual_steps : usual_steps;
    return plan;
  }

  /// It is the same whenever it is drawn in a sweep.
  MC_FN void draw_momentum() {
    MC_FLAT_FOR(chain_.team, pair, 0, (moving_ + 1) / 2, true) {
      const Pair<Real> normals = draw_normals(chain_.stream(row(kMomentum, pair)));
      set(kMomentum, 2 * pair, normals.first);
      if (2 * pair + 1 < moving_) set(kMomentum, 2 * pair + 1, normals.second);
    }
  }

  [[nodiscard]] MC_FN bool is_on_fitted_path() const { return table_[HmcTable::kRungRow] != 0; }

  MC_FN void draw_reference() {
    MC_FLAT_FOR(chain_.team, i, 0, moving_, true) {
      const Stream<Real> own = chain_.stream(row(kPosition, i));
      const Real u = own.uniform();
      set(kPosition, i, i < kLogisticMembers ? kLogisticScale * log(u / (1 - u)) : draw_normals(own).first);
    }
  }

  /// Turns the posterior's force into the tempered one, and at the ends of a trajectory its log density too.
  MC_LARGE_FN void temper(int done, int steps) {
    const bool at_end = done == 0 || done == steps;
    Real log_reference = 0;
    MC_SHARED_FOR(chain_.team, i, 0, moving_, true) {
      Real reference_force = -get(kPosition, i);
      Real log_density = -0.5 * square(reference_force) - kLogOfRootOfTwoPi;
      if (i < kLogisticMembers) {
        const Real distance = abs(reference_force) * (1 / kLogisticScale);
        const Real tail = exp(-distance);
        reference_force = select(reference_force > 0, 1 - tail, tail - 1) / ((1 + tail) * kLogisticScale);
        if (at_end) log_density = -distance - 2 * log1p(tail) - kLogOfLogisticScale;
      }
      set(kForce, i, power() * get(kForce, i) + (1 - power()) * reference_force);
      log_reference = log_reference + chain_.team.own(log_density);
    }
    if (!at_end) return;
    log_reference = chain_.team.sum(log_reference);
    const Real log_ratio = get(kLogDensityRow, 0) - log_reference;
    chain_.store(table_[HmcTable::kRungRow] + (done == 0 ? RungLayout::kLogRatio : RungLayout::kProposedLogRatio),
                 log_ratio);
    set(kLogDensityRow, 0, log_reference + power() * log_ratio);
  }

  MC_FN void save_start() {
    MC_FLAT_FOR(chain_.team, i, 0, moving_, true) {
      set(kStartPosition, i, get(kPosition, i));
      for_value_rows(i, [&](int value, int saved) { chain_.store(saved, chain_.load(value)); });
    }
    chain_.count(500 + 90.0 * moving_);
  }

  /// Given the force after `done` steps, it kicks, and drifts unless that was the last.
  MC_FN void leapfrog(const HmcSchedule& plan, int done) {
    const bool at_end = done == 0 || done == plan.steps;
    if (done == 0) {
      start_log_density_ = get(kLogDensityRow, 0);
      kinetic_ = 0.5 * squared_length(kMomentum);
      step_ = plan.usual_step;
    }
    if (at_end && plan.may_shrink_steps) {
      const StepShrinkage<Real> shrinkage(squared_length(kForce), moving_);
      if (done == 0) {
        log_shrinkage_ = shrinkage.draw(stream().uniform());
        step_ = step_ * exp(-log_shrinkage_);
      }
      shrinkage_densities_ = {shrinkage_densities_.second, shrinkage.density(log_shrinkage_)};
    }
    const Real step = step_;
    const Real kick = at_end ? 0.5 * step : step;
    const bool drifts = done < plan.steps;
    const int first = table_[HmcTable::kFirstPreconditioned];
    const int skipped = table_[HmcTable::kEndOfPreconditioned] - first;
    MC_FLAT_FOR(chain_.team, k, 0, moving_ - skipped, true) {
      const int i = k < first ? k : k + skipped;
      const Real momentum = multiply_add(kick, get(kForce, i), get(kMomentum, i));
      set(kMomentum, i, momentum);
      if (done == 0) set(kStartForce, i, get(kForce, i));
      if (drifts) set(kPosition, i, multiply_add(step, momentum, get(kPosition, i)));
    }
    if (skipped > 0) turn_field(kick, drifts ? step : Real(0), done == 0);
  }

  /// The chains that do not accept the end go back to the start. Returns whether any did.
  [[nodiscard]] MC_FN bool settle(const HmcSchedule& plan) {
    const Trajectory<Real> trajectory = measure(plan);
    trajectory.tally(tuner_);
    tuner_.tally(HmcLayout::kDivergences, indicator<Real>(!trajectory.is_stable()));
    const Mask<Real> accepted = threshold() < trajectory.ratio();
    if (const int rung = table_[HmcTable::kRungRow]; is_on_fitted_path()) {
      chain_.store(rung + RungLayout::kLogRatio, select(accepted, chain_.load(rung + RungLayout::kProposedLogRatio),
                                                        chain_.load(rung + RungLayout::kLogRatio)));
    }
    if (!any_lane(!accepted)) return false;
    set(kLogDensityRow, 0, select(accepted, get(kLogDensityRow, 0), start_log_density_));
    MC_FLAT_FOR(chain_.team, i, 0, moving_, true) {
      set(kPosition, i, select(accepted, get(kPosition, i), get(kStartPosition, i)));
      set(kForce, i, select(accepted, get(kForce, i), get(kStartForce, i)));
      for_value_rows(i, [&](int value, int saved) {
        chain_.store(value, select(accepted, chain_.load(value), chain_.load(saved)));
      });
    }
    return true;
  }

 protected:
  using Metric = HmcMetric<Real>;
  using Metric::chain_;
  using Metric::get;
  using Metric::layout_;
  using Metric::moving_;
  using Metric::row;
  using Metric::set;
  using Metric::settings_;
  using Metric::tuner_;

  [[nodiscard]] MC_FN Real threshold() const { return stream().branch(1).uniform(); }

  [[nodiscard]] MC_FN Trajectory<Real> measure(const HmcSchedule& plan) const {
    const Team& team = chain_.team;
    Trajectory<Real> own{0, 0, 0, plan.steps * plan.usual_step};
    MC_NO_UNROLL
    for (int i = team.rank(); i < moving_; i += team.size())
      own.add(get(kStartPosition, i), get(kPosition, i), get(kMomentum, i));
    const Real energy_error = team.sum(own.energy_error) - kinetic_ + (start_log_density_ - get(kLogDensityRow, 0));
    // A long one has no say in the length of the others.
    return {energy_error, plan.is_long ? Real(0) : team.sum(own.change), team.sum(own.outward), own.time,
            shrinkage_densities_.second / shrinkage_densities_.first};
  }

 private:
  /// The members with the most children get the exponential tails that a log or a logit often has. The others are
  /// standard normal, since so many small misfits would add up.
  static constexpr int kLogisticMembers = 128;
  static constexpr double kLogOfRootOfTwoPi = 0.9189385332046727;
  static constexpr double kLogisticScale = 0.6065306597126334;
  static constexpr double kLogOfLogisticScale = -0.5;

  [[nodiscard]] MC_FN double power() const {
    return chain_.tuner(table_[HmcTable::kRungSetting]).settings[RungLayout::kPower];
  }

  [[nodiscard]] MC_FN Stream<Real> stream() const { return chain_.stream(row(kLogDensityRow, 0)); }

  /// A field's coordinates are nearly standard normal. So they turn as they would if that were exact, and only the rest
  /// of the force kicks them, which allows longer steps (split HMC: Shahbaba, Lan, Johnson and Neal 2014).
  MC_FN void turn_field(Real kick, Real angle, bool is_start) {
    const Real tangent = 0.5 * angle * (1 + square(angle) * (1.0 / 12));  // of its half; any gives a rotation
    const Real sine = 2 * tangent / (1 + square(tangent));
    const Real cosine = 1 - tangent * sine;
    MC_FLAT_FOR(chain_.team, i, table_[HmcTable::kFirstPreconditioned], table_[HmcTable::kEndOfPreconditioned], true) {
      const Real position = get(kPosition, i);
      const Real momentum = multiply_add(kick, get(kForce, i) + position, get(kMomentum, i));
      if (is_start) set(kStartForce, i, get(kForce, i));
      set(kPosition, i, multiply_add(sine, momentum, cosine * position));
      set(kMomentum, i, multiply_add(-sine, position, cosine * momentum));
    }
  }

  [[nodiscard]] MC_FN bool is_due(int setting, Word iteration) const {
    const auto period = static_cast<Word>(settings_[setting]);
    return period != 0 && iteration % period == 0;
  }

  /// Calls `visit(row, saved)` for each row of member i.
  template <class Visit>
  MC_FN void for_value_rows(int i, const Visit& visit) const {
    const int* rows = table_ + HmcTable::kMembers;
    MC_NO_UNROLL
    for (int k = 0; k <= rows[layout_.size + i]; ++k) visit(rows[i] + k, row(kStartValues + k, i));
  }

  [[nodiscard]] MC_FN Real squared_length(int vector) const {
    Real sum = 0;
    MC_NO_UNROLL
    for (int i = chain_.team.rank(); i < moving_; i += chain_.team.size())
      sum = multiply_add(get(vector, i), get(vector, i), sum);
    return chain_.team.sum(sum);
  }

  const int* table_;
  Real kinetic_ = 0;  // at the start
  Real start_log_density_ = 0;
  Real log_shrinkage_ = 0;
  Real step_ = 0;
  Pair<Real> shrinkage_densities_{1, 1};  // at both ends
};

/// Takes the steps of a trajectory in each of the `packs`. The procedures of the `model` act on the `chains` of them
/// all:
///   hmc_enter        sets the coordinates from the values
///   hmc_place        sets the values from the coordinates
///   hmc_log_density  stores the log density of the coordinates in the last row
///   hmc_gradient     sets the coordinates' slopes
///   hmc_refresh      recomputes the stored nodes from the values
template <class Model, class Chains, class Real>
MC_FN void integrate(const Model& model, Chains& chains, Hmc<Real>* packs, int count, const HmcSchedule& plan) {
  MC_NO_UNROLL
  for (int done = 0; done <= plan.steps; ++done) {
    const bool evaluates = done > 0 || !plan.is_known;
    if (evaluates) {
      for (int i = 0; i < count; ++i) packs[i].find_coordinates();
      model.hmc_place(chains);
      if (done == 0 || done == plan.steps) model.hmc_log_density(chains);
      model.hmc_gradient(chains);
    }
    for (int i = 0; i < count; ++i) {
      if (evaluates) packs[i].find_force();
      if (evaluates && packs[i].is_on_fitted_path()) packs[i].temper(done, plan.steps);
      packs[i].leapfrog(plan, done);
    }
  }
}

/// Makes a trajectory if the settings ask for one. Returns 1 if the members' own updates are due, and otherwise 0.
template <class Model, class Chains, class Real>
MC_FN int sweep_hmc_packs(Chains& chains, Hmc<Real>* packs, int count) {
  const HmcSchedule plan = packs[0].schedule();
  if (plan.surveys || (plan.moves && !plan.is_known)) {
    Model::hmc_enter(chains);
    for (int i = 0; i < count; ++i) packs[i].find_position(plan.surveys);
  }
  if (!plan.moves) return 1;
  for (int i = 0; i < count; ++i) {
    if (plan.steps == 0) packs[i].draw_reference();
    packs[i].draw_momentum();
    packs[i].save_start();
  }
  integrate(Model{}, chains, packs, count, plan);
  if (plan.steps == 0) return 0;
  bool went_back = false;
  for (int i = 0; i < count; ++i) went_back = packs[i].settle(plan) || went_back;
  if (went_back) Model::hmc_refresh(chains);
  return plan.are_own_updates_due ? 1 : 0;
}

template <class Model, class Real>
MC_FN int sweep_hmc(Chain<Real>& chain, const int* table) {
  Hmc<Real> hmc(chain, table);
  return sweep_hmc_packs<Model>(chain, &hmc, 1);
}

}  // namespace manychain::kernels
