#include "host/engine/interpret/liveness.hpp"

#include <algorithm>

namespace manychain::interpret {

using ir::Primitive;
using ir::Step;
using ir::Variable;
using ir::VariableId;

Liveness::Liveness(const ir::Listing& listing, const ir::Routine& routine)
    : listing_(listing),
      routine_(routine),
      constants_(routine.variables.size()),
      definitions_(routine.variables.size()),
      stands_for_(routine.variables.size()),
      is_used_(routine.variables.size()),
      depths_(routine.variables.size()),
      last_uses_(routine.variables.size()) {
  for (VariableId id = 0; id < std::ssize(constants_); ++id) {
    stands_for_[id] = {id};
    if (routine.variables[id].kind == Variable::Kind::kLiteral) constants_[id] = routine.variables[id].number;
  }
  ir::for_each_step(routine.body, [&](const Step& step) { simplify(step); });
  find_uses(routine.body);
  walk(routine.body);
  for (VariableId id = 0; id < std::ssize(last_uses_); ++id) {
    if (last_uses_[id] != nullptr) dying_[last_uses_[id]].push_back(id);
  }
}

void Liveness::simplify(const Step& step) {
  if (step.kind != Step::Kind::kCall || step.results.size() != 1) return;
  const VariableId result = step.results[0];
  const ir::PrimitiveRow& row = row_of(step.callee.primitive);
  definitions_[result] = &step;
  if (is_view(row.result) || step.callee == Primitive::team_sum) stands_for_[result] = operands_of(step);
  if (row.result != ir::Type::kIndex || !constants_[step.operands.back()]) return;
  const double last = constants_[step.operands.back()].value_or(0);
  if (step.callee == Primitive::index_at) {
    const auto table = static_cast<std::size_t>(routine_.variables[step.operands[0]].number);
    const auto position = static_cast<std::size_t>(listing_.indices[table] + last);
    if (position < listing_.indices.size()) constants_[result] = listing_.indices[position];
  } else if (const std::optional<double> first = constants_[step.operands[0]]; first && row.evaluate != nullptr) {
    constants_[result] = row.evaluate(std::vector{*first, last}, 0);
  }
}

bool Liveness::is_elided(const Step& step) const {
  if (step.kind != Step::Kind::kCall || step.results.size() != 1) return false;
  const VariableId result = step.results[0];
  const bool has_effect = step.callee == Primitive::take_adjoint || step.callee == Primitive::sweep_hmc ||
                          step.callee == Primitive::accept_or_reject;
  return !has_effect && !is_used_[result];
}

std::optional<TableLoad> Liveness::as_table_load(const Step& step) const {
  if (step.callee != Primitive::load) return std::nullopt;
  const Step* row = definitions_[step.operands[0]];
  double shift = 0;
  if (row != nullptr && row->callee == Primitive::add_indices && constants_[row->operands[1]]) {
    shift = constants_[row->operands[1]].value_or(0);
    row = definitions_[row->operands[0]];
  }
  if (row == nullptr || row->callee != Primitive::index_at || constants_[row->results[0]]) return std::nullopt;
  return TableLoad{row->operands[0], row->operands[1], static_cast<int>(shift)};
}

Liveness::Variables Liveness::operands_of(const Step& step) const {
  if (const std::optional<TableLoad> load = as_table_load(step)) return {load->table, load->entry};
  Variables all;
  for (const VariableId id : step.operands) all.insert(all.end(), stands_for_[id].begin(), stands_for_[id].end());
  return all;
}

void Liveness::find_uses(const ir::Steps& steps) {
  for (std::size_t i = steps.size(); i-- > 0;) {
    if (is_elided(steps[i])) continue;
    for (const VariableId id : operands_of(steps[i])) is_used_[id] = !constants_[id];
    for (const ir::Steps& block : steps[i].blocks) find_uses(block);
  }
}

void Liveness::define(const Variables& ids, const Step* step) {
  for (const VariableId id : ids) {
    depths_[id] = path_.size() - 1;
    last_uses_[id] = step;
  }
}

void Liveness::use(VariableId id, bool captures) {
  if (constants_[id] || routine_.variables[id].kind == Variable::Kind::kTable) return;
  last_uses_[id] = path_[depths_[id]];
  for (std::size_t depth = depths_[id]; captures && depth + 1 < path_.size(); ++depth) {
    Variables& captured = captured_[path_[depth]];
    if (std::ranges::count(captured, id) == 0) captured.push_back(id);
  }
}

void Liveness::walk(const ir::Steps& steps) {
  path_.emplace_back();
  for (const Step& step : steps) {
    if (is_elided(step)) continue;
    path_.back() = &step;
    Variables operands = operands_of(step);
    const bool is_search = step.kind == Step::Kind::kSearch;
    const bool adds = step.adds_to_total();
    for (std::size_t i = 0; i + (is_search ? 1 : 0) < operands.size(); ++i) use(operands[i], i > 0 || !adds);
    // The parameters of a block last as long as its step, and so does the log density that a search reads after it.
    for (const VariableId id : step.parameters) depths_[id] = path_.size();
    for (const ir::Steps& block : step.blocks) walk(block);
    if (is_search) {
      path_.push_back(&step);
      use(operands.back(), true);
      path_.pop_back();
    }
    for (const VariableId id : step.parameters) last_uses_[id] = &step;
    define(step.results, &step);
  }
  path_.pop_back();
}

const Liveness::Variables& Liveness::dying_at(const Step& step) const {
  const auto found = dying_.find(&step);
  return found == dying_.end() ? none_ : found->second;
}

const Liveness::Variables& Liveness::captured_by(const Step& step) const {
  const auto found = captured_.find(&step);
  return found == captured_.end() ? none_ : found->second;
}

}  // namespace manychain::interpret
