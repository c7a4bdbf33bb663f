#include "host/compiler/lower/jumps.hpp"

#include "host/compiler/graph/known_law.hpp"
#include "host/compiler/lower/steps.hpp"
#include "kernels/samplers/jump_layout.hpp"

namespace manychain::lower {
namespace {

kernels::JumpCoordinate coordinate_on_line(const Context& context, Vertex node) {
  if (context.graph.form(node).distribution->is_discrete()) return kernels::kLogOfCount;
  const int logarithms = context.layout.logarithms_of(context.graph, node);
  if (logarithms > 0) return logarithms == 2 ? kernels::kCarriedLogit : kernels::kCarriedLog;
  return graph::is_never_negative(context.graph, node) ? kernels::kLogOfValue : kernels::kOwnValue;
}

/// As kernels::JumpTable has it.
Value describe_jumps(const Context& context, const plan::Jumps& jumps) {
  const plan::Layout& layout = context.layout;
  const int size = static_cast<int>(jumps.members.size());
  std::vector<int> table{size, jumps.on_line, layout.unknown_rows, layout.jump_row, layout.jump_tally};
  for (int i = 0; i < size; ++i) {
    const Vertex node = jumps.members[i];
    if (i < jumps.on_line) {
      table.insert(table.end(), {layout.row_of[node], coordinate_on_line(context, node), 0, 0});
    } else {
      const int first = graph::enumerated_support(context.graph, node).first;
      table.insert(table.end(), {layout.row_of[node], kernels::kOwnValue, first, jumps.choices[i - jumps.on_line]});
    }
  }
  return ir::table(std::move(table));
}

}  // namespace

JumpCode::JumpCode(Context& context, const plan::Jumps& jumps, int log_density, int row)
    : table_(describe_jumps(context, jumps)), refresh_(define_refresh(context)), log_density_(log_density), row_(row) {}

std::pair<Value, Value> JumpCode::stages(const Value& may_move) const {
  return {ir::call(Primitive::first_jump_stage, {table_, may_move}),
          ir::call(Primitive::end_of_jump_stages, {table_, may_move})};
}

Value JumpCode::are_due(const Value& may_move) const {
  const auto [first, end] = stages(may_move);
  std::vector<int> by_count(kernels::kJumpStages + 1, 1);
  by_count[0] = 0;
  return ir::column(ir::table(std::move(by_count)), ir::call(Primitive::subtract_indices, {end, first}));
}

void JumpCode::move(ir::Writer& writer, const Value& may_move) const {
  const auto [first, end] = stages(may_move);
  writer.loop(first, end, [&](ir::Writer body, const Value& stage) {
    body.run(log_density_, {});
    body.run(ir::call(Primitive::run_jump_stage, {table_, stage, sized(row_)}));
    if (refresh_) body.run(*refresh_, {});
  });
}

}  // namespace manychain::lower
