// The rules that primitive_list.hpp names.
#pragma once

#include <vector>

#include "host/compiler/ir/value.hpp"

namespace manychain::ir {

/// What a value is a function of. For a part of a tuple those are the arguments of the tuple's call.
[[nodiscard]] const std::vector<Value>& inputs_of(const Value& value);
/// False for a value that only ever jumps.
[[nodiscard]] bool has_derivatives(const Value& value);
/// In input i, which is a real.
[[nodiscard]] Value partial(const Value& value, std::size_t i);

}  // namespace manychain::ir
