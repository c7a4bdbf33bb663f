// Exact draws from a target's conditional. Each function writes its code and returns the new value.
#pragma once

#include "host/compiler/lower/target.hpp"

namespace manychain::lower {

/// From the family of the group, without regard to the node's bounds. It is NaN where the statistics overflow, as they
/// may far from the posterior, or give no proper distribution.
[[nodiscard]] Value draw_conjugate(ir::Writer& writer, const Target& target);
[[nodiscard]] Value draw_enumerated(ir::Writer& writer, const Target& target);
/// All members, by enumeration of their joint states.
[[nodiscard]] std::vector<Value> draw_tied(ir::Writer& writer, const Target& target);
/// Of a count whose one child is binomial with that size.
[[nodiscard]] Value draw_thinned(ir::Writer& writer, const Target& target);
/// Of a node whose one child is a dinterval.
[[nodiscard]] Value draw_censored(ir::Writer& writer, const Target& target);

/// What `draw_conjugate` draws from.
[[nodiscard]] catalog::Statistics conjugate_statistics(ir::Writer& writer, const Target& target);

/// The first value of an enumerated target, and how many it has.
[[nodiscard]] std::pair<Value, Value> enumerated_values(const Graph& graph, const plan::Group& group,
                                                        const Value& target, int member = 0);
/// The prior of a censored target, truncated to the interval that its child shows.
[[nodiscard]] catalog::Law<catalog::Symbolic> censored_law(const Graph& graph, const plan::Group& group,
                                                           catalog::Law<catalog::Symbolic> prior, const Factor& child);

}  // namespace manychain::lower
