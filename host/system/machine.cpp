#include "host/system/machine.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>

#include "host/system/process.hpp"

namespace manychain::system {
namespace {

std::atomic<int> processes_on_these_cores = 1;

}  // namespace

int usable_cores() {
  const auto cores = static_cast<int>(std::min(static_cast<double>(allowed_cores().count()), std::ceil(core_quota())));
  const long cap = std::strtol(environment_variable("OMP_NUM_THREADS").value_or("").c_str(), nullptr, 10);
  return cap > 0 ? static_cast<int>(std::min<long>(cores, cap)) : std::max(1, cores / processes_on_these_cores);
}

void share_cores_among(int processes) { processes_on_these_cores = processes; }

CoreSet first_cores(std::size_t count) {
  CoreSet cores;
  return cores.set() >> (cores.size() - std::clamp<std::size_t>(count, 1, cores.size()));
}

}  // namespace manychain::system
