// A program on its way to a GPU: its units are compiled side by side, through the cache, and linked.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "host/engine/backend/device.hpp"
#include "host/engine/backend/nvrtc.hpp"
#include "manychain/gpu.hpp"

namespace manychain::backend {

/// It needs no GPU. Failures are thrown as MachineError.
class GpuProgram {
 public:
  GpuProgram(const Program& program, int architecture, int threads, Messages messages);

  /// A kernel that can run those samplers. What only the others need is not compiled.
  [[nodiscard]] GpuCode link(kernels::Word samplers);
  /// The samplers that a kernel lacks unless they are asked for.
  [[nodiscard]] kernels::Word optional_samplers() const;
  /// Compiles all that `link` could need.
  [[nodiscard]] GpuReport compile_all();
  /// Of the units that have been compiled so far, by their number.
  [[nodiscard]] const std::map<std::size_t, GpuCode>& codes() const { return codes_; }

 private:
  /// Returns how many were not in the cache.
  int compile(const std::vector<std::size_t>& wanted);

  std::vector<Unit> units_;
  std::map<std::size_t, GpuCode> codes_;  // by unit
  int architecture_;
  Linkage linkage_;
  int threads_;
  bool has_teams_;
  Messages messages_;
};

/// The greatest number before a label such as " registers" in a log of the compiler or the linker, or 0.
[[nodiscard]] int greatest_before(const std::string& log, std::string_view label);

}  // namespace manychain::backend
