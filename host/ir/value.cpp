#include "host/ir/value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

namespace manychain::ir {
namespace {

Node literal(Type type, double number) {
  Node node;
  node.op = Op::kLiteral;
  node.type = type;
  node.number = number;
  node.finite = std::isfinite(number);
  node.own_log.is_nonnegative = number >= 0;
  return node;
}

void add_free(std::vector<BinderId>& free, const Value& value) {
  std::vector<BinderId> merged;
  std::ranges::set_union(free, value->free, std::back_inserter(merged));
  free = std::move(merged);
}

OwnLog own_log_of(Op op, const std::vector<Value>& arguments) {
  if (op == Op::kExp) return {OwnLog::kAllFactors, true};
  if (op == Op::kIlogit || op == Op::kPhi) return {OwnLog::kNone, true};
  if (op == Op::kPower || op == Op::kShare) return {OwnLog::kSomeFactors};
  if (op == Op::kRemainder) return arguments[0]->own_log;
  if (op == Op::kSquare || op == Op::kSqrt)
    return {arguments[0]->own_log.extent, true, arguments[0]->own_log.is_clamped};
  const bool is_factored = op == Op::kMultiply || op == Op::kWeighted || op == Op::kProduct || op == Op::kDivide;
  if (!is_factored && op != Op::kAdd) return {};

  const OwnLog& a = arguments[0]->own_log;
  const OwnLog& b = arguments[1]->own_log;
  OwnLog result{OwnLog::kNone, a.is_nonnegative && b.is_nonnegative};
  if (a.extent == OwnLog::kNone && b.extent == OwnLog::kNone) return result;
  // The logarithms of data are taken beforehand.
  const auto is_free = [](const Value& x) {
    return x->own_log.extent == OwnLog::kAllFactors || x.is(Op::kLiteral) || x.is(Op::kColumn);
  };
  if (is_factored) {
    result.extent = is_free(arguments[0]) && is_free(arguments[1]) ? OwnLog::kAllFactors : OwnLog::kSomeFactors;
    result.is_clamped = a.is_clamped || b.is_clamped;
  } else if (a.is_clamped && b.is_clamped) {
    result = {OwnLog::kSomeFactors, result.is_nonnegative, true};
  }
  return result;
}

Value table_value(Table contents) {
  Node node;
  node.op = Op::kTable;
  node.type = Type::kOpaque;
  node.finite = std::ranges::all_of(contents.reals, [](double x) { return std::isfinite(x); });
  node.table = std::make_shared<const Table>(std::move(contents));
  return Value(std::move(node));
}

}  // namespace

Value::Value(double literal) : Value(ir::literal(Type::kReal, literal)) {}
Value::Value(Node node) : node_(std::make_shared<const Node>(std::move(node))) {}

const Value& Value::operator[](std::size_t argument) const { return node_->arguments.at(argument); }
bool Value::is(Op op) const { return node_->op == op; }
bool Value::is(double literal) const { return is(Op::kLiteral) && node_->number == literal; }
bool Value::uses(const Value& binder) const { return std::ranges::binary_search(node_->free, binder->free.at(0)); }

bool Value::uses_from(const Value& binder, const Value* except) const {
  return std::ranges::any_of(node_->free, [&](BinderId id) {
    return id >= binder->free.at(0) && (except == nullptr || id != (*except)->free.at(0));
  });
}

Value make(Op op, Type type, std::string format, std::vector<Value> arguments, Evaluate evaluate, bool finite) {
  if (evaluate != nullptr && std::ranges::all_of(arguments, [](const Value& x) { return x.is(Op::kLiteral); })) {
    std::vector<double> numbers;
    std::ranges::transform(arguments, std::back_inserter(numbers), [](const Value& x) { return x->number; });
    return Value(literal(type, evaluate(numbers)));
  }
  Node node{op, type, std::move(format), std::move(arguments), evaluate, 0, nullptr, finite, {}};
  for (const Value& argument : node.arguments) add_free(node.free, argument);
  node.own_log = own_log_of(op, node.arguments);
  return Value(std::move(node));
}

bool same(const Value& a, const Value& b) {
  if (a.get() == b.get()) return true;
  if (a->op != b->op || a->type != b->type || a->format != b->format || a->free != b->free) return false;
  if (a.is(Op::kTable)) return a->table->reals == b->table->reals && a->table->indices == b->table->indices;
  if (a.is(Op::kLiteral)) return a->number == b->number || (std::isnan(a->number) && std::isnan(b->number));
  // The other arguments of these follow from the first, or the first two.
  if (a.is(Op::kCarry) || a.is(Op::kComplement)) return same(a[0], b[0]);
  if (a.is(Op::kDivide) || a.is(Op::kShare)) return same(a[0], b[0]) && same(a[1], b[1]);
  return std::ranges::equal(a->arguments, b->arguments, same);
}

const Value& plain(const Value& value) { return value.is(Op::kCarry) ? plain(value[0]) : value; }

Value with_partial(const Value& value, Partial partial) {
  Node node = *value.get();
  node.partial = partial;
  return Value(std::move(node));
}

Value no_derivative(const Value& /*value*/, std::size_t /*argument*/) { return 0; }

Value opaque(Type type, std::string format, std::vector<Value> arguments) {
  return make(Op::kOther, type, std::move(format), std::move(arguments));
}

Value call(Type type, const std::string& function, std::vector<Value> arguments) {
  const std::vector<std::string_view> holes(arguments.size(), "{}");
  return opaque(type, fmt::format("{}({})", function, fmt::join(holes, ", ")), std::move(arguments));
}

Value index(int literal) { return Value(ir::literal(Type::kIndex, literal)); }
Value truth(bool literal) { return Value(ir::literal(Type::kMask, literal ? 1 : 0)); }

Value offset(const Value& index, int by) {
  if (by == 0) return index;
  return make(Op::kOther, Type::kIndex, "{} + {}", {index, ir::index(by)}, [](auto x) { return x[0] + x[1]; });
}

Value table(std::vector<double> reals) { return table_value({Type::kReal, std::move(reals), {}}); }
Value table(std::vector<int> indices) { return table_value({Type::kIndex, {}, std::move(indices)}); }

Value column(const Value& table, const Value& index) {
  const Type type = table->table->type;
  return make(Op::kColumn, type, type == Type::kReal ? "Real({}[{}])" : "{}[{}]", {table, index}, nullptr,
              table->finite);
}

Value after(const Value& binder, const Value& value, bool finite) {
  Node node = *value.get();
  add_free(node.free, binder);
  node.finite = finite;
  return Value(std::move(node));
}

std::vector<Value> sums(const Value& counter, const Value& begin, const Value& end, const std::vector<Value>& terms) {
  std::vector<Value> arguments{counter, begin, end};
  arguments.insert(arguments.end(), terms.begin(), terms.end());
  Node node = *make(Op::kSums, Type::kOpaque, "", std::move(arguments)).get();
  std::erase(node.free, counter->free.at(0));
  const Value loop(std::move(node));
  std::vector<Value> results;
  for (std::size_t i = 0; i < terms.size(); ++i)
    results.push_back(opaque(Type::kReal, fmt::format("{{}}[{}]", i), {loop}));
  return results;
}

Value Binders::make(Type type, std::string spelling) {
  Node node;
  node.format = std::move(spelling);
  node.op = Op::kBinder;
  node.type = type;
  node.finite = true;
  node.free = {next_++};
  return Value(std::move(node));
}

}  // namespace manychain::ir
