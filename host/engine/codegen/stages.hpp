// A pass that calls `exp` and then `log` is one long chain of results, too long for a CPU to overlap with the next
// pass. So such a loop is split into stages, each of which makes a strip of passes before the next begins.
#pragma once

#include <span>
#include <vector>

#include "host/compiler/ir/listing.hpp"

namespace manychain::codegen {

struct Stage {
  std::span<const ir::Step> steps;
  std::vector<ir::VariableId> taken;  // from earlier stages
  std::vector<ir::VariableId> kept;   // for later ones
};

/// Empty if the loop is best left whole. All effects are in the last stage, so they keep their order.
[[nodiscard]] std::vector<Stage> split_into_stages(const ir::Routine& routine, const ir::Step& loop);

/// Such a step is an `exp` and then a logarithm. Unless it is in the last stage, it ends its own with the `exp`, and
/// the stages that take its result finish it.
[[nodiscard]] bool is_halved(const ir::Step& step);

}  // namespace manychain::codegen
