// The functions of OpenBUGS that take a `~` node for its distribution, such as cumulative(y[i], 3).
#pragma once

#include "host/compiler/graph/evaluator.hpp"

namespace manychain::graph {

constexpr auto kFunctionsOfLaws = std::to_array<std::string_view>({"cumulative", "density", "deviance", "R", "hrf"});
/// They draw nodes that have no names.
constexpr auto kReplicatingFunctions = std::to_array<std::string_view>(
    {"replicate.post", "replicate.postM", "replicate.prior", "post.p.value", "prior.p.value", "p.valueM"});

/// Nothing if the call is of none of them.
[[nodiscard]] std::optional<Shaped> call_on_node(Evaluator& evaluator, const Expression& call);

}  // namespace manychain::graph
