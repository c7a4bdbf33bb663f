// Normals whose correlation is a function of distance, and their values at further sites.
#include <fmt/format.h>

#include <map>
#include <numbers>

#include "host/compiler/catalog/spatial/map.hpp"
#include "host/compiler/catalog/spatial/spatial.hpp"

namespace manychain::catalog::spatial {

struct Sites {
  Numbers x;
  Numbers y;

  [[nodiscard]] int size() const { return static_cast<int>(x.size()); }
  [[nodiscard]] double distance(int site, const Sites& others, int other) const {
    return std::hypot(x[site] - others.x[other], y[site] - others.y[other]);
  }
};

/// All its scalars are stored, so that they outlive the relation.
struct Kriging {
  Sites sites;
  Scalar precision;
  Scalar range;                                // phi, or the disc's alpha
  std::optional<Scalar> power;                 // none for a disc
  Factors factors = {};                        // the inverse of the correlations is T' D T
  Scalars innovations = {};                    // T (S - mu)
  std::map<double, Scalar> correlations = {};  // by distance

  Scalar correlation(Composer& c, double distance) {
    if (distance == 0) return Call::number(1);
    const auto [entry, is_new] = correlations.try_emplace(distance);
    if (is_new) entry->second = c.keep(power ? of_exponential(c, distance, *power) : of_disc(c, distance));
    return entry->second;
  }

 private:
  Scalar of_exponential(Composer& c, double distance, Scalar kappa) const {
    const Scalar scaled = c.call("*", {range, Call::number(distance)});
    const bool is_linear = kappa.is(1);
    return c.call("exp", {c.call("-", {Scalar::literal(0), is_linear ? scaled : c.call("pow", {scaled, kappa})})});
  }

  /// The overlap of two discs. Just short of touching it is below round-off, and the slopes of its parts are finite.
  Scalar of_disc(Composer& c, double distance) const {
    constexpr double kAlmostTouching = 1 - 1e-12;
    const Scalar r =
        c.keep(c.call("(min)", {c.call("/", {Call::number(distance), range}), Call::number(kAlmostTouching)}));
    const Scalar chord = c.call("sqrt", {c.multiply(c.subtract(Call::number(1), r), c.add(Call::number(1), r))});
    return c.multiply(Call::number(2 / std::numbers::pi), c.subtract(c.call("acos", {r}), c.multiply(r, chord)));
  }
};

namespace {

constexpr int kMostFixedSites = 2000;
constexpr int kMostSites = 500;

Sites read_sites(Composer& c) {
  return {read_numbers(c, 1, c.size(), "coordinates", "sites"), read_numbers(c, 2, c.size(), "coordinates", "sites")};
}

/// NaN where it is not above 0 and at most `most`.
Scalar read_parameter(Composer& c, int argument, double most = kernels::kInfinity) {
  const Scalar x = c.scalar(argument);
  const Scalar valid = c.keep(c.call(
      "ifelse", {c.call("<=", {x, Call::number(most)}), c.call("(positive)", {x}), Call::number(kernels::kNaN)}));
  if (x.is_known() && !std::isfinite(valid.number)) {
    c.fail(argument, fmt::format("must be above 0 and {}, but is {}",
                                 std::isinf(most) ? "finite" : fmt::format("at most {}", most), x.number));
  }
  return valid;
}

void check_sites(const Composer& c, const Kriging& law) {
  const bool is_fixed = law.range.is_known() && law.power.value_or(Scalar{}).is_known();
  if (const int limit = is_fixed ? kMostFixedSites : kMostSites; c.size() > limit) {
    c.refuse(Call::kWhole, fmt::format("{} sites are past the limit of {} for {} correlations", c.size(), limit,
                                       is_fixed ? "fixed" : "unknown"));
  }
}

/// `cell(i, j)` is for j <= i.
template <class Cell>
Factors factorise_cells(Composer& c, const Cell& cell) {
  const auto size = static_cast<std::size_t>(c.size());
  Scalars matrix(size * size);
  for (int i = 0; i < c.size(); ++i) {
    for (int j = 0; j <= i; ++j) matrix[i + j * size] = matrix[j + i * size] = cell(i, j);
  }
  Factors factors = c.factorise_elements(matrix, Factoring::kCovariance);
  if (factors.have_failed())
    c.refuse(Call::kWhole, "the sites are so strongly correlated that their covariance is singular");
  return factors;
}

/// Each element given those before it. Returns them, and adds T (x - means) to `innovations`.
Scalars add_conditionals(Composer& c, const Scalars& means, const Factors& factors, Scalar precision,
                         Scalars& innovations) {
  Scalars elements;
  Scalars residuals;
  for (int i = 0; i < c.size(); ++i) {
    const Scalar mean = c.keep(c.subtract(means[i], c.dot(factors.rows[i], residuals)));
    elements.push_back(c.node("dnorm", {mean, c.call("*", {factors.pivots[i], precision})}, c.given()[i], i));
    residuals.push_back(c.keep(c.subtract(elements[i], means[i])));
    innovations.push_back(c.keep(c.subtract(elements[i], mean)));
  }
  return elements;
}

Scalars compose_kriging(Composer& c, bool is_disc) {
  const Scalars means = c.vector(0);
  const auto law = std::make_shared<Kriging>(Kriging{read_sites(c), scalar_above(c, 3, 0), read_parameter(c, 4),
                                                     is_disc ? std::nullopt : std::optional(read_parameter(c, 5, 2))});
  check_sites(c, *law);
  law->factors = factorise_cells(c, [&](int i, int j) {
    const double distance = law->sites.distance(i, law->sites, j);
    if (distance == 0 && i != j) c.refuse(1, fmt::format("sites {} and {} have the same coordinates", j + 1, i + 1));
    return law->correlation(c, distance);
  });
  c.kriging = law;
  return add_conditionals(c, means, law->factors, law->precision, law->innovations);
}

}  // namespace

Scalars exponential_kriging(Composer& c) { return compose_kriging(c, false); }
Scalars disc_kriging(Composer& c) { return compose_kriging(c, true); }

/// With k for the correlations of a new site with the old ones, T k are its loadings on their innovations.
Scalars prediction(Composer& c) {
  // A new site that coincides with another has no variance of its own, and this stands in for it.
  constexpr double kNugget = 1e-10;
  Scalars means = c.vector(0);
  const Sites sites = read_sites(c);
  const std::shared_ptr<Kriging> law = c.kriging_of(3);
  if (!law) c.fail(3, "must be all of one node of `spatial.exp` or `spatial.disc`");
  check_sites(c, *law);
  std::vector<Scalars> loadings(c.size());
  std::vector<Scalars> weights(c.size());
  for (int site = 0; site < c.size(); ++site) {
    Scalars correlations;
    for (int i = 0; i < law->sites.size(); ++i) {
      correlations.push_back(law->correlation(c, sites.distance(site, law->sites, i)));
      loadings[site].push_back(c.keep(c.add(c.dot(law->factors.rows[i], correlations), correlations[i])));
      weights[site].push_back(c.keep(c.multiply(loadings[site][i], law->factors.pivots[i])));
    }
    means[site] = c.keep(c.add(means[site], c.dot(weights[site], law->innovations)));
  }
  const Factors factors = factorise_cells(c, [&](int i, int j) {
    const Scalar prior = i == j ? Call::number(1 + kNugget) : law->correlation(c, sites.distance(i, sites, j));
    return c.keep(c.subtract(prior, c.dot(weights[i], loadings[j])));
  });
  Scalars unused;
  return add_conditionals(c, means, factors, law->precision, unused);
}

}  // namespace manychain::catalog::spatial
