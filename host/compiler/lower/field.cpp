#include "host/compiler/lower/field.hpp"

#include "host/compiler/graph/interpret.hpp"
#include "host/compiler/ir/gradient.hpp"
#include "host/compiler/lower/table_with_header.hpp"
#include "kernels/marginal/tables.hpp"

namespace manychain::lower {
namespace {

void add_sums(const marginalise::Field& field, TableWithHeader& table) {
  std::vector<std::vector<int>> by_multiplier(field.multipliers);
  for (int column = 0; column < field.variables(); ++column) {
    for (int cell = field.column_begins[column] + 1; cell < field.column_begins[column + 1]; ++cell) {
      const int k = field.cell_rows[cell] - field.first_multiplier;
      if (k >= 0 && k < field.multipliers) by_multiplier[k].insert(by_multiplier[k].end(), {cell, column});
    }
  }
  std::vector<int> begins{0};
  std::vector<int> sums;
  for (const std::vector<int>& own : by_multiplier) {
    sums.insert(sums.end(), own.begin(), own.end());
    begins.push_back(static_cast<int>(sums.size()) / 2);
  }
  table.add_part(kernels::FieldTable::kSumBegins, begins);
  table.add_part(kernels::FieldTable::kSums, sums);
}

}  // namespace

FieldCode::FieldCode(Context& context, const marginalise::Field& field, int first_row, int first_member)
    : context_(context), field_(field), first_row_(first_row) {
  using kernels::FieldTable;
  if (field.size() == 0) return;
  const plan::Layout& layout = context.layout;
  const auto row_of = [&](Vertex vertex) { return vertex == graph::kNone ? vertex : layout.row_of[vertex]; };
  const auto vector_row = [&](int vector) {
    return first_member == graph::kNone ? -1
                                        : layout.hmc_row + vector * plan::layout_of(context.hmc()).size + first_member;
  };
  TableWithHeader table(FieldTable::kHeaderSize);
  table.set(FieldTable::kFirstRow, first_row);
  table.set(FieldTable::kSize, field.size());
  table.set(FieldTable::kMultipliers, field.multipliers);
  table.set(FieldTable::kFirstMultiplier, field.first_multiplier);
  table.set(FieldTable::kCells, field.cells());
  table.set(FieldTable::kAdjointOffset, layout.rows.first_adjoint);
  table.set(FieldTable::kFirstCoordinate, vector_row(kernels::kCoordinates));
  table.set(FieldTable::kFirstSlope, vector_row(kernels::kCoordinateSlopes));
  table.set(FieldTable::kFirstSite, layout.field_site);
  table.set(FieldTable::kStrainTally, context.plan.hmc ? layout.hmc_tally + kernels::HmcLayout::kStrainTally : -1);
  table.set(FieldTable::kWork, field.work());
  table.add_part(FieldTable::kColumnBegins, field.column_begins);
  table.add_part(FieldTable::kCellRows, field.cell_rows);
  table.set(FieldTable::kPanels, static_cast<int>(field.update_begins.size()));
  table.add_part(FieldTable::kPanelBegins, field.panel_begins);
  table.add_part(FieldTable::kUpdateBegins, field.update_begins);
  table.add_part(FieldTable::kUpdates, field.updates);
  table.add_part(FieldTable::kProductBegins, field.product_begins);
  std::vector<double> constants;
  std::vector<int> products;
  for (const auto& [constant, factors] : field.products) {
    constants.push_back(constant);
    std::ranges::transform(factors, std::back_inserter(products), row_of);
  }
  std::vector<int> nodes;
  std::vector<int> sources;
  std::vector<int> shift_begins{0};
  std::vector<int> shifts;
  for (const marginalise::Field::Node& node : field.nodes) {
    const bool has_source = node.source != graph::kNone;
    nodes.insert(nodes.end(), {row_of(node.vertex), has_source ? -1 : node.variable});
    if (has_source) sources.insert(sources.end(), {row_of(node.source), node.variable});
    for (const auto& [variable, factor] : node.shifts) {
      shifts.insert(shifts.end(), {variable, row_of(factor.vertex)});
      constants.push_back(factor.constant);
    }
    shift_begins.push_back(static_cast<int>(shifts.size()) / 2);
  }
  table.add_part(FieldTable::kProducts, products);
  table.add_part(FieldTable::kNodes, nodes);
  const int source_count = static_cast<int>(sources.size()) / 2;
  table.set(FieldTable::kSources, source_count);
  table.add_part(FieldTable::kSourceRows, sources);
  add_sums(field, table);
  table.add_part(FieldTable::kShiftBegins, shift_begins);
  table.add_part(FieldTable::kShifts, shifts);
  table_ = table.finish();
  constants_ = ir::table(std::move(constants));
}

void FieldCode::run(ir::Writer& writer, Primitive primitive) const {
  if (field_.size() > 0) writer.run(ir::call(primitive, {table_, constants_}));
}

void FieldCode::add_log_jacobian(ir::Writer& writer, const Value& total) const {
  if (field_.size() > 0) writer.add_to(total, writer.let(ir::call(Primitive::load, {sized(first_row_)})));
}

int FieldCode::tally_of(std::size_t stand_in) const {
  return context_.layout.hmc_tally + plan::layout_of(context_.hmc()).stand_in(static_cast<int>(stand_in));
}

void FieldCode::load_stand_ins(ir::Writer& writer) const {
  using kernels::HmcLayout;
  std::vector<int> rows;
  std::vector<int> settings;
  for (std::size_t i = 0; i < field_.stand_ins.size(); ++i) {
    const marginalise::Field::StandIn& own = field_.stand_ins[i];
    rows.insert(rows.end(), {context_.layout.row_of[own.centre], context_.layout.row_of[own.precision]});
    settings.insert(settings.end(),
                    {tally_of(i) + HmcLayout::kStandInCentre, tally_of(i) + HmcLayout::kStandInPrecision});
  }
  if (rows.empty()) return;
  writer.loop(
      ir::index(0), sized(static_cast<int>(rows.size())),
      [&](ir::Writer body, const Value& i) {
        store(body, ir::column(ir::table(rows), i), ir::call(Primitive::setting, {ir::column(ir::table(settings), i)}));
      },
      sized(1));
}

void FieldCode::survey_children(ir::Writer& writer) const {
  using kernels::HmcLayout;
  const Graph& graph = context_.graph;
  std::map<int, std::map<int, std::size_t>> by_form;  // and then by instance
  for (std::size_t i = 0; i < field_.stand_ins.size(); ++i) {
    const graph::Node& child = graph.nodes[field_.stand_ins[i].child];
    by_form[child.form].emplace(child.instance, i);
  }
  for (const auto& [id, stand_ins] : by_form) {
    std::vector<int> instances;
    std::vector<int> tallies;
    std::vector<Vertex> predictors;
    for (const auto& [instance, i] : stand_ins) {
      instances.push_back(instance);
      tallies.push_back(tally_of(i));
      predictors.push_back(field_.stand_ins[i].predictor);
    }
    Columns& columns = context_.columns(id, instances);
    const Value memory = writer.memory();
    const auto survey = [&](ir::Writer body, const Value& entry) {
      const Value x = body.let(ir::plain(context_.operand_column(predictors).read(entry, memory)));
      const auto terms = graph::interpret(columns.form(), [&](const graph::Term& term) {
        if (term.kind == graph::Term::Kind::kConstant) return columns.constant(term.column, entry);
        return columns.form().operands_of(instances[0])[term.column] == predictors[0]
                   ? x
                   : columns.read(term, entry, memory);
      });
      const Value log_density =
          graph::law_of<catalog::Symbolic>(columns.form(), terms).log_density(terms[columns.form().observed]);
      const ir::Reversal reversal = ir::reverse(
          {{log_density, 1}},
          {[&](const Value& y) { return y.uses(x); }, [&](const Value& y) { return y.get() == x.get(); }, 0});
      const Value slope = reversal.leaves.empty() ? 0 : reversal.leaves[0].amount;
      const Value first = ir::column(ir::table(tallies), entry);
      const Value offset = x - ir::call(Primitive::setting, {ir::offset(first, HmcLayout::kStandInOrigin)});
      const std::array moments{offset, square(offset), slope, slope * offset};
      for (int i = 0; i < std::ssize(moments); ++i)
        body.run(ir::call(Primitive::tally, {ir::offset(first, i), moments.at(i)}));
    };
    writer.loop(ir::index(0), sized(static_cast<int>(instances.size())), survey, sized(1));
  }
}

}  // namespace manychain::lower
