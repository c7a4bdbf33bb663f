// Reverse differentiation.
#pragma once

#include <functional>
#include <vector>

#include "host/compiler/ir/value.hpp"

namespace manychain::ir {

struct Adjoint {
  Value of;
  Value amount;
};

struct Reversal {
  std::vector<Adjoint> leaves;  // in a fixed order
  /// Calls that add to the adjoints of a list's elements. Each is of a function in kernels/math/list_slopes.hpp.
  std::vector<Value> effects;
};

struct Differentiation {
  std::function<bool(const Value&)> varies;  // false for whatever needs no adjoint
  std::function<bool(const Value&)> is_leaf;
  Value sink;  // for the functions of lists
};

/// Carries the seeds' adjoints back to the leaves. Masks and whole numbers have no derivative.
[[nodiscard]] Reversal reverse(const std::vector<Adjoint>& seeds, const Differentiation& how);

}  // namespace manychain::ir
