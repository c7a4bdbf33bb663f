#include "host/run/pacer.hpp"

#include <algorithm>
#include <chrono>

namespace manychain::run {

void Pacer::begin_stretch(bool warming_up, bool with_log_density) {
  if (stopped_) return;
  chains_.forget();
  warming_up_ = warming_up;
  with_log_density_ = with_log_density;
}

void Pacer::advance_to(std::int64_t draws) { advance(draws, draws); }

Stretch Pacer::observe_to(std::int64_t draws) {
  Stretch stretch;
  advance(draws / 2, draws);
  stretch.earlier_draws = chains_.draws();
  if (stretch.earlier_draws > 0) stretch.earlier = chains_.moments();
  advance(draws, draws);
  stretch.whole = chains_.moments();
  stretch.draws = chains_.draws();
  stretch.has_log_density = with_log_density_;
  if (with_log_density_) stretch.log_densities = chains_.chain_means(chains_.shape().rows.watched - 1);
  return stretch;
}

void Pacer::advance(std::int64_t draws, std::int64_t goal) {
  constexpr std::chrono::duration<double> kLaunchTime(0.1);
  while (!stopped_ && chains_.draws() < draws) {
    std::int64_t sweeps = std::min(sweeps_per_launch_, draws - chains_.draws());
    if (recorder_ != nullptr) sweeps = std::min(sweeps, recorder_->sweeps_until_due(chains_));
    const auto start = std::chrono::steady_clock::now();
    chains_.advance(static_cast<int>(sweeps), with_log_density_);
    const double fitting = kLaunchTime / (std::chrono::steady_clock::now() - start) * static_cast<double>(sweeps);
    sweeps_per_launch_ = static_cast<std::int64_t>(
        std::clamp(fitting, 1.0, std::min(8.0 * static_cast<double>(sweeps_per_launch_), 1e6)));
    if (recorder_ != nullptr) recorder_->look(chains_);
    const Progress progress{warming_up_, chains_.sweeps(),
                            static_cast<double>(chains_.draws()) / static_cast<double>(goal)};
    stopped_ = on_progress_ && !on_progress_(progress);
  }
}

}  // namespace manychain::run
