// Passes from values to values.
#pragma once

#include <functional>
#include <vector>

#include "host/compiler/ir/value.hpp"

namespace manychain::ir {

/// The derivative of an affine `value`, given those of its leaves. An operation that is not affine gets 0, so the
/// caller must have shown that the variable does not reach one. With `in_reciprocal`, it is the c of a value that is
/// c / x, and a divisor may be a multiple of x.
[[nodiscard]] Value slope(const Value& value, ValueMap& known, bool in_reciprocal = false);

/// Computes costly operations on data alone now, into new tables.
[[nodiscard]] Value fold_data(const Value& value);
/// What they share stays shared.
[[nodiscard]] std::vector<Value> fold_data_of_all(const std::vector<Value>& values);

/// A loop over the instances of one factor.
struct Range {
  Value counter;
  Value begin;
  Value end;
  bool can_be_empty = false;
};

/// The sum of each value over a range, all in one loop. Factors that do not vary over it are taken out.
[[nodiscard]] std::vector<Value> sum_each(const std::vector<Value>& values, const Range& range);

using Depends = std::function<bool(const Value&)>;

/// The sum of those additive terms of `value` for which `depends` holds.
[[nodiscard]] Value dependent_terms(const Value& value, const Depends& depends);

/// The same, summed over a range. Where a term is a dependent factor times one that varies over the range, the
/// second is summed by itself. That sum is a sufficient statistic: it is computed once per update, not per proposal.
[[nodiscard]] Value sum_dependent_terms(const Value& value, const Range& range, const Depends& depends);

}  // namespace manychain::ir
