// Prints a listing as C++.
#pragma once

#include <string>

#include "host/compiler/ir/listing.hpp"

namespace manychain::codegen {

/// One C++ source for both back ends. No name or text from a model reaches it, and no size or datum.
[[nodiscard]] std::string generate(const ir::Listing& listing);

/// Whether it has much code and many loops of its own.
[[nodiscard]] bool is_procedure(ir::Primitive primitive);

/// Where a routine reads the sizes and the addresses of its tables. At the top they would all take a GPU's registers.
enum class Constants { kAtTheTop, kWhereUsed };

/// As a static member of `Model`.
[[nodiscard]] std::string print_routine(const ir::Listing& listing, const ir::Routine& routine, Constants constants);

}  // namespace manychain::codegen
