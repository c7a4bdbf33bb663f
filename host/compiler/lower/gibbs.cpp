#include "host/compiler/lower/gibbs.hpp"

#include <algorithm>

#include "host/compiler/graph/known_law.hpp"
#include "host/compiler/lower/carried.hpp"
#include "host/compiler/lower/steps.hpp"
#include "host/compiler/lower/variates.hpp"

namespace manychain::lower {
namespace {

using catalog::Family;
using ir::Writer;

/// The prior's statistics plus those of the children, whose slopes come from a forward pass.
catalog::Statistics statistics_at(const Target& target, const Viewpoint& viewpoint) {
  const Family family = target.group.family;
  const Factor own = target.prior();
  catalog::Statistics total = own.law.distribution->prior_statistics(family, own.x, own.law.arguments);
  for (const Factors& factors : target.classes) {
    if (factors.own() == 0) continue;
    Factor child = factors.at(viewpoint);
    const catalog::ConjugateLink& link = *child.law.distribution->link(family);
    const Value slope = ir::slope(child.law.arguments[link.parameter], child.slopes, family == Family::kInverseGamma);
    const auto [first, second] = link.statistics(slope, child.x, child.law.arguments);
    const std::vector<Value> sums =
        child.range ? ir::sum_each({first, second}, *child.range) : std::vector{first, second};
    total = {total.first + child.tempered(sums[0]), total.second + child.tempered(sums[1])};
  }
  return total;
}

/// A target with one child has it in one of these classes. Its sums over the others are 0.
std::vector<Factor> children_of(const Target& target) {
  std::vector<Factor> children;
  for (const Factors& factors : target.classes) {
    if (factors.own() != 0) children.push_back(factors.at(target.now));
  }
  return children;
}

std::pair<Value, Value> interval_of(const Factor& child) {
  const Value& cuts = child.law.arguments[1];
  return {select(child.x == 0, -kernels::kInfinity, list_at(cuts, child.x)),
          select(child.x == list_size(cuts), kernels::kInfinity, list_at(cuts, child.x + 1))};
}

}  // namespace

catalog::Statistics conjugate_statistics(Writer& writer, const Target& target) {
  if (!target.group.is_indirect()) return statistics_at(target, target.now);
  Context& context = target.context;
  store_slope(writer, context, target.row(), 1);
  if (target.has_steps()) {
    writer.run(define_slopes(context, target.name + "_slopes", target.group.steps.entries,
                             target.group.family == Family::kInverseGamma),
               target.steps());
  }
  catalog::Statistics total =
      statistics_at(target, {target.now.target, target.now.members, target.now.memory, writer.memory()});
  store_slope(writer, context, target.row(), 0);
  if (target.has_steps()) {
    const Value rows = context.operand_column(target.group.steps.entries).table;
    writer.loop(target.steps()[0], target.steps()[1],
                [&](Writer body, const Value& step) { store_slope(body, context, ir::column(rows, step), 0); });
  }
  return total;
}

Value draw_conjugate(Writer& writer, const Target& target) {
  const catalog::Statistics total = conjugate_statistics(writer, target);
  const Family family = target.group.family;
  if (family == Family::kNormal) {
    // A precision that may have been held off 0 fails the draw, so its logarithm is not needed.
    constexpr double kLeastPrecision = 1e-305;
    const Value precision = ir::call(Primitive::select, {total.first > kLeastPrecision, total.first, 0});
    const Value variance = ir::call(Primitive::divide, {1, precision});
    const Value normal = writer.let(ir::call(Primitive::standard_normal, {target.row()}));
    return target.now.members[0] + total.second * variance + normal * sqrt(variance);
  }
  // The slice update that may follow has the stream itself.
  const Value drawn = writer.let(ir::call(family == Family::kBeta ? Primitive::draw_beta : Primitive::draw_gamma,
                                          {target.side_stream(), total.first, total.second}));
  if (family == Family::kInverseGamma) return positive_from_log(-part(drawn, 1));
  return ir::carry(part(drawn, 0), part(drawn, 1),
                   family == Family::kGamma ? std::nullopt : std::optional(part(drawn, 2)));
}

std::pair<Value, Value> enumerated_values(const Graph& graph, const plan::Group& group, const Value& target,
                                          int member) {
  std::vector<int> firsts;
  std::vector<int> counts;
  for (int i = 0; i < group.targets(); ++i) {
    const Vertex node = group.members_of(i)[member];
    const graph::WholeRange support = graph::enumerated_support(graph, node);
    firsts.push_back(support.first);
    counts.push_back(support.size());
  }
  return {ir::column(ir::table(std::move(firsts)), target), ir::column(ir::table(std::move(counts)), target)};
}

catalog::Law<catalog::Symbolic> censored_law(const Graph& graph, const plan::Group& group,
                                             catalog::Law<catalog::Symbolic> prior, const Factor& child) {
  const plan::FactorClass& children = *std::ranges::find(group.factors, plan::kUnchanged, &plan::FactorClass::own);
  const graph::Form& form = graph.forms[children.form];
  const auto has_upper_cut = [&](int instance) {
    const Vertex cuts = form.operands_of(instance)[form.terms[form.roots[1]].column];
    return form.constant(instance, form.terms[form.observed].column) < static_cast<double>(graph.parents(cuts).size());
  };
  const auto [from, to] = interval_of(child);
  prior.from = kernels::greater(from, prior.from.value_or(from));
  if (std::ranges::any_of(children.instances.entries, has_upper_cut))
    prior.to = kernels::lesser(to, prior.to.value_or(to));
  return prior;
}

Value draw_enumerated(Writer& writer, const Target& target) {
  const auto [first, count] = enumerated_values(target.context.graph, target.group, target.now.target);
  return writer.search(
      Primitive::enumerate, {target.stream(), first, count}, 1,
      [&](Writer body, const std::vector<Value>& x) { return target.log_conditional(body, x[0], x); })[0];
}

std::vector<Value> draw_tied(Writer& writer, const Target& target) {
  std::vector<std::pair<Value, Value>> supports;
  Value states = ir::index(1);
  for (int member = 0; member < target.group.size; ++member) {
    supports.push_back(enumerated_values(target.context.graph, target.group, target.now.target, member));
    states = ir::call(Primitive::multiply_indices, {states, supports.back().second});
  }
  // The members are the digits of the state's number.
  const auto values_at = [&](Value number) {
    std::vector<Value> values;
    for (const auto& [first, count] : supports) {
      const Value base = ir::call(Primitive::to_real, {count});
      const Value rest = floor((number + 0.5) / base);
      values.push_back(ir::call(Primitive::to_real, {first}) + (number - rest * base));
      number = rest;
    }
    return values;
  };
  const Value drawn = writer.search(
      Primitive::enumerate, {target.stream(), ir::index(0), states}, 1,
      [&](Writer body, const std::vector<Value>& x) { return target.log_conditional(body, x[0], values_at(x[0])); })[0];
  std::vector<Value> values = values_at(drawn);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = select(is_number(drawn), values[i], target.now.members[i]);
  return values;
}

Value draw_thinned(Writer& writer, const Target& target) {
  Value seen = 0;
  Value chance = 0;
  for (const Factor& child : children_of(target)) {
    seen = seen + child.sum(child.x);
    chance = chance + child.sum(child.law.arguments[0]);
  }
  return seen + writer.let(call_variate(Primitive::draw_unseen, target.prior().law, {target.stream(), seen, chance}));
}

Value draw_censored(Writer& writer, const Target& target) {
  Value from = 0;
  Value to = 0;
  for (const Factor& child : children_of(target)) {
    from = from + child.sum(interval_of(child).first);
    to = to + child.sum(interval_of(child).second);
  }
  catalog::Law<catalog::Symbolic> law = target.prior().law;
  law.from = kernels::greater(from, law.from.value_or(from));
  law.to = kernels::lesser(to, law.to.value_or(to));
  const Value drawn = draw_from(writer, law, target.stream(), target.logarithms());
  // The cut itself belongs to the interval below.
  const Value above_cut = from + (0x1p-52 * abs(from) + kernels::kSmallestNormal);
  return select_carried(ir::plain(drawn) <= from, above_cut, drawn, target.logarithms());
}

}  // namespace manychain::lower
