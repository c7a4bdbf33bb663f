#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace manychain::backend {

/// `Device::order_statistics` on a CPU, by a quickselect for all the ranks at once.
[[nodiscard]] std::vector<double> select_order_statistics(std::span<double> values, std::span<const std::size_t> ranks);

}  // namespace manychain::backend
