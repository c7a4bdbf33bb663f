#include "host/engine/run/tuning.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "host/engine/run/hmc_tuning.hpp"
#include "kernels/math/special.hpp"
#include "kernels/samplers/hamiltonian.hpp"

namespace manychain::run {
namespace {

using kernels::BlockLayout;
using kernels::HamiltonianLayout;

/// Three times the mean move needs the fewest evaluations when lanes wait for each other.
double slice_width(double width, double mean_move) {
  return mean_move > 0 && mean_move < 1e300 ? 3 * mean_move : width;
}

/// Reaches an acceptance rate of 0.44 in one step if the conditional is normal.
double walk_factor(double acceptance) {
  return std::tan(kernels::kPi / 2 * std::clamp(acceptance, 0.02, 0.98)) / 0.827;
}

double block_factor(double acceptance, int size) {
  if (acceptance < 0.005) return 0.2;
  const double best = 0.234 + 0.2 / size;
  return kernels::probit(best / 2) / kernels::probit(std::min(acceptance, 0.95) / 2);
}

void retune_block(int size, std::span<const double> tallies, std::span<double> settings) {
  const BlockLayout layout{size};
  settings[0] *= block_factor(tallies[0], size);
  Eigen::MatrixXd covariance = Eigen::MatrixXd::Zero(size, size);
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j <= i; ++j) {
      covariance(i, j) = tallies[layout.cell(i, j)] - tallies[BlockLayout::centre(i)] * tallies[BlockLayout::centre(j)];
    }
    covariance(i, i) *= 1 + 1e-8;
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
  settings[0] = std::min(settings[0], 2 * 2.38 / std::sqrt(size));
}

void retune_hamiltonian(int size, std::span<const double> tallies, std::span<double> settings) {
  using Layout = HamiltonianLayout;
  retune_trajectories(tallies, settings);
  double& step = settings[Layout::kStep];
  double& length = settings[Layout::kLength];
  for (int i = 0; i < size; ++i) {
    const double offset = tallies[Layout::centre(i)];
    const double sd = std::sqrt(tallies[Layout{size}.scale(i)] - offset * offset);
    if (std::isfinite(offset)) settings[Layout::centre(i)] += offset;
    if (!(sd > 0 && sd < kernels::kInfinity)) continue;
    step *= std::pow(settings[Layout{size}.scale(i)] / sd, 1.0 / size);
    settings[Layout{size}.scale(i)] = sd;
  }
  // In units of the coordinates' own spreads, no direction is wider than the root of their number.
  step = std::min(step, 1.5);
  length = std::clamp(length, step, std::min(kernels::kMaxLeapfrogs * step, 4 * std::sqrt(size)));
}

}  // namespace

void retune_trajectories(std::span<const double> tallies, std::span<double> settings) {
  using Layout = HamiltonianLayout;
  constexpr double kHarmonicAcceptance = 0.75;
  double& step = settings[Layout::kStep];
  double& length = settings[Layout::kLength];
  // The energy error grows with the square of the step, but then suddenly, so a step grows only with caution.
  const double acceptance = std::min(1 / tallies[Layout::kStep], 0.999);
  const double ratio = kernels::probit(kHarmonicAcceptance / 2) / kernels::probit(acceptance / 2);
  step *= std::min(std::pow(ratio, acceptance < 0.3 ? 0.6 : 0.25), 2.0);
  // The criterion's elasticity is 2 for a short trajectory and 0 at the best one, where this gain is about Newton's.
  const double elasticity = tallies[Layout::kLength] / tallies[Layout::kCriterion];
  if (std::isfinite(elasticity)) length *= std::exp(0.2 * std::clamp(elasticity, -1.5, 2.0));
}

std::vector<double> initial_settings(const Job& job) {
  std::vector<double> settings(job.rows.tallies);
  if (job.hmc) begin_hmc_settings(*job.hmc, std::span(settings).subspan(job.hmc->first));
  for (const Tunable& tunable : job.tunables) {
    settings[tunable.first] = 1;
    if (tunable.kind == Tunable::Kind::kHamiltonian) {
      std::fill_n(&settings[tunable.first + HamiltonianLayout::kStep], 2, 0.1);
      std::fill_n(&settings[tunable.first + HamiltonianLayout{tunable.size}.scale(0)], tunable.size, 1.0);
    }
    if (tunable.kind != Tunable::Kind::kBlock) continue;
    for (int i = 0; i < tunable.size; ++i) settings[tunable.first + BlockLayout{tunable.size}.cell(i, i)] = 0.1;
  }
  return settings;
}

void retune(const std::vector<Tunable>& tunables, std::span<const double> tallies, std::span<double> settings) {
  for (const auto& [kind, first, size, label, yields, turns, must_move] : tunables) {
    if (kind == Tunable::Kind::kSlice) settings[first] = slice_width(settings[first], turns * tallies[first]);
    if (kind == Tunable::Kind::kMetropolis) settings[first] *= walk_factor(tallies[first]);
    if (kind == Tunable::Kind::kBlock) retune_block(size, tallies.subspan(first), settings.subspan(first));
    if (kind == Tunable::Kind::kHamiltonian) retune_hamiltonian(size, tallies.subspan(first), settings.subspan(first));
  }
}

}  // namespace manychain::run
