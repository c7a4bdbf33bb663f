#include "host/lower/huge_counts.hpp"

#include <algorithm>

#include "host/catalog/saddle_points.hpp"

namespace manychain::lower {
namespace {

using ir::Value;
using Law = catalog::Law<catalog::Symbolic>;

Value exact_log_density(const Law& law, const Value& x) {
  if (law.distribution == &catalog::multinomial_counts()) {
    return ir::call(ir::Type::kReal, "log_multinomial_term", {plain(law.arguments[0]), plain(law.arguments[1])});
  }
  std::vector<Value> arguments{x};
  arguments.insert(arguments.end(), law.arguments.begin(), law.arguments.end());
  const Value whole = law.distribution->formulas.symbolic.call_log_density(arguments);
  return law.from || law.to ? whole - law.log_mass() : whole;
}

}  // namespace

bool may_have_huge_count(const graph::Form& form) {
  const bool has_exact_form =
      form.distribution == &catalog::multinomial_counts() ||
      (form.distribution->is_discrete() && form.distribution->formulas.symbolic.call_log_density != nullptr);
  if (!has_exact_form) return false;
  const auto is_huge = [&](const graph::Term& term) {
    if (term.kind != graph::Term::Kind::kConstant) return term.number > kernels::kHugeCount;
    for (int instance = 0; instance < std::ssize(form.vertices); ++instance) {
      if (form.constant(instance, term.column) > kernels::kHugeCount) return true;
    }
    return false;
  };
  return form.observed != graph::kNone ? is_huge(form.terms[form.observed]) : std::ranges::any_of(form.terms, is_huge);
}

Value log_density_at_any_count(const Law& law, const Value& x) {
  return catalog::if_huge(x, exact_log_density(law, x), law.log_density(x));
}

}  // namespace manychain::lower
