// The IR's statements, which order the effects, and a whole program.
#pragma once

#include <string>
#include <vector>

#include "host/compiler/ir/value.hpp"

namespace manychain::ir {

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
  enum class Kind {
    kDo,      // runs values[0] here, for its effect
    kLet,     // binds binders[0] to values[0], computed here
    kTotal,   // binds binders[0] to a variable that starts at 0
    kAdd,     // adds values[1] to the total values[0], once for a team
    kMemory,  // binds binders[0] to the state of memory here, for reads to depend on
    kFor,     // runs blocks[0] with binders[0] from values[0] up to values[1]; a team shares it if values[2] is 1
    kSwitch,  // runs blocks[values[0]]
    kRun,     // runs a procedure with the values
    kSearch,  // runs the call values[0], whose density is values[1] after blocks[0]; binds the trial, then the result
  };

  Kind kind = Kind::kDo;
  std::vector<Value> binders;
  std::vector<Value> values;
  std::vector<Block> blocks;
  int procedure = 0;
};

/// A function of the chain and of some indices. It may run the procedures before it.
struct Procedure {
  std::string name;
  std::vector<Value> parameters;
  Block body;
  bool counts_work = false;  // whether it adds its operations to Chain::count
};

struct Program {
  /// Includes those that kernels::advance calls.
  std::vector<Procedure> procedures;
  /// The tables of kernels::FixedTable, in that order.
  std::vector<Value> fixed_tables;
};

/// Appends statements to a block, and makes their binders.
class Writer {
 public:
  Writer(Binders& binders, Block& block) : binders_(binders), block_(block) {}

  [[nodiscard]] Binders& binders() const { return binders_; }

  void run(Value effect) { block_.push_back({Statement::Kind::kDo, {}, {std::move(effect)}, {}}); }

  void run(int procedure, std::vector<Value> arguments) {
    block_.push_back({Statement::Kind::kRun, {}, std::move(arguments), {}, procedure});
  }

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
    if (!amount.is(0.0)) block_.push_back({Statement::Kind::kAdd, {}, {total, amount}, {}});
  }
  Value read_total(const Value& total) { return let(call(Primitive::team_sum, {total})); }

  Value memory() {
    Value state = binders_.make(Type::kNone);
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

  /// One of MC_SEARCHES, in `size` coordinates. `write(writer, trial)` writes the log density and returns it.
  template <class Write>
  std::vector<Value> search(Primitive sampler, std::vector<Value> arguments, int size, const Write& write) {
    const auto make_point = [&] {
      std::vector<Value> point(size);
      for (Value& coordinate : point) coordinate = binders_.make(Type::kReal);
      return point;
    };
    std::vector<Value> binders = make_point();
    Block body;
    const Value log_density = write(Writer(binders_, body), binders);
    std::vector<Value> result = make_point();
    binders.insert(binders.end(), result.begin(), result.end());
    block_.push_back({Statement::Kind::kSearch,
                      std::move(binders),
                      {call(sampler, std::move(arguments)), log_density},
                      {std::move(body)}});
    return result;
  }

 private:
  Binders& binders_;
  Block& block_;
};

}  // namespace manychain::ir
