#include "host/compiler/catalog/distributions.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "host/compiler/catalog/calls.hpp"
#include "host/compiler/ir/densities.hpp"

namespace manychain::catalog {
namespace {

template <class D>
concept HasTails = requires {
  &D::template tails<double>;
}
|| requires { &D::template tails<double, NumberList>; };

/// A distribution under truncation. Its first D::kShapes parameters, if it has any, may have underflowed.
template <class D>
struct AtAnyShape : D {};

template <class D>
requires(D::kShapes > 0) struct AtAnyShape<D> : D {
  template <class Real, class... Parameters>
  static Real log_density(const Real& x, const Parameters&... given) {
    using kernels::greater, kernels::lesser, kernels::log;
    std::array parameters{given...};
    Real deficit = 0;
    for (Real& shape : std::span(parameters).first(D::kShapes)) {
      deficit = lesser(deficit, kernels::log_shape_deficit(log(shape)));
      shape = greater(shape, Real(kernels::kLeastHeld));
    }
    return deficit + std::apply([&](auto... p) { return D::log_density(x, p...); }, parameters);
  }
};

template <class D, class Domain, Takes... Kinds>
Formulas<Domain> make_formulas() {
  using Real = typename Domain::Real;
  using Given = Arguments<Domain>;
  Formulas<Domain> formulas;
  formulas.lower_end = [](Given given) {
    return unpack<Domain, Kinds...>(given, [](auto... p) { return kernels::lower_end<D, Real>(p...); });
  };
  formulas.upper_end = [](Given given) {
    return unpack<Domain, Kinds...>(given, [](auto... p) { return kernels::upper_end<D, Real>(p...); });
  };
  formulas.validity = [](Given given) {
    return unpack<Domain, Kinds...>(
        given, [](auto... p) { return kernels::indicator<Real>(kernels::Mask<Real>(D::valid(p...))); });
  };
  formulas.log_density = [](Real x, Given given) {
    return unpack<Domain, Kinds...>(given, [&](auto... p) { return kernels::log_density_checked<D>(x, p...); });
  };
  formulas.log_numerator = formulas.log_density;
  if constexpr (requires { D::kShapes; }) {
    formulas.log_numerator = [](Real x, Given given) {
      return unpack<Domain, Kinds...>(given,
                                      [&](auto... p) { return kernels::log_density_checked<AtAnyShape<D>>(x, p...); });
    };
  }
  if constexpr (HasTails<D>) {
    formulas.log_cdf = [](Real x, Given given) {
      return unpack<Domain, Kinds...>(given, [&](auto... p) { return kernels::tails_anywhere<D>(x, p...).below; });
    };
    formulas.log_survival = [](Real x, Given given) {
      return unpack<Domain, Kinds...>(given, [&](auto... p) { return kernels::tails_anywhere<D>(x, p...).above; });
    };
    formulas.log_window_mass = [](Real from, Real to, Real large, Real gap, Given given) {
      return unpack<Domain, Kinds...>(
          given, [&](auto... p) { return kernels::log_window_mass<AtAnyShape<D>>(from, to, large, gap, p...); });
    };
    add_calls<D, Domain, Kinds...>(formulas);
  }
  return formulas;
}

template <Takes... Kinds, class Contribution>
ConjugateLink make_link(Family family, int parameter, Contribution /*contribution*/) {
  return {family, parameter, [](const ir::Value& slope, const ir::Value& x, Arguments<Symbolic> given) {
            return unpack<Symbolic, Kinds...>(given, [&](auto... p) { return Contribution{}(slope, x, p...); });
          }};
}

template <class D, Takes... Kinds>
void add_conjugacy(Distribution& row) {
  constexpr bool kIsPrior = requires { D::kPriorFamily; };
  constexpr bool kIsBoundedPrior = requires { D::kBoundedFamilies; };
  if constexpr (kIsPrior) row.prior_family = D::kPriorFamily;
  if constexpr (kIsBoundedPrior)
    row.bounded_families.assign(std::begin(D::kBoundedFamilies), std::end(D::kBoundedFamilies));
  row.prior_statistics = [](Family family, const ir::Value& x, Arguments<Symbolic> given) {
    return unpack<Symbolic, Kinds...>(given, [&]([[maybe_unused]] auto... p) {
      if constexpr (kIsPrior) {
        if (family == D::kPriorFamily) return D::as_prior(x, p...);
      }
      if constexpr (kIsBoundedPrior) {
        const auto bounded = D::as_bounded_prior(family, p...);
        return Statistics{bounded.first, bounded.second};
      }
      return Statistics{};
    });
  };
  row.can_be_thinned = requires { &D::template draw_unseen<double>; };
  if constexpr (requires { D::kNormalLink; }) {
    row.links.push_back(
        make_link<Kinds...>(Family::kNormal, D::kNormalLink, [](auto... v) { return D::as_normal_child(v...); }));
  }
  if constexpr (requires { D::kGammaLink; }) {
    row.links.push_back(
        make_link<Kinds...>(Family::kGamma, D::kGammaLink, [](auto... v) { return D::as_gamma_child(v...); }));
  }
  if constexpr (requires { D::kBetaLink; }) {
    row.links.push_back(
        make_link<Kinds...>(Family::kBeta, D::kBetaLink, [](auto... v) { return D::as_beta_child(v...); }));
  }
}

template <class D, Takes... Kinds>
Distribution row(std::string_view name, std::string_view alias,
                 const std::array<std::string_view, sizeof...(Kinds)>& parameter_names) {
  Distribution result;
  result.name = name;
  result.alias = alias;
  result.id = kIdOf<D>;
  result.parameter_names.assign(parameter_names.begin(), parameter_names.end());
  result.parameters = {Kinds...};
  result.support = D::kSupport;
  if constexpr (requires { D::kCost; }) result.cost = D::kCost;
  result.observable = requires { D::kObservable; };
  result.is_level = requires { D::kIsLevel; };
  result.has_fast_inverse = kernels::kHasInverse<D>;
  result.formulas = {make_formulas<D, Numeric, Kinds...>(), make_formulas<D, Symbolic, Kinds...>()};
  result.draw = [](const kernels::Stream<double>& stream, Arguments<Numeric> given) {
    return unpack<Numeric, Kinds...>(given, [&](auto... p) { return kernels::draw_checked<D>(stream, p...); });
  };
  if constexpr (requires { D::kHasLimit; }) {
    result.for_drawing = [](std::span<ir::Value> given) {
      [&]<std::size_t... I>(std::index_sequence<I...>) { D::for_drawing(given[I]...); }
      (std::make_index_sequence<sizeof...(Kinds)>());
    };
  }
  add_conjugacy<D, Kinds...>(result);
  return result;
}

template <class D, class Signature>
struct Row;

template <class D, class... Parameters>
struct Row<D, ir::types::R(Parameters...)> {
  static constexpr auto kMake = &row<D, (Parameters::kType == ir::Type::kList ? Takes::kList : Takes::kScalar)...>;
};

/// In the order of ir::DistributionId.
const std::vector<Distribution>& all_rows() {
  using ir::types::List, ir::types::R;
#define MC_ROW(type, signature, name, alias, ...) Row<kernels::type, signature>::kMake(name, alias, {__VA_ARGS__}),
  static const std::vector<Distribution> rows{MC_DISTRIBUTIONS(MC_ROW)};
#undef MC_ROW
  return rows;
}

constexpr auto kFirstUnnamed = static_cast<std::size_t>(ir::DistributionId::Potential);

}  // namespace

const ConjugateLink* Distribution::link(Family family) const {
  if (family == Family::kInverseGamma) family = Family::kGamma;  // in the reciprocal
  const auto found = std::ranges::find(links, family, &ConjugateLink::family);
  return found == links.end() ? nullptr : &*found;
}

std::span<const Distribution> distributions() { return std::span(all_rows()).first(kFirstUnnamed); }
std::span<const Distribution> flat_priors() { return {&distribution_of(ir::DistributionId::Flat), 2}; }
const Distribution& distribution_of(ir::DistributionId id) { return all_rows()[static_cast<std::size_t>(id)]; }
const Distribution& potential() { return distribution_of(ir::DistributionId::Potential); }
const Distribution& multinomial_counts() { return distribution_of(ir::DistributionId::Counts); }
const Distribution& level_reals() { return distribution_of(ir::DistributionId::LevelReals); }
const Distribution& level_counts() { return distribution_of(ir::DistributionId::LevelCounts); }
const Distribution& picked_categorical() { return distribution_of(ir::DistributionId::PickedCategorical); }
const Distribution& inline_categorical() { return distribution_of(ir::DistributionId::InlineCategorical); }

const Distribution* find_distribution(std::string_view name) {
  if (const auto flat = std::ranges::find(flat_priors(), name, &Distribution::name); flat != flat_priors().end())
    return &*flat;
  const auto found =
      std::ranges::find_if(distributions(), [&](const auto& d) { return d.name == name || d.alias == name; });
  return found == distributions().end() ? nullptr : &*found;
}

}  // namespace manychain::catalog
