// The cores and the memory that the operating system grants this process.
#pragma once

#include <bitset>
#include <cstddef>

namespace manychain::system {

using CoreSet = std::bitset<1024>;
/// At least one.
[[nodiscard]] CoreSet first_cores(std::size_t count);
/// Those that it may run on.
[[nodiscard]] CoreSet allowed_cores();
/// How many it may keep busy, which control groups can limit. It is infinite without a limit.
[[nodiscard]] double core_quota();

/// Heeds those two and OMP_NUM_THREADS.
[[nodiscard]] int usable_cores();
/// Leaves this process its share of them, unless OMP_NUM_THREADS is set.
void share_cores_among(int processes);

/// Memory that can be had without swapping, and within the limits of its control groups.
[[nodiscard]] std::size_t available_memory();

}  // namespace manychain::system
