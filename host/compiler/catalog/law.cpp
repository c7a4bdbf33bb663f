// A distribution with its arguments and its truncation.
#include "host/compiler/catalog/distributions.hpp"
#include "kernels/math/lists.hpp"

namespace manychain::catalog {

template <class Domain>
auto Law<Domain>::lower() const -> std::optional<Real> {
  if (distribution->support == Support::kReal) return from;
  Real end = distribution->formulas[Domain{}].lower_end(arguments);
  if (!from) return end;
  return kernels::greater(end, distribution->is_discrete() ? kernels::ceiling(*from) : *from);
}

template <class Domain>
auto Law<Domain>::upper() const -> std::optional<Real> {
  using kernels::floor;
  std::optional<Real> bound = to && distribution->is_discrete() ? floor(*to) : to;
  if (!kernels::has_upper_end(distribution->support)) return bound;
  const Real end = distribution->formulas[Domain{}].upper_end(arguments);
  return bound ? kernels::lesser(end, *bound) : end;
}

/// The difference is taken in the smaller tail, where it is exact.
template <class Domain>
auto Law<Domain>::log_mass() const -> Real {
  using kernels::select;
  if ((!from && !to) || distribution->is_level) return Real(0);
  const Formulas<Domain>& formulas = distribution->formulas[Domain{}];
  const auto below = [&](const auto& x) { return formulas.log_cdf(x, arguments); };
  const auto above = [&](const auto& x) { return formulas.log_survival(x, arguments); };
  if (!from) return below(*to);
  const auto before = distribution->is_discrete() ? kernels::ceiling(*from) - 1 : *from;
  auto right = above(before);
  if (!to) return right;
  const auto left = below(*to);
  const auto by_upper = right < left;
  const auto large = select(by_upper, right, left);
  const auto gap = large - select(by_upper, above(*to), below(before));
  return formulas.log_window_mass(lower().value_or(*from), upper().value_or(*to), large, gap, arguments);
}

template <class Domain>
auto Law<Domain>::barrier_on_divisor(const Real& log_mass) -> Real {
  return kernels::barrier<Real>(log_mass > kLeastLogMass);
}

template <class Domain>
auto Law<Domain>::log_density(const Real& x) const -> Real {
  const Formulas<Domain>& formulas = distribution->formulas[Domain{}];
  Real result = (from || to ? formulas.log_numerator : formulas.log_density)(x, arguments);
  if (from) result = result + kernels::barrier<Real>(x >= *from);
  if (to) result = result + kernels::barrier<Real>(x <= *to);
  if (!(from || to) || formulas.log_cdf == nullptr) return result;
  const Real divisor = log_mass();
  return result - divisor + barrier_on_divisor(divisor);
}

template <class Domain>
auto Law<Domain>::call(typename Formulas<Domain>::OfParameters formula, const Real& x) const -> Real {
  std::vector<typename Domain::Argument> all{typename Domain::Argument{x}};
  all.insert(all.end(), arguments.begin(), arguments.end());
  return formula(all);
}

template struct Law<Numeric>;
template struct Law<Symbolic>;

std::vector<double> weights_of(const Law<Numeric>& law) {
  const std::vector<Numeric::Argument>& given = law.arguments;
  if (given.empty()) return {};
  const bool is_picked = law.distribution == &picked_categorical();
  if (!is_picked && law.distribution != &inline_categorical())
    return {given[0].list.values.begin(), given[0].list.values.end()};
  const double size = given[is_picked ? 3 : 0].scalar;
  std::vector<double> weights(static_cast<std::size_t>(size), kernels::kNaN);
  if (is_picked && !kernels::is_whole(given[2].scalar)) return weights;
  for (int i = 0; i < std::ssize(weights); ++i)
    weights[i] =
        is_picked ? kernels::list_at(given[0].list, (given[2].scalar - 1) * size + i + 1) : given[i + 1].scalar;
  return weights;
}

}  // namespace manychain::catalog
