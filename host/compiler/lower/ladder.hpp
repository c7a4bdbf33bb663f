// What the path from the prior adds to a program.
#pragma once

#include <optional>

#include "host/compiler/lower/marginal.hpp"
#include "host/compiler/lower/target.hpp"
#include "kernels/samplers/rung_layout.hpp"

namespace manychain::lower {

/// That which the factors of a form take, if any.
[[nodiscard]] std::optional<Value> power_of(const Context& context, const graph::Form& form);

/// 1 on a rung whose target is the posterior, and always where the updates take no power.
[[nodiscard]] Value is_cold(const Context& context);

/// Procedures. The last two store their sums, in the row of the log density and in the rung's own.
struct RungCode {
  int update = 0;
  int log_prior = 0;
  int log_likelihood = 0;
};

/// Defines `sweep`, which updates each rung or draws it from the prior, and then offers swaps.
void define_ladder_sweep(Context& context, const MarginalCode& marginal, const RungCode& code);

/// For a count whose exact draw holds only at a power of 1. It proposes from the prior, and then that draw.
[[nodiscard]] Value move_tempered_count(ir::Writer& writer, const Target& target);

}  // namespace manychain::lower
