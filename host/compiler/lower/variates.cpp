#include "host/compiler/lower/variates.hpp"

#include "host/compiler/lower/scale.hpp"

namespace manychain::lower {

Value call_variate(Primitive variate, catalog::Law<catalog::Symbolic> law, std::vector<Value> arguments) {
  law.distribution->for_drawing(law.arguments);
  arguments.insert(arguments.end(), law.arguments.begin(), law.arguments.end());
  return ir::call({variate, law.distribution->id}, std::move(arguments));
}

Value draw_from(ir::Writer& writer, const catalog::Law<catalog::Symbolic>& law, const Value& stream, int logarithms) {
  if (!law.from && !law.to) {
    if (logarithms == 0) return call_variate(Primitive::draw_checked, law, {stream});
    return Scale(law, logarithms).from_line(call_variate(Primitive::draw_on_line_checked, law, {stream}));
  }
  const Value from = law.from.value_or(-kernels::kInfinity);
  const Value to = law.to.value_or(kernels::kInfinity);
  Value x = call_variate(Primitive::draw_truncated, law, {stream, from, to});
  if (logarithms == 0) return x;
  const Value logs = writer.let(call_variate(Primitive::logarithms_of_draw, law, {stream, x, from, to}));
  return ir::carry(kernels::greater(x, Value(kernels::kSmallestNormal)), part(logs, 0),
                   logarithms == 2 ? std::optional(part(logs, 1)) : std::nullopt);
}

}  // namespace manychain::lower
