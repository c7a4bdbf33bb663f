#include "host/lower/updates.hpp"

#include <fmt/format.h>

#include "host/lower/gibbs.hpp"
#include "host/lower/scale.hpp"

namespace manychain::lower {
namespace {

using ir::Type;
using ir::Writer;
using plan::Method;

/// A target's conditional on the real line, where slice and Metropolis updates move.
class Line {
 public:
  Line(Writer& writer, const Target& target) : is_block_(target.group.method == Method::kBlock) {
    const int size = target.group.size;
    std::vector<Value> coordinates;
    for (int member = 0; member < size; ++member) {
      scales.emplace_back(target.prior(member).law, target.logarithms(member));
      coordinates.push_back(scales.back().to_line(target.now.members[member], target.row(member)));
    }
    const Value density = writer.function(is_block_ ? fmt::format("Point<Real, {}>", size) : "Real",
                                          [&](Writer body, const Value& point) {
                                            Value total = target.log_conditional(body, point, values_at(point));
                                            for (int i = 0; i < size; ++i)
                                              total = total + scales[i].log_jacobian(coordinate(point, i));
                                            // A candidate that has rounded onto a pole of its density would always be
                                            // accepted.
                                            return total + kernels::barrier<Value>(total < kernels::kInfinity);
                                          });
    arguments = {target.stream(), target.tuner(), density,
                 is_block_ ? ir::call(Type::kOpaque, "make_point", coordinates) : coordinates[0]};
  }

  /// The members' values after the sampler of that name.
  std::vector<Value> sample(Writer& writer, const std::string& sampler) const {
    return values_at(writer.let(ir::call(is_block_ ? Type::kOpaque : Type::kReal, sampler, arguments)));
  }

  std::vector<Scale> scales;
  std::vector<Value> arguments;  // of a sampler

 private:
  [[nodiscard]] Value coordinate(const Value& point, std::size_t i) const {
    return is_block_ ? part(point, fmt::format("at[{}]", i)) : point;
  }

  [[nodiscard]] std::vector<Value> values_at(const Value& point) const {
    std::vector<Value> values(scales.size());
    for (std::size_t i = 0; i < scales.size(); ++i) values[i] = scales[i].from_line(coordinate(point, i));
    return values;
  }

  bool is_block_;
};

/// Whether the draw fits its bounds does not depend on the node's value, so a slice update may stand in where it fails.
Value draw_within_bounds(Writer& writer, const Target& target) {
  const Value drawn = draw_conjugate(writer, target);
  const catalog::Law<catalog::Symbolic> law = target.prior().law;
  const Value lower = law.lower().value_or(-kernels::kInfinity);
  const Value upper = law.upper().value_or(kernels::kInfinity);
  const Value checked = if_finite(drawn, kernels::kNaN);
  const Value candidate = writer.let(checked.is(ir::Op::kCarry) ? checked[0] : checked);
  Value fits = candidate > lower && candidate < upper;
  if (target.group.family == catalog::Family::kBeta) fits = fits && lower >= 0 && upper <= 1;
  Line line(writer, target);
  line.arguments.insert(line.arguments.end(), {fits, line.scales[0].to_line(candidate, target.row())});
  return line.sample(writer, "slice_unless")[0];
}

/// The members' new values.
std::vector<Value> update(Writer& writer, const Target& target) {
  const Value& old = target.now.members[0];
  switch (target.group.method) {
    case Method::kConjugate:
      return {if_finite(draw_conjugate(writer, target), old)};
    case Method::kBoundedConjugate:
      return {draw_within_bounds(writer, target)};
    case Method::kThinned:
      return {if_finite(draw_thinned(writer, target), old)};
    case Method::kCensored:
      return {if_finite(draw_censored(writer, target), old)};
    case Method::kEnumerate:
      return {draw_enumerated(writer, target)};
    case Method::kSlice:
      return Line(writer, target).sample(writer, "slice");
    case Method::kMetropolis:
      return Line(writer, target).sample(writer, "metropolis");
    default:
      return Line(writer, target).sample(writer, "block_metropolis");
  }
}

}  // namespace

std::string define_update(Context& context, int group) {
  Target target(context, group);
  context.define(target.name, 2, [&](Writer body, const std::vector<Value>& range) {
    body.loop(
        range[0], range[1],
        [&](Writer writer, const Value& position) {
          target.begin(writer, position);
          target.write(writer, update(writer, target));
        },
        sized(target.group.is_independent ? 1 : 0));
  });
  return target.name;
}

}  // namespace manychain::lower
