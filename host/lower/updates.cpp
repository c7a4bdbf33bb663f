#include "host/lower/updates.hpp"

#include <fmt/format.h>

#include "host/lower/gibbs.hpp"
#include "host/lower/scale.hpp"

namespace manychain::lower {
namespace {

using ir::Type;
using ir::Writer;
using plan::Method;

/// A candidate that has rounded onto a pole of its density would always be accepted.
Value without_poles(const Value& log_density) {
  return log_density + kernels::barrier<Value>(log_density < kernels::kInfinity);
}

/// A target's conditional on the real line, where slice and Metropolis updates move.
class Line {
 public:
  Line(Writer& writer, const Target& target) : is_block_(target.group.size > 1) {
    const int size = target.group.size;
    std::vector<Value> coordinates;
    for (int member = 0; member < size; ++member) {
      scales.emplace_back(target.prior(member).law, target.logarithms(member));
      scales.back().count_from(target.now.members[member]);
      coordinates.push_back(scales.back().to_line(target.now.members[member], target.row(member)));
    }
    const Value density = writer.function(is_block_ ? fmt::format("Point<Real, {}>", size) : "Real",
                                          [&](Writer body, const Value& point) {
                                            Value total = target.log_conditional(body, point, values_at(point));
                                            for (int i = 0; i < size; ++i)
                                              total = total + scales[i].log_jacobian(coordinate(point, i));
                                            return without_poles(total);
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
  Value fits = is_usable(drawn) && ir::plain(drawn) >= lower && ir::plain(drawn) <= upper;
  if (target.group.family == catalog::Family::kBeta) fits = fits && lower >= 0 && upper <= 1;
  Line line(writer, target);
  line.arguments.insert(line.arguments.end(), {fits, line.scales[0].to_line(drawn, target.row())});
  return line.sample(writer, "slice_unless")[0];
}

/// Where a draw has failed, the node stays, and the run is told.
Value unless_failed(Writer& writer, const Target& target, const Value& drawn) {
  const Value usable = is_usable(drawn);
  count_mishap(writer, target.context, target.form(), plan::kFailedDraws, !usable);
  return select_carried(usable, drawn, target.now.members[0], target.logarithms());
}

/// A slice update along the line on which the sum of a pair, or its difference, stays. Two positive values move in the
/// logarithm of their ratio, so that either can come near 0.
std::vector<Value> move_pair(Writer& writer, const Target& target) {
  const std::vector<Value>& old = target.now.members;
  const bool is_whole = target.prior().law.distribution->is_discrete();
  const bool is_ratio = target.logarithms(0) > 0 && target.logarithms(1) > 0;
  const auto values_at = [&](const Value& y) -> std::vector<Value> {
    if (is_ratio) {
      const Value log_total = log(old[0] + old[1]);
      return {positive_from_log(log_total + log(ilogit(y))), positive_from_log(log_total + log1m(ilogit(y)))};
    }
    const Value step = is_whole ? floor(y) : y;
    return {old[0] + step, target.group.method == Method::kShift ? old[1] + step : old[1] - step};
  };
  Value start = is_ratio ? log(old[0]) - log(old[1]) : 0;
  if (is_whole) start = ir::call(Type::kReal, "c.jitter", {target.site()});
  const Value density = writer.function("Real", [&](Writer body, const Value& y) {
    const Value log_jacobian = is_ratio ? log(ilogit(y)) + log1m(ilogit(y)) : 0;
    return without_poles(target.log_conditional(body, y, values_at(y)) + log_jacobian);
  });
  const Value end = writer.let(ir::call(Type::kReal, "slice", {target.stream(), target.tuner(), density, start}));
  std::vector<Value> values = values_at(end);
  for (int i = 0; i < 2; ++i) values[i] = select_carried(end == start, old[i], values[i], target.logarithms(i));
  return values;
}

/// The members' new values.
std::vector<Value> update(Writer& writer, const Target& target) {
  switch (target.group.method) {
    case Method::kConjugate:
      return {unless_failed(writer, target, draw_conjugate(writer, target))};
    case Method::kBoundedConjugate:
      return {draw_within_bounds(writer, target)};
    case Method::kThinned:
      return {unless_failed(writer, target, draw_thinned(writer, target))};
    case Method::kCensored:
      return {unless_failed(writer, target, draw_censored(writer, target))};
    case Method::kEnumerate:
      return {unless_failed(writer, target, draw_enumerated(writer, target))};
    case Method::kExchange:
    case Method::kShift:
      return move_pair(writer, target);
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

LineDensity line_density(Writer& writer, const Target& target) {
  const Line line(writer, target);
  return {line.scales, line.arguments[2]};
}

}  // namespace manychain::lower
