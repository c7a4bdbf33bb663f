// The limits of a process's control groups, as Slurm and containers set them.
#pragma once

#include <filesystem>

namespace manychain::system {

/// Each is the least over the process's own group and those above it, and infinite if none has one.
struct GroupLimits {
  double cores;
  double bytes;
};

/// Of either version of cgroups. /proc and the mounts lie under `root`.
[[nodiscard]] GroupLimits read_group_limits(const std::filesystem::path& root = "/");

}  // namespace manychain::system
