// A compiled model's chains, without the driver's warm-up and tuning.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "host/run/tuning.hpp"
#include "kernels/samplers/hamiltonian.hpp"
#include "tests/backend/values.hpp"

namespace manychain::test {

/// Trajectories alone, with a metric and a recentring that are arbitrary but leave no term out.
inline std::vector<double> flowing_settings(const run::Job& job) {
  std::vector<double> settings = run::initial_settings(job);
  const run::Flow flow = job.flow.value_or(run::Flow{});
  const std::span<double> own = std::span(settings).subspan(flow.first, flow.layout.width());
  own[kernels::FlowLayout::kMoving] = 1;
  own[kernels::FlowLayout::kLongPeriod] = 3;
  own[kernels::HamiltonianLayout::kStep] = 0.4;
  std::ranges::fill(own.subspan(kernels::FlowLayout::centre(0)), 0.1);
  std::ranges::fill(own.subspan(flow.layout.scale(0), flow.layout.size), 0.6);
  return settings;
}

/// The values after that many sweeps of `source`, with one start for each chain.
inline ChainValues sweep_from(const ChainValues& starts, run::Job job, const std::string& source,
                              const std::shared_ptr<backend::Device>& device, int sweeps,
                              const std::vector<double>& settings = {}) {
  const backend::Shape shape{job.rows, static_cast<int>(starts.size()), 1, 2};
  job.source = source;
  run::Ensemble chains({device, {}}, job, shape, /*seed=*/1);
  chains.start(starts);
  chains.tune(settings.empty() ? run::initial_settings(job) : settings);
  chains.advance(sweeps, /*with_log_density=*/true);
  return values_of(chains);
}

}  // namespace manychain::test
