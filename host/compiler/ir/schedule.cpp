// Code placement: loop-invariant code motion, and the removal of common subexpressions and dead code.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <deque>
#include <iterator>
#include <limits>
#include <map>
#include <unordered_map>
#include <utility>

#include "host/compiler/ir/listing.hpp"
#include "host/compiler/ir/program.hpp"
#include "host/text/source.hpp"

namespace manychain::ir {
namespace {

using Variables = std::vector<VariableId>;

constexpr BinderId kTopOfProcedure = -1;
constexpr int kWorkOfTrial = 45;  // what a sampler spends around each evaluation
constexpr int kWorkOfElement = 3;

class TableDirectory {
 public:
  int number_of(const Value& table) {
    const auto [entry, is_new] = numbers_.emplace(table.get(), static_cast<int>(tables_.size()));
    if (is_new) tables_.push_back(table->table.get());
    return entry->second;
  }

  void write_to(Listing& listing) const {
    auto& [routines, reals, indices] = listing;
    std::unordered_map<const Table*, std::size_t> offsets;  // several may share their contents
    std::size_t reals_end = 0;
    std::size_t indices_end = tables_.size();
    for (const Table* table : tables_) {
      if (!offsets.emplace(table, table->type == Type::kReals ? reals_end : indices_end).second) continue;
      reals_end += table->reals.size();
      indices_end += table->indices.size();
    }
    if (std::max(reals_end, indices_end) > std::numeric_limits<int>::max())
      text::fail(fmt::format("the model's tables exceed the limit of {} entries", std::numeric_limits<int>::max()));
    reals.resize(reals_end);
    indices.resize(indices_end);
    std::ranges::transform(tables_, indices.begin(),
                           [&](const Table* table) { return static_cast<int>(offsets[table]); });
    for (const auto& [table, offset] : offsets) {
      if (table->type == Type::kReals) std::ranges::copy(table->reals, reals.data() + offset);
      if (table->type == Type::kIndices) std::ranges::copy(table->indices, indices.data() + offset);
    }
  }

 private:
  std::vector<const Table*> tables_;
  std::unordered_map<const Node*, int> numbers_;
};

/// A block in pieces, each of which can still grow.
struct Draft {
  std::deque<Steps> pieces;
  int work = 0;  // of one pass, apart from its inner blocks
  std::vector<BinderId> binders = {};
};

/// The place right after a binder, where the values that it is innermost for are added as they are needed.
struct Scope {
  Steps* steps = nullptr;
  int* work = nullptr;
  std::unordered_map<const Node*, Variables> by_node = {};
  /// Values that differ only in what is known of them are one here.
  std::map<std::pair<Callee, Variables>, Variables> by_call = {};
};

class Scheduler {
 public:
  Scheduler(const Procedure& procedure, TableDirectory& tables) : tables_(tables) {
    routine_.name = procedure.name;
    routine_.counts_work = procedure.counts_work;
    Draft draft;
    open(kTopOfProcedure, draft);
    for (const Value& parameter : procedure.parameters) routine_.parameters.push_back(bind(parameter, draft));
    place(procedure.body, draft);
    count_once(draft);
    routine_.body = finish(draft);
  }

  Routine take() { return std::move(routine_); }

 private:
  VariableId add(Variable variable) {
    routine_.variables.push_back(variable);
    return static_cast<int>(routine_.variables.size()) - 1;
  }

  VariableId constant(Type type, Variable::Kind kind, double number) {
    const auto [entry, is_new] = constants_.try_emplace({type, std::bit_cast<std::uint64_t>(number)});
    if (is_new) entry->second = add({type, kind, number});
    return entry->second;
  }
  VariableId whole(int number) { return constant(Type::kIndex, Variable::Kind::kLiteral, number); }

  void open(BinderId binder, Draft& draft) {
    scopes_[binder] = {&draft.pieces.emplace_back(), &draft.work};
    draft.binders.push_back(binder);
  }

  Steps finish(Draft& draft) {
    for (const BinderId binder : draft.binders) scopes_.erase(binder);
    Steps all;
    for (Steps& piece : draft.pieces) std::ranges::move(piece, std::back_inserter(all));
    return all;
  }

  VariableId bind(const Value& binder, Draft& draft) {
    open(binder->free[0], draft);
    return (bound_[binder->free[0]] = {add({binder->type})})[0];
  }

  void count(Steps& steps, int each, VariableId begin, VariableId end) {
    if (routine_.counts_work && each > 0)
      steps.push_back({.callee = Primitive::count_work, .operands = {whole(each), begin, end}});
  }
  void count_up_to(Steps& steps, int each, VariableId end) { count(steps, each, whole(0), end); }

  void count_once(Draft& draft) { count_up_to(draft.pieces.emplace_back(), draft.work, whole(1)); }

  /// A function of a list also takes time for each element.
  Variables append_call(Steps& steps, int& work, Callee callee, const Variables& operands) {
    const PrimitiveRow& row = row_of(callee.primitive);
    Variables results(row.result == Type::kNone ? 0 : std::max(parts_in(row.result), 1));
    for (VariableId& result : results) result = add({results.size() > 1 ? Type::kReal : row.result});
    steps.push_back({.callee = callee, .results = results, .operands = operands});
    work += row.cost;
    const auto list =
        std::ranges::find(operands, Type::kList, [&](VariableId id) { return routine_.variables[id].type; });
    if (list == operands.end() || !routine_.counts_work || row.cost == 0) return results;
    const Primitive measure = row.op == Op::kMatrix ? Primitive::triangle_work : Primitive::length_of;
    const int each = row.op == Op::kMatrix ? kWorkOfElement * row.cost / 2 : kWorkOfElement;
    count_up_to(steps, each, append_call(steps, work, measure, {*list})[0]);
    return results;
  }

  Variables compute_all(const std::vector<Value>& values) {
    Variables variables;
    variables.reserve(values.size());
    for (const Value& value : values) variables.push_back(compute(value)[0]);
    return variables;
  }

  /// The variables that hold the value.
  Variables compute(const Value& value) {
    if (value.is(Op::kLiteral)) return {constant(value->type, Variable::Kind::kLiteral, value->number)};
    if (value.is(Op::kTable)) return {constant(value->type, Variable::Kind::kTable, tables_.number_of(value))};
    if (value.is(Op::kBinder)) return bound_.at(value->free[0]);
    if (value.is(Op::kCarry)) return compute(value[0]);
    if (value.is(Op::kPart)) return {compute(value[0]).at(static_cast<std::size_t>(value->number))};
    Scope& scope = scopes_.at(value->free.empty() ? kTopOfProcedure : value->free.back());
    if (const auto found = scope.by_node.find(value.get()); found != scope.by_node.end()) return found->second;
    if (value.is(Op::kSums)) return scope.by_node[value.get()] = compute_sums(value, scope);
    const auto [entry, is_new] = scope.by_call.try_emplace({value->callee, compute_all(value->arguments)});
    if (is_new) entry->second = append_call(*scope.steps, *scope.work, value->callee, entry->first.second);
    return scope.by_node[value.get()] = entry->second;
  }

  Variables compute_sums(const Value& sums, Scope& outer) {
    constexpr std::size_t kFirstTerm = 3;
    Variables totals;
    if (sums->arguments.size() == kFirstTerm) return totals;
    Step loop{.kind = Step::Kind::kSum, .operands = compute_all({sums[1], sums[2]})};
    Draft body;
    loop.parameters = {bind(sums[0], body)};
    for (std::size_t i = kFirstTerm; i < sums->arguments.size(); ++i) {
      totals.push_back(add({}));
      const VariableId term = compute(sums[i])[0];
      body.pieces.front().push_back({.kind = Step::Kind::kAddPart, .operands = {totals.back(), term}});
      ++body.work;
    }
    loop.blocks.push_back(finish(body));
    for (const VariableId total : totals) outer.steps->push_back({.kind = Step::Kind::kTotal, .results = {total}});
    count(*outer.steps, body.work, loop.operands[0], loop.operands[1]);
    outer.steps->push_back(std::move(loop));
    for (VariableId& total : totals) total = append_call(*outer.steps, *outer.work, Primitive::team_sum, {total})[0];
    return totals;
  }

  void place(const Block& block, Draft& draft) {
    for (const Statement& statement : block) place(statement, draft);
  }

  void place(const Statement& statement, Draft& draft) {
    const auto& [kind, binders, values, blocks, procedure] = statement;
    const auto append = [&](Step step) { draft.pieces.emplace_back().push_back(std::move(step)); };
    switch (kind) {
      case Statement::Kind::kDo:
        compute_here(values[0], draft);
        break;
      case Statement::Kind::kLet:
        bound_[binders[0]->free[0]] = compute_here(values[0], draft);
        open(binders[0]->free[0], draft);
        break;
      case Statement::Kind::kTotal:
        append({.kind = Step::Kind::kTotal, .results = bound_[binders[0]->free[0]] = {add({})}});
        break;
      case Statement::Kind::kAdd:
        append({.kind = Step::Kind::kAdd, .operands = compute_all(values)});
        break;
      case Statement::Kind::kMemory:
        open(binders[0]->free[0], draft);
        break;
      case Statement::Kind::kRun:
        append({.kind = Step::Kind::kRun, .operands = compute_all(values), .routine = procedure});
        break;
      case Statement::Kind::kFor:
        return place_loop(statement, draft);
      case Statement::Kind::kSwitch:
        return place_switch(statement, draft);
      case Statement::Kind::kSearch:
        return place_search(statement, draft);
    }
  }

  /// A call runs again, even if an equal one has.
  Variables compute_here(const Value& value, Draft& draft) {
    if (value->callee.primitive == Primitive::kNone) return compute(value);
    const Variables operands = compute_all(value->arguments);
    return append_call(draft.pieces.emplace_back(), draft.work, value->callee, operands);
  }

  void place_loop(const Statement& statement, Draft& draft) {
    Step loop{.kind = Step::Kind::kFor, .operands = compute_all(statement.values)};
    Draft body;
    loop.parameters = {bind(statement.binders[0], body)};
    place(statement.blocks[0], body);
    loop.blocks.push_back(finish(body));
    Steps& steps = draft.pieces.emplace_back();
    count(steps, body.work, loop.operands[0], loop.operands[1]);
    steps.push_back(std::move(loop));
  }

  void place_switch(const Statement& statement, Draft& draft) {
    Step choice{.kind = Step::Kind::kSwitch, .operands = compute_all(statement.values)};
    for (const Block& block : statement.blocks) {
      Draft body;
      place(block, body);
      count_once(body);
      choice.blocks.push_back(finish(body));
    }
    draft.pieces.emplace_back().push_back(std::move(choice));
  }

  void place_search(const Statement& statement, Draft& draft) {
    const Value& sampler = statement.values[0];
    const std::size_t size = statement.binders.size() / 2;
    Step search{.kind = Step::Kind::kSearch, .callee = sampler->callee, .operands = compute_all(sampler->arguments)};
    Draft body{{}, kWorkOfTrial};
    for (std::size_t i = 0; i < size; ++i) search.parameters.push_back(bind(statement.binders[i], body));
    place(statement.blocks[0], body);
    search.operands.push_back(compute(statement.values[1])[0]);
    count_once(body);
    search.blocks.push_back(finish(body));
    draft.work += row_of(sampler->callee.primitive).cost;
    Steps& steps = draft.pieces.emplace_back();
    for (std::size_t i = 0; i < size; ++i) search.results.push_back(bind(statement.binders[size + i], draft));
    steps.push_back(std::move(search));
  }

  TableDirectory& tables_;
  Routine routine_;
  std::map<BinderId, Scope> scopes_;
  std::unordered_map<BinderId, Variables> bound_;
  std::map<std::pair<Type, std::uint64_t>, VariableId> constants_;
};

}  // namespace

Listing schedule(const Program& program) {
  TableDirectory tables;
  for (const Value& table : program.fixed_tables) tables.number_of(table);
  Listing listing;
  for (const Procedure& procedure : program.procedures) listing.routines.push_back(Scheduler(procedure, tables).take());
  tables.write_to(listing);
  return listing;
}

}  // namespace manychain::ir
