// The rows of primitive_list.hpp as a table.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/compiler/ir/distribution_list.hpp"
#include "host/compiler/ir/primitive_list.hpp"

namespace manychain::ir {

/// What passes see of a value. All from kColumn on are calls of primitives.
enum class Op {
  kLiteral,
  kBinder,
  kTable,
  kCarry,   // a value, its log and perhaps its log1m
  kSums,    // see sums()
  kPart,    // of a tuple or of sums
  kColumn,  // table[index]
  kAdd,
  kSubtract,
  kNegate,
  kMultiply,
  kWeighted,    // a product that is 0 if its first factor is
  kProduct,     // a product that is 0 if either factor is
  kDivide,      // of its first two arguments
  kShare,       // a / (a + b), of its first two arguments
  kComplement,  // 1 less its first argument
  kRemainder,   // its argument, but for round-off below 0
  kPower,
  kSquare,
  kSqrt,
  kInverseRoot,
  kExp,
  kExpm1,
  kIlogit,
  kPhi,
  kAbs,
  kSelect,
  kAnd,
  kListSum,
  kListDot,
  kListAt,
  kMatrix,
  kCall,  // of a primitive that no pass looks into
};

struct PrimitiveRow {
  std::string_view name;
  Type result = Type::kNone;
  std::vector<Type> parameters;
  Op op = Op::kCall;
  int cost = 0;
  /// On the host, with masks as 0 and 1. Null if it needs a chain.
  double (*evaluate)(std::span<const double> arguments, int part) = nullptr;
  Primitive derivative = Primitive::kNone;  // the `_adjoint` of a function of lists, or the `_slope` of a series
};

[[nodiscard]] const PrimitiveRow& row_of(Primitive primitive);

/// A primitive, with its distribution if it is one of MC_VARIATES.
struct Callee {
  Primitive primitive = Primitive::kNone;
  DistributionId distribution = DistributionId::kNone;

  Callee() = default;
  Callee(Primitive which, DistributionId of = DistributionId::kNone)  // NOLINT(google-explicit-constructor)
      : primitive(which), distribution(of) {}
  auto operator<=>(const Callee&) const = default;  // NOLINT(modernize-use-nullptr): it takes 0 for a pointer

  /// As `draw_checked<Gamma>`.
  [[nodiscard]] std::string name() const;
  /// With the distribution's, but without the chain and the density.
  [[nodiscard]] std::vector<Type> argument_types() const;
};

[[nodiscard]] constexpr bool is_view(Type type) {
  return type == Type::kList || type == Type::kStream || type == Type::kTuner || type == Type::kAdjoints;
}
/// How many reals a tuple has, and otherwise 0.
[[nodiscard]] constexpr int parts_in(Type type) { return type == Type::kTwo ? 2 : type == Type::kThree ? 3 : 0; }
[[nodiscard]] std::string_view name_of(Type type);

}  // namespace manychain::ir
