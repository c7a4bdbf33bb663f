// Sees a log density as a sum of terms, to drop the constant ones and to pull sufficient statistics out of loops.
#include <algorithm>
#include <utility>

#include "host/compiler/ir/algebra.hpp"
#include "host/compiler/ir/passes.hpp"

namespace manychain::ir {
namespace {

/// A product of a factor that is the same for all instances and one that varies.
struct Term {
  Value shared;
  Value varying;
};
using Terms = std::vector<Term>;

bool is_sum(const Value& x) { return x.is(Op::kAdd) || x.is(Op::kSubtract) || x.is(Op::kNegate); }

/// Calls `visit(sign, term)` for the additive terms that `depends` accepts.
template <class Visit>
void for_each_term(const Value& value, double sign, const Depends& depends, const Visit& visit) {
  if (!depends(value)) return;
  if (!is_sum(value)) return visit(sign, value);
  for_each_term(value[0], value.is(Op::kNegate) ? -sign : sign, depends, visit);
  if (!value.is(Op::kNegate)) for_each_term(value[1], value.is(Op::kAdd) ? sign : -sign, depends, visit);
}

class Splitter {
 public:
  Splitter(Value counter, const Depends& depends) : counter_(std::move(counter)), depends_(depends) {}

  /// Terms that add up to `value`.
  Terms split(const Value& value) {
    if (!value.uses(counter_)) return {{value, 1}};
    if (depends_(value) && ++visits_ <= kMaxVisits) {
      if (is_sum(value)) return split_sum(value);
      if (is_product(value)) return split_product(value);
    }
    return {{1, value}};
  }

 private:
  static constexpr int kMaxVisits = 200;  // a shared subtree is visited once per path
  static constexpr std::size_t kMaxTerms = 8;

  Terms split_sum(const Value& value) {
    Terms terms;
    for_each_term(
        value, 1, [](const Value&) { return true; },
        [&](double sign, const Value& part) {
          for (const Term& term : split(part)) terms.push_back({sign * term.shared, term.varying});
        });
    return terms.size() <= kMaxTerms ? terms : Terms{{1, value}};
  }

  Terms split_product(const Value& value) {
    const Terms left = split(value[0]);
    const Terms right = split(value[1]);
    // Multiplying out two sums, as in (y - mu) * (y - mu), would cancel catastrophically.
    if (left.size() > 1 && right.size() > 1) return {{1, value}};
    // With an infinite factor, (size - x) log(1 - p) would become a difference of infinities.
    if ((left.size() > 1 && !fold_data(value[1])->finite) || (right.size() > 1 && !fold_data(value[0])->finite))
      return {{1, value}};
    Terms terms;
    for (const Term& a : left) {
      for (const Term& b : right) {
        const auto multiply = [&](const Value& x, const Value& y) {
          return value.is(Op::kMultiply) ? x * y : product(x, y);
        };
        terms.push_back({multiply(a.shared, b.shared), multiply(a.varying, b.varying)});
      }
    }
    const auto in_loop = std::ranges::count_if(terms, [&](const Term& term) { return depends_(term.varying); });
    return in_loop <= 1 ? terms : Terms{{1, value}};
  }

  Value counter_;
  const Depends& depends_;
  int visits_ = 0;
};

/// The sum over a range of several terms, in one loop. Terms with a literal for a factor share an accumulator.
Value sum_terms(const Terms& terms, const Range& range) {
  Value plain = 0;
  std::vector<Value> factors;
  std::vector<Value> summands;
  for (const Term& term : terms) {
    if (term.shared.is(Op::kLiteral)) {
      plain = plain + product(term.shared, term.varying);
    } else {
      factors.push_back(term.shared);
      summands.push_back(term.varying);
    }
  }
  if (!plain.is(0.0)) {
    factors.emplace_back(1);
    summands.push_back(plain);
  }
  std::ranges::transform(summands, summands.begin(), fold_data);
  const std::vector<Value> totals = sums(range.counter, range.begin, range.end, summands);
  Value result = 0;
  for (std::size_t i = 0; i < totals.size(); ++i) result = result + product(factors[i], totals[i]);
  return result;
}

Value count_of(const Range& range) {
  return call(Primitive::to_real, {call(Primitive::subtract_indices, {range.end, range.begin})}, true);
}

/// What was taken out of an empty loop belongs to no instance, and may be anything, even NaN.
Value unless_empty(const Range& range, const Value& sum) {
  return range.can_be_empty ? select(Value(0) < count_of(range), sum, 0) : sum;
}

Term factorise(const Value& value, const Value& counter) {
  if (!value.uses(counter)) return {value, 1};
  if (!value.is(Op::kMultiply)) return {1, value};
  const Term left = factorise(value[0], counter);
  const Term right = factorise(value[1], counter);
  return {left.shared * right.shared, left.varying * right.varying};
}

}  // namespace

std::vector<Value> sum_each(const std::vector<Value>& values, const Range& range) {
  Terms terms;
  std::vector<Value> summands;
  for (const Value& value : values) {
    terms.push_back(factorise(value, range.counter));
    if (!terms.back().varying.is(1.0)) summands.push_back(fold_data(terms.back().varying));
  }
  const std::vector<Value> totals = sums(range.counter, range.begin, range.end, summands);
  auto total = totals.begin();
  std::vector<Value> results;
  for (const Term& term : terms)
    results.push_back(unless_empty(range, product(term.shared, term.varying.is(1.0) ? count_of(range) : *total++)));
  return results;
}

Value dependent_terms(const Value& value, const Depends& depends) {
  Value result = 0;
  for_each_term(value, 1, depends, [&](double sign, const Value& term) { result = result + sign * term; });
  return fold_data(result);
}

Value sum_dependent_terms(const Value& value, const Range& range, const Depends& depends) {
  Value shared = 0;
  Terms statistics;
  Terms in_loop;
  for_each_term(value, 1, depends, [&](double sign, const Value& part) {
    for (Term term : Splitter(range.counter, depends).split(part)) {
      term.shared = sign * term.shared;
      if (depends(term.varying)) {
        in_loop.push_back(term);
      } else if (depends(term.shared) && term.varying.is(Op::kLiteral)) {
        shared = shared + product(term.shared, term.varying);
      } else if (depends(term.shared)) {
        statistics.push_back(term);
      }
    }
  });
  return unless_empty(range,
                      weighted(count_of(range), shared) + sum_terms(statistics, range) + sum_terms(in_loop, range));
}

}  // namespace manychain::ir
