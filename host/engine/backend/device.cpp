#include "host/engine/backend/device.hpp"

#include <fmt/core.h>

#include "host/engine/backend/cpu_target.hpp"
#include "manychain/errors.hpp"

namespace manychain::backend {
namespace {

std::shared_ptr<Device> open_cpu_for(const RunOptions& options, const detail::Entry* entry) {
  const CpuTarget target = entry == nullptr ? preferred_cpu_target() : cpu_target_with(entry->lanes);
  return open_cpu(target, options.threads, options.on_message, options.execution);
}

std::shared_ptr<Device> open_gpu_for(const RunOptions& options, const detail::Entry* entry, std::optional<int> turn) {
  if (entry != nullptr && entry->on_gpu == nullptr) throw MachineError("the target was not compiled with nvcc");
  return open_cuda(options.on_message, turn, entry == nullptr);
}

}  // namespace

JointKernel Device::load_joint(const Program& program) {
  return [kernel = load(program)](std::span<const kernels::Launch> launches) {
    for (const kernels::Launch& launch : launches) kernel(launch);
  };
}

std::shared_ptr<Device> open_device(const RunOptions& options, const detail::Entry* entry, std::optional<int> turn) {
  if (options.backend == Backend::kCpu) return open_cpu_for(options, entry);
  std::shared_ptr<Device> device;
  std::string note;
  try {
    device = open_gpu_for(options, entry, turn);
    note = fmt::format("note: using the GPU, {}", device->description());
  } catch (const MachineError& no_gpu) {
    if (options.backend == Backend::kCuda) {
      throw MachineError(fmt::format(
          "error: cannot use a GPU, because {}\nhelp: the back end `auto` or `cpu` runs without one", no_gpu.what()));
    }
    device = open_cpu_for(options, entry);
    note = fmt::format("note: using the CPU ({}), because {}", device->description(), no_gpu.what());
  }
  if (options.on_message && options.backend == Backend::kAuto) options.on_message(note);
  return device;
}

}  // namespace manychain::backend
