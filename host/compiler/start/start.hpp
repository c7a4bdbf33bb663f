#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/compiler/plan/layout.hpp"
#include "host/compiler/start/exchangeable.hpp"
#include "host/compiler/start/inits.hpp"

namespace manychain::start {

/// They take turns.
constexpr int kKindsOfStart = 4;

struct Request {
  std::span<const Inits> inits;  // start k lies around the values k % inits.size(), if there are any
  Exchangeable exchangeable;     // each set starts in ascending order
  int count = 0;
  std::uint64_t seed = 0;
  int threads = 1;  // they do not change the result
};

/// The value rows of dispersed starts, all of positive density. Throws InputError if no possible start is found.
[[nodiscard]] std::vector<std::vector<double>> find_starts(const graph::Graph& graph, const plan::Plan& plan,
                                                           const plan::Layout& layout, const Request& request);

}  // namespace manychain::start
