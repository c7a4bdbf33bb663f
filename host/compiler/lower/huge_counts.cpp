#include "host/compiler/lower/huge_counts.hpp"

#include <span>

#include "host/compiler/catalog/saddle_points.hpp"

namespace manychain::lower {
namespace {

using ir::Value;
using Law = catalog::Law<catalog::Symbolic>;

Value exact_log_density(const Law& law, const Value& x) {
  if (law.distribution == &catalog::multinomial_counts()) {
    return ir::call(ir::Primitive::log_multinomial_term, {plain(law.arguments[0]), plain(law.arguments[1])});
  }
  const Value whole = law.call(law.distribution->formulas.symbolic.call_log_density, x);
  return law.from || law.to ? whole - law.log_mass() : whole;
}

}  // namespace

double total_of_huge_counts(const graph::Form& form) {
  const bool has_exact_form =
      form.distribution == &catalog::multinomial_counts() ||
      (form.distribution->is_discrete() && form.distribution->formulas.symbolic.call_log_density != nullptr);
  if (!has_exact_form) return 0;
  std::span<const graph::Term> terms = form.terms;
  if (form.observed != graph::kNone) terms = terms.subspan(form.observed, 1);
  double total = 0;
  for (const graph::Term& term : terms) {
    for (int instance = 0; instance < std::ssize(form.vertices); ++instance) {
      const double x = term.kind == graph::Term::Kind::kConstant ? form.constant(instance, term.column) : term.number;
      if (x > kernels::kHugeCount) total += x;
    }
  }
  return total;
}

Value log_density_at_any_count(const Law& law, const Value& x) {
  return catalog::if_huge(x, exact_log_density(law, x), law.log_density(x));
}

}  // namespace manychain::lower
