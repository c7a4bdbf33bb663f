// A program with every value in its place: the form that is printed as C++ or assembled for the interpreter.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "host/compiler/ir/primitives.hpp"

namespace manychain::ir {

/// A position among a routine's variables.
using VariableId = int;

/// Each but a total is set in one place, and can be read in the rest of that block.
struct Variable {
  enum class Kind { kComputed, kLiteral, kTable };

  Type type = Type::kReal;
  Kind kind = Kind::kComputed;
  double number = 0;  // of a literal or a table
};

struct Step;
using Steps = std::vector<Step>;

struct Step {
  enum class Kind {
    kCall,     // has a result for each part of a tuple, and none if it is an effect
    kTotal,    // its result starts at 0
    kAdd,      // adds operands[1], times operands[2] if there is one, to the total operands[0]; once for a team
    kAddPart,  // the same in a kSum, where each thread of a team adds its own
    kFor,      // counts from operands[0] up to operands[1]; the passes may run at once if operands[2] is 1
    kSum,      // the same with a block that has no effects but on totals
    kSwitch,   // runs blocks[operands[0]]
    kRun,      // runs a routine
    kSearch,   // its last operand is the log density that the block computes
  };

  Kind kind = Kind::kCall;
  Callee callee = {};
  std::vector<VariableId> results = {};
  std::vector<VariableId> operands = {};
  std::vector<VariableId> parameters = {};  // of the block: a counter or a trial
  std::vector<Steps> blocks = {};
  int routine = 0;
  /// Of a loop: whether each chunk of its passes adds to these totals from outside as one term.
  bool is_chunked = false;
  std::vector<VariableId> totals = {};
  int cost_of_pass = 0;  // of such a loop, roughly in steps; 0 if a CPU's threads may not share its passes

  [[nodiscard]] bool adds_to_total() const { return kind == Kind::kAdd || kind == Kind::kAddPart; }
  [[nodiscard]] bool is_loop() const { return kind == Kind::kFor || kind == Kind::kSum; }
  [[nodiscard]] bool runs_no_others() const { return blocks.empty() && kind != Kind::kRun; }
};

struct Routine {
  std::string name;
  std::vector<Variable> variables;
  std::vector<VariableId> parameters;
  Steps body;
  bool counts_work = false;
};

struct Listing {
  std::vector<Routine> routines;
  /// The two buffers of kernels::Launch.
  std::vector<double> reals;
  std::vector<int> indices;
};

/// Calls `visit(step)` for each step, before those of its blocks.
template <class StepRange, class Visit>
void for_each_step(StepRange& steps, const Visit& visit) {
  for (auto& step : steps) {
    visit(step);
    for (auto& block : step.blocks) for_each_step(block, visit);
  }
}

struct Program;

/// Computes each value once, right after the innermost binder that it depends on, and adds the counting of work.
/// Throws InputError if the tables are too large to index.
[[nodiscard]] Listing schedule(const Program& program);

/// Joins a product to the one sum that uses it.
[[nodiscard]] Listing fuse_products(Listing listing);

/// Divides the loops whose passes may run at once into chunks.
[[nodiscard]] Listing chunk_loops(Listing listing);

/// Throws std::logic_error unless every operand is in scope, and has the type that its step takes.
void verify(const Listing& listing);

/// As `explain --ir` prints it.
[[nodiscard]] std::string to_string(const Listing& listing);

}  // namespace manychain::ir
