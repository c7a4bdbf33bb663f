#pragma once

#include <cstdint>
#include <vector>

#include "host/compiler/plan/layout.hpp"
#include "host/compiler/start/inits.hpp"

namespace manychain::start {

/// The value rows of `count` dispersed starts, all of positive density. Start k lies around the initial values
/// k % inits.size(), if there are any. Throws InputError if no possible start is found.
[[nodiscard]] std::vector<std::vector<double>> find_starts(const graph::Graph& graph, const plan::Plan& plan,
                                                           const plan::Layout& layout, const std::vector<Inits>& inits,
                                                           int count, std::uint64_t seed);

}  // namespace manychain::start
