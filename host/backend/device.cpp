#include "host/backend/device.hpp"

#include <fmt/core.h>

#include "host/backend/cpu_target.hpp"
#include "manychain/errors.hpp"

namespace manychain::backend {

std::shared_ptr<Device> open_device(const RunOptions& options) {
  const auto open_preferred_cpu = [&] { return open_cpu(preferred_cpu_target(), options.threads, options.on_message); };
  if (options.backend == Backend::kCpu) return open_preferred_cpu();
  if (options.backend == Backend::kCuda) return open_cuda(options.on_message);

  std::shared_ptr<Device> device;
  std::string note;
  try {
    device = open_cuda(options.on_message);
    note = fmt::format("note: using the GPU, {}", device->description());
  } catch (const MachineError& no_gpu) {
    device = open_preferred_cpu();
    note = fmt::format("note: using the CPU ({}), because {}", device->description(), no_gpu.what());
  }
  if (options.on_message) options.on_message(note);
  return device;
}

}  // namespace manychain::backend
