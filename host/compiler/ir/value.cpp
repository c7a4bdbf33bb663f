#include "host/compiler/ir/value.hpp"

#include <algorithm>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <optional>
#include <unordered_map>

#include "host/system/thread.hpp"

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

std::string_view bytes_of(const Table& table) {
  if (table.type == Type::kReals)
    return {reinterpret_cast<const char*>(table.reals.data()), table.reals.size() * sizeof(double)};
  return {reinterpret_cast<const char*>(table.indices.data()), table.indices.size() * sizeof(int)};
}

/// A column of data recurs in each update that reads it, so long tables that are equal share their memory.
std::shared_ptr<const Table> shared_table(Table contents) {
  constexpr std::size_t kLeastBytes = 4096;
  if (bytes_of(contents).size() < kLeastBytes) return std::make_shared<const Table>(std::move(contents));
  auto& tables = system::per_thread<std::unordered_map<std::size_t, std::weak_ptr<const Table>>>();  // by their hashes
  if (tables.size() >= tables.bucket_count())
    std::erase_if(tables, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<const Table>& known = tables[std::hash<std::string_view>{}(bytes_of(contents))];
  std::shared_ptr<const Table> table = known.lock();
  if (!table || table->type != contents.type || bytes_of(*table) != bytes_of(contents))
    known = table = std::make_shared<const Table>(std::move(contents));
  return table;
}

Value table_value(Table contents) {
  Node node;
  node.op = Op::kTable;
  node.type = contents.type;
  node.finite = std::ranges::all_of(contents.reals, [](double x) { return std::isfinite(x); });
  node.table = shared_table(std::move(contents));
  return Value(std::move(node));
}

bool are_equal(const Node& a, const Node& b) {
  return a.op == b.op && a.type == b.type && a.callee == b.callee && a.finite == b.finite && a.own_log == b.own_log &&
         std::bit_cast<std::uint64_t>(a.number) == std::bit_cast<std::uint64_t>(b.number) && a.free == b.free &&
         std::ranges::equal(a.arguments, b.arguments, {}, &Value::get, &Value::get);
}

/// Hash-consing of the nodes that this thread has made. It keeps none alive.
class SharedNodes {
 public:
  std::shared_ptr<const Node> find_or_add(Node node) {
    std::size_t hash = boost::hash_range(node.free.begin(), node.free.end());
    boost::hash_combine(hash, node.callee.primitive);
    boost::hash_combine(hash, node.number);
    for (const Value& argument : node.arguments) boost::hash_combine(hash, argument.get());
    for (auto [entry, end] = nodes_.equal_range(hash); entry != end;) {
      std::shared_ptr<const Node> known = entry->second.lock();
      if (known && are_equal(*known, node)) return known;
      entry = known ? std::next(entry) : nodes_.erase(entry);
    }
    if (nodes_.size() >= sweep_at_) {
      std::erase_if(nodes_, [](const auto& entry) { return entry.second.expired(); });
      sweep_at_ = std::max(kFirstSweep, 2 * nodes_.size());
    }
    auto added = std::make_shared<const Node>(std::move(node));
    nodes_.emplace(hash, added);
    return added;
  }

 private:
  static constexpr std::size_t kFirstSweep = 1024;

  std::unordered_multimap<std::size_t, std::weak_ptr<const Node>> nodes_;
  std::size_t sweep_at_ = kFirstSweep;
};

std::shared_ptr<const Node> shared(Node node) {
  if (node.op == Op::kBinder || node.op == Op::kTable) return std::make_shared<const Node>(std::move(node));
  return system::per_thread<SharedNodes>().find_or_add(std::move(node));
}

std::optional<double> evaluated(Callee callee, const std::vector<Value>& arguments, int part) {
  const auto evaluate = row_of(callee.primitive).evaluate;
  if (evaluate == nullptr || !std::ranges::all_of(arguments, [](const Value& x) { return x.is(Op::kLiteral); }))
    return std::nullopt;
  std::vector<double> numbers;
  std::ranges::transform(arguments, std::back_inserter(numbers), [](const Value& x) { return x->number; });
  return evaluate(numbers, part);
}

}  // namespace

Value::Value(double literal) : Value(ir::literal(Type::kReal, literal)) {}
Value::Value(Node node) : node_(shared(std::move(node))) {}

const Value& Value::operator[](std::size_t argument) const { return node_->arguments.at(argument); }
bool Value::is(Op op) const { return node_->op == op; }
bool Value::is(Primitive primitive) const { return node_->callee.primitive == primitive; }
bool Value::is(double literal) const { return is(Op::kLiteral) && node_->number == literal; }
bool Value::uses(const Value& binder) const { return std::ranges::binary_search(node_->free, binder->free.at(0)); }

bool Value::uses_from(const Value& binder, const Value* except) const {
  return std::ranges::any_of(node_->free, [&](BinderId id) {
    return id >= binder->free.at(0) && (except == nullptr || id != (*except)->free.at(0));
  });
}

Node structure(Op op, Type type, std::vector<Value> arguments) {
  Node node{op, type, {}, std::move(arguments)};
  for (const Value& argument : node.arguments) add_free(node.free, argument);
  return node;
}

Value call(Callee callee, std::vector<Value> arguments, bool finite) {
  const PrimitiveRow& row = row_of(callee.primitive);
  if (parts_in(row.result) == 0) {
    if (const std::optional<double> number = evaluated(callee, arguments, 0))
      return Value(literal(row.result, *number));
  }
  Node node = structure(row.op, row.result, std::move(arguments));
  node.callee = callee;
  node.finite = finite;
  node.own_log = own_log_of(row.op, node.arguments);
  return Value(std::move(node));
}

Value part(const Value& tuple, int position) {
  if (const std::optional<double> number = evaluated(tuple->callee, tuple->arguments, position)) return *number;
  Node node = structure(Op::kPart, Type::kReal, {tuple});
  node.number = position;
  return Value(std::move(node));
}

bool same(const Value& a, const Value& b) {
  if (a.get() == b.get()) return true;
  if (a->op != b->op || a->type != b->type || a->callee != b->callee || a->free != b->free) return false;
  if (a.is(Op::kTable)) return a->table->reals == b->table->reals && a->table->indices == b->table->indices;
  if (a.is(Op::kLiteral)) return a->number == b->number || (std::isnan(a->number) && std::isnan(b->number));
  if (a->number != b->number) return false;
  // The other arguments of these follow from the first, or the first two.
  if (a.is(Op::kCarry) || a.is(Op::kComplement)) return same(a[0], b[0]);
  if (a.is(Op::kDivide) || a.is(Op::kShare)) return same(a[0], b[0]) && same(a[1], b[1]);
  return std::ranges::equal(a->arguments, b->arguments, same);
}

const Value& plain(const Value& value) { return value.is(Op::kCarry) ? plain(value[0]) : value; }

Value index(int literal) { return Value(ir::literal(Type::kIndex, literal)); }
Value truth(bool literal) { return Value(ir::literal(Type::kMask, literal ? 1 : 0)); }

Value offset(const Value& index, const Value& by) {
  return by.is(0.0) ? index : call(Primitive::add_indices, {index, by});
}
Value offset(const Value& index, int by) { return offset(index, ir::index(by)); }

Value table(std::vector<double> reals) { return table_value({Type::kReals, std::move(reals), {}}); }
Value table(std::vector<int> indices) { return table_value({Type::kIndices, {}, std::move(indices)}); }

Value column(const Value& table, const Value& index) {
  return call(table->type == Type::kReals ? Primitive::real_at : Primitive::index_at, {table, index}, table->finite);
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
  Node node = structure(Op::kSums, Type::kNone, std::move(arguments));
  std::erase(node.free, counter->free.at(0));
  const Value loop(std::move(node));
  std::vector<Value> results;
  results.reserve(terms.size());
  for (int i = 0; i < std::ssize(terms); ++i) results.push_back(part(loop, i));
  return results;
}

Value Binders::make(Type type) {
  Node node;
  node.op = Op::kBinder;
  node.type = type;
  node.finite = true;
  node.free = {next_++};
  return Value(std::move(node));
}

}  // namespace manychain::ir
