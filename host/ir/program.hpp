// The IR's statements, which order the effects, and a whole program.
#pragma once

#include <string>
#include <vector>

#include "host/ir/value.hpp"

namespace manychain::ir {

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
  enum class Kind {
    kDo,        // runs values[0] here, for its effect
    kLet,       // binds binders[0] to values[0], computed here
    kTotal,     // binds binders[0] to a variable that starts at 0
    kMemory,    // binds binders[0] to the state of memory here, for reads to depend on
    kFor,       // runs blocks[0] with binders[0] from values[0] up to values[1]; a team shares it if values[2] is 1
    kSwitch,    // runs blocks[values[0]]
    kFunction,  // binds binders[0] to a function of binders[1], which runs blocks[0] and returns values[0]
  };

  Kind kind = Kind::kDo;
  std::vector<Value> binders;
  std::vector<Value> values;
  std::vector<Block> blocks;
};

/// A function of the chain and of some indices. It may call the procedures before it by name.
struct Procedure {
  std::string name;
  std::vector<Value> parameters;
  Block body;
};

struct Program {
  /// Includes those that kernels::advance calls.
  std::vector<Procedure> procedures;
  /// The tables of kernels::FixedTable, in that order.
  std::vector<Value> fixed_tables;
  bool counts_work = false;  // whether its code adds its operations to Chain::count
};

/// Appends statements to a block, and makes their binders.
class Writer {
 public:
  Writer(Binders& binders, Block& block) : binders_(binders), block_(block) {}

  [[nodiscard]] Binders& binders() const { return binders_; }

  void run(Value effect) { block_.push_back({Statement::Kind::kDo, {}, {std::move(effect)}, {}}); }

  Value let(const Value& value) {
    Value name = binders_.make(value->type);
    block_.push_back({Statement::Kind::kLet, {name}, {value}, {}});
    return name;
  }

  /// A running sum.
  Value total() {
    Value name = binders_.make(Type::kReal);
    block_.push_back({Statement::Kind::kTotal, {name}, {}, {}});
    return name;
  }
  void add_to(const Value& total, const Value& amount) {
    if (!amount.is(0.0)) run(opaque(Type::kOpaque, "{} = {} + c.team.own({})", {total, total, amount}));
  }
  Value read_total(const Value& total) { return let(opaque(Type::kReal, "c.team.sum({})", {total})); }

  Value memory() {
    Value state = binders_.make(Type::kOpaque);
    block_.push_back({Statement::Kind::kMemory, {state}, {}, {}});
    return state;
  }

  /// `write(writer, counter)` writes the body. Where `independent` is 1, its passes may run at once, but must then add
  /// to adjoints equally often.
  template <class Write>
  void loop(const Value& begin, const Value& end, const Write& write, const Value& independent = index(0)) {
    const Value counter = binders_.make(Type::kIndex);
    loop_over(
        counter, begin, end, [&](Writer body) { write(body, counter); }, independent);
  }

  /// The body's values may not depend both on `counter` and on a later binder outside the loop.
  template <class Write>
  void loop_over(const Value& counter, const Value& begin, const Value& end, const Write& write,
                 const Value& independent) {
    Block body;
    write(Writer(binders_, body));
    block_.push_back({Statement::Kind::kFor, {counter}, {begin, end, independent}, {std::move(body)}});
  }

  /// `write(writer, i)` writes case i.
  template <class Write>
  void choose(const Value& selector, int cases, const Write& write) {
    if (cases == 1) return write(*this, 0);
    std::vector<Block> blocks(cases);
    for (int i = 0; i < cases; ++i) write(Writer(binders_, blocks[i]), i);
    block_.push_back({Statement::Kind::kSwitch, {}, {selector}, std::move(blocks)});
  }

  /// `write(writer, parameter)` writes the body and returns the result. NVRTC takes no `auto` parameter, so the
  /// type is spelt out.
  template <class Write>
  Value function(const std::string& parameter_type, const Write& write) {
    const Value parameter = binders_.make(parameter_type == "Real" ? Type::kReal : Type::kOpaque, parameter_type);
    Block body;
    Value result = write(Writer(binders_, body), parameter);
    Value name = binders_.make(Type::kOpaque);
    block_.push_back({Statement::Kind::kFunction, {name, parameter}, {std::move(result)}, {std::move(body)}});
    return name;
  }

 private:
  Binders& binders_;
  Block& block_;
};

}  // namespace manychain::ir
