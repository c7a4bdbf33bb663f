#include <algorithm>
#include <set>

#include "host/compiler/ir/listing.hpp"

namespace manychain::ir {
namespace {

std::vector<VariableId> totals_from_outside(const Step& loop) {
  std::set<VariableId> totals;
  for_each_step(loop.blocks[0], [&](const Step& step) {
    if (step.adds_to_total()) totals.insert(step.operands[0]);
  });
  for_each_step(loop.blocks[0], [&](const Step& step) {
    if (step.kind == Step::Kind::kTotal) totals.erase(step.results[0]);
  });
  return {totals.begin(), totals.end()};
}

/// It is 0 for a pass that may take an adjoint which it has added to. Threads add only afterwards, so they cannot share
/// such a loop.
int cost_of_pass(const Step& loop) {
  constexpr int kUsualRepeats = 20;  // of the steps in a pass that has loops of its own
  int steps = 0;
  bool is_flat = true;
  bool has_added = false;
  bool reads_own_adjoint = false;
  for_each_step(loop.blocks[0], [&](const Step& step) {
    ++steps;
    is_flat = is_flat && step.runs_no_others();
    if (step.kind != Step::Kind::kCall) return;
    const PrimitiveRow& row = row_of(step.callee.primitive);
    const bool adds = row.result == Type::kNone && std::ranges::count(row.parameters, Type::kAdjoints) > 0;
    const bool takes = step.callee == Primitive::take_adjoint || (adds && row.op == Op::kMatrix);
    reads_own_adjoint = reads_own_adjoint || (takes && (has_added || !is_flat));
    has_added = has_added || adds;
  });
  return reads_own_adjoint ? 0 : steps * (is_flat ? 1 : kUsualRepeats);
}

bool is_always_in_order(const Routine& routine, const Step& loop) {
  if (loop.kind != Step::Kind::kFor) return false;
  const Variable& independent = routine.variables[loop.operands[2]];
  return independent.kind == Variable::Kind::kLiteral && independent.number == 0;
}

}  // namespace

Listing chunk_loops(Listing listing) {
  for (Routine& routine : listing.routines) {
    for_each_step(routine.body, [&](Step& step) {
      step.is_chunked = step.is_loop() && !is_always_in_order(routine, step);
      if (!step.is_chunked) return;
      step.totals = totals_from_outside(step);
      step.cost_of_pass = cost_of_pass(step);
    });
  }
  return listing;
}

}  // namespace manychain::ir
