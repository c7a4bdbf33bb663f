#pragma once

#include "host/text/arrays.hpp"

namespace manychain::data {

/// Reads one object of numbers and nested arrays, outer index first, as Stan does. A member of any other kind keeps
/// its fault for whoever uses it. Throws InputError if the file is not such an object.
[[nodiscard]] Arrays read_json(const text::SourcePtr& source, const Names& used);

}  // namespace manychain::data
