#include "host/catalog/distributions.hpp"

#include <algorithm>
#include <array>

#include "kernels/distributions/bounded.hpp"
#include "kernels/distributions/discrete.hpp"
#include "kernels/distributions/parts.hpp"

namespace manychain::catalog {
namespace {

constexpr auto kScalar = Takes::kScalar;
constexpr auto kList = Takes::kList;

/// Tells a value that the distribution cannot give, for which it is -infinity, from arguments that are not allowed.
template <class D, class Real, class... Parameters>
Real log_density_or_nan(const Real& x, const Parameters&... parameters) {
  using kernels::abs, kernels::kInfinity, kernels::select;
  const Real result = kernels::log_density_checked<D>(x, parameters...);
  return select(D::valid(parameters...) && abs(x) <= kInfinity, select(result > -kInfinity, result, Real(-kInfinity)),
                Real(kernels::kNaN));
}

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
  formulas.log_density = [](Real x, Given given) {
    return unpack<Domain, Kinds...>(given, [&](auto... p) { return kernels::log_density_checked<D>(x, p...); });
  };
  formulas.call_log_density = [](Given given) {
    return unpack<Domain, kScalar, Kinds...>(given, [](auto... v) { return log_density_or_nan<D>(v...); });
  };
  if constexpr (requires { &D::template log_cdf<double>; }) {
    formulas.log_cdf = [](Real x, Given given) {
      return unpack<Domain, Kinds...>(given, [&](auto... p) { return D::log_cdf(x, p...); });
    };
    formulas.log_survival = [](Real x, Given given) {
      return unpack<Domain, Kinds...>(given, [&](auto... p) { return D::log_survival(x, p...); });
    };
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
  if constexpr (requires { D::kPriorFamily; }) {
    row.prior_family = D::kPriorFamily;
    row.prior_statistics = [](const ir::Value& x, Arguments<Symbolic> given) {
      return unpack<Symbolic, Kinds...>(given, [&](auto... p) { return D::as_prior(x, p...); });
    };
  }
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
Distribution row(std::string_view type_name, std::string_view name,
                 const std::array<std::string_view, sizeof...(Kinds)>& parameter_names, std::string_view alias = {}) {
  Distribution result;
  result.name = name;
  result.alias = alias;
  result.type_name = type_name;
  result.parameter_names.assign(parameter_names.begin(), parameter_names.end());
  result.parameters = {Kinds...};
  result.support = D::kSupport;
  result.observable = requires { D::kObservable; };
  result.formulas = {make_formulas<D, Numeric, Kinds...>(), make_formulas<D, Symbolic, Kinds...>()};
  result.valid = [](Arguments<Numeric> given) {
    return unpack<Numeric, Kinds...>(given, [](auto... p) { return D::valid(p...); });
  };
  result.draw = [](const kernels::Stream<double>& stream, Arguments<Numeric> given) {
    return unpack<Numeric, Kinds...>(given, [&](auto... p) { return kernels::draw_checked<D>(stream, p...); });
  };
  add_conjugacy<D, Kinds...>(result);
  return result;
}

std::vector<Distribution> make_table() {
  using namespace kernels;  // NOLINT(google-build-using-namespace)
  return {
      row<Normal, kScalar, kScalar>("Normal", "dnorm", {"mean", "precision"}),
      row<Logistic, kScalar, kScalar>("Logistic", "dlogis", {"location", "rate"}),
      row<Laplace, kScalar, kScalar>("Laplace", "ddexp", {"location", "rate"}),
      row<Student, kScalar, kScalar, kScalar>("Student", "dt", {"location", "precision", "freedom"}),
      row<Gamma, kScalar, kScalar>("Gamma", "dgamma", {"shape", "rate"}),
      row<ChiSquare, kScalar>("ChiSquare", "dchisqr", {"freedom"}, "dchisq"),
      row<Exponential, kScalar>("Exponential", "dexp", {"rate"}),
      row<Weibull, kScalar, kScalar>("Weibull", "dweib", {"shape", "rate"}, "dweibull"),
      row<LogNormal, kScalar, kScalar>("LogNormal", "dlnorm", {"mean", "precision"}),
      row<Pareto, kScalar, kScalar>("Pareto", "dpar", {"shape", "least"}),
      row<Uniform, kScalar, kScalar>("Uniform", "dunif", {"from", "to"}),
      row<Beta, kScalar, kScalar>("Beta", "dbeta", {"a", "b"}),
      row<Bernoulli, kScalar>("Bernoulli", "dbern", {"probability"}),
      row<Binomial, kScalar, kScalar>("Binomial", "dbin", {"probability", "size"}, "dbinom"),
      row<Categorical, kList>("Categorical", "dcat", {"weights"}),
      row<Poisson, kScalar>("Poisson", "dpois", {"mean"}),
      row<NegativeBinomial, kScalar, kScalar>("NegativeBinomial", "dnegbin", {"probability", "size"}, "dnbinom"),
      row<Interval, kScalar, kList>("Interval", "dinterval", {"time", "cuts"}),
  };
}

}  // namespace

const ConjugateLink* Distribution::link(Family family) const {
  const auto found = std::ranges::find(links, family, &ConjugateLink::family);
  return found == links.end() ? nullptr : &*found;
}

const std::vector<Distribution>& distributions() {
  static const std::vector<Distribution> table = make_table();
  return table;
}

const Distribution& potential() {
  static const Distribution part = row<kernels::Potential, kScalar>("Potential", "a density", {"logarithm"});
  return part;
}

const Distribution& multinomial_counts() {
  static const Distribution part =
      row<kernels::Counts, kList, kList, kScalar>("Counts", "dmulti", {"weights", "counts", "log coefficient"});
  return part;
}

const Distribution* find_distribution(std::string_view name) {
  const auto found =
      std::ranges::find_if(distributions(), [&](const auto& d) { return d.name == name || d.alias == name; });
  return found == distributions().end() ? nullptr : &*found;
}

bool is_in_jags(std::string_view name) {
  constexpr std::string_view kWithFunctions =
      " beta bin chisqr dexp exp f gamma gen.gamma hyper lnorm logis nchisqr negbin norm nt par pois t weib ";
  constexpr std::string_view kOthers =
      " dggamma dnchisq dmnorm dmnorm.vcov dmt dwish ddirch ddirich dmulti dmultinom dsample drw1 dround dsum sum"
      " dordered.logit dordered.probit dscaled.gamma dscaled.wishart dnormmix dbetabin dmstate mexp"
      " interp.lin order inverse logdet ";
  const auto holds = [](std::string_view words, std::string_view word) {
    return words.find(" " + std::string(word) + " ") != std::string_view::npos;
  };
  const bool prefixed = name.starts_with('d') || name.starts_with('p') || name.starts_with('q');
  return (prefixed && holds(kWithFunctions, name.substr(1))) || holds(kOthers, name);
}

}  // namespace manychain::catalog
