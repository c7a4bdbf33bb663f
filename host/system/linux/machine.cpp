#include "host/system/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "host/system/linux/cgroups.hpp"

namespace manychain::system {
namespace {

// Unlike the count of free pages, MemAvailable includes the file cache that the kernel would give up.
std::size_t memory_of_machine() {
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word;) {
    if (std::size_t kibibytes = 0; word == "MemAvailable:" && meminfo >> kibibytes) return kibibytes * 1024;
  }
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

}  // namespace

CoreSet allowed_cores() {
  cpu_set_t mask;
  // It fails if there are more than the mask holds.
  if (sched_getaffinity(0, sizeof(mask), &mask) != 0) return first_cores(std::thread::hardware_concurrency());
  CoreSet cores;
  for (std::size_t core = 0; core < cores.size(); ++core) cores[core] = CPU_ISSET(core, &mask);
  return cores;
}

double core_quota() { return read_group_limits().cores; }

std::size_t available_memory() {
  return static_cast<std::size_t>(std::min(static_cast<double>(memory_of_machine()), read_group_limits().bytes));
}

}  // namespace manychain::system
