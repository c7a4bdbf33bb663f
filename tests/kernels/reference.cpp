#include "tests/kernels/reference.hpp"

#include <algorithm>
#include <boost/math/distributions/beta.hpp>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/fisher_f.hpp>
#include <boost/math/distributions/gamma.hpp>
#include <boost/math/distributions/inverse_gamma.hpp>
#include <boost/math/distributions/laplace.hpp>
#include <boost/math/distributions/logistic.hpp>
#include <boost/math/distributions/lognormal.hpp>
#include <boost/math/distributions/negative_binomial.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/pareto.hpp>
#include <boost/math/distributions/poisson.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/distributions/uniform.hpp>
#include <boost/math/distributions/weibull.hpp>
#include <cmath>
#include <numeric>
#include <random>
#include <sstream>
#include <stdexcept>

namespace manychain::test {
namespace {

namespace bm = boost::math;
using Long = long double;

/// Boost refuses arguments outside the support, so those are answered here.
template <class Law>
Reference discrete(const Law& law, Long first, Long last) {
  const auto mass = [=](Long x, Long below, Long above, const auto& within) {
    if (x < first) return below;
    return x >= last ? above : within(x);
  };
  return {[=](Long x) { return x < first || x > last ? 0 : pdf(law, x); },
          [=](Long x) { return mass(x, 0, 1, [&](Long at) { return cdf(law, at); }); },
          [=](Long x) { return mass(x, 1, 0, [&](Long at) { return cdf(complement(law, at)); }); },
          nullptr,
          first,
          last};
}

template <class Law>
Reference continuous(const Law& law, Long first = -HUGE_VALL, Long last = HUGE_VALL) {
  Reference result = discrete(law, first, last);
  result.quantile = [=](Long p) { return quantile(law, p); };
  return result;
}

Reference shifted_and_scaled(const Reference& law, Long location, Long scale) {
  return {[=](Long x) { return law.density((x - location) / scale) / scale; },
          [=](Long x) { return law.cdf((x - location) / scale); },
          [=](Long x) { return law.survival((x - location) / scale); },
          [=](Long p) { return location + scale * law.quantile(p); },
          location + scale * law.first,
          location + scale * law.last};
}

/// The values from `first` on, in proportion to the weights.
Reference table(const std::vector<Long>& weights, Long first) {
  const auto between = [=](Long from, Long to) {
    const auto at = [&](Long x) {
      return weights.begin() + static_cast<int>(std::clamp<Long>(x - first, 0, weights.size()));
    };
    return std::accumulate(at(std::ceil(from)), at(to + 1), 0.0L) /
           std::accumulate(weights.begin(), weights.end(), 0.0L);
  };
  return {[=](Long x) { return between(x, x); },
          [=](Long x) { return between(first, x); },
          [=](Long x) { return between(x + 1, HUGE_VALL); },
          nullptr,
          first,
          first + weights.size() - 1};
}

Reference hypergeometric(Long marked, Long others, Long taken, Long odds) {
  const auto choose = [](Long n, Long k) { return std::tgamma(n + 1) / std::tgamma(k + 1) / std::tgamma(n - k + 1); };
  const Long first = std::max(taken - others, 0.0L);
  std::vector<Long> weights;
  for (int x = static_cast<int>(first); x <= std::min(marked, taken); ++x)
    weights.push_back(choose(marked, x) * choose(others, taken - x) * std::pow(odds, x));
  return table(weights, first);
}

Reference beta_binomial(Long a, Long b, Long size) {
  std::vector<Long> weights;
  for (int x = 0; x <= size; ++x) weights.push_back(bm::beta(a + x, b + (size - x)) / bm::beta(x + 1.0L, size - x + 1));
  return table(weights, 0);
}

/// Boost's F loses its tails where both its degrees of freedom are 1.
Reference scaled_gamma(Long scale, Long freedom) {
  Reference law = continuous(bm::fisher_f_distribution<Long>(freedom, 1), 0);
  if (freedom == 1) {
    law.cdf = [](Long x) { return x > 0 ? std::atan(std::sqrt(x)) / std::acos(0.0L) : 0; };
    law.survival = [](Long x) { return x > 0 ? std::atan(1 / std::sqrt(x)) / std::acos(0.0L) : 1; };
  }
  return shifted_and_scaled(law, 0, 1 / (scale * scale));
}

Reference generalised_gamma(Long shape, Long rate, Long power) {
  const Reference gamma = continuous(bm::gamma_distribution<Long>(shape), 0);
  const auto inner = [=](Long x) { return x < 0 ? x : std::pow(rate * x, power); };
  return {[=](Long x) { return gamma.density(inner(x)) * power * inner(x) / x; },
          [=](Long x) { return gamma.cdf(inner(x)); },
          [=](Long x) { return gamma.survival(inner(x)); },
          [=](Long p) { return std::pow(gamma.quantile(p), 1 / power) / rate; },
          0,
          HUGE_VALL};
}

/// By brute force, since Boost's noncentral laws lose their far tails. The quantiles only place test points.
Reference mixture(const std::vector<std::pair<Long, Reference>>& parts) {
  const auto mean_of = [&](Reference::Function Reference::*function) {
    return [=](Long x) {
      Long sum = 0;
      for (const auto& [weight, part] : parts) sum += weight * (part.*function)(x);
      return sum;
    };
  };
  const Reference::Function cdf = mean_of(&Reference::cdf);
  const Long first = parts[0].second.first;
  const auto quantile = [=](Long p) {
    const auto value = [&](Long t) { return first == 0 ? std::exp(t) : std::sinh(t); };
    Long t = 0;
    for (int round = 0; round < 24; ++round) t += std::ldexp(cdf(value(t)) < p ? 64.0L : -64.0L, -round);
    return value(t);
  };
  return {mean_of(&Reference::density), cdf, mean_of(&Reference::survival), quantile, first, HUGE_VALL};
}

Reference noncentral_chi_square(Long freedom, Long shift) {
  std::vector<std::pair<Long, Reference>> parts;
  Long weight = std::exp(-shift / 2);
  for (int j = 0; j < shift + 80; ++j) {
    parts.emplace_back(weight, continuous(bm::gamma_distribution<Long>(freedom / 2 + j, 2), 0));
    weight *= shift / 2 / (j + 1);
  }
  return mixture(parts);
}

/// A normal for each point of an even grid of the logarithm of the chi-square.
Reference noncentral_t(Long mean, Long precision, Long freedom) {
  const Long step = 0.5L / (4 + std::abs(mean) * std::sqrt(precision));
  std::vector<std::pair<Long, Reference>> parts;
  for (int i = 0; i * step < 6 + 150 / freedom; ++i) {
    const Long ratio = std::exp(5 - i * step);
    const Long weight = step * ratio * pdf(bm::gamma_distribution<Long>(freedom / 2, 2 / freedom), ratio);
    const Long scale = 1 / std::sqrt(ratio);
    parts.emplace_back(weight, continuous(bm::normal_distribution<Long>(mean * scale, scale / std::sqrt(precision))));
  }
  return mixture(parts);
}

/// Boost forms 1 - p, which loses ten digits of a tiny p, so these tails are summed term by term.
Reference rare_successes(Long p, Long size) {
  const auto mass_between = [=](Long first, Long last) {
    Long term = std::exp(size * std::log1p(-p));
    Long total = 0;
    for (int k = 0; k <= last && k < 1000; ++k) {
      if (k >= first) total += term;
      term *= (size - k) / (k + 1) * p / (1 - p);
    }
    return total;
  };
  Reference law = discrete(bm::binomial_distribution<Long>(size, p), 0, size);
  law.cdf = [=](Long x) { return mass_between(0, x); };
  law.survival = [=](Long x) { return mass_between(std::floor(x) + 1, size); };
  return law;
}

Reference discrete_reference(const std::string& name, const std::vector<double>& p) {
  const auto certain = [](Long value) { return table({1}, value); };
  if (name == "dbern") return table({1 - p[0], p[0]}, 0);
  if (name == "dcat") return table({p.begin(), p.end()}, 1);
  if (name == "dhyper") return hypergeometric(p[0], p[1], p[2], p[3]);
  if (name == "dbetabin") return beta_binomial(p[0], p[1], p[2]);
  if (name == "dround") return certain(std::nearbyint(p[0] * std::pow(10.0L, p[1])) * std::pow(10.0L, -p[1]));
  if (name == "dbin" && p[1] >= 1e8 && p[0] * p[1] < 10) return rare_successes(p[0], p[1]);
  if (name == "dbin") return discrete(bm::binomial_distribution<Long>(p[1], p[0]), 0, p[1]);
  if (name == "dpois") return p[0] == 0 ? certain(0) : discrete(bm::poisson_distribution<Long>(p[0]), 0, HUGE_VALL);
  if (name == "dnegbin") {
    if (p[0] == 1 || p[1] == 0) return certain(0);
    return discrete(bm::negative_binomial_distribution<Long>(p[1], p[0]), 0, HUGE_VALL);
  }
  if (name == "dinterval") return certain(std::lower_bound(p.begin() + 1, p.end(), p[0]) - (p.begin() + 1));
  throw std::invalid_argument("no reference for " + name);
}

}  // namespace

std::string Case::text() const {
  std::ostringstream out;
  out << name;
  for (const double parameter : parameters) out << ' ' << parameter;
  return out.str();
}

Reference reference(const Case& law) {
  const std::string& name = law.name;
  const std::vector<Long> p(law.parameters.begin(), law.parameters.end());
  if (name == "dnorm") return continuous(bm::normal_distribution<Long>(p[0], 1 / std::sqrt(p[1])));
  if (name == "dlogis") return continuous(bm::logistic_distribution<Long>(p[0], 1 / p[1]));
  if (name == "ddexp") return continuous(bm::laplace_distribution<Long>(p[0], 1 / p[1]));
  if (name == "dt") {
    return shifted_and_scaled(continuous(bm::students_t_distribution<Long>(p[2])), p[0], 1 / std::sqrt(p[1]));
  }
  if (name == "dgamma") return continuous(bm::gamma_distribution<Long>(p[0], 1 / p[1]), 0);
  if (name == "dchisqr") return continuous(bm::gamma_distribution<Long>(p[0] / 2, 2), 0);
  if (name == "dexp") return continuous(bm::weibull_distribution<Long>(1, 1 / p[0]), 0);
  if (name == "dweib") return continuous(bm::weibull_distribution<Long>(p[0], std::pow(p[1], -1 / p[0])), 0);
  if (name == "dlnorm") return continuous(bm::lognormal_distribution<Long>(p[0], 1 / std::sqrt(p[1])), 0);
  if (name == "dpar") return continuous(bm::pareto_distribution<Long>(p[1], p[0]), p[1]);
  if (name == "dunif") return continuous(bm::uniform_distribution<Long>(p[0], p[1]), p[0], p[1]);
  if (name == "dbeta") return continuous(bm::beta_distribution<Long>(p[0], p[1]), 0, 1);
  if (name == "df") return continuous(bm::fisher_f_distribution<Long>(p[0], p[1]), 0);
  if (name == "dgen.gamma") return generalised_gamma(p[0], p[1], p[2]);
  if (name == "dinvgamma") return continuous(bm::inverse_gamma_distribution<Long>(p[0], p[1]), 0);
  if (name == "dscaled.gamma") return scaled_gamma(p[0], p[1]);
  if (name == "dnchisqr") return noncentral_chi_square(p[0], p[1]);
  if (name == "dnt") return noncentral_t(p[0], p[1], p[2]);
  return discrete_reference(name, law.parameters);
}

const std::vector<Case>& cases() {
  static const std::vector<Case> all = [] {
    std::vector<Case> list;
    const auto add = [&](const char* name, const std::vector<std::vector<double>>& sets) {
      for (const std::vector<double>& parameters : sets) list.push_back({name, parameters});
    };
    add("dnorm", {{1.5, 0.3}, {-1e3, 1e6}});
    add("dlogis", {{-2, 0.7}});
    add("ddexp", {{0.5, 3}});
    add("dt", {{1, 2.5, 4}, {0, 1, 0.5}, {-3, 0.1, 2}, {0, 1, 300}});
    add("dgamma", {{2.5, 4}, {0.05, 0.01}, {0.999, 1}, {1, 2}, {5000, 0.1}});
    add("dchisqr", {{5}, {1}});
    add("dexp", {{1.7}, {1e-9}});
    add("dweib", {{1.8, 0.4}, {0.3, 20}});
    add("dlnorm", {{0.4, 2.2}});
    add("dpar", {{3, 1.5}, {0.2, 1e-3}});
    add("dunif", {{-1, 2.5}});
    add("dbeta", {{2, 3.5}, {0.1, 0.6}, {1, 1}, {900, 0.9}});
    add("df", {{4, 9}, {0.7, 1.5}});
    add("dgen.gamma", {{2, 0.8, 1.5}, {0.3, 40, 0.6}});
    add("dinvgamma", {{2.5, 4}, {0.3, 0.01}});
    add("dscaled.gamma", {{1.5, 3}, {0.02, 1}});
    add("dnchisqr", {{3, 2}, {0.8, 0}, {1.5, 150}});
    add("dnt", {{0.8, 4, 6}, {-3, 9, 30}, {1, 1, 1.5}});
    add("dbern", {{0.3}, {0}, {1}});
    add("dbin", {{0.3, 12}, {0.0999, 100}, {0.1, 100}, {0.5, 19}, {0.5, 20}, {0.9001, 100}, {0.89, 100}});
    add("dbin", {{0.5, 2e4}, {1e-6, 9e6}, {2e-6, 9e6}, {0, 5}, {1, 5}, {0.4, 0}});
    add("dcat", {{0.2, 0.5, 0.3}, {0, 4, 0, 1, 2, 0}, {7}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 8, 7, 6, 5, 4, 3, 2, 1}});
    add("dpois", {{3.2}, {0}, {0.01}, {9.99}, {10}, {47.5}, {1e4}, {1e9}});
    add("dnegbin", {{0.4, 3.5}, {0.02, 0.3}, {0.3, 60}, {1, 2}, {0.5, 0}});
    add("dhyper", {{8, 6, 7, 2}, {300, 200, 120, 0.7}, {12, 3, 12, 1e-9}, {5, 40, 5, 1e30}, {4, 0, 3, 1}});
    add("dbetabin", {{1.5, 3, 7}, {0.2, 0.4, 60}, {1e-9, 2, 20}, {50, 0.5, 100}, {2, 2, 0}});
    add("dround", {{2.5, 0}, {47, -1}});
    add("dinterval", {{2.5, 1, 2, 3}, {2, 1, 2, 3}, {-1, 0}, {9, 1, 2, 3}});
    return list;
  }();
  return all;
}

std::vector<double> values_of(const Case& law) {
  const Reference exact = reference(law);
  std::vector<double> values;
  if (exact.quantile) {
    for (const long double p : {1e-12L, 1e-4L, 0.1L, 0.4L, 0.5L, 0.8L, 0.999L, 1 - 1e-8L}) {
      values.push_back(static_cast<double>(exact.quantile(p)));
    }
  } else {
    values = {0, 1, 2, 3, 5, 12, 17, 50, 100, 9900, 1e4, 1e9};
    std::erase_if(values, [&](double x) { return exact.density(x) == 0; });
  }
  return values;
}

double density_tolerance(const Case& law, double x) {
  double n = 1;
  if (!reference(law).quantile) n = std::max({n, x, law.parameters.back()});
  if (law.name == "dbetabin") n = 1 + law.parameters[0] + law.parameters[1] + law.parameters[2];
  if (law.name == "dhyper") n = law.parameters[0] + law.parameters[1];
  if (law.name == "dgamma" || law.name == "dbeta" || law.name == "dt") n = 1 + std::ranges::max(law.parameters);
  return 1e-13 + 2e-15 * n * std::log(n);
}

double log_of(long double x) { return static_cast<double>(std::log(x)); }

std::vector<double> exact_draws(const Reference& law, std::size_t count, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  std::vector<double> draws(count);
  for (double& draw : draws) draw = static_cast<double>(law.quantile(((engine() >> 1) + 0.5L) * 0x1p-63L));
  return draws;
}

double ks_distance(std::vector<double> sample, const Reference& law) {
  constexpr std::size_t kPoints = 256;
  if (std::ranges::any_of(sample, [](double x) { return std::isnan(x); })) return 1;
  std::ranges::sort(sample);
  const Long size = sample.size();
  Long distance = 0;
  for (std::size_t i = 0; i < sample.size();) {
    const double x = sample[i];
    const auto [first, last] = std::equal_range(sample.begin(), sample.end(), x);
    const Long at = law.cdf(x);
    const Long before = law.quantile ? at : law.cdf(x - 1);
    distance = std::max(
        {distance, std::abs((last - sample.begin()) / size - at), std::abs((first - sample.begin()) / size - before)});
    i = std::max<std::size_t>(i + sample.size() / kPoints, last - sample.begin());
  }
  return static_cast<double>(distance);
}

double dkw_bound(std::size_t count) { return std::sqrt(std::log(2 / kFalseAlarm) / (2 * static_cast<double>(count))); }

double correlation(const std::vector<double>& x, const std::vector<double>& y) {
  const auto covariance = [size = static_cast<double>(x.size())](const auto& a, const auto& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) -
           std::reduce(a.begin(), a.end()) * std::reduce(b.begin(), b.end()) / size;
  };
  return covariance(x, y) / std::sqrt(covariance(x, x) * covariance(y, y));
}

double correlation_bound(std::size_t count) {
  return static_cast<double>(-quantile(bm::normal_distribution<Long>(), kFalseAlarm / 2) / std::sqrt(count));
}

}  // namespace manychain::test
