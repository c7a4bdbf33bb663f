// Truncation.
#include "host/catalog/distributions.hpp"

namespace manychain::catalog {
namespace {

/// log P(lower <= X <= upper). The difference is taken in the smaller tail, where it is exact.
template <class Domain>
typename Domain::Real log_mass_within(const Law<Domain>& law) {
  using kernels::exp, kernels::log1m, kernels::select;
  const Formulas<Domain>& formulas = law.distribution->formulas[Domain{}];
  const auto below = [&](const auto& x) { return formulas.log_cdf(*x, law.arguments); };
  const auto above = [&](const auto& x) { return formulas.log_survival(*x, law.arguments); };
  if (!law.to) return above(law.lower());
  if (!law.from) return below(law.upper());
  const auto right = above(law.lower());
  const auto left = below(law.upper());
  return select(right < left, right + log1m(exp(above(law.upper()) - right)),
                left + log1m(exp(below(law.lower()) - left)));
}

}  // namespace

template <class Domain>
auto Law<Domain>::lower() const -> std::optional<Real> {
  if (distribution->support == Support::kReal) return from;
  const Real end = distribution->formulas[Domain{}].lower_end(arguments);
  return from ? kernels::greater(end, *from) : end;
}

template <class Domain>
auto Law<Domain>::upper() const -> std::optional<Real> {
  if (!kernels::has_upper_end(distribution->support)) return to;
  const Real end = distribution->formulas[Domain{}].upper_end(arguments);
  return to ? kernels::lesser(end, *to) : end;
}

template <class Domain>
auto Law<Domain>::log_density(const Real& x) const -> Real {
  const Formulas<Domain>& formulas = distribution->formulas[Domain{}];
  Real result = formulas.log_density(x, arguments);
  if (from) result = result + kernels::barrier<Real>(x >= *from);
  if (to) result = result + kernels::barrier<Real>(x <= *to);
  if (!(from || to) || formulas.log_cdf == nullptr) return result;
  const Real log_mass = log_mass_within(*this);
  return result - log_mass + kernels::barrier<Real>(log_mass > -kernels::kInfinity);
}

template struct Law<Numeric>;
template struct Law<Symbolic>;

}  // namespace manychain::catalog
