#include "host/system/machine.hpp"

#include <unistd.h>

#include <limits>
#include <thread>

namespace manychain::system {

CoreSet allowed_cores() { return first_cores(std::thread::hardware_concurrency()); }

double core_quota() { return std::numeric_limits<double>::infinity(); }

/// It is all of it, since macOS keeps little free and compresses what is idle.
std::size_t available_memory() { return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

}  // namespace manychain::system
