#pragma once

#include "host/ir/value.hpp"

namespace manychain::codegen {

/// Roughly how many additions take as long as the value's own operation. Warm-up compares updates by these counts
/// and not by a clock, so that a run repeats.
[[nodiscard]] int work_of(const ir::Value& value);

}  // namespace manychain::codegen
