#include "host/lower/huge_counts.hpp"

#include <algorithm>

#include "host/ir/densities.hpp"

namespace manychain::lower {
namespace {

using ir::Value;
using Law = catalog::Law<catalog::Symbolic>;

constexpr double kHugeCount = 1e9;

bool has_huge_number(const graph::Form& form) {
  const auto is_huge = [](double x) { return x > kHugeCount; };
  return std::ranges::any_of(form.constants, is_huge) || std::ranges::any_of(form.terms, is_huge, &graph::Term::number);
}

Value log_poisson_term(const Value& count, const Value& excess, const Value& log_mean) {
  return ir::call(ir::Type::kReal, "log_poisson_term<Real>", {count, excess, log_mean});
}

Value log_binomial_term(const Value& hits, const Value& misses, const Value& probability) {
  const Value excess = misses * probability - hits * exp(log1m(probability));
  const Value log_size = log(hits + misses);
  return log_poisson_term(hits, excess, log_size + log(probability)) +
         log_poisson_term(misses, -excess, log_size + log1m(probability)) -
         log_poisson_term(hits + misses, 0, log_size);
}

std::optional<Value> saddle_point_form(const Law& law, const Value& x) {
  if (law.distribution == &catalog::multinomial_counts())
    return ir::call(ir::Type::kReal, "log_multinomial_term<Real>",
                    {x, plain(law.arguments[0]), plain(law.arguments[1])});
  const std::string_view name = law.distribution->name;
  if (name == "dpois") return log_poisson_term(x, Value(law.arguments[0]) - x, log(Value(law.arguments[0])));
  if (name != "dbin" && name != "dnegbin") return std::nullopt;
  const Value probability = law.arguments[0];
  const Value size = law.arguments[1];
  if (name == "dbin") return log_binomial_term(x, size - x, probability);
  return log_binomial_term(size, x, probability) + log(size) - log(size + x);
}

}  // namespace

Value whole_log_density(const graph::Form& form, const Law& law, const Value& x) {
  Value plain = law.log_density(x);
  const std::optional<Value> exact = has_huge_number(form) ? saddle_point_form(law, x) : std::nullopt;
  if (!exact) return plain;
  const Value truncated = law.from || law.to ? *exact - law.log_mass() : *exact;
  return select(x > kHugeCount && plain > -kernels::kInfinity && truncated > -kernels::kInfinity, truncated, plain);
}

}  // namespace manychain::lower
