// The IR's expressions: immutable trees with no effects. A value belongs to no block. It knows which binders (loop
// counters, parameters, states of memory) it depends on, and is computed where the innermost of them is bound. That
// one rule hoists invariants out of loops and leaves unused values uncomputed.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace manychain::ir {

enum class Type { kReal, kMask, kIndex, kList, kOpaque };

/// The operations that some pass looks into. All others are kOther.
enum class Op {
  kLiteral,
  kBinder,
  kTable,
  kColumn,  // table[index]
  kCarry,   // a value, its log and perhaps its log1m
  kSums,    // see sums()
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
  kOther,
};

/// Data or indices that reach a kernel in a buffer, so that its source does not depend on them.
struct Table {
  Type type = Type::kIndex;
  std::vector<double> reals;
  std::vector<int> indices;
};

/// Binders are numbered as they are made, so an inner one has the larger number.
using BinderId = int;
using Evaluate = double (*)(std::span<const double>);

struct Node;
class Value;
/// The derivative of a value in one of its arguments.
using Partial = Value (*)(const Value& value, std::size_t argument);

class Value {
 public:
  using Element = Value;  // lets the list formulas in kernels/ take a Value

  Value(double literal = 0);  // NOLINT(google-explicit-constructor): formulas mix numbers with values
  explicit Value(Node node);

  const Node* operator->() const { return node_.get(); }
  [[nodiscard]] const Node* get() const { return node_.get(); }
  const Value& operator[](std::size_t argument) const;

  [[nodiscard]] bool is(Op op) const;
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
};

struct Node {
  Op op = Op::kOther;
  Type type = Type::kReal;
  std::string format;  // C++ with `{}` for each argument; `c` is the chain
  std::vector<Value> arguments;
  Evaluate evaluate = nullptr;  // on the host, with masks as 0 and 1; null if it needs a chain
  double number = 0;            // of a literal
  std::shared_ptr<const Table> table;
  bool finite = false;         // known to be a finite number in exact arithmetic
  std::vector<BinderId> free;  // ascending
  Partial partial = nullptr;   // where its Op does not tell
  OwnLog own_log = {};
  unsigned positive_arguments = 0;  // as bits; differencing must keep them positive
};

/// A node with its free binders filled in, or a literal if all its arguments are literals and it can be evaluated.
[[nodiscard]] Value make(Op op, Type type, std::string format, std::vector<Value> arguments,
                         Evaluate evaluate = nullptr, bool finite = false);

/// Whether they are made alike, of the same leaves.
[[nodiscard]] bool same(const Value& a, const Value& b);

/// The value without the logarithms that it carries.
[[nodiscard]] const Value& plain(const Value& value);

/// The same value with that rule for its derivatives.
[[nodiscard]] Value with_partial(const Value& value, Partial partial);
/// The rule of a value that only ever jumps.
[[nodiscard]] Value no_derivative(const Value& value, std::size_t argument);

/// Code that no pass looks into, such as a call of a sampler.
[[nodiscard]] Value opaque(Type type, std::string format, std::vector<Value> arguments = {});
/// `function(arguments...)`
[[nodiscard]] Value call(Type type, const std::string& function, std::vector<Value> arguments);

[[nodiscard]] Value index(int literal);
[[nodiscard]] Value truth(bool literal);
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
  /// `spelling` is its C++ type, where that must be written out.
  [[nodiscard]] Value make(Type type, std::string spelling = "");

 private:
  BinderId next_ = 0;
};

}  // namespace manychain::ir
