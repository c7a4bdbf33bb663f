// Constant folding over whole columns of data.
#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>
#include <utility>

#include "host/compiler/ir/passes.hpp"

namespace manychain::ir {
namespace {

/// What is known of a value that depends on literals and on columns of one length, all read at one index.
struct DataOnly {
  std::optional<Value> index;
  std::size_t rows = 0;
  bool costly = false;
};

bool is_costly(const Value& value) {
  constexpr std::array kCostly{Op::kCall, Op::kDivide, Op::kShare,  Op::kPower, Op::kSqrt,
                               Op::kExp,  Op::kExpm1,  Op::kIlogit, Op::kPhi};
  return value->type == Type::kReal && std::ranges::find(kCostly, value->op) != kCostly.end();
}

bool is_arithmetic(const Value& value) {
  return row_of(value->callee.primitive).evaluate != nullptr && parts_in(value->type) == 0;
}

class Folder {
 public:
  Value fold(const Value& value) {
    if (const auto found = folded_.find(value.get()); found != folded_.end()) return found->second;
    return folded_[value.get()] = rewrite(value);
  }

 private:
  Value rewrite(const Value& value) {
    const std::optional<DataOnly> data = classify(value);
    if (data && data->costly && value->type == Type::kReal)
      return column(table(compute(value, data->rows)), *data->index);
    if (!is_arithmetic(value) && !value.is(Op::kCarry)) return value;
    Node node = *value.get();
    for (Value& argument : node.arguments) argument = fold(argument);
    return Value(std::move(node));
  }

  std::optional<DataOnly> classify(const Value& value) {
    if (value.is(Op::kLiteral)) return DataOnly{};
    if (value.is(Op::kColumn) && value->type == Type::kReal) return DataOnly{value[1], value[0]->table->reals.size()};
    if (!is_arithmetic(value)) return std::nullopt;
    if (const auto found = classes_.find(value.get()); found != classes_.end()) return found->second;
    DataOnly joined{std::nullopt, 0, is_costly(value)};
    for (const Value& argument : value->arguments) {
      const std::optional<DataOnly> part = classify(argument);
      if (!part) return classes_[value.get()] = std::nullopt;
      if (!part->index) continue;
      if (joined.index && joined.index->get() != part->index->get()) return classes_[value.get()] = std::nullopt;
      joined = {part->index, part->rows, joined.costly || part->costly};
    }
    return classes_[value.get()] = joined;
  }

  /// Values are shared within a tree, so each is computed once.
  const std::vector<double>& compute(const Value& value, std::size_t rows) {
    if (value.is(Op::kColumn)) return value[0]->table->reals;
    std::vector<double>& result = computed_[value.get()];
    if (result.size() == rows) return result;
    std::vector<const std::vector<double>*> inputs;
    for (const Value& argument : value->arguments) inputs.push_back(&compute(argument, rows));
    result.assign(rows, value->number);
    std::vector<double> arguments(inputs.size());
    for (std::size_t row = 0; row < rows && !value.is(Op::kLiteral); ++row) {
      std::ranges::transform(inputs, arguments.begin(), [&](const auto* input) { return (*input)[row]; });
      result[row] = row_of(value->callee.primitive).evaluate(arguments, 0);
    }
    return result;
  }

  std::unordered_map<const Node*, Value> folded_;
  std::unordered_map<const Node*, std::optional<DataOnly>> classes_;
  std::unordered_map<const Node*, std::vector<double>> computed_;
};

}  // namespace

Value fold_data(const Value& value) { return Folder().fold(value); }

std::vector<Value> fold_data_of_all(const std::vector<Value>& values) {
  Folder folder;
  std::vector<Value> folded;
  folded.reserve(values.size());
  for (const Value& value : values) folded.push_back(folder.fold(value));
  return folded;
}

}  // namespace manychain::ir
