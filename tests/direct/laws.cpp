#include "tests/direct/laws.hpp"

#include <cmath>
#include <map>
#include <stdexcept>
#include <string>

#include "tests/direct/functions.hpp"
#include "tests/direct/tails.hpp"

namespace manychain::test {
namespace {

// Most densities need only the first. The second resolves 1 - 1e-400, with bits to spare.
constexpr long kCoarseBits = 192;
constexpr long kFineBits = 1792;

using P = const Wides&;  // the parameters
using X = const Wide&;

struct Definition {
  /// A letter for each parameter, and the last for all that follow: r real, + positive, 0 from 0 up, p a probability,
  /// n a count, ? not NaN.
  std::string_view domains;
  /// The same letters, or u for the unit interval.
  char support;
  Wides (*terms)(X, P);
  WideTails (*tails)(X, P) = nullptr;  // of a continuous one
  bool (*is_valid)(P) = nullptr;
  std::pair<Wide, Wide> (*ends)(P) = nullptr;
};

bool is_in_domain(char domain, X x) {
  if (domain == '?') return !x.is_nan();
  if (!x.is_finite()) return false;
  if (domain == 'r') return true;
  if (domain == '+') return x > 0;
  return x >= 0 && (domain != 'p' || x <= 1) && (domain != 'n' || x.is_whole());
}

Wide xlog(X weight, X x) { return weight == 0 ? 0 : weight * log(x); }

Wide xlog1m(X weight, X x) {
  if (weight == 0) return 0;
  return weight * (x < 0.5 ? log1p(-x) : log(1 - x));
}

Wide log_choose(X n, X k) { return log_rise(n - k + 1, k) - lgamma(k + 1); }

/// log(1 + exp(x))
Wide log1p_exp(X x) { return x > 0 ? x + log1p(exp(-x)) : log1p(exp(x)); }

WideTails from_hazard(X hazard) { return {log_complement(-hazard), -hazard}; }

Wides normal_terms(X x, P p) { return {log(p[1] / (2 * pi())) / 2, -p[1] * (x - p[0]) * (x - p[0]) / 2}; }

Wides gamma_terms(X x, P p) { return {p[0] * log(p[1]), -lgamma(p[0]), xlog(p[0] - 1, x), -p[1] * x}; }

Wides student_terms(X x, P p) {
  return {log_rise(p[2] / 2, 0.5), log(p[1]) / 2, -log(pi() * p[2]) / 2,
          -(p[2] + 1) / 2 * log1p(p[1] * (x - p[0]) * (x - p[0]) / p[2])};
}

Wides with(Wides terms, X more) {
  terms.push_back(more);
  return terms;
}

std::pair<Wide, Wide> urn_ends(P p) { return {std::max<Wide>(0, p[2] - p[1]), std::min(p[0], p[2])}; }

Wides urn_terms(X x, P p) {
  const auto log_weight = [&](X k) { return log_choose(p[0], k) + log_choose(p[1], p[2] - k) + k * log(p[3]); };
  Wides all;
  for (auto [k, last] = urn_ends(p); k <= last; k = k + 1) all.push_back(log_weight(k));
  return {log_weight(x), -log_sum(all)};
}

/// The parameters are the weights, as many counts, and the logarithm of the coefficient.
Wides multinomial_terms(X /*total*/, P p) {
  const std::size_t size = p.size() / 2;
  const Wide mass = sum_of({p.begin(), p.begin() + static_cast<long>(size)});
  Wides terms{p.back()};
  for (std::size_t i = 0; i < size; ++i) {
    terms.push_back(xlog(p[size + i], p[i]));
    terms.push_back(-xlog(p[size + i], mass));
  }
  return terms;
}

bool has_valid_weights(P p) {
  return std::all_of(p.begin(), p.begin() + static_cast<long>(p.size() / 2), [](X x) { return is_in_domain('0', x); });
}

Wides certain_if(bool holds) { return {holds ? 0 : -kInf}; }

const std::map<std::string_view, Definition>& definitions() {
  static const std::map<std::string_view, Definition> table{
      {"dnorm", {"r+", 'r', normal_terms, [](X x, P p) { return wide_normal_tails((x - p[0]) * sqrt(p[1])); }}},
      {"dlogis",
       {"r+", 'r',
        [](X x, P p) {
          return Wides{log(p[1]), -log1p_exp(p[1] * (x - p[0])), -log1p_exp(p[1] * (p[0] - x))};
        },
        [](X x, P p) {
          return WideTails{-log1p_exp(p[1] * (p[0] - x)), -log1p_exp(p[1] * (x - p[0]))};
        }}},
      {"ddexp",
       {"r+", 'r',
        [](X x, P p) {
          return Wides{log(p[1] / 2), -p[1] * abs(x - p[0])};
        },
        [](X x, P p) { return symmetric_tails(x - p[0], -p[1] * abs(x - p[0])); }}},
      {"dt",
       {"r+", 'r', student_terms,
        [](X x, P p) {
          return symmetric_tails(x - p[0], wide_beta_tails(p[2] / 2, 0.5, p[2], p[1] * (x - p[0]) * (x - p[0])).below);
        }}},
      {"dnt",
       {"r+", 'r',
        [](X x, P p) {
          return with(student_terms(x, {0, p[1], p[2]}), noncentral_t_factor(x * sqrt(p[1]), p[2], p[0] * sqrt(p[1])));
        },
        [](X x, P p) { return wide_noncentral_t_tails(x * sqrt(p[1]), p[2], p[0] * sqrt(p[1])); }}},
      {"dgamma", {"+", '0', gamma_terms, [](X x, P p) { return wide_gamma_tails(p[0], p[1] * x); }}},
      {"dexp",
       {"+", '0',
        [](X x, P p) {
          return Wides{log(p[0]), -p[0] * x};
        },
        [](X x, P p) { return from_hazard(p[0] * x); }}},
      {"dchisqr",
       {"+", '0',
        [](X x, P p) {
          return gamma_terms(x, {p[0] / 2, 0.5});
        },
        [](X x, P p) { return wide_gamma_tails(p[0] / 2, x / 2); }}},
      {"dnchisqr",
       {"+0", '0',
        [](X x, P p) {
          return with(gamma_terms(x, {p[0] / 2, 0.5}), noncentral_chi_square_factor(x, p[0], p[1]));
        },
        [](X x, P p) { return wide_noncentral_chi_square_tails(x, p[0], p[1]); }}},
      {"df",
       {"+", '0',
        [](X x, P p) {
          const Wide a = p[0] / 2;
          const Wide b = p[1] / 2;
          return Wides{log_rise(b, a), -lgamma(a), a * log(a / b), xlog(a - 1, x), -(a + b) * log1p(a / b * x)};
        },
        [](X x, P p) { return wide_beta_tails(p[0] / 2, p[1] / 2, p[0] * x, p[1]); }}},
      {"dgen.gamma",
       {"+", '0',
        [](X x, P p) {
          return Wides{log(p[2]), p[0] * p[2] * log(p[1]), -lgamma(p[0]), xlog(p[0] * p[2] - 1, x),
                       -exp(p[2] * log(p[1] * x))};
        },
        [](X x, P p) { return wide_gamma_tails(p[0], exp(p[2] * log(p[1] * x))); }}},
      {"dinvgamma",
       {"+", '+', [](X x, P p) { return with(gamma_terms(1 / x, p), -2 * log(x)); },
        [](X x, P p) { return wide_gamma_tails(p[0], p[1] / x).mirrored(); }}},
      {"dscaled.gamma",
       {"+", '+',
        [](X x, P p) {
          return with(student_terms(1 / sqrt(x), {0, 1 / (p[0] * p[0]), p[1]}), -1.5 * log(x));
        },
        [](X x, P p) { return wide_beta_tails(p[1] / 2, 0.5, p[1] * p[0] * p[0] * x, 1); }}},
      {"dweib",
       {"+", '0',
        [](X x, P p) {
          return Wides{log(p[0]), log(p[1]), xlog(p[0] - 1, x), -p[1] * exp(p[0] * log(x))};
        },
        [](X x, P p) { return from_hazard(p[1] * exp(p[0] * log(x))); }}},
      {"dlnorm",
       {"r+", '+', [](X x, P p) { return with(normal_terms(log(x), p), -log(x)); },
        [](X x, P p) { return wide_normal_tails((log(x) - p[0]) * sqrt(p[1])); }}},
      {"dpar",
       {"+", '+',
        [](X x, P p) {
          return Wides{log(p[0]), p[0] * log(p[1]), -(p[0] + 1) * log(x)};
        },
        [](X x, P p) { return from_hazard(p[0] * log(x / p[1])); }, nullptr,
        [](P p) { return std::pair<Wide, Wide>(p[1], kInf); }}},
      {"dunif",
       {"r", 'r', [](X, P p) { return Wides{-log(p[1] - p[0])}; },
        [](X x, P p) {
          return WideTails{log((x - p[0]) / (p[1] - p[0])), log((p[1] - x) / (p[1] - p[0]))};
        },
        [](P p) { return p[0] < p[1]; }, [](P p) { return std::pair(p[0], p[1]); }}},
      {"dbeta",
       {"+", 'u',
        [](X x, P p) {
          return Wides{lgamma(p[0] + p[1]), -lgamma(p[0]), -lgamma(p[1]), xlog(p[0] - 1, x), xlog1m(p[1] - 1, x)};
        },
        [](X x, P p) { return wide_beta_tails(p[0], p[1], x, 1 - x); }}},
      {"dbern",
       {"p", 'n',
        [](X x, P p) {
          return Wides{xlog(x, p[0]), xlog1m(1 - x, p[0])};
        },
        nullptr, nullptr, [](P) { return std::pair<Wide, Wide>(0, 1); }}},
      {"dbin",
       {"pn", 'n',
        [](X x, P p) {
          return Wides{lgamma(p[1] + 1), -lgamma(x + 1), -lgamma(p[1] - x + 1), xlog(x, p[0]), xlog1m(p[1] - x, p[0])};
        },
        nullptr, nullptr, [](P p) { return std::pair<Wide, Wide>(0, p[1]); }}},
      {"dbetabin",
       {"++n", 'n',
        [](X x, P p) {
          return Wides{log_choose(p[2], x), log_rise(p[0], x), log_rise(p[1], p[2] - x), -log_rise(p[0] + p[1], p[2])};
        },
        nullptr, nullptr, [](P p) { return std::pair<Wide, Wide>(0, p[2]); }}},
      {"dcat",
       {"0", 'n',
        [](X x, P p) {
          return Wides{log(p[static_cast<std::size_t>(x.rounded()) - 1]), -log(sum_of(p))};
        },
        nullptr, [](P p) { return sum_of(p) > 0; },
        [](P p) { return std::pair<Wide, Wide>(1, static_cast<double>(p.size())); }}},
      {"dpois",
       {"0", 'n',
        [](X x, P p) {
          return Wides{xlog(x, p[0]), -p[0], -lgamma(x + 1)};
        }}},
      {"dnegbin",
       {"p0", 'n',
        [](X x, P p) {
          return Wides{log_rise(p[1], x), -lgamma(x + 1), xlog(p[1], p[0]), xlog1m(x, p[0])};
        },
        nullptr, [](P p) { return p[0] > 0; }}},
      {"dhyper", {"nnn+", 'n', urn_terms, nullptr, [](P p) { return p[2] <= p[0] + p[1]; }, urn_ends}},
      {"dround", {"r", 'r', [](X x, P p) { return certain_if(x.rounded() == wide_call("dround", p).rounded()); }}},
      {"dinterval", {"?", 'n', [](X x, P p) { return certain_if(x == wide_call("dinterval", p)); }}},
      // The graph makes multivariate nodes from scalar ones and these two.
      {"a density", {"?", 'r', [](X, P p) { return p; }}},
      {"dmulti", {"?", 'n', multinomial_terms, nullptr, has_valid_weights}},
  };
  return table;
}

const Definition& definition_of(const WideLaw& law) {
  static auto found = definitions().begin();
  if (found == definitions().end() || found->first != law.name) found = definitions().find(law.name);
  if (found == definitions().end()) throw std::logic_error("the oracle lacks " + std::string(law.name));
  return found->second;
}

std::pair<Wide, Wide> plain_ends(const WideLaw& law) {
  const Definition& definition = definition_of(law);
  if (definition.ends != nullptr) return definition.ends(law.parameters);
  return {definition.support == 'r' ? -kInf : 0, definition.support == 'u' ? 1 : kInf};
}

Wide discrete_mass(const WideLaw& law) {
  constexpr double kLongest = 64;
  const auto term = [&](X x) { return sum_of(definition_of(law).terms(x, law.parameters)); };
  const auto sum = [&](Wide x, X last) {
    if (last - x > kLongest) throw OutOfReach{};
    Wides logs;
    for (; x <= last; x = x + 1) logs.push_back(term(x));
    return log_sum(logs);
  };
  const Wide first = law.lower();
  if (law.upper().is_finite()) return sum(first, law.upper());
  // The terms fall ever faster, or nearly so, once they fall steeply.
  constexpr double kFew = 8;
  if (term(first + kFew) < term(first) - kSpareBits) return sum(first, first + kFew);
  return checked_complement(sum(plain_ends(law).first, first - 1));
}

Wide continuous_mass(const WideLaw& law) {
  const auto [lower, upper] = plain_ends(law);
  const auto tails = [&](X x) { return definition_of(law).tails(x, law.parameters); };
  if (law.to >= upper) return law.from > lower ? tails(law.from).above : 0;
  if (law.from <= lower) return tails(law.to).below;
  const WideTails left = tails(law.from);
  const WideTails right = tails(law.to);
  const bool from_below = right.below <= left.above;
  const Wide& large = from_below ? right.below : left.above;
  const Wide gap = (from_below ? left.below : right.above) - large;
  return gap.vanishes_beside(large, kSpareBits) ? kNan : large + checked_complement(gap);
}

/// Neighbouring states share most of their laws, and this is where the time goes.
Wide remembered_mass(const WideLaw& law) {
  static std::map<std::pair<std::string_view, Wides>, Wide> known;
  if (known.size() > 1000) known.clear();
  const Wides key = with(with(with(law.parameters, law.from), law.to), static_cast<double>(Precision::bits()));
  if (const auto found = known.find({law.name, key}); found != known.end()) return found->second;
  return known[{law.name, key}] = law.is_discrete() ? discrete_mass(law) : continuous_mass(law);
}

/// With at least so many bits.
Wide mass_with(const WideLaw& law, long bits) {
  if (!law.from.is_finite() && !law.to.is_finite()) return 0;
  if (law.is_discrete() ? law.lower() > law.upper() : law.lower() >= law.upper()) return -kInf;
  const Precision precision(bits);
  if (Wide mass = remembered_mass(law); mass.is_finite()) return mass;
  if (bits == kFineBits) throw OutOfReach{};
  return mass_with(law, kFineBits);
}

}  // namespace

std::string_view find_wide_law(std::string_view name) {
  const auto found = definitions().find(name);
  return found == definitions().end() ? "" : found->first;
}

bool WideLaw::is_discrete() const { return definition_of(*this).support == 'n'; }

bool WideLaw::is_valid() const {
  const Definition& definition = definition_of(*this);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (!is_in_domain(definition.domains[std::min(i, definition.domains.size() - 1)], parameters[i])) return false;
  }
  return from <= to && (definition.is_valid == nullptr || definition.is_valid(parameters));
}

bool WideLaw::is_in_range() const {
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const bool has_limit = (name == "dnegbin" && i == 1) || (name == "dt" && i == 2);
    if (!has_limit && parameters[i].is_finite() && abs(parameters[i]) > 1e300) return false;
  }
  return true;
}

Wide WideLaw::lower() const { return std::max(plain_ends(*this).first, is_discrete() ? ceil(from) : from); }

Wide WideLaw::upper() const { return std::min(plain_ends(*this).second, is_discrete() ? floor(to) : to); }

Wide WideLaw::log_mass() const { return mass_with(*this, kCoarseBits); }

WideDensity WideLaw::density(X x) const {
  const Definition& definition = definition_of(*this);
  const bool possible = is_valid() && x.is_finite() && x >= lower() && x <= upper() &&
                        (definition.support != '+' || x > 0) && (definition.support != 'n' || x.is_whole());
  if (!possible) return {-kInf};
  const auto evaluate = [&](long bits) {
    const Precision precision(bits);
    Wides terms = definition.terms(x, parameters);
    if (!(sum_of(terms) > -kInf)) return WideDensity{-kInf};
    terms.push_back(-mass_with(*this, bits));
    WideDensity result{sum_of(terms)};
    for (X term : terms) result.size += std::abs(term.rounded());
    return result;
  };
  // Huge terms may cancel.
  WideDensity coarse = evaluate(kCoarseBits);
  return coarse.size < 0x1p60 || coarse.log < -0x1p-60 * Wide(coarse.size) - 0x1p20 ? coarse : evaluate(kFineBits);
}

}  // namespace manychain::test
