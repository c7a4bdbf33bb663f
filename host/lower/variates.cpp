#include "host/lower/variates.hpp"

#include <fmt/format.h>

#include "host/lower/scale.hpp"
#include "host/lower/target.hpp"

namespace manychain::lower {

Value call_variate(ir::Type type, const std::string& function, catalog::Law<catalog::Symbolic> law,
                   std::vector<Value> arguments) {
  law.distribution->for_drawing(law.arguments);
  arguments.insert(arguments.end(), law.arguments.begin(), law.arguments.end());
  return ir::call(type, fmt::format(fmt::runtime(function), law.distribution->type_name), std::move(arguments));
}

Value draw_from(ir::Writer& writer, catalog::Law<catalog::Symbolic> law, const Value& stream, int logarithms) {
  const auto draw = [&](const std::string& function, std::vector<Value> arguments) {
    return call_variate(ir::Type::kReal, function, law, std::move(arguments));
  };
  if (!law.from && !law.to) {
    if (logarithms == 0) return draw("draw_checked<{}>", {stream});
    return Scale(law, logarithms).from_line(draw("draw_on_line_checked<{}>", {stream}));
  }
  const Value from = law.from.value_or(-kernels::kInfinity);
  const Value to = law.to.value_or(kernels::kInfinity);
  Value x = draw("draw_truncated<{}>", {stream, from, to});
  if (logarithms == 0) return x;
  const Value logs = writer.let(call_variate(ir::Type::kOpaque, "logarithms_of_draw<{}>", law, {stream, x, from, to}));
  return ir::carry(kernels::greater(x, Value(kernels::kSmallestNormal)), part(logs, "first", false),
                   logarithms == 2 ? std::optional(part(logs, "second", false)) : std::nullopt);
}

}  // namespace manychain::lower
