// The functions that take whole arrays and give one.
#pragma once

#include "host/compiler/catalog/call.hpp"

namespace manychain::catalog {

struct ArrayFunction {
  static constexpr int kAny = -1;

  std::string_view name;
  int arguments = kAny;
  Shaped (*evaluate)(Call&) = nullptr;
};

[[nodiscard]] std::span<const ArrayFunction> array_functions();
/// Null if there is none.
[[nodiscard]] const ArrayFunction* find_array_function(std::string_view name);

/// All its elements, of which none is a literal, since each of those would need a form of its own.
[[nodiscard]] Shaped as_vector(Shaped array);

}  // namespace manychain::catalog
