// JAGS scripts, the machine's description and the kernel cache.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "manychain/summary.hpp"

namespace manychain {

/// Runs a script of the `jags` terminal, and writes the CODA files that it asks for. The script sets the lengths of its
/// runs and may set their seed. Returns the summary of each run. Throws as `Model::run` does.
[[nodiscard]] std::vector<Summary> run_script(const std::filesystem::path& script, const RunOptions& options = {});

/// For people: the GPU, processor, compiler and kernel cache that a run would use, and what is missing.
[[nodiscard]] std::string describe_devices();

/// Removes the user's compiled models, and returns how many there were.
int clear_kernel_cache();

}  // namespace manychain
