#include "host/compiler/lower/jumps.hpp"

#include "host/compiler/graph/known_law.hpp"
#include "host/compiler/graph/values.hpp"
#include "host/compiler/lower/steps.hpp"
#include "kernels/samplers/jumps.hpp"

namespace manychain::lower {
namespace {

/// Whether the data alone keep a continuous node from going below 0.
bool is_never_negative(const Graph& graph, Vertex node) {
  const graph::Form& form = graph.form(node);
  const auto known = [&](int position) {
    const graph::Term& term = form.terms[position];
    if (term.kind == graph::Term::Kind::kLiteral) return term.number;
    if (term.kind == graph::Term::Kind::kConstant) return form.constant(graph.nodes[node].instance, term.column);
    const graph::Operand operand = term.kind == graph::Term::Kind::kOperand ? graph.parents(node)[term.column] : 0;
    return operand < 0 ? graph.constants[~operand] : kernels::kNaN;
  };
  graph::Law untruncated;
  untruncated.distribution = form.distribution;
  for (const int root : form.roots) untruncated.arguments.push_back({known(root)});
  return untruncated.lower().value_or(-1) >= 0 || (form.from != graph::kNone && known(form.from) >= 0);
}

kernels::JumpCoordinate coordinate_on_line(const Context& context, Vertex node) {
  if (context.graph.form(node).distribution->is_discrete()) return kernels::kLogOfCount;
  const int logarithms = context.layout.logarithms_of(context.graph, node);
  if (logarithms > 0) return logarithms == 2 ? kernels::kCarriedLogit : kernels::kCarriedLog;
  return is_never_negative(context.graph, node) ? kernels::kLogOfValue : kernels::kOwnValue;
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
