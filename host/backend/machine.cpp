#include "host/backend/machine.hpp"

#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>

namespace manychain::backend {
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

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

// Without a limit the cgroup files hold the word "max", which fails to read as a number.
int usable_cores() {
  const int cores = omp_get_max_threads();
  std::ifstream limit("/sys/fs/cgroup/cpu.max");
  double quota = 0;
  double period = 0;
  return limit >> quota >> period ? std::min(cores, static_cast<int>(std::ceil(quota / period))) : cores;
}

std::size_t available_memory() {
  std::ifstream limit("/sys/fs/cgroup/memory.max");
  std::size_t bytes = 0;
  return limit >> bytes ? std::min(bytes, memory_of_machine()) : memory_of_machine();
}

}  // namespace manychain::backend
