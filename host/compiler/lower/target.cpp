#include "host/compiler/lower/target.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/compiler/lower/carried.hpp"
#include "host/compiler/lower/steps.hpp"

namespace manychain::lower {

Target::Target(Context& context_in, int id_in)
    : context(context_in),
      id(id_in),
      group(context.plan.groups[id]),
      name(fmt::format("update_{}", id)),
      first_tally_(context.layout.first_tallies[id]),
      step_begins_(ir::table(group.steps.begins)),
      step_ends_(ir::table(group.steps.ends)) {
  for (const plan::FactorClass& factors : group.factors) classes.emplace_back(context, factors);
  for (int member = 0; member < group.size; ++member) members_.push_back(context.operand_column(nodes(member)));
  if (has_steps()) refresh_ = define_values(context, name + "_values", group.steps.entries);
}

std::vector<Vertex> Target::nodes(int member) const {
  std::vector<Vertex> all(group.targets());
  for (int target = 0; target < group.targets(); ++target) all[target] = group.members_of(target)[member];
  return all;
}

void Target::begin(ir::Writer& writer, const Value& position) {
  const Value memory = writer.memory();
  now = {position, {}, memory, memory};
  for (const OperandColumn& member : members_) now.members.push_back(member.read(position, memory));
}

std::vector<Value> Target::steps() const {
  return {ir::column(step_begins_, now.target), ir::column(step_ends_, now.target)};
}

Value Target::row(int member) const { return ir::column(members_[member].table, now.target); }

Value Target::stream() const { return stream_at(site()); }

Value Target::side_stream() const {
  return stream_at(site(), static_cast<int>(kernels::Stream<double>{}.branch(2).branch(1).path));
}

Value Target::site() const {
  return group.is_extra() ? ir::offset(now.target, sized(context.layout.first_sites[id])) : row();
}

Value Target::tally() const {
  std::vector<int> tallies(group.targets());
  for (int target = 0; target < group.targets(); ++target)
    tallies[target] = first_tally_ + target * plan::tallies_per_target(group);
  return ir::column(ir::table(std::move(tallies)), now.target);
}

Value Target::tuner() const {
  return ir::call(Primitive::tuner_of, {tally(), mishap_tally(context, nodes(0), now.target, plan::kInvalidProposals)});
}

Factor Target::prior(int member) const { return std::ranges::find(classes, member, &Factors::own)->at(now); }

void Target::refresh(ir::Writer& writer) const {
  if (has_steps()) writer.run(refresh_, steps());
}

void Target::write(ir::Writer& writer, const std::vector<Value>& values) const {
  for (int member = 0; member < group.size; ++member)
    store_carried(writer, row(member), logarithms(member), values[member]);
  refresh(writer);
}

Value Target::log_conditional(ir::Writer& writer, const Value& since, const std::vector<Value>& candidates) const {
  Viewpoint viewpoint{now.target, candidates, now.memory, now.memory};
  if (group.is_indirect()) {
    write(writer, candidates);
    viewpoint.changed_memory = writer.memory();
  }
  Value total = 0;
  for (const Factors& factors : classes) total = total + factors.at(viewpoint).log_density_since(since);
  return total;
}

}  // namespace manychain::lower
