#include "host/engine/run/hmc_tuning.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/math/special.hpp"

namespace manychain::run {
namespace {

using kernels::HmcLayout;

/// In units of the metric. Times from half of it to all of it lie about a normal's quarter turn.
constexpr double kUsualTrajectoryTime = 2.2;

bool is_usable(double variance) { return variance > 0 && variance < kernels::kInfinity; }

int moving_members(const HmcLayout& layout, std::span<const double> settings) {
  return layout.size - static_cast<int>(settings[HmcLayout::kResting]);
}

class MetricTuner {
 public:
  MetricTuner(const HmcLayout& layout, std::span<const double> tallies, std::span<double> settings)
      : layout_(layout), tallies_(tallies), settings_(settings), stretches_(layout.size, 1.0) {}

  /// Aims at coordinates of mean 0 and variance 1, but no likelihood can have a negative precision.
  void move_centres(bool recentres) {
    for (int i = 0; i < layout_.size; ++i) {
      double& centre = settings_[HmcLayout::centre(i)];
      if (std::isfinite(offset(i))) centre += offset(i);
      const double precision = 1 / tallies_[layout_.information(i)];
      const double variance = covariance(i, i);
      if (!recentres || !is_usable(precision) || !is_usable(variance)) continue;
      double& information = settings_[layout_.information(i)];
      const double change = std::max(precision / variance - precision, -information);
      const double tilt = change * tallies_[layout_.tilt(i)] + std::sqrt(precision) * centre;
      if (!std::isfinite(tilt) || !is_usable(1 + change / precision)) continue;
      information += change;
      settings_[layout_.tilt(i)] += tilt;
      centre = 0;
      stretches_[i] = std::sqrt(1 + change / precision);
    }
  }

  /// Regresses each child's slope on its predictor. The field's coordinates are then about standard normal, and what
  /// was seen of the old ones no longer holds.
  void fit_stand_ins() {
    constexpr double kLeastShare = 1e-6;  // of the predictor's precision; a child may be flat, or convex
    for (int i = 0; i < layout_.stand_ins; ++i) {
      const std::span<const double> moments = tallies_.subspan(layout_.stand_in(i));
      const std::span<double> own = settings_.subspan(layout_.stand_in(i));
      const double variance = moments[1] - kernels::square(moments[0]);
      const double precision = std::max(moments[0] * moments[2] - moments[3], kLeastShare) / variance;
      if (std::isfinite(moments[0])) own[HmcLayout::kStandInOrigin] += moments[0];
      if (!is_usable(precision) || !std::isfinite(moments[2] / precision)) continue;
      own[HmcLayout::kStandInCentre] = own[HmcLayout::kStandInOrigin] + moments[2] / precision;
      own[HmcLayout::kStandInPrecision] = precision;
    }
    for (int i = layout_.first_preconditioned(); is_preconditioned(i); ++i) {
      settings_[HmcLayout::centre(i)] = 0;
      settings_[layout_.scale(i)] = 1;
      std::ranges::fill(settings_.subspan(layout_.cell(i, 0), layout_.columns(i)), 0);
    }
  }

  /// Returns by how much the scales have grown, on average.
  double reshape(double effective_draws, bool keeps_field) {
    const int heads = layout_.heads;
    const Eigen::MatrixXd factor = factor_of_heads(effective_draws);
    Eigen::MatrixXd loadings(heads, layout_.size - heads);
    for (int i = heads; i < layout_.size; ++i) {
      for (int j = 0; j < heads; ++j) loadings(j, i - heads) = covariance(i, j);
      if (heads > 0)
        loadings.col(i - heads) = factor.triangularView<Eigen::Lower>().solve(loadings.col(i - heads)).eval();
    }
    const Eigen::VectorXd kept = shares_of_signal(loadings, effective_draws);
    double growth = 0;
    for (int i = 0; i < moving_members(layout_, settings_); ++i) {
      if (keeps_field && is_preconditioned(i)) continue;
      Eigen::VectorXd row = i < heads ? Eigen::VectorXd(factor.row(i)) : Eigen::VectorXd(loadings.col(i - heads));
      double variance = i < heads ? kernels::square(factor(i, i)) : covariance(i, i);
      for (int j = 0; i >= heads && j < heads; ++j) {
        variance -= kept[j] * (2 - kept[j]) * row[j] * row[j];
        row[j] *= kept[j];
      }
      if (!is_usable(variance) || !row.allFinite()) continue;
      growth += std::log(std::sqrt(variance) / (stretches_[i] * settings_[layout_.scale(i)]));
      settings_[layout_.scale(i)] = std::sqrt(variance);
      for (int j = 0; j < layout_.columns(i); ++j) settings_[layout_.cell(i, j)] = row[j];
    }
    return std::exp(growth / moving_members(layout_, settings_));
  }

 private:
  [[nodiscard]] bool is_preconditioned(int i) const {
    return i >= layout_.first_preconditioned() && i < layout_.size - layout_.integrable;
  }

  [[nodiscard]] double offset(int i) const { return tallies_[HmcLayout::centre(i)]; }

  /// For j <= i.
  [[nodiscard]] double covariance(int i, int j) const {
    return (tallies_[i == j ? layout_.scale(i) : layout_.cell(i, j)] - offset(i) * offset(j)) * stretches_[i] *
           stretches_[j];
  }

  /// Few draws are filled up with the covariance so far. If that fails too, the factor stays.
  [[nodiscard]] Eigen::MatrixXd factor_of_heads(double effective_draws) const {
    constexpr double kEnoughDrawsPerHead = 10;
    constexpr double kJitter = 1e-10;
    const int heads = layout_.heads;
    Eigen::MatrixXd old = Eigen::MatrixXd::Zero(heads, heads);
    for (int i = 0; i < heads; ++i) {
      for (int j = 0; j <= i; ++j)
        old(i, j) = stretches_[i] * settings_[i == j ? layout_.scale(i) : layout_.cell(i, j)];
    }
    const double weight = effective_draws < kEnoughDrawsPerHead * heads ? heads / (heads + effective_draws) : 0;
    Eigen::MatrixXd blend = Eigen::MatrixXd::Zero(heads, heads);
    for (int i = 0; i < heads; ++i) {
      for (int j = 0; j <= i; ++j) blend(i, j) = weight * old.row(i).dot(old.row(j)) + (1 - weight) * covariance(i, j);
      blend(i, i) *= 1 + kJitter;
    }
    const Eigen::LLT<Eigen::MatrixXd> cholesky(blend);
    const Eigen::MatrixXd factor = cholesky.matrixL();
    return cholesky.info() == Eigen::Success && factor.allFinite() ? factor : old;
  }

  /// The noise in many members' loadings on a head adds up to a stiff direction, so they are shrunk (James and Stein).
  [[nodiscard]] Eigen::VectorXd shares_of_signal(const Eigen::MatrixXd& loadings, double effective_draws) const {
    Eigen::VectorXd shares(layout_.heads);
    for (int j = 0; j < layout_.heads; ++j) {
      double squares = 0;
      for (int i = layout_.heads; i < layout_.size; ++i) {
        const double square = kernels::square(loadings(j, i - layout_.heads)) / covariance(i, i);
        if (std::isfinite(square)) squares += square;
      }
      shares[j] = std::fmax(0, 1 - (moving_members(layout_, settings_) - layout_.heads) / effective_draws / squares);
    }
    return shares;
  }

  HmcLayout layout_;
  std::span<const double> tallies_;
  std::span<double> settings_;
  std::vector<double> stretches_;  // of the coordinates, by recentring
};

}  // namespace

void retune_trajectories(const HmcLayout& layout, std::span<const double> tallies, std::span<double> settings) {
  constexpr double kWantedAcceptance = 0.75;
  // A field's coordinates turn without error, so its steps would grow until they stuck where the target is not normal.
  constexpr double kWantedAcceptanceOfField = 0.9;
  constexpr double kHighestAcceptance = 0.999;
  // The energy error grows with the square of the step, but then suddenly, so a step changes fast only where it fails.
  constexpr double kPoorAcceptance = 0.3;
  constexpr double kGainWhenPoor = 0.6;
  constexpr double kGainOfStep = 0.25;
  constexpr double kMostGrowthOfStep = 2;
  // The criterion's elasticity is 2 for a short trajectory and 0 at the best one, where this gain is about Newton's.
  constexpr double kGainOfLength = 0.2;
  constexpr double kLeastElasticity = -1.5;
  constexpr double kMostElasticity = 2;
  const double wanted = layout.preconditioned > 0 ? kWantedAcceptanceOfField : kWantedAcceptance;
  double& step = settings[HmcLayout::kStep];
  double& length = settings[HmcLayout::kLength];
  const double acceptance = std::min(1 / tallies[HmcLayout::kStep], kHighestAcceptance);
  const double ratio = kernels::probit(wanted / 2) / kernels::probit(acceptance / 2);
  step *= std::min(std::pow(ratio, acceptance < kPoorAcceptance ? kGainWhenPoor : kGainOfStep), kMostGrowthOfStep);
  const double elasticity = tallies[HmcLayout::kLength] / tallies[HmcLayout::kCriterion];
  if (std::isfinite(elasticity))
    length *= std::exp(kGainOfLength * std::clamp(elasticity, kLeastElasticity, kMostElasticity));
}

void restart_trajectories(const Hmc& hmc, std::span<double> settings) {
  constexpr double kStepInOneDimension = 0.8;  // it falls with their fourth root (Beskos and others 2013)
  settings[HmcLayout::kStep] = kStepInOneDimension * std::pow(moving_members(hmc.layout, settings), -0.25);
  settings[HmcLayout::kLength] = kUsualTrajectoryTime;
  settings[HmcLayout::kMostSteps] = kFirstMostSteps;
}

void begin_hmc_settings(const Hmc& hmc, std::span<double> settings) {
  settings[HmcLayout::kResting] = hmc.layout.integrable;
  restart_trajectories(hmc, settings);
  // It starts far from the posterior, where short trajectories shed their energy and long ones fly past.
  constexpr double kFirstTimeAlone = 0.1;
  if (hmc.is_only_update) settings[HmcLayout::kStep] = settings[HmcLayout::kLength] = kFirstTimeAlone;
  std::ranges::fill(settings.subspan(hmc.layout.scale(0), hmc.layout.size), 1.0);
}

bool stop_integrating(const Hmc& hmc, const HmcRound& round, std::span<const double> tallies,
                      std::span<double> settings) {
  constexpr double kShareOfStrained = 0.005;
  constexpr double kFewestDraws = 96;  // the first short rounds still see the starts
  if (settings[HmcLayout::kResting] == 0 || round.draws < kFewestDraws ||
      !(tallies[HmcLayout::kStrainTally] > kShareOfStrained))
    return false;
  settings[HmcLayout::kResting] = 0;
  restart_trajectories(hmc, settings);
  return true;
}

void retune_hmc(const Hmc& hmc, const HmcRound& round, std::span<const double> tallies, std::span<double> settings) {
  MetricTuner metric(hmc.layout, tallies, settings);
  metric.move_centres(round.recentres);
  const double growth = metric.reshape(round.draws / 2, round.recentres);
  if (round.recentres) metric.fit_stand_ins();
  if (settings[HmcLayout::kMoving] == 0) return;

  std::vector<double> trajectories(tallies.begin(), tallies.begin() + HmcLayout::kDivergences);
  // A few stuck chains then need not shorten the steps of all, so a power of the plain mean stands in for the harmonic
  // one.
  constexpr double kPowerOfMean = -2.5;
  if (round.is_rescued)
    trajectories[HmcLayout::kStep] =
        std::min(tallies[HmcLayout::kStep], std::pow(tallies[HmcLayout::kAcceptance], kPowerOfMean));
  retune_trajectories(hmc.layout, trajectories, settings);
  double& step = settings[HmcLayout::kStep];
  step = std::min(step / (hmc.is_only_update ? growth : std::clamp(growth, 0.5, 2.0)), kLongestLeapfrogStep);
  // Where nothing else holds the members back, their spread is 1 in every coordinate.
  const double longest =
      std::min(2 * settings[HmcLayout::kMostSteps] * step, 4 * std::sqrt(moving_members(hmc.layout, settings)));
  settings[HmcLayout::kLength] = std::max(std::min(settings[HmcLayout::kLength], longest),
                                          hmc.is_alone && !hmc.is_only_update ? kUsualTrajectoryTime : step);
}

}  // namespace manychain::run
