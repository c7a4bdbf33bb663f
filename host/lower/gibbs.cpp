#include "host/lower/gibbs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/graph/known_law.hpp"
#include "host/lower/steps.hpp"

namespace manychain::lower {
namespace {

using catalog::Family;
using ir::Type;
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
    const auto [first, second] =
        link.statistics(ir::slope(child.law.arguments[link.parameter], child.slopes), child.x, child.law.arguments);
    const std::vector<Value> sums =
        child.range ? ir::sum_each({first, second}, *child.range) : std::vector{first, second};
    total = {total.first + sums[0], total.second + sums[1]};
  }
  return total;
}

catalog::Statistics statistics(Writer& writer, const Target& target) {
  if (!target.group.is_indirect()) return statistics_at(target, target.now);
  Context& context = target.context;
  store_slope(writer, context, target.row(), 1);
  if (target.has_steps()) {
    define_slopes(context, target.name + "_slopes", target.group.steps.entries);
    call(writer, target.name + "_slopes", target.steps());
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

/// Targets of one group may have children of different forms, and then none in a class.
template <class Use>
void for_the_child(const Target& target, const Use& use) {
  for (const Factors& factors : target.classes) {
    if (factors.own() == 0) continue;
    const Factor child = factors.at(target.now);
    use(child, [&](const Value& x) { return child.range ? ir::sum_each({x}, *child.range)[0] : x; });
  }
}

Value draw_from(const std::string& function, const Factor& prior, std::vector<Value> arguments) {
  arguments.insert(arguments.end(), prior.law.arguments.begin(), prior.law.arguments.end());
  return ir::call(Type::kReal, fmt::format(fmt::runtime(function), prior.law.distribution->type_name), arguments);
}

}  // namespace

Value draw_conjugate(Writer& writer, const Target& target) {
  const catalog::Statistics total = statistics(writer, target);
  const Family family = target.group.family;
  if (family == Family::kNormal) {
    const Value variance = 1 / total.first;
    const Value normal = writer.let(ir::call(Type::kReal, "c.normal", {target.row()}));
    return target.now.members[0] + total.second * variance + normal * sqrt(variance);
  }
  // The slice update that may follow has the stream itself.
  const Value stream = ir::opaque(Type::kOpaque, "{}.branch(2).branch(1)", {target.stream()});
  const Value drawn = writer.let(ir::call(Type::kOpaque, family == Family::kGamma ? "draw_gamma" : "draw_beta",
                                          {stream, total.first, total.second}));
  const Value value = part(drawn, "value", false);
  if (family == Family::kGamma) return ir::carry(value, part(drawn, "log", false));
  return ir::carry(value, part(drawn, "log", false), part(drawn, "log1m", false));
}

Value draw_enumerated(Writer& writer, const Target& target) {
  const auto support = [&](int position) {
    return graph::finite_support(target.context.graph, target.group.members[position]).value_or(graph::WholeRange{});
  };
  const Value density =
      writer.function("Real", [&](Writer body, const Value& x) { return target.log_conditional(body, x, {x}); });
  return writer.let(ir::call(
      Type::kReal, "enumerate",
      {target.stream(), density, target.now.members[0], target.per_target([&](int i) { return support(i).first; }),
       target.per_target([&](int i) { return support(i).last - support(i).first + 1; })}));
}

Value draw_thinned(Writer& writer, const Target& target) {
  Value seen = 0;
  Value chance = 0;
  for_the_child(target, [&](const Factor& child, const auto& if_present) {
    seen = seen + if_present(child.x);
    chance = chance + if_present(child.law.arguments[0]);
  });
  return seen + writer.let(draw_from("{}::draw_unseen", target.prior(), {target.stream(), seen, chance}));
}

Value draw_censored(Writer& writer, const Target& target) {
  Value from = 0;
  Value to = 0;
  for_the_child(target, [&](const Factor& child, const auto& if_present) {
    const Value& cuts = child.law.arguments[1];
    from = from + if_present(select(child.x == 0, -kernels::kInfinity, list_at(cuts, child.x)));
    to = to + if_present(select(child.x == list_size(cuts), kernels::kInfinity, list_at(cuts, child.x + 1)));
  });
  const Factor prior = target.prior();
  const Value drawn = writer.let(draw_from("draw_truncated<{}>", prior,
                                           {target.stream(), kernels::greater(from, prior.law.from.value_or(from)),
                                            kernels::lesser(to, prior.law.to.value_or(to))}));
  return select(drawn > from, drawn, kernels::kNaN);  // the cut itself belongs to the interval below
}

Value if_finite(const Value& drawn, const Value& old) {
  if (!drawn.is(ir::Op::kCarry)) return select(abs(drawn) < kernels::kInfinity, drawn, old);
  const auto checked = [&](const Value& part, const Value& otherwise) {
    return select(abs(log(drawn)) < kernels::kInfinity, part, otherwise);
  };
  if (drawn->arguments.size() == 2) return ir::carry(checked(drawn, old), checked(log(drawn), log(old)));
  return ir::carry(checked(drawn, old), checked(log(drawn), log(old)), checked(log1m(drawn), log1m(old)));
}

}  // namespace manychain::lower
