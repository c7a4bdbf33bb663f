#include "host/compiler/lower/updates.hpp"

#include "host/compiler/lower/carried.hpp"
#include "host/compiler/lower/flips.hpp"
#include "host/compiler/lower/gibbs.hpp"
#include "host/compiler/lower/ladder.hpp"
#include "host/compiler/lower/line.hpp"
#include "host/compiler/lower/ridges.hpp"

namespace manychain::lower {
namespace {

using ir::Writer;
using plan::Method;

/// Whether the draw fits its bounds does not depend on the node's value, so a slice update may stand in where it fails.
Value draw_within_bounds(Writer& writer, const Target& target) {
  const Value drawn = draw_conjugate(writer, target);
  const catalog::Law<catalog::Symbolic> law = target.prior().law;
  const Value lower = law.lower().value_or(-kernels::kInfinity);
  const Value upper = law.upper().value_or(kernels::kInfinity);
  Value fits = is_usable(drawn) && ir::plain(drawn) >= lower && ir::plain(drawn) <= upper;
  if (target.group.family == catalog::Family::kBeta) fits = fits && lower >= 0 && upper <= 1;
  const Line line(target);
  return line.sample(writer, Primitive::slice_unless, {fits, line.scale(0).to_line(drawn, target.row())})[0];
}

/// Where a draw has failed, the node stays, and the run is told.
Value unless_failed(Writer& writer, const Target& target, const Value& drawn) {
  const Value usable = is_usable(drawn);
  count_failed_draws(writer, target.context, target.nodes(0), target.now.target, !usable);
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
  if (is_whole) start = ir::call(Primitive::jitter, {target.site()});
  const auto log_density = [&](Writer body, const std::vector<Value>& trial) {
    const Value& y = trial[0];
    const Value log_jacobian = is_ratio ? log(ilogit(y)) + log1m(ilogit(y)) : 0;
    return without_poles(target.log_conditional(body, y, values_at(y)) + log_jacobian);
  };
  const Value end = writer.search(Primitive::slice, {target.stream(), target.tuner(), start}, 1, log_density)[0];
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
      if (target.context.plan.tempers_updates()) return {move_tempered_count(writer, target)};
      return {unless_failed(writer, target, draw_thinned(writer, target))};
    case Method::kCensored:
      return {unless_failed(writer, target, draw_censored(writer, target))};
    case Method::kEnumerate:
      return {unless_failed(writer, target, draw_enumerated(writer, target))};
    case Method::kExchange:
    case Method::kShift:
      return move_pair(writer, target);
    case Method::kTied:
      return draw_tied(writer, target);
    case Method::kFlip:
      return flip_indicators(writer, target);
    case Method::kSlice:
    case Method::kTiedSlice:
      return Line(target).sample(writer, Primitive::slice);
    case Method::kMetropolis:
      return Line(target).sample(writer, Primitive::metropolis);
    default:
      return Line(target).sample(writer, Primitive::block_metropolis);
  }
}

}  // namespace

int define_update(Context& context, int group) {
  Target target(context, group);
  return context.define(target.name, 2, [&](Writer body, const std::vector<Value>& range) {
    body.loop(
        range[0], range[1],
        [&](Writer writer, const Value& position) {
          target.begin(writer, position);
          if (target.group.method == Method::kRidge) return move_along_ridge(writer, target);
          target.write(writer, update(writer, target));
        },
        sized(target.group.is_independent ? 1 : 0));
  });
}

}  // namespace manychain::lower
