#include "host/compiler/lower/carried.hpp"

#include <optional>

namespace manychain::lower {

void store_carried(ir::Writer& writer, const Value& row, int logarithms, const Value& value) {
  store(writer, row, value);
  if (logarithms >= 1) store(writer, ir::offset(row, 1), log(value));
  if (logarithms == 2) store(writer, ir::offset(row, 2), log1m(value));
}

Value select_carried(const Value& mask, const Value& yes, const Value& no, int logarithms) {
  Value value = select(mask, yes, no);
  if (logarithms == 0) return value;
  return ir::carry(value, select(mask, log(yes), log(no)),
                   logarithms == 2 ? std::optional(select(mask, log1m(yes), log1m(no))) : std::nullopt);
}

Value is_usable(const Value& drawn) {
  if (!drawn.is(ir::Op::kCarry)) return kernels::is_finite(drawn);
  return kernels::is_finite(carries_log1m(drawn) ? log(drawn) + log1m(drawn) : log(drawn));
}

Value positive_from_log(const Value& logarithm) {
  return ir::carry(kernels::greater(exp(logarithm), Value(kernels::kSmallestNormal)), logarithm);
}

}  // namespace manychain::lower
