#include "host/lower/updates.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/graph/known_law.hpp"
#include "host/lower/factors.hpp"
#include "host/lower/scale.hpp"
#include "host/lower/steps.hpp"

namespace manychain::lower {
namespace {

using catalog::Family;
using ir::Type;
using ir::Writer;

Value part(const Value& whole, const std::string& member, bool finite = true) {
  return ir::make(ir::Op::kOther, Type::kReal, "{}." + member, {whole}, nullptr, finite);
}

/// Writes the update of one group. Candidates go straight to the members' rows, and only where a factor reads them
/// there; the value that the sampler settles on is written last, so a rejection needs no undoing.
class Update {
 public:
  Update(Context& context, int id)
      : context_(context),
        group_(context.plan.groups[id]),
        first_tally_(context.layout.first_tallies[id]),
        name_(fmt::format("update_{}", id)),
        step_begins_(ir::table(group_.steps.begins)),
        step_ends_(ir::table(group_.steps.ends)) {
    for (const plan::FactorClass& factors : group_.factors) classes_.emplace_back(context, factors);
    for (int member = 0; member < group_.size; ++member) {
      members_.push_back(
          context.operand_column(per_target([&](int target) { return group_.members_of(target)[member]; })));
    }
  }

  std::string define() {
    if (has_steps()) define_values(context_, name_ + "_values", group_.steps.entries);
    if (has_steps() && group_.method == plan::Method::kConjugate)
      define_slopes(context_, name_ + "_slopes", group_.steps.entries);
    context_.define(name_, 2, [&](Writer body, const std::vector<Value>& range) {
      body.loop(range[0], range[1], [&](Writer writer, const Value& target) {
        const Value memory = writer.memory();
        now_ = {target, {}, memory, memory};
        for (const OperandColumn& member : members_) now_.members.push_back(member.read(target, memory));
        write(writer, update(writer));
      });
    });
    return name_;
  }

 private:
  template <class Entry>
  [[nodiscard]] std::vector<int> per_target(const Entry& entry) const {
    std::vector<int> entries(group_.targets());
    for (int target = 0; target < group_.targets(); ++target) entries[target] = entry(target);
    return entries;
  }

  [[nodiscard]] bool has_steps() const { return !group_.steps.entries.empty(); }
  [[nodiscard]] std::vector<Value> steps() const {
    return {ir::column(step_begins_, now_.target), ir::column(step_ends_, now_.target)};
  }
  [[nodiscard]] Value row(int member = 0) const { return ir::column(members_[member].table, now_.target); }
  [[nodiscard]] Value stream() const { return ir::call(Type::kOpaque, "c.stream", {row()}); }

  [[nodiscard]] Factor prior(int member) const { return std::ranges::find(classes_, member, &Factors::own)->at(now_); }

  void write(Writer& writer, const std::vector<Value>& values) const {
    for (int member = 0; member < group_.size; ++member) {
      const int logarithms = members_[member].logarithms;
      store(writer, row(member), values[member]);
      if (logarithms >= 1) store(writer, ir::offset(row(member), 1), log(values[member]));
      if (logarithms == 2) store(writer, ir::offset(row(member), 2), log1m(values[member]));
    }
    if (has_steps()) call(writer, name_ + "_values", steps());
  }

  /// The members' new values.
  std::vector<Value> update(Writer& writer) {
    if (group_.method == plan::Method::kConjugate) return {conjugate(writer)};
    if (group_.method == plan::Method::kEnumerate) return {enumerate(writer)};
    return on_the_line(writer);
  }

  /// The log conditional at `candidates`, which depend on the parameter `since` of the function being written.
  Value log_conditional(Writer& writer, const Value& since, const std::vector<Value>& candidates) const {
    Viewpoint viewpoint{now_.target, candidates, now_.memory, now_.memory};
    if (group_.is_indirect()) {
      write(writer, candidates);
      viewpoint.changed_memory = writer.memory();
    }
    Value total = 0;
    for (const Factors& factors : classes_) total = total + log_density(factors.at(viewpoint), since, now_.target);
    return total;
  }

  Value enumerate(Writer& writer) const {
    std::vector<int> firsts;
    std::vector<int> counts;
    for (const Vertex node : group_.members) {
      const graph::WholeRange support = graph::finite_support(context_.graph, node).value_or(graph::WholeRange{});
      firsts.push_back(support.first);
      counts.push_back(support.last - support.first + 1);
    }
    const Value density =
        writer.function("Real", [&](Writer body, const Value& x) { return log_conditional(body, x, {x}); });
    return writer.let(
        ir::call(Type::kReal, "enumerate",
                 {stream(), density, now_.members[0], ir::column(ir::table(std::move(firsts)), now_.target),
                  ir::column(ir::table(std::move(counts)), now_.target)}));
  }

  std::vector<Value> on_the_line(Writer& writer) const {
    const bool block = group_.method == plan::Method::kBlock;
    std::vector<Scale> scales;
    std::vector<Value> start;
    for (int member = 0; member < group_.size; ++member) {
      scales.emplace_back(prior(member).law, members_[member].logarithms);
      start.push_back(scales.back().to_line(now_.members[member], row(member)));
    }
    const auto coordinate = [&](const Value& point, int i) {
      return block ? part(point, fmt::format("at[{}]", i)) : point;
    };
    const auto values_at = [&](const Value& point) {
      std::vector<Value> values(group_.size);
      for (int i = 0; i < group_.size; ++i) values[i] = scales[i].from_line(coordinate(point, i));
      return values;
    };
    const Type type = block ? Type::kOpaque : Type::kReal;
    const Value density = writer.function(block ? fmt::format("Point<Real, {}>", group_.size) : "Real",
                                          [&](Writer body, const Value& point) {
                                            Value total = log_conditional(body, point, values_at(point));
                                            for (int i = 0; i < group_.size; ++i)
                                              total = total + scales[i].log_jacobian(coordinate(point, i));
                                            // A candidate that has rounded onto a pole of its density would always be
                                            // accepted.
                                            return total + kernels::barrier<Value>(total < kernels::kInfinity);
                                          });
    const Value tallies =
        ir::table(per_target([&](int target) { return first_tally_ + target * plan::tallies_per_target(group_); }));
    const Value tuner =
        ir::opaque(Type::kOpaque, "c.tuner({}).counting_in(c.tuner({}))",
                   {ir::column(tallies, now_.target), sized(context_.layout.impossible_tally.value_or(0))});
    const std::string sampler = group_.method == plan::Method::kSlice ? "slice" : "metropolis";
    return values_at(
        writer.let(ir::call(type, block ? "block_metropolis" : sampler,
                            {stream(), tuner, density, block ? ir::call(type, "make_point", start) : start[0]})));
  }

  /// The prior's statistics plus those of the children, whose slopes come from a forward pass.
  [[nodiscard]] catalog::Statistics statistics(const Viewpoint& viewpoint) const {
    const Factor own = prior(0);
    catalog::Statistics total = own.law.distribution->prior_statistics(own.x, own.law.arguments);
    for (const Factors& factors : classes_) {
      if (factors.own() == 0) continue;
      Factor child = factors.at(viewpoint);
      const catalog::ConjugateLink& link = *child.law.distribution->link(own.law.distribution->prior_family);
      const auto [first, second] =
          link.statistics(ir::slope(child.law.arguments[link.parameter], child.slopes), child.x, child.law.arguments);
      const std::vector<Value> sums =
          child.range ? ir::sum_each({first, second}, *child.range) : std::vector{first, second};
      total = {total.first + sums[0], total.second + sums[1]};
    }
    return total;
  }

  Value conjugate(Writer& writer) const {
    if (!group_.is_indirect()) return draw(writer, statistics(now_));
    store_slope(writer, context_, row(), 1);
    if (has_steps()) call(writer, name_ + "_slopes", steps());
    const catalog::Statistics total = statistics({now_.target, now_.members, now_.memory, writer.memory()});
    store_slope(writer, context_, row(), 0);
    if (has_steps()) {
      const Value rows = context_.operand_column(group_.steps.entries).table;
      writer.loop(steps()[0], steps()[1],
                  [&](Writer body, const Value& step) { store_slope(body, context_, ir::column(rows, step), 0); });
    }
    return draw(writer, total);
  }

  /// If the statistics overflow, as they may far from the posterior, the node stays as it is.
  Value draw(Writer& writer, const catalog::Statistics& total) const {
    const Value& x = now_.members[0];
    const Family family = context_.graph.form(group_.members[0]).distribution->prior_family;
    if (family == Family::kNormal) {
      const Value variance = 1 / total.first;
      const Value drawn =
          x + total.second * variance + writer.let(ir::call(Type::kReal, "c.normal", {row()})) * sqrt(variance);
      return select(kernels::is_finite(drawn), drawn, x);
    }
    const Value drawn = writer.let(ir::call(Type::kOpaque, family == Family::kGamma ? "draw_gamma" : "draw_beta",
                                            {stream(), total.first, total.second}));
    const auto checked = [&](const std::string& member, const Value& old) {
      return select(kernels::is_finite(part(drawn, "log", false)), part(drawn, member), old);
    };
    if (family == Family::kGamma) return ir::carry(checked("value", x), checked("log", log(x)));
    return ir::carry(checked("value", x), checked("log", log(x)), checked("log1m", log1m(x)));
  }

  Context& context_;
  const plan::Group& group_;
  int first_tally_;
  std::string name_;
  Value step_begins_;
  Value step_ends_;
  std::vector<Factors> classes_;
  std::vector<OperandColumn> members_;
  Viewpoint now_;  // the current values of the target whose update is being written
};

}  // namespace

std::string define_update(Context& context, int group) { return Update(context, group).define(); }

}  // namespace manychain::lower
