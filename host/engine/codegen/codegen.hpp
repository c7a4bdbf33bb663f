#pragma once

#include <string>

#include "host/compiler/ir/listing.hpp"

namespace manychain::codegen {

/// One C++ source for both back ends. No name or text from a model reaches it, and no size or datum.
[[nodiscard]] std::string generate(const ir::Listing& listing);

/// The same source with a warp for each chain.
[[nodiscard]] std::string for_teams(const std::string& source);

}  // namespace manychain::codegen
