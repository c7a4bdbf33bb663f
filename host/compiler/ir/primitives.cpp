#include "host/compiler/ir/primitives.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "kernels/math/beta_binomial.hpp"
#include "kernels/math/extremes.hpp"
#include "kernels/math/hypergeometric.hpp"
#include "kernels/math/noncentral.hpp"
#include "kernels/math/operators.hpp"

namespace manychain::ir {
namespace types {
namespace {

double from_number(R /*type*/, double x) { return x; }
bool from_number(Mask /*type*/, double x) { return x != 0; }
int from_number(Index /*type*/, double x) { return static_cast<int>(x); }

double to_number(double x, int /*part*/) { return x; }
double to_number(const kernels::Tails<double>& tails, int part) { return part == 0 ? tails.below : tails.above; }

template <class Signature>
struct Rows;

template <class Result, class... Arguments>
struct Rows<Result(Arguments...)> {
  static std::vector<Type> parameters() { return {Arguments::kType...}; }
  static PrimitiveRow plain(std::string_view name, Op op, int cost, Primitive derivative = Primitive::kNone) {
    return {name, Result::kType, parameters(), op, cost, nullptr, derivative};
  }

  template <class Kernel>
  static PrimitiveRow evaluable(std::string_view name, Op op, int cost, Kernel /*kernel*/,
                                Primitive derivative = Primitive::kNone) {
    PrimitiveRow row = plain(name, op, cost, derivative);
    row.evaluate = [](std::span<const double> numbers, int part) {
      return to_number(apply<Kernel>(numbers, std::index_sequence_for<Arguments...>()), part);
    };
    return row;
  }

  template <class Kernel, std::size_t... I>
  static auto apply(std::span<const double> numbers, std::index_sequence<I...> /*positions*/) {
    return Kernel{}(from_number(Arguments{}, numbers[I])...);
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses): a signature is a type
#define MC_EVALUABLE(name, signature, op, cost, rule) \
  Rows<signature>::evaluable(#name, Op::op, cost, [](auto... x) { return kernels::name(x...); }),
#define MC_WITH_SLOPE(name, signature, op, cost, rule) \
  Rows<signature>::evaluable(                          \
      #name, Op::op, cost, [](auto... x) { return kernels::name(x...); }, Primitive::name##_slope),
#define MC_SLOPE(name, signature, op, cost, rule) \
  Rows<SlopeOf<signature>>::plain(#name "_slope", Op::kCall, 2 * (cost)),
#define MC_PLAIN(name, signature, op, cost, rule) Rows<signature>::plain(#name, Op::op, cost),
#define MC_WITH_ADJOINT(name, signature, op, cost, rule) \
  Rows<signature>::plain(#name, Op::op, cost, Primitive::name##_adjoint),
#define MC_ADJOINT(name, signature, op, cost, rule) \
  Rows<AdjointOf<signature>>::plain(#name "_adjoint", Op::kCall, cost),
#define MC_DISTRIBUTION(type, signature, ...) Rows<signature>::plain(#type, Op::kCall, 0),
// NOLINTEND(bugprone-macro-parentheses)

const std::vector<PrimitiveRow>& primitive_rows() {
  static const std::vector<PrimitiveRow> rows{
      MC_ARITHMETIC(MC_EVALUABLE) MC_SERIES(MC_WITH_SLOPE) MC_SMOOTH_LIST_FUNCTIONS(MC_WITH_ADJOINT)
          MC_PLAIN_PRIMITIVES(MC_PLAIN) MC_SMOOTH_LIST_FUNCTIONS(MC_ADJOINT) MC_SERIES(MC_SLOPE) PrimitiveRow{}};
  return rows;
}

const PrimitiveRow& distribution_row(DistributionId id) {
  static const std::vector<PrimitiveRow> rows{MC_DISTRIBUTIONS(MC_DISTRIBUTION) PrimitiveRow{}};
  return rows[static_cast<std::size_t>(id)];
}

#undef MC_EVALUABLE
#undef MC_WITH_SLOPE
#undef MC_SLOPE
#undef MC_PLAIN
#undef MC_WITH_ADJOINT
#undef MC_ADJOINT
#undef MC_DISTRIBUTION

}  // namespace
}  // namespace types

const PrimitiveRow& row_of(Primitive primitive) { return types::primitive_rows()[static_cast<std::size_t>(primitive)]; }

std::string Callee::name() const {
  if (distribution == DistributionId::kNone) return std::string(row_of(primitive).name);
  return fmt::format("{}<{}>", row_of(primitive).name, types::distribution_row(distribution).name);
}

std::vector<Type> Callee::argument_types() const {
  std::vector<Type> all = row_of(primitive).parameters;
  std::erase_if(all, [](Type type) { return type == Type::kChain || type == Type::kDensity; });
  const std::vector<Type>& parameters = types::distribution_row(distribution).parameters;
  all.insert(all.end(), parameters.begin(), parameters.end());
  return all;
}

std::string_view name_of(Type type) {
  constexpr std::array kNames{"real",  "mask",    "index", "list",  "stream", "tuner",   "adjoints",
                              "reals", "indices", "two",   "three", "chain",  "density", "none"};
  return kNames.at(static_cast<std::size_t>(type));
}

}  // namespace manychain::ir
