#include "host/compiler/lower/flips.hpp"

#include <cmath>

#include "host/compiler/lower/carried.hpp"
#include "host/compiler/lower/gibbs.hpp"
#include "host/compiler/lower/scale.hpp"

namespace manychain::lower {
namespace {

/// One of two indicators changes, or the other, or both, and each to any other value alike. So the way back is as
/// likely.
std::vector<Value> propose_indicators(ir::Writer& writer, const Target& target, int indicators) {
  const auto uniform = [&](int attempt) {
    return writer.let(ir::call(Primitive::uniform_at, {target.side_stream(), ir::index(attempt)}));
  };
  const Value which = indicators == 1 ? 0 : uniform(indicators);
  std::vector<Value> proposed;
  for (int i = 0; i < indicators; ++i) {
    const auto [first, count] = enumerated_values(target.context.graph, target.group, target.now.target, i);
    const Value& old = target.now.members[i];
    const Value other =
        ir::call(Primitive::to_real, {first}) + floor(uniform(i) * (ir::call(Primitive::to_real, {count}) - 1));
    const Value changes = i == 0 ? which < 2.0 / 3 : which > 1.0 / 3;
    proposed.push_back(writer.let(select(changes, select(other < old, other, other + 1), old)));
  }
  return proposed;
}

}  // namespace

std::vector<Value> flip_indicators(ir::Writer& writer, const Target& target) {
  const std::vector<Value>& old = target.now.members;
  const int indicators = target.prior(1).law.distribution->is_discrete() ? 2 : 1;
  const std::vector<Value> proposed = propose_indicators(writer, target, indicators);
  std::vector<Scale> scales;
  std::vector<Value> arguments{target.stream(), 0};
  for (int member = indicators; member < target.group.size; ++member) {
    const Scale& scale = scales.emplace_back(target.prior(member).law, target.logarithms(member));
    arguments.push_back(scale.to_line(old[member], target.row(member)));
    // One that is switched on may have been anywhere in its slab.
    const int own = target.group.switches[member];
    const Value bit = std::ldexp(1.0, member - indicators);
    arguments[1] = arguments[1] + (own == graph::kNone ? bit : select(proposed[own] == old[own], bit, 0));
  }
  const auto values_at = [&](const std::vector<Value>& point) {
    std::vector<Value> values(target.group.size);
    for (int i = 0; i < indicators; ++i) values[i] = select(point[0] == 1, proposed[i], old[i]);
    for (std::size_t i = 0; i < scales.size(); ++i) values[indicators + i] = scales[i].from_line(point[1 + i]);
    return values;
  };
  const auto log_density = [&](ir::Writer body, const std::vector<Value>& point) {
    Value total = target.log_conditional(body, point[0], values_at(point));
    for (std::size_t i = 0; i < scales.size(); ++i) total = total + scales[i].log_jacobian(point[1 + i]);
    return total;
  };
  const std::vector<Value> end =
      writer.search(Primitive::flip_and_redraw, arguments, 1 + static_cast<int>(scales.size()), log_density);
  std::vector<Value> values = values_at(end);
  for (int i = indicators; i < target.group.size; ++i)
    values[i] = select_carried(end[0] == 1, values[i], old[i], target.logarithms(i));
  return values;
}

}  // namespace manychain::lower
