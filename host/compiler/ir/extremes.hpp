// Rewrites that keep the value of an expression where a double underflows, overflows or rounds to 1.
#pragma once

#include <optional>

#include "host/compiler/ir/value.hpp"

namespace manychain::ir {

/// Whether its logarithm is better taken from how it was made.
[[nodiscard]] inline bool has_own_log(const Value& x) { return x->own_log.extent != OwnLog::kNone; }
/// Whether it is never negative, and has an exact logarithm that costs little.
[[nodiscard]] bool has_free_log(const Value& x);
/// Whether it lies from 0 to 1, unless it is NaN, and both its logarithms are exact.
[[nodiscard]] bool is_probability(const Value& x);

/// a / b, if the plain quotient could be wrong or hide what its complement is.
[[nodiscard]] std::optional<Value> exact_quotient(const Value& a, const Value& b);
/// 1 - x, if that can be more exact than the plain difference.
[[nodiscard]] std::optional<Value> exact_complement(const Value& x);

/// a / (a + b)
[[nodiscard]] Value share(const Value& a, const Value& b);
[[nodiscard]] Value log_share(const Value& a, const Value& b);
[[nodiscard]] Value log_sum(const Value& a, const Value& b);
/// `logarithm`, or log(x) where that is NaN.
[[nodiscard]] Value log_or(const Value& logarithm, const Value& x);
[[nodiscard]] Value log1m_given(const Value& x, const Value& complement);

}  // namespace manychain::ir
