// The reductions that Thrust runs on a GPU. Only they need nvcc, which is slow, so they have a file of their own.
#pragma once

#include <cstddef>
#include <vector>

#include "kernels/reduce/superchain.hpp"
#include "kernels/reduce/weighted.hpp"

namespace manychain::backend {

/// Device::map.
[[nodiscard]] std::vector<kernels::SuperchainMoments> map_on_gpu(const kernels::ReduceSuperchain& reduce,
                                                                 std::size_t count);

[[nodiscard]] std::vector<kernels::WeightedMoments> map_on_gpu(const kernels::ReduceWeighted& reduce,
                                                               std::size_t count);

/// Device::order_statistics.
[[nodiscard]] std::vector<double> order_statistics_on_gpu(double* values, std::size_t count,
                                                          const std::vector<std::size_t>& ranks);

}  // namespace manychain::backend
