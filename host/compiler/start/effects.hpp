// Random effects under a vague spread. Drawn one by one, they would be scattered where a likelihood with heavy tails
// does not call them back.
#pragma once

#include <vector>

#include "host/compiler/start/state.hpp"

namespace manychain::start {

enum class Role : char {
  kOther,
  kEffect,       // of a relation whose width an unknown's prior leaves open
  kVagueSpread,  // such an unknown, if it is positive and has no children but effects
};

/// By vertex, judged at a possible state.
[[nodiscard]] std::vector<Role> find_vague_effects(Search& search, State state);

}  // namespace manychain::start
