// A compiled model's chains, without the driver's warm-up and tuning.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "host/engine/run/tuning.hpp"
#include "tests/backend/values.hpp"

namespace manychain::test {

/// Trajectories alone, with a metric and a recentring that are arbitrary but leave no term out.
inline std::vector<double> hmc_settings(const run::Job& job) {
  std::vector<double> settings = run::initial_settings(job);
  const run::Hmc hmc = job.hmc.value_or(run::Hmc{});
  const std::span<double> own = std::span(settings).subspan(hmc.first, hmc.layout.width());
  own[kernels::HmcLayout::kMoving] = 1;
  own[kernels::HmcLayout::kLongPeriod] = 3;
  own[kernels::HmcLayout::kStep] = 0.4;
  std::ranges::fill(own.subspan(kernels::HmcLayout::centre(0)), 0.1);
  std::ranges::fill(own.subspan(hmc.layout.scale(0), hmc.layout.size), 0.6);
  return settings;
}

/// The values after that many sweeps of `program`, with one start for each chain.
inline ChainValues sweep_from(const ChainValues& starts, run::Job job, const backend::Program& program,
                              const std::shared_ptr<backend::Device>& device, int sweeps,
                              const std::vector<double>& settings = {}) {
  const backend::Shape shape{job.rows, static_cast<int>(starts.size()), 1, 2};
  job.program = program;
  run::Ensemble chains({device, {}}, job, shape, /*seed=*/1);
  chains.start(starts);
  chains.tune(settings.empty() ? run::initial_settings(job) : settings);
  chains.advance(sweeps, /*with_log_density=*/true);
  return values_of(chains);
}

}  // namespace manychain::test
