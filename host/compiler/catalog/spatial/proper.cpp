// The proper conditional autoregression: a normal with the precision tau M^-1 (I - gamma C).
#include <fmt/format.h>

#include <algorithm>

#include "host/compiler/catalog/array_functions.hpp"
#include "host/compiler/catalog/spatial/determinant.hpp"
#include "host/compiler/catalog/spatial/spatial.hpp"

namespace manychain::catalog::spatial {
namespace {

/// Those of the arguments, of which C and M may be left out.
struct Positions {
  int shares = 0;  // C
  int adj = 0;
  int num = 0;
  int variances = 0;  // M
};

struct Proper {
  Map map;  // with the weights C[i, j] / M[i]
  Numbers variances;

  /// With the weights of M^-1/2 C M^1/2, which has the eigenvalues of C.
  [[nodiscard]] Map symmetric() const {
    Map result = map;
    for (auto& [one, other, weight] : result.edges) weight *= std::sqrt(variances[one]) * std::sqrt(variances[other]);
    return result;
  }
};

Numbers shares_of(const Adjacency& adjacency) {
  std::vector<int> counts(adjacency.areas);
  for (const auto& [area, neighbour] : adjacency.entries) ++counts[area];
  Numbers shares;
  for (const auto& [area, neighbour] : adjacency.entries) shares.push_back(1.0 / counts[area]);
  return shares;
}

Numbers inverses_of_counts(Call& call, int num) {
  Numbers inverses;
  for (const int count : call.whole_numbers(num, "a number of neighbours")) {
    if (count <= 0)
      call.refuse(num, fmt::format("area {} has no neighbours, so its M cannot be 1 / num", inverses.size() + 1));
    inverses.push_back(1.0 / count);
  }
  return inverses;
}

Proper read_proper(Call& call, const Positions& at, int areas = -1) {
  const Adjacency adjacency = read_adjacency(call, at.adj, at.num, areas);
  Numbers weights = call.has(at.shares)
                        ? read_numbers(call, at.shares, adjacency.entries.size(), "weights C", "neighbours")
                        : shares_of(adjacency);
  Numbers variances = call.has(at.variances) ? read_numbers(call, at.variances, adjacency.areas, "variances M", "areas")
                                             : inverses_of_counts(call, at.num);
  if (const auto least = std::ranges::min_element(variances); least != variances.end() && *least <= 0) {
    call.refuse(at.variances,
                fmt::format("M must be above 0, but is {} for area {}", *least, least - variances.begin() + 1));
  }
  for (std::size_t entry = 0; entry < weights.size(); ++entry)
    weights[entry] /= variances[adjacency.entries[entry].first];
  const int blamed = call.has(at.shares) ? at.shares : at.variances;
  return {weighted_map(call, adjacency, weights, blamed, "C[i, j] / M[i]"), std::move(variances)};
}

/// Each area has the prior that it would have without neighbours, and the edges add the rest.
Scalars compose_proper(Composer& c, int mean, const Positions& at) {
  const Proper law = read_proper(c, at, c.size());
  const Scalars means = c.vector(mean);
  const Scalar tau = scalar_above(c, 5, 0);
  const Scalar gamma = c.scalar(6);
  const Map symmetric = law.symmetric();
  for (const Scalar& term : log_determinant(c, symmetric, gamma)) {
    if (term.is_known() && !std::isfinite(term.number)) {
      const auto [least, most] = definite_range(symmetric);
      c.fail(6, fmt::format("must lie between {:.7g} and {:.7g}, but is {}", least, most, gamma.number));
    }
    c.add_term(c.multiply(Call::number(0.5), term));
  }
  const Scalar coupling = c.keep(c.multiply(tau, gamma));
  const Numbers totals = law.map.totals();
  Scalars elements;
  Scalars residuals;
  for (int area = 0; area < c.size(); ++area) {
    const Scalar precision = c.call("*", {Call::number(1 / law.variances[area]), tau});
    elements.push_back(c.node("dnorm", {means[area], precision}, c.given()[area], area));
    residuals.push_back(c.keep(c.subtract(elements[area], means[area])));
    c.add_term(c.call(kQuadratic, {c.call("*", {Call::number(-totals[area]), coupling}), residuals[area]}));
  }
  for (const auto& [one, other, weight] : law.map.edges) {
    c.add_term(c.call(
        kQuadratic, {c.call("*", {Call::number(weight), coupling}), c.call("-", {residuals[one], residuals[other]})}));
  }
  return elements;
}

std::pair<double, double> read_range(Call& call) {
  const Map map = read_proper(call, {0, 1, 2, 3}).symmetric();
  if (map.edges.empty()) call.refuse(Call::kWhole, "no area has a neighbour, so the dependence has no bounds");
  return definite_range(map);
}

Shaped vector_of(const Numbers& numbers) {
  Shaped result;
  std::ranges::transform(numbers, std::back_inserter(result.elements), Call::number);
  return as_vector(std::move(result));
}

}  // namespace

/// Later releases of OpenBUGS take (adj, C, num, mu, M, tau, gamma), which the lengths tell apart.
Scalars car_proper(Composer& c) {
  const auto is_by_area = [&](int argument) { return std::ssize(c.array(argument).elements) == c.size(); };
  const bool begins_with_adj = !is_by_area(0) && is_by_area(2);
  return begins_with_adj ? compose_proper(c, 3, {1, 0, 2, 4}) : dcar_proper(c);
}

/// The eigenvalues that NIMBLE can be given follow from the other arguments.
Scalars dcar_proper(Composer& c) { return compose_proper(c, 0, {1, 2, 3, 4}); }

Shaped least_dependence(Call& call) { return vector_of({read_range(call).first}); }
Shaped most_dependence(Call& call) { return vector_of({read_range(call).second}); }

Shaped bounds_of_dependence(Call& call) {
  const auto [least, most] = read_range(call);
  return vector_of({least, most});
}

Shaped equal_shares(Call& call) { return vector_of(shares_of(read_adjacency(call, 0, 1))); }
Shaped inverse_counts(Call& call) { return vector_of(inverses_of_counts(call, 0)); }

}  // namespace manychain::catalog::spatial
