// The words for an improper posterior.
#pragma once

#include <string>

#include "host/compiler/propriety/cone.hpp"
#include "host/compiler/propriety/rays.hpp"

namespace manychain::propriety {

/// An unknown as a message names it.
[[nodiscard]] std::string name_in_message(const graph::Graph& graph, Vertex node);

/// These throw InputError. `where` says at which values of the other unknowns, if those were chosen.
[[noreturn]] void refuse(const graph::Graph& graph, const Predictors& predictors, const OpenDirection& open,
                         const std::string& where);
[[noreturn]] void refuse(const graph::Graph& graph, const OpenRay& open, const std::string& where);

}  // namespace manychain::propriety
