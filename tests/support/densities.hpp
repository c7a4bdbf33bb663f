// Plain densities and distribution functions for the oracles of small models. They share no code with the product.
#pragma once

#include <cmath>
#include <numbers>

namespace manychain::test::oracle {

inline double dnorm(double x, double mean, double tau) {
  return std::sqrt(tau / 2 / std::numbers::pi) * std::exp(-tau * (x - mean) * (x - mean) / 2);
}
inline double pnorm(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }
inline double dgamma(double x, double a, double b) {
  return std::pow(b, a) * std::pow(x, a - 1) * std::exp(-b * x) / std::tgamma(a);
}
inline double dpois(double k, double mean) { return std::pow(mean, k) * std::exp(-mean) / std::tgamma(k + 1); }
inline double choose(double n, double k) {
  return k < 0 || k > n ? 0 : std::tgamma(n + 1) / std::tgamma(k + 1) / std::tgamma(n - k + 1);
}
inline double odds(double p, double hits, double misses) { return std::pow(p, hits) * std::pow(1 - p, misses); }
inline double dbin(double k, double p, double n) { return k < 0 || k > n ? 0 : choose(n, k) * odds(p, k, n - k); }
inline double ilogit(double x) { return 1 / (1 + std::exp(-x)); }

}  // namespace manychain::test::oracle
