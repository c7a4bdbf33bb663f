// Cases whose posterior moments have a closed form, and the names that their oracles use.
#pragma once

#include <cmath>

#include "tests/support/densities.hpp"
#include "tests/support/models.hpp"

namespace manychain::test::language {

using oracle::choose;
using oracle::dbin;
using oracle::dpois;
using oracle::ilogit;
using oracle::pnorm;
using std::exp;
using std::pow;
using std::sqrt;
using std::tgamma;
using P = GridPoint;
constexpr bool kWhole = true;

inline double bell(double z) { return exp(-z * z / 2); }

struct Moments {
  std::string node;
  double mean;
  double variance;
};

inline Moments beta(const std::string& node, double a, double b) {
  return {node, a / (a + b), a * b / pow(a + b, 2) / (a + b + 1)};
}
inline Moments gamma(const std::string& node, double shape, double rate) {
  return {node, shape / rate, shape / rate / rate};
}

/// A case with a closed form. Two points, one sd either side of the mean, stand for each posterior.
inline Case solved(const std::string& relations, const std::string& data, const std::vector<Moments>& nodes) {
  Case result{"", relations, data, {{"", 0, 1, kWhole}}, [](P) { return 1; }};
  for (const Moments& each : nodes)
    result.derived.push_back({each.node, [each](P p) { return each.mean + (2 * p[0] - 1) * sqrt(each.variance); }});
  return result;
}

}  // namespace manychain::test::language
