#include "host/engine/run/tuning.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "host/engine/run/hmc_tuning.hpp"
#include "kernels/math/special.hpp"
#include "kernels/samplers/block_layout.hpp"

namespace manychain::run {
namespace {

using kernels::BlockLayout;

double slice_width(double width, double mean_move) {
  constexpr double kMovesPerWidth = 3;  // it needs the fewest evaluations when lanes wait for each other
  constexpr double kLargestMove = 1e300;
  return mean_move > 0 && mean_move < kLargestMove ? kMovesPerWidth * mean_move : width;
}

/// Reaches an acceptance rate of 0.44 in one step if the conditional is normal.
double walk_factor(double acceptance) {
  constexpr double kLeastRate = 0.02;
  constexpr double kHighestRate = 0.98;
  constexpr double kTangentAtBestRate = 0.827;
  return std::tan(kernels::kPi / 2 * std::clamp(acceptance, kLeastRate, kHighestRate)) / kTangentAtBestRate;
}

/// The best rate falls from 0.44 in one dimension to 0.234 in many (Gelman, Roberts and Gilks 1996).
double block_factor(double acceptance, int size) {
  constexpr double kLeastRate = 0.005;
  constexpr double kFactorWhenStuck = 0.2;
  constexpr double kHighestRate = 0.95;
  if (acceptance < kLeastRate) return kFactorWhenStuck;
  const double best = 0.234 + 0.2 / size;
  return kernels::probit(best / 2) / kernels::probit(std::min(acceptance, kHighestRate) / 2);
}

void retune_block(int size, std::span<const double> tallies, std::span<double> settings) {
  constexpr double kJitter = 1e-8;
  constexpr double kBestScale = 2.38;  // over the root of the size
  const BlockLayout layout{size};
  settings[0] *= block_factor(tallies[0], size);
  Eigen::MatrixXd covariance = Eigen::MatrixXd::Zero(size, size);
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j <= i; ++j) {
      covariance(i, j) = tallies[layout.cell(i, j)] - tallies[BlockLayout::centre(i)] * tallies[BlockLayout::centre(j)];
    }
    covariance(i, i) *= 1 + kJitter;
    if (std::isfinite(tallies[BlockLayout::centre(i)]))
      settings[BlockLayout::centre(i)] += tallies[BlockLayout::centre(i)];
  }
  const Eigen::LLT<Eigen::MatrixXd> cholesky(covariance);
  const Eigen::MatrixXd& factor = cholesky.matrixLLT();
  if (cholesky.info() != Eigen::Success || !factor.allFinite()) return;
  // The new shape keeps the volume of the step, which is all that the acceptance rate has measured.
  for (int i = 0; i < size; ++i) {
    settings[0] *= std::pow(settings[layout.cell(i, i)] / factor(i, i), 1.0 / size);
    for (int j = 0; j <= i; ++j) settings[layout.cell(i, j)] = factor(i, j);
  }
  // No conditional is wider than the marginal, for which this scale is best.
  settings[0] = std::min(settings[0], 2 * kBestScale / std::sqrt(size));
}

}  // namespace

std::vector<double> initial_settings(const Job& job) {
  constexpr double kFirstBlockSd = 0.1;
  std::vector<double> settings(job.rows.tallies);
  if (job.path != kernels::Path::kNone) {
    using kernels::RungLayout;
    for (const int one : {RungLayout::kPower, RungLayout::kIsCold, RungLayout::kRungs})
      settings[job.rung.first + one] = 1;
    for (const Tunable& slice : job.rung.hot_tunables) settings[slice.first] = 1;
  }
  if (job.hmc) begin_hmc_settings(*job.hmc, std::span(settings).subspan(job.hmc->first));
  for (const Tunable& tunable : job.tunables) {
    settings[tunable.first] = 1;
    if (tunable.kind != Tunable::Kind::kBlock) continue;
    for (int i = 0; i < tunable.size; ++i)
      settings[tunable.first + BlockLayout{tunable.size}.cell(i, i)] = kFirstBlockSd;
  }
  return settings;
}

void retune(const std::vector<Tunable>& tunables, std::span<const double> tallies, std::span<double> settings) {
  for (const auto& [kind, first, size, label, yields, turns, must_move] : tunables) {
    if (kind == Tunable::Kind::kSlice) settings[first] = slice_width(settings[first], turns * tallies[first]);
    if (kind == Tunable::Kind::kMetropolis) settings[first] *= walk_factor(tallies[first]);
    if (kind == Tunable::Kind::kBlock) retune_block(size, tallies.subspan(first), settings.subspan(first));
  }
}

}  // namespace manychain::run
