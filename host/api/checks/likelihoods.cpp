#include "host/api/checks/likelihoods.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/compiler/catalog/multivariates.hpp"
#include "host/compiler/graph/defined_nodes.hpp"

namespace manychain::checks {
namespace {

/// Each term takes two rows of every chain.
constexpr double kMostConvolvedTerms = 200'000;

Formula operator+(const Formula& a, const Formula& b) { return a.is_empty() ? b : call("+", {a, b}); }
Formula operator-(const Formula& a, const Formula& b) { return b.is_empty() ? a : call("-", {a, b}); }
Formula operator*(const Formula& a, const Formula& b) { return call("*", {a, b}); }
Formula operator/(const Formula& a, const Formula& b) { return call("/", {a, b}); }

Formula parameter(Instance node, int position) { return quote(node.relation().value.arguments[position], node); }

/// `prefix` takes the place of the "d" of the distribution's name.
Formula function_of(std::string_view prefix, Formula distribution, Formula x) {
  distribution.name = std::string(prefix).append(catalog::stem_of(distribution.name));
  distribution.arguments.insert(distribution.arguments.begin(), std::move(x));
  return distribution;
}

std::string covariances_of_size(int size) { return fmt::format("(covariances {})", size); }

}  // namespace

/// A scalar distribution. The ends of an interval are empty where it has none, and only the upper one belongs to it.
struct Likelihoods::Law {
  Formula distribution;
  Formula lower = {};
  Formula upper = {};
  bool is_discrete = false;

  static Law of(Instance node) {
    Law law{distribution_of(node), quote(node.relation().lower, node), quote(node.relation().upper, node),
            node.is_discrete()};
    if (law.is_discrete && !law.lower.is_empty()) law.lower = call("(ceiling)", {law.lower}) - number(1);
    return law;
  }

  /// Without the truncation. Empty if it is 0.
  [[nodiscard]] Formula log_mass(const Formula& from, const Formula& to) const {
    const auto below = [&](const Formula& x) { return function_of("(log below)", distribution, x); };
    const auto above = [&](const Formula& x) { return function_of("(log above)", distribution, x); };
    if (from.is_empty()) return to.is_empty() ? Formula{} : below(to);
    if (to.is_empty()) return above(from);
    const Formula if_narrow =
        is_discrete ? number(-kernels::kInfinity)
                    : function_of("logdensity.", distribution, (from + to) / number(2)) + call("log", {to - from});
    return call("(log between)", {below(from), above(from), below(to), above(to), if_narrow});
  }

  [[nodiscard]] Formula log_density(Formula x) const {
    return function_of("logdensity.", distribution, std::move(x)) - log_mass(lower, upper);
  }
};

Formula distribution_of(Instance node) {
  const bugs::Expression& value = node.relation().value;
  const catalog::Distribution* scalar = catalog::find_distribution(value.name);
  const catalog::Multivariate* multivariate = catalog::find_multivariate(value.name);
  Formula result = call(std::string(scalar != nullptr         ? scalar->name
                                    : multivariate != nullptr ? multivariate->name
                                                              : value.name),
                        {});
  for (const bugs::Expression& argument : value.arguments) result.arguments.push_back(quote(argument, node));
  return result;
}

Likelihoods::Result Likelihoods::of(const Observation& observation) {
  if (!observation.no_likelihood.empty()) return observation.no_likelihood;
  if (!observation.sum.terms.empty()) return of_sum(observation.sum);
  const Instance node = observation.node;
  if (catalog::find_multivariate(node.relation().value.name) != nullptr) return of_multivariate(observation);
  if (const bugs::Definition* defined = node.unrolled->distribution) {
    const bool is_whole = std::ranges::all_of(observation.elements, [&](graph::Place x) { return graph_.is_given(x); });
    if (!observation.confinements.empty() && defined->cdf == nullptr) return "its distribution has no p function";
    if (observation.confinements.empty() && !is_whole && !graph::skips_missing_elements(*defined))
      return "its density needs the elements that are missing";
  }
  if (!observation.confinements.empty()) return of_confined(Law::of(node), observation.confinements);
  return Law::of(node).log_density(quote(node.relation().target, node));
}

Formula Likelihoods::of_confined(const Law& law, const std::vector<Confinement>& confinements) {
  const auto tightest = [&](Confinement::End Confinement::*side, double sign, const Formula& truncation) {
    double fixed = -kernels::kInfinity;
    Kept unknown;
    for (const Confinement& each : confinements) {
      const Confinement::End& end = each.*side;
      fixed = std::max(fixed, sign * end.fixed);
      if (end.cut == 0) continue;
      const Formula cuts = parameter(each.datum.instance, 1);
      unknown.extend(additions_.keep(call(std::string(catalog::kSelectElement), {cuts, number(end.cut)})));
    }
    std::vector<Formula> ends;
    if (fixed > -kernels::kInfinity) ends.push_back(number(sign * fixed));
    if (unknown.first > 0) ends.push_back(unknown.formula());
    if (!truncation.is_empty()) ends.push_back(truncation);
    return ends.empty() ? Formula{} : call(sign > 0 ? "max" : "min", ends);
  };
  const Formula lower = tightest(&Confinement::lower, 1, law.lower);
  const Formula mass = law.log_mass(lower, tightest(&Confinement::upper, -1, law.upper));
  return (mass.is_empty() ? number(0) : mass) - law.log_mass(law.lower, law.upper);
}

int Likelihoods::covariance_of(Instance node, int size) {
  const bugs::Expression& matrix = node.relation().value.arguments[1];
  std::vector<int> counters;
  bugs::for_each_name(matrix, [&](std::string_view name) {
    if (const std::optional<int> value = node.counters().find(name)) counters.push_back(*value);
  });
  const auto [entry, is_new] = covariances_.try_emplace({&node.relation(), counters}, 0);
  if (!is_new) return entry->second;
  entry->second = ++covariances_by_size_[size];
  const Formula given = quote(matrix, node);
  additions_.define(subset(covariances_of_size(size), {number(entry->second), range(1, size), range(1, size)}),
                    node.relation().value.name == "dmnorm.vcov" ? given : call("inverse", {given}));
  return entry->second;
}

/// The marginal density of the observed elements, times the chance of a confined one given those.
Likelihoods::Result Likelihoods::of_multivariate(const Observation& observation) {
  const Instance node = observation.node;
  const graph::Variable& variable = graph_.variables[node.unrolled->variable];
  const auto size = static_cast<int>(observation.elements.size());
  std::vector<double> positions;
  std::vector<double> values;
  for (int i = 0; i < size; ++i) {
    if (!variable.is_given(observation.elements[i].offset)) continue;
    positions.push_back(i + 1);
    values.push_back(variable.data->values[observation.elements[i].offset]);
  }
  const auto given = static_cast<int>(positions.size());
  if (given == size) return function_of("logdensity.", distribution_of(node), quote(node.relation().target, node));

  const std::vector<Confinement>& confinements = observation.confinements;
  const bool is_student = node.relation().value.name == "dmt";
  if (!is_student && !node.relation().value.name.starts_with("dmnorm"))
    return confinements.empty() ? "it is partly observed, and is no `dmnorm` or `dmt`"
                                : "it confines an element of a multivariate node that is no normal or t";
  if (std::ranges::any_of(confinements, [&](const Confinement& c) { return c.latent != confinements[0].latent; }))
    return "several elements of one multivariate node are confined, and their joint probability has no closed form";

  const int slot = covariance_of(node, size);
  const auto covariance = [&](const Formula& rows, const Formula& columns) {
    return subset(covariances_of_size(size), {number(slot), rows, columns});
  };
  const int before = additions_.keep(parameter(node, 0), size).first - 1;
  const auto means = [&](const Formula& at) { return subset(std::string(Additions::kKept), {number(before) + at}); };
  const Formula seen = additions_.list(positions);
  const Formula x = additions_.list(values);
  const Formula precision = call("inverse", {covariance(seen, seen)});
  Formula marginal;
  if (given > 0) {
    marginal = is_student ? call("logdensity.mt", {x, means(seen), precision, parameter(node, 2)})
                          : call("logdensity.mnorm.vcov", {x, means(seen), covariance(seen, seen)});
  }
  if (confinements.empty()) return marginal;

  const Formula at = number(static_cast<double>(std::ranges::find(observation.elements, confinements[0].latent) -
                                                observation.elements.begin() + 1));
  const auto product = [&](const Formula& a, const Formula& b) {
    return given > 0 ? additions_.keep(call("inprod", {a, call("%*%", {precision, b})})).formula() : number(0);
  };
  const Formula distances = x - means(seen);
  const Formula mean = means(at) + product(distances, covariance(seen, at));
  const Formula variance = covariance(at, at) - product(covariance(seen, at), covariance(seen, at));
  if (!is_student) return marginal + of_confined({call("dnorm", {mean, number(1) / variance})}, confinements);
  const Formula freedom = parameter(node, 2) + number(given);
  const Formula spread = variance * (parameter(node, 2) + product(distances, distances));
  return marginal + of_confined({call("dt", {mean, freedom / spread, freedom})}, confinements);
}

Likelihoods::Result Likelihoods::of_sum(const Sum& sum) {
  const auto value = [](const Element& term) { return quote(term.instance.relation().target, term.instance); };
  const auto first_parameter = [](const Element& term) { return parameter(term.instance, 0); };
  const auto variance = [](const Element& term) { return number(1) / parameter(term.instance, 1); };
  const Formula total = sum.total ? number(*sum.total) : sum_over(sum.terms, additions_, value);
  if (sum.terms.size() == 1) return Law::of(sum.terms[0].instance).log_density(total);

  constexpr std::string_view kNoClosedForm =
      "the distribution of its sum is not known. It is for normal terms, Poisson terms and pairs of counts, without "
      "T(,)";
  std::vector<Element> normals;
  std::vector<Element> poissons;
  std::vector<Law> laws;
  for (const Element& term : sum.terms) {
    const bugs::Relation& relation = term.instance.relation();
    if (relation.has_bounds()) return kNoClosedForm;
    if (relation.value.name == "dnorm") {
      normals.push_back(term);
    } else if (relation.value.name == "dpois") {
      poissons.push_back(term);
    } else {
      laws.push_back(Law::of(term.instance));
    }
  }
  if (!normals.empty()) {
    const Formula mean = sum_over(normals, additions_, first_parameter);
    laws.push_back({call("dnorm", {mean, number(1) / sum_over(normals, additions_, variance)})});
  }
  if (!poissons.empty())
    laws.push_back({call("dpois", {sum_over(poissons, additions_, first_parameter)}), {}, {}, true});
  if (laws.size() == 1) return laws[0].log_density(total);
  if (laws.size() > 2 || !laws[0].is_discrete || !laws[1].is_discrete || !sum.total || *sum.total < 0)
    return kNoClosedForm;
  if (convolved_ + *sum.total >= kMostConvolvedTerms)
    return "the sums of pairs of counts can be split in more than 200,000 ways in all";
  convolved_ += *sum.total + 1;
  return convolve(laws[0], laws[1], static_cast<int>(*sum.total));
}

Formula Likelihoods::convolve(const Law& a, const Law& b, int total) {
  Kept ways;
  for (int count = 0; count <= total; ++count)
    ways.extend(additions_.keep(a.log_density(number(count)) + b.log_density(number(total - count))));
  const Formula largest = additions_.keep(call("max", {ways.formula()})).formula();
  return largest + call("log", {call("sum", {call("exp", {ways.formula() - largest})})});
}

}  // namespace manychain::checks
