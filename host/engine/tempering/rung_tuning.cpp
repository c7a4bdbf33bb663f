#include "host/engine/tempering/rung_tuning.hpp"

#include <algorithm>
#include <cmath>

#include "host/engine/run/hmc_tuning.hpp"
#include "host/engine/run/tuning.hpp"

namespace manychain::run {

using kernels::HmcLayout;
using kernels::RungLayout;

void set_power(const Job& job, double power, std::span<double> settings) {
  constexpr double kMostStepsWhenHot = 8;
  constexpr double kMostSteps = 32;
  if (job.path != kernels::Path::kNone) {
    settings[job.rung.first + RungLayout::kPower] = power;
    settings[job.rung.first + RungLayout::kIsCold] = power == 1 ? 1 : 0;
    settings[job.rung.first + RungLayout::kRungs] = 1;
  }
  if (job.jumps) std::ranges::fill(settings.subspan(job.jumps->first, job.jumps->layout.width()), 0);
  if (!job.hmc) return;
  const std::span<double> own = settings.subspan(job.hmc->first);
  const bool is_fitted = job.path == kernels::Path::kFromFitted;
  const bool may_move = power == 1 || (power > 0 && job.rung.has_hot_trajectories);
  // They begin once a stretch has been surveyed.
  own[HmcLayout::kMoving] = is_fitted || (may_move && own[HmcLayout::kMoving] != 0) ? 1 : 0;
  own[HmcLayout::kSurveying] = may_move && !is_fitted ? 1 : 0;
  own[HmcLayout::kPeriod] = is_fitted ? 0 : 1;
  own[HmcLayout::kLongPeriod] = 0;
  own[HmcLayout::kMostSteps] = is_fitted || power == 1 ? kMostSteps : kMostStepsWhenHot;
}

void retune_rung(const Job& job, std::span<const double> tallies, double draws, std::span<double> settings,
                 bool may_change_coordinates) {
  const bool is_fitted = job.path == kernels::Path::kFromFitted;
  const bool has_other_updates = !job.rung.hot_tunables.empty() && settings[job.rung.first + RungLayout::kIsCold] == 0;
  if (!is_fitted) retune(has_other_updates ? job.rung.hot_tunables : job.tunables, tallies, settings);
  if (!job.hmc) return;
  const std::span<double> own = settings.subspan(job.hmc->first);
  const std::span<const double> of_hmc = tallies.subspan(job.hmc->first);
  if (is_fitted) {
    retune_trajectories(job.hmc->layout, of_hmc, own);
    constexpr double kShortestFittedStep = 1e-8;
    own[HmcLayout::kStep] = std::clamp(own[HmcLayout::kStep], kShortestFittedStep, kLongestLeapfrogStep);
    own[HmcLayout::kLength] =
        std::clamp(own[HmcLayout::kLength], own[HmcLayout::kStep], own[HmcLayout::kMostSteps] * own[HmcLayout::kStep]);
  }
  if (own[HmcLayout::kSurveying] == 0) return;
  const HmcRound round{draws, may_change_coordinates, true};
  retune_hmc(*job.hmc, round, of_hmc, own);
  static_cast<void>(stop_integrating(*job.hmc, round, of_hmc, own));
  constexpr double kShortestStep = 0.01;  // from which it can recover soon, after the funnels of a vague prior
  own[HmcLayout::kStep] = std::fmax(own[HmcLayout::kStep], kShortestStep);
  own[HmcLayout::kMoving] = 1;
}

void freeze_rung(const Job& job, std::span<const double> tallies, std::span<double> settings) {
  constexpr double kLeastTravel = 0.2;  // in standard deviations
  if (!job.hmc) return;
  const std::span<double> own = settings.subspan(job.hmc->first);
  const double time = std::min(own[HmcLayout::kLength], own[HmcLayout::kMostSteps] * own[HmcLayout::kStep]);
  own[HmcLayout::kSurveying] = 0;
  if (!(time * tallies[job.hmc->first + HmcLayout::kAcceptance] > kLeastTravel)) own[HmcLayout::kMoving] = 0;
}

}  // namespace manychain::run
