// A compiled model's chains, without the driver's warm-up and tuning.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "host/backend/chains.hpp"
#include "host/run/tuning.hpp"

namespace manychain::test {

using ChainValues = std::vector<std::vector<double>>;  // [chain][row]

/// The values after that many sweeps of `source`, with one start for each chain.
inline ChainValues sweep_from(const ChainValues& starts, const run::Job& job, const std::string& source,
                              const std::shared_ptr<backend::Device>& device, int sweeps) {
  const backend::Shape shape{job.rows, static_cast<int>(starts.size()), 1, 2};
  backend::Chains chains(device, device->load(source), job.reals, job.indices, shape, /*seed=*/1);
  chains.start(starts);
  chains.tune(run::initial_settings(job.tunables, job.rows.tallies));
  chains.advance(sweeps, /*with_log_density=*/true);
  return chains.values();
}

}  // namespace manychain::test
