// The report on compiling a model for a GPU.
#pragma once

#include <string>
#include <vector>

namespace manychain {

/// What `Model::compile` has put into the cache, as ptxas and the linker report it. Sizes are in bytes for each thread.
struct GpuReport {
  /// A linked program. A run begins with the first, and links another when it tries a further sampler.
  struct Kernel {
    std::string name;
    int registers = 0;
    int stack = 0;  ///< Of the deepest calls.
  };

  /// A unit of compiling. Its stores and loads include the registers that it saves for its caller, once in each call.
  struct Procedure {
    std::string name;
    int stack_frame = 0;
    int spill_stores = 0;
    int spill_loads = 0;
  };

  std::string gpu;         ///< Such as "sm_90".
  bool has_teams = false;  ///< Whether a block of threads shares each chain.
  int compiled = 0;        ///< The units that were not in the cache yet.
  std::vector<Kernel> kernels = {};
  std::vector<Procedure> procedures = {};
  double seconds = 0;  ///< On the clock.
};

/// A table for people.
[[nodiscard]] std::string to_table(const GpuReport& report);
/// One JSON object.
[[nodiscard]] std::string to_json(const GpuReport& report);

}  // namespace manychain
