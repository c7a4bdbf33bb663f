#include "host/system/machine.hpp"

#include <algorithm>
#include <limits>

#include "host/system/windows/win32.hpp"

namespace manychain::system {

/// Those of one processor group, which has at most 64.
CoreSet allowed_cores() {
  DWORD_PTR own = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &own, &all);
  return own != 0 ? CoreSet(own) : first_cores(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
}

double core_quota() { return std::numeric_limits<double>::infinity(); }

/// Windows promises no more than it can back, so an allocation fails beyond the second figure.
std::size_t available_memory() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof(status);
  GlobalMemoryStatusEx(&status);
  return std::min(status.ullAvailPhys, status.ullAvailPageFile);
}

}  // namespace manychain::system
