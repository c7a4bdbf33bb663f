// Names that belong to one dialect or two: aliases, and what is not supported.
#pragma once

#include <optional>
#include <string_view>

#include "host/compiler/bugs/syntax.hpp"

namespace manychain::dialects {

/// A name for something that the catalog, the library or a rule has under another, or under the same.
struct Alias {
  std::string_view name;
  bugs::Dialects dialects = 0;
};
[[nodiscard]] std::optional<Alias> find_alias(std::string_view name);

/// Throws InputError, with the reason, if the call is of something that a dialect has and manychain has not.
void check_is_supported(const bugs::Expression& call);

}  // namespace manychain::dialects
