// The ways in which a CPU runs a program.
#pragma once

#include <map>

#include "host/engine/backend/device.hpp"
#include "host/engine/backend/spare_threads.hpp"
#include "host/system/thread_pool.hpp"

namespace manychain::backend {

struct Cpu {
  CpuTarget target;
  std::shared_ptr<system::ThreadPool> threads;
  std::shared_ptr<SpareThreads> spare = nullptr;  // if the program's rows are to be shared
};

/// `advance` takes the launch and the first chain of a pack.
[[nodiscard]] Kernel over_tiles(const Cpu& cpu, std::function<void(const kernels::Launch&, int)> advance);

class CompiledCode;
/// By source. Kernels that are alive at one time share it, or the wait for it.
using CodeInUse = std::map<std::string, std::weak_ptr<CompiledCode>>;

[[nodiscard]] Kernel load_on_cpu(Cpu cpu, Program program, Execution execution, const Messages& messages,
                                 CodeInUse& in_use);

/// Whether to compile a program of that many instructions, which has been interpreted for some seconds and is sure to
/// need some more.
[[nodiscard]] bool repays_compiling(std::size_t instructions, int threads, double seconds_so_far, double seconds_ahead);

}  // namespace manychain::backend
