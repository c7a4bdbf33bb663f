// From generated source to GPU code. NVRTC is opened on first use, and needs neither a GPU nor a driver.
#pragma once

#include <optional>
#include <string>

namespace manychain::backend {

/// What keeps this machine from compiling for a GPU, if anything.
[[nodiscard]] std::optional<std::string> why_no_nvrtc();

struct GpuCode {
  std::string cubin;  // PTX instead, for an architecture that this NVRTC does not know
  std::string log;
};

/// `architecture` is 90 for sm_90. `with_report` adds ptxas's account of registers and stack to the log.
/// Throws MachineError if NVRTC is missing or the source does not compile.
[[nodiscard]] GpuCode compile_for_gpu(const std::string& source, int architecture, bool with_report);

/// All that the code from `compile_for_gpu` depends on, besides the source and the embedded headers.
[[nodiscard]] std::string gpu_toolchain(int architecture);

}  // namespace manychain::backend
