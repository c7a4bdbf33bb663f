#include "host/compiler/catalog/random_vectors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace manychain::catalog {
namespace {

using Numbers = std::vector<double>;

Scalar number(double x) { return Scalar::constant(x); }

/// For a long observed vector that is not the first with these means and factors, the products with the means are those
/// of the first. What is left is a product with data, so a change of the means costs each node only its length.
std::optional<Scalars> shared_means(Composer& c, const Scalars& means, const Factors& factors) {
  const bool is_data =
      std::ranges::all_of(c.given(), [](const std::optional<Scalar>& x) { return x && x->is_known(); });
  Regression* shared =
      is_data && means.size() > Arithmetic::kLongestInline + 1 ? c.regression_on(means, factors) : nullptr;
  if (shared == nullptr) return std::nullopt;
  Scalars values = c.values();
  if (shared->reference.empty()) {
    std::ranges::transform(values, std::back_inserter(shared->reference), &Scalar::number);
    return std::nullopt;
  }
  Scalars distances;
  for (std::size_t i = shared->means.size(); i < means.size(); ++i) {
    shared->means.push_back(c.keep(c.subtract(means[i], c.dot(factors.rows[i], distances))));
    distances.push_back(c.keep(c.subtract(number(shared->reference[i]), means[i])));
  }
  Scalars own;
  for (int i = 0; i < c.size(); ++i) {
    values[i] = number(values[i].number - shared->reference[i]);
    const Scalar product = c.dot(factors.rows[i], values);
    own.push_back(c.subtract(shared->means[i], c.keep(product)));
  }
  return own;
}

/// Each element given those before it. With T' D T for the precision, T (x - mean) has independent elements of
/// precision D. `element(mean, precision, i)` makes node i.
template <class Element>
Scalars regress_in_turn(Composer& c, Factoring factoring, const Element& element) {
  const Scalars means = c.vector(0);
  const Factors factors = c.matrix(1, factoring);
  Scalars values;
  if (const std::optional<Scalars> shared = shared_means(c, means, factors)) {
    for (int i = 0; i < c.size(); ++i) values.push_back(element((*shared)[i], factors.pivots[i], i));
    return values;
  }
  Scalars distances;
  for (int i = 0; i < c.size(); ++i) {
    values.push_back(element(c.subtract(means[i], c.dot(factors.rows[i], distances)), factors.pivots[i], i));
    const Scalar distance = c.subtract(values[i], means[i]);
    distances.push_back(means.size() > Arithmetic::kLongestInline + 1 ? c.keep(distance) : distance);
  }
  return values;
}

Scalars normal(Composer& c, Factoring factoring) {
  return regress_in_turn(c, factoring, [&](Scalar mean, Scalar precision, int i) {
    return c.node("dnorm", {mean, precision}, c.given()[i], i);
  });
}

/// The positions whose weight is not known to be 0, and for each the sum of the weights from it on.
std::pair<std::vector<int>, Scalars> tails_of(Composer& c, const Scalars& weights) {
  std::vector<int> positions;
  for (int i = 0; i < c.size(); ++i) {
    if (weights[i].is_known() && !(weights[i].number >= 0))
      c.fail(0, "has an element that is negative or not a number");
    if (!Arithmetic::is_zero(weights[i])) positions.push_back(i);
  }
  if (positions.empty()) c.fail(0, "has no element above 0");
  Scalars tails(positions.size() + 1, number(0));
  for (std::size_t k = positions.size(); k-- > 0;) tails[k] = c.keep(c.add(tails[k + 1], weights[positions[k]]));
  return {positions, tails};
}

bool is_simplex(const Numbers& shares) {
  constexpr double kRounding = 0.01;  // shares are often typed with two or three digits
  return std::ranges::min(shares) >= 0 && std::abs(std::accumulate(shares.begin(), shares.end(), 0.0) - 1) <= kRounding;
}

std::optional<Numbers> known_values(const Composer& c) {
  Numbers numbers;
  for (const Scalar& x : c.values()) {
    if (!x.is_known()) return std::nullopt;
    numbers.push_back(x.number);
  }
  return numbers;
}

void dirichlet_density(Composer& c, const Scalars& counts) {
  if (const std::optional<Numbers> shares = known_values(c); shares && !is_simplex(*shares))
    c.rule_out("its shares must be from 0 up and sum to 1");
  const Scalars x = c.values();
  Scalars terms{c.call("loggam", {c.sum(counts)})};
  for (int i = 0; i < c.size(); ++i) {
    if (Arithmetic::is_zero(counts[i])) {
      terms.push_back(c.call("log", {c.call("==", {x[i], number(0)})}));
    } else {
      if (Arithmetic::is_zero(x[i]) && !counts[i].is_known()) c.rule_out("a share of 0 has no finite density");
      terms.push_back(c.subtract(c.multiply(c.subtract(counts[i], number(1)), c.call("log", {x[i]})),
                                 c.call("loggam", {counts[i]})));
    }
  }
  c.add_log_density(c.sum(terms));
}

void multinomial_density(Composer& c, const Scalars& weights, Scalar size) {
  const Scalars x = c.values();
  const Scalar total = c.keep(c.sum(x));
  if (const std::optional<Numbers> counts = known_values(c)) {
    if (!std::ranges::all_of(*counts, [](double n) { return n >= 0 && kernels::is_whole(n); }))
      c.rule_out("its counts must be whole numbers from 0 up");
    if (size.is_known() && size.number != total.number)
      c.rule_out(fmt::format("its counts sum to {}, and not to its size of {}", total.number, size.number));
  }
  Scalars terms{c.call("logfact", {total})};
  for (const Scalar& count : x) {
    const Scalar is_count = c.call("==", {count, c.call("abs", {c.call("round", {count})})});
    terms.push_back(c.subtract(c.call("log", {is_count}), c.call("logfact", {count})));
  }
  if (!c.is_function()) {
    c.node(multinomial_counts(), {c.list(weights), c.list(x), c.sum(terms)}, total, 0);
    if (!size.is_known() || !total.is_known()) c.node("dbern", {c.call("==", {size, total})}, number(1), 0);
    return;
  }
  const Scalar mass = c.keep(c.sum(weights));
  if (total.is_known() && total.number > kernels::kHugeCount) {
    // As Poisson counts given their total, whose terms do not cancel.
    terms = {c.subtract(number(0), c.call("logdensity.pois", {total, total}))};
    for (int i = 0; i < c.size(); ++i)
      terms.push_back(c.call("logdensity.pois", {x[i], c.multiply(total, c.divide(weights[i], mass))}));
  } else {
    for (int i = 0; i < c.size(); ++i) terms.push_back(c.multiply(x[i], c.call("log", {c.divide(weights[i], mass)})));
  }
  terms.push_back(c.call("log", {c.call("==", {size, total})}));
  c.add_log_density(c.sum(terms));
}

/// Element [i][r + 1] is the sum over all choices of r items from item i on of the product of their weights.
std::vector<Scalars> masses_of_choices(Composer& c, const Scalars& weights, int most) {
  std::vector masses(weights.size() + 1, Scalars(most + 2, number(0)));
  masses.back()[1] = number(1);
  for (std::size_t i = weights.size(); i-- > 0;) {
    for (int r = 1; r <= most + 1; ++r)
      masses[i][r] = c.keep(c.add(masses[i + 1][r], c.multiply(weights[i], masses[i + 1][r - 1])));
  }
  return masses;
}

}  // namespace

Scalars normal_by_precision(Composer& c) { return normal(c, Factoring::kPrecision); }

Scalars normal_by_covariance(Composer& c) { return normal(c, Factoring::kCovariance); }

/// Each conditional is a t with one more degree of freedom, and is wider the farther out the earlier elements lie.
Scalars student(Composer& c) {
  const Scalar freedom = scalar_above(c, 2, 0);
  Scalar spread = freedom;
  return regress_in_turn(c, Factoring::kPrecision, [&](Scalar mean, Scalar precision, int i) {
    const Scalar own_freedom = c.add(freedom, number(i));
    const Scalar x =
        c.node("dt", {mean, c.multiply(precision, c.divide(own_freedom, spread)), own_freedom}, c.given()[i], i);
    const Scalar distance = c.subtract(x, mean);
    spread = c.keep(c.add(spread, c.multiply(precision, c.multiply(distance, distance))));
    return x;
  });
}

/// A stick broken by independent betas, each of which is conjugate to dcat and dmulti children.
Scalars dirichlet(Composer& c) {
  Scalars counts = c.vector(0);
  if (c.is_given()) {
    dirichlet_density(c, counts);
    return c.values();
  }
  for (Scalar& count : counts) count = c.keep(count);
  const auto [positions, tails] = tails_of(c, counts);
  Scalars shares(c.size(), number(0));
  Scalar rest = number(1);
  for (std::size_t k = 0; k + 1 < positions.size(); ++k) {
    const Scalar part = c.node("dbeta", {counts[positions[k]], tails[k + 1]}, std::nullopt, positions[k]);
    shares[positions[k]] = c.keep(c.multiply(rest, part));
    rest = c.keep(c.multiply(rest, c.subtract(Scalar::literal(1), part)));
  }
  shares[positions.back()] = rest;
  c.is_simplex = true;
  c.to_unknowns = [free = positions](const Numbers& given) {
    Numbers parts;
    for (std::size_t k = 0; k + 1 < free.size() && std::ranges::min(given) >= 0 && std::ranges::max(given) > 0; ++k) {
      parts.push_back(given[free[k]] / std::accumulate(given.begin() + free[k], given.end(), 0.0));
    }
    return parts;
  };
  return shares;
}

/// Each count is binomial among those that are left.
Scalars multinomial(Composer& c) {
  Scalars weights = c.vector(0);
  for (Scalar& weight : weights) weight = c.keep(weight);
  Scalar rest = without_round_off(scalar_above(c, 1, -1));
  if (rest.is_known() && !kernels::is_whole(rest.number)) c.fail(1, "must be a whole number");
  if (c.is_given()) {
    multinomial_density(c, weights, rest);
    return c.values();
  }
  const Scalar mass = c.keep(c.sum(weights));
  for (Scalar& weight : weights) {
    const bool is_plain = weight.is_known() && weight.number >= 0;
    if (!is_plain) weight = c.keep(c.call("(weight)", {weight, mass}));
  }
  Scalars counts(c.size(), number(0));
  if (Arithmetic::is_zero(rest)) return counts;
  c.total = rest;
  const auto [positions, tails] = tails_of(c, weights);
  for (std::size_t k = 0; k + 1 < positions.size(); ++k) {
    const Scalar share = c.divide(weights[positions[k]], c.call("(positive)", {tails[k]}));
    // Only the whole of the weights must be positive.
    const Scalar chance = k == 0 ? share : c.call("ifelse", {tails[k], share, number(0)});
    counts[positions[k]] = c.node("dbin", {chance, rest}, std::nullopt, positions[k]);
    rest = c.keep(c.subtract(rest, counts[positions[k]]));
  }
  counts[positions.back()] = rest;
  c.to_unknowns = [free = positions](const Numbers& given) {
    Numbers parts(free.size() - 1);
    for (std::size_t k = 0; k < parts.size(); ++k) parts[k] = given[free[k]];
    return parts;
  };
  return counts;
}

/// Each item is taken if a uniform falls below its chance, given how many are still to be taken. Unlike the indicators
/// themselves, the uniforms can move one at a time.
Scalars sample(Composer& c) {
  Scalars weights = c.vector(0);
  Scalar left = without_round_off(c.scalar(1));
  if (left.is_known() && !(left.number >= 0 && left.number <= c.size() && kernels::is_whole(left.number))) {
    c.fail(1, fmt::format("must be a whole number from 0 to {}", c.size()));
  }
  // Only their ratios matter, and weights near 1 keep the products in range. The root of a negative one is NaN.
  const Scalar mean = c.keep(c.divide(c.sum(weights), number(c.size())));
  for (Scalar& weight : weights)
    weight = c.keep(c.call("pow", {c.call("sqrt", {c.divide(weight, mean)}), Scalar::literal(2)}));
  const std::vector<Scalars> masses =
      masses_of_choices(c, weights, left.is_known() ? static_cast<int>(left.number) : c.size());
  const auto mass = [&](int item, int fewer) { return c.select(masses[item], c.add(left, number(2 - fewer))); };
  if (c.is_given()) {
    Scalars x = c.values();
    const Scalar log_mass = c.call("log", {mass(0, 0)});
    Scalars terms{c.subtract(c.call("log", {c.call("==", {left, c.sum(x)})}), log_mass)};
    for (int i = 0; i < c.size(); ++i) {
      if (x[i].is_known() && x[i].number != 0 && x[i].number != 1) c.rule_out("its elements must be 0 or 1");
      terms.push_back(c.multiply(x[i], c.call("log", {weights[i]})));
    }
    c.add_log_density(c.sum(terms));
    return x;
  }
  Scalars taken;
  for (int i = 0; i < c.size(); ++i) {
    const Scalar all = mass(i, 0);
    const Scalar chance = c.divide(c.multiply(weights[i], mass(i + 1, 1)), all);
    const Scalar uniform = c.node("dunif", {number(0), number(1)}, std::nullopt, i);
    taken.push_back(c.keep(c.call("<", {uniform, chance})));
    left = c.keep(c.subtract(left, taken.back()));
  }
  c.to_unknowns = [](Numbers given) {
    constexpr double kMargin = 1e-3;
    for (double& x : given) x = x == 1 ? kMargin : 1 - kMargin;
    return given;
  };
  return taken;
}

/// Independent steps. An unknown walk is centred on 0.
Scalars random_walk(Composer& c) {
  constexpr double kRoundOff = 1e-9;
  const Scalar precision = scalar_above(c, 0, 0);
  const Scalars times = c.vector(1);
  Scalars x = c.values();
  Scalars walk{number(0)};
  for (int i = 1; i < c.size(); ++i) {
    if (!times[i].is_known() || std::abs(times[i].number - times[i - 1].number - 1) > kRoundOff)
      c.fail(1, "must be fixed, and rise in steps of 1");
    const Scalar step = c.node("dnorm", {number(0), precision},
                               c.is_given() ? std::optional(c.subtract(x[i], x[i - 1])) : std::nullopt, i);
    walk.push_back(c.keep(c.add(walk.back(), step)));
  }
  if (c.is_given()) return x;
  const Scalar mean = c.keep(c.divide(c.sum(walk), number(c.size())));
  for (Scalar& position : walk) position = c.keep(c.subtract(position, mean));
  c.to_unknowns = [](Numbers given) {
    std::adjacent_difference(given.begin(), given.end(), given.begin());
    return Numbers(given.begin() + 1, given.end());
  };
  return walk;
}

}  // namespace manychain::catalog
