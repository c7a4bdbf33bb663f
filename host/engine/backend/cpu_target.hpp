#pragma once

#include <string_view>

#include "host/engine/backend/device.hpp"

namespace manychain::backend {

struct TargetTraits {
  std::string_view name;         // as MANYCHAIN_CPU_TARGET spells it
  std::string_view description;  // completes "2 threads with ..."
  int lanes;
  std::string_view flags;  // separated by spaces
};

[[nodiscard]] const TargetTraits& traits_of(CpuTarget target);
/// For 1, 2, 4 or 8 lanes.
[[nodiscard]] CpuTarget cpu_target_with(int lanes);

/// The one that MANYCHAIN_CPU_TARGET names, or else the fastest. Throws InputError for an unknown name.
[[nodiscard]] CpuTarget preferred_cpu_target();

}  // namespace manychain::backend
