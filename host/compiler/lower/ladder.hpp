// What the path from the prior adds to a program.
#pragma once

#include <optional>

#include "host/compiler/lower/target.hpp"
#include "kernels/samplers/rung_layout.hpp"

namespace manychain::lower {

/// That which the factors of a form take, if any.
[[nodiscard]] std::optional<Value> power_of(const Context& context, const graph::Form& form);

/// 1 on a rung whose target is the posterior, and so always without that path.
[[nodiscard]] Value is_cold(const Context& context);

/// Defines `sweep`, which runs `update` on each rung that does not draw from the prior, and then offers swaps. The
/// procedures `log_likelihood` and `log_density` store those, the first in the rung's row.
void define_ladder_sweep(Context& context, int update, int log_likelihood, int log_density);

/// For a count whose exact draw holds only at a power of 1. It proposes from the prior, and then that draw.
[[nodiscard]] Value move_tempered_count(ir::Writer& writer, const Target& target);

}  // namespace manychain::lower
