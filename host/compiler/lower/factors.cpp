#include "host/compiler/lower/factors.hpp"

#include <algorithm>

#include "host/compiler/lower/huge_counts.hpp"
#include "host/compiler/lower/ladder.hpp"

namespace manychain::lower {
namespace {

using graph::Term;

bool is_one_each(const plan::Ranges& ranges) {
  for (int target = 0; target < std::ssize(ranges.begins); ++target) {
    if (ranges.begins[target] != target || ranges.ends[target] != target + 1) return false;
  }
  return true;
}

bool has_empty_range(const plan::Ranges& ranges) {
  for (int target = 0; target < std::ssize(ranges.begins); ++target) {
    if (ranges.of(target).empty()) return true;
  }
  return false;
}

bool is_shared(const graph::Form& form, const plan::Ranges& ranges, int column) {
  const auto differ = [&](int a, int b) { return form.operands_of(a)[column] != form.operands_of(b)[column]; };
  for (int target = 0; target < std::ssize(ranges.begins); ++target) {
    if (target > 0 && ranges.begins[target] == ranges.begins[target - 1] &&
        ranges.ends[target] == ranges.ends[target - 1])
      continue;
    if (std::ranges::adjacent_find(ranges.of(target), differ) != ranges.of(target).end()) return false;
  }
  return true;
}

}  // namespace

Value Factor::whole_log_density() const {
  return huge_total > 0 ? log_density_at_any_count(law, x) : law.log_density(x);
}

Value Factor::working_log_density() const {
  constexpr double kLargestPlainTotal = 1e13;  // where round-off reaches some hundredths
  return huge_total > kLargestPlainTotal ? whole_log_density() : law.log_density(x);
}

Value Factor::sum(const Value& value) const { return range ? ir::sum_each({value}, *range)[0] : value; }

Value Factor::log_density(const ir::Depends& depends) const {
  const Value all = working_log_density();
  return tempered(range ? ir::sum_dependent_terms(all, *range, depends) : ir::dependent_terms(all, depends));
}

Value Factor::log_density_since(const Value& binder) const {
  return log_density([&](const Value& value) { return value.uses_from(binder, range ? &range->counter : nullptr); });
}

Factors::Factors(Context& context, const plan::FactorClass& factors)
    : context_(context),
      class_(factors),
      columns_(context.columns(factors.form, factors.instances.entries)),
      can_be_empty_(has_empty_range(factors.instances)),
      one_each_(is_one_each(factors.instances)),
      huge_total_(total_of_huge_counts(columns_.form())),
      begins_(ir::table(factors.instances.begins)),
      ends_(ir::table(factors.instances.ends)) {
  for (int column = 0; column < columns_.form().operand_columns; ++column) {
    shared_.push_back(is_shared(columns_.form(), factors.instances, column));
  }
}

Factor Factors::at(const Viewpoint& viewpoint) const {
  Factor factor;
  factor.huge_total = huge_total_;
  factor.power = power_of(context_, columns_.form());
  if (!one_each_) {
    factor.range = {context_.binders.make(ir::Type::kIndex), ir::column(begins_, viewpoint.target),
                    ir::column(ends_, viewpoint.target), can_be_empty_};
  }
  const Value& entry = factor.range ? factor.range->counter : viewpoint.target;
  const auto leaf = [&](const Term& term) {
    if (term.kind == Term::Kind::kConstant) return columns_.constant(term.column, entry);
    const plan::Role role = class_.roles[term.column];
    if (role >= 0) return viewpoint.members[role];
    const Value& where = factor.range && shared_[term.column] ? factor.range->begin : entry;
    if (viewpoint.tape != nullptr) return viewpoint.tape->read(columns_, term, where);
    if (role == plan::kUnchanged) return columns_.read(term, where, viewpoint.memory);
    Value value = columns_.read(term, where, viewpoint.changed_memory);
    factor.slopes[ir::plain(value)] = columns_.read_slope(term, where, viewpoint.changed_memory);
    return value;
  };
  const graph::Form& form = columns_.form();
  const graph::TermValues<catalog::Symbolic> terms = graph::interpret(form, leaf);
  factor.law = graph::law_of<catalog::Symbolic>(form, terms);
  if (!viewpoint.members.empty()) factor.slopes[ir::plain(viewpoint.members[0])] = 1;
  if (class_.own >= 0) {
    factor.x = viewpoint.members[class_.own];
  } else if (form.observed != graph::kNone) {
    factor.x = terms[form.observed];
  } else {
    const Value& memory = class_.own == plan::kChanged ? viewpoint.changed_memory : viewpoint.memory;
    factor.x =
        viewpoint.tape != nullptr ? viewpoint.tape->read(columns_.own(), entry) : columns_.own().read(entry, memory);
  }
  return factor;
}

plan::FactorClass whole_class(const Graph& graph, int form, const std::vector<int>& instances) {
  plan::FactorClass all{form, plan::kUnchanged, std::vector(graph.forms[form].operand_columns, plan::kUnchanged), {}};
  all.instances.set(0, instances);
  return all;
}

}  // namespace manychain::lower
