#include "host/compiler/lower/jumps.hpp"

#include "host/compiler/graph/known_law.hpp"
#include "host/compiler/lower/steps.hpp"
#include "kernels/samplers/jumps.hpp"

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
  std::vector<int> table{
      size, jumps.on_line, layout.unknown_rows, layout.jump_row, layout.jump_tally, layout.rows.tallies};
  for (int i = 0; i < size; ++i) {
    const Vertex node = jumps.members[i];
    if (i < jumps.on_line) {
      table.insert(table.end(), {layout.row_of[node], coordinate_on_line(context, node), 0, 0});
    } else {
      const int first = graph::finite_support(context.graph, node).value_or(graph::WholeRange{}).first;
      table.insert(table.end(), {layout.row_of[node], kernels::kOwnValue, first, jumps.choices[i - jumps.on_line]});
    }
  }
  return ir::table(std::move(table));
}

}  // namespace

void write_jumps(Context& context, ir::Writer& writer, const plan::Jumps& jumps, int log_density,
                 const Value& may_move) {
  const Value table = describe_jumps(context, jumps);
  const std::optional<int> refresh = define_refresh(context, "refresh_all");
  writer.loop(ir::call(Primitive::first_jump_stage, {table, may_move}),
              ir::call(Primitive::end_of_jump_stages, {table, may_move}), [&](ir::Writer body, const Value& stage) {
                body.run(log_density, {});
                body.run(ir::call(Primitive::run_jump_stage, {table, stage, sized(context.layout.log_density_row)}));
                if (refresh) body.run(*refresh, {});
              });
  writer.run(ir::call(Primitive::survey_if_due, {table}));
}

}  // namespace manychain::lower
