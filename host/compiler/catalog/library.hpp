// Functions and distributions that are written in the model language, as a user's own are.
#pragma once

#include "host/compiler/bugs/syntax.hpp"

namespace manychain::catalog {

[[nodiscard]] const bugs::Definitions& library();

/// Among a model's `own`, if it has any, and then in the library. Null if there is none.
[[nodiscard]] const bugs::Definition* find_definition(const bugs::Definitions* own, std::string_view name);

/// Those that a model can spell, of the distributions or else of the functions.
[[nodiscard]] std::vector<std::string_view> defined_names(const bugs::Definitions* own, bool of_distributions);

}  // namespace manychain::catalog
