// The IR's expressions: immutable, with no effects, and shared wherever they are equal. A value belongs to no block. It
// knows which binders (loop counters, parameters, states of memory) it depends on, and is computed where the innermost
// of them is bound. That one rule hoists invariants out of loops and leaves unused values uncomputed.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "host/compiler/ir/primitives.hpp"

namespace manychain::ir {

/// Data or indices that reach a kernel in a buffer, so that its source does not depend on them.
struct Table {
  Type type = Type::kIndices;
  std::vector<double> reals;
  std::vector<int> indices;
};

/// Binders are numbered as they are made, so an inner one has the larger number.
using BinderId = int;

struct Node;

class Value {
 public:
  using Element = Value;  // lets the list formulas in kernels/ take a Value

  Value(double literal = 0);  // NOLINT(google-explicit-constructor): formulas mix numbers with values
  /// The one that exists, if that is equal. Binders and tables equal only themselves.
  explicit Value(Node node);

  const Node* operator->() const { return node_.get(); }
  [[nodiscard]] const Node* get() const { return node_.get(); }
  const Value& operator[](std::size_t argument) const;

  [[nodiscard]] bool is(Op op) const;
  [[nodiscard]] bool is(Primitive primitive) const;
  [[nodiscard]] bool is(double literal) const;
  [[nodiscard]] bool uses(const Value& binder) const;
  /// Whether it uses `binder` or any made after it, apart from `except` if that is not null.
  [[nodiscard]] bool uses_from(const Value& binder, const Value* except) const;

 private:
  std::shared_ptr<const Node> node_;
};

struct ByNode {
  bool operator()(const Value& a, const Value& b) const { return std::less{}(a.get(), b.get()); }
};
/// Its keys are told apart by identity. It holds them, so no later value can take the address of one.
using ValueMap = std::map<Value, Value, ByNode>;

/// What is known of the logarithm of a value from how that was made.
struct OwnLog {
  enum Extent : char { kNone, kSomeFactors, kAllFactors };
  Extent extent = kNone;        // kAllFactors costs next to nothing
  bool is_nonnegative = false;  // or NaN
  bool is_clamped = false;      // the value may stand for a far smaller one

  bool operator==(const OwnLog&) const = default;
};

struct Node {
  Op op = Op::kLiteral;
  Type type = Type::kReal;
  Callee callee = {};
  std::vector<Value> arguments = {};
  double number = 0;  // of a literal, or the position of a part
  std::shared_ptr<const Table> table = nullptr;
  bool finite = false;              // known to be a finite number in exact arithmetic
  std::vector<BinderId> free = {};  // ascending
  OwnLog own_log = {};
};

/// A literal if all its arguments are literals and the host can evaluate it.
[[nodiscard]] Value call(Callee callee, std::vector<Value> arguments, bool finite = false);
/// A node that is no call, with its free binders filled in.
[[nodiscard]] Node structure(Op op, Type type, std::vector<Value> arguments);
/// One of the reals of a tuple.
[[nodiscard]] Value part(const Value& tuple, int position);

/// Whether they are made alike, of the same leaves.
[[nodiscard]] bool same(const Value& a, const Value& b);

/// The value without the logarithms that it carries.
[[nodiscard]] const Value& plain(const Value& value);

[[nodiscard]] Value index(int literal);
[[nodiscard]] Value truth(bool literal);
[[nodiscard]] Value offset(const Value& index, const Value& by);
[[nodiscard]] Value offset(const Value& index, int by);

[[nodiscard]] Value table(std::vector<double> reals);
[[nodiscard]] Value table(std::vector<int> indices);
[[nodiscard]] Value column(const Value& table, const Value& index);

/// The same value, known to depend on `binder` too. A read of memory depends so on the last write.
[[nodiscard]] Value after(const Value& binder, const Value& value, bool finite = false);

/// The sum of each term over `counter` from `begin` up to `end`, all in one loop.
[[nodiscard]] std::vector<Value> sums(const Value& counter, const Value& begin, const Value& end,
                                      const std::vector<Value>& terms);

class Binders {
 public:
  [[nodiscard]] Value make(Type type);

 private:
  BinderId next_ = 0;
};

}  // namespace manychain::ir
