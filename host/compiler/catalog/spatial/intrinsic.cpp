// Intrinsic conditional autoregressions (Besag, York and Mollié 1991), whose density is a product over a map's edges.
#include <fmt/format.h>

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <numbers>
#include <numeric>

#include "host/compiler/catalog/spatial/spatial.hpp"
#include "host/compiler/catalog/spatial/tree.hpp"

namespace manychain::catalog::spatial {
namespace {

/// What fixes the level, which the edges leave free.
enum class Level {
  kGeoBugs,   // islands are 0, and the other areas sum to 0
  kZeroMean,  // all areas sum to 0
  kFree,      // each component has a flat prior on its own
};

struct Intrinsic {
  Map map;
  Factors precision;  // T' D T, between the variables of one area
  Level level = Level::kGeoBugs;
  bool is_gaussian = true;

  [[nodiscard]] int variables() const { return precision.size(); }
  /// Of the precision, for each dimension in which the density falls off.
  [[nodiscard]] double power() const { return is_gaussian ? 0.5 : 1; }
};

/// The first three arguments.
Map read_map(Composer& c, int areas) {
  const Adjacency adjacency = read_adjacency(c, 0, 2, areas);
  const std::size_t count = adjacency.entries.size();
  const Numbers weights = c.has(1) ? read_numbers(c, 1, count, "weights", "neighbours") : Numbers(count, 1);
  Map map = weighted_map(c, adjacency, weights, 1, "the weight");
  if (!map.has_negative_weights) return map;
  // Negative weights make walks of higher order, whose precision is singular and no worse.
  constexpr double kRounding = 1e-9;
  const double ridge = kRounding * std::max(std::ranges::max(weights), 0.0);
  Numbers diagonal = map.totals();
  for (double& total : diagonal) total += ridge;
  if (Eigen::SimplicialLLT<Eigen::SparseMatrix<double>>(map.precision(diagonal)).info() != Eigen::Success)
    c.refuse(1, "with these negative weights, the density grows without bound in some direction");
  return map;
}

Factors read_precision(Composer& c) { return {{{}}, {scalar_above(c, 3, 0)}}; }

/// The centred numbers of those areas, if adding them to the areas does not change the density.
Numbers flat_trend(const Map& map, const std::vector<int>& areas) {
  if (!map.has_negative_weights) return {};
  constexpr double kRoundOff = 1e-12;
  Numbers gradient(map.areas);  // of the quadratic form at the trend
  Numbers sizes(map.areas);
  for (const auto& [one, other, weight] : map.edges) {
    const double slope = weight * (one - other);
    gradient[one] += slope;
    gradient[other] -= slope;
    for (const int area : {one, other}) sizes[area] += std::abs(slope);
  }
  if (std::ranges::any_of(areas, [&](int area) { return std::abs(gradient[area]) > kRoundOff * sizes[area]; }))
    return {};
  Numbers trend(areas.begin(), areas.end());
  const double mean = std::accumulate(trend.begin(), trend.end(), 0.0) / static_cast<double>(trend.size());
  for (double& x : trend) x -= mean;
  return trend;
}

/// Makes the unknowns of one variable on one tree.
class ContrastMaker {
 public:
  ContrastMaker(Composer& c, const Intrinsic& law, const Tree& tree, int variable)
      : c_(c), law_(law), tree_(tree), variable_(variable) {}

  /// Sets the areas and their deviations, which are both by element.
  void make(Scalars& areas, Scalars& deviations) {
    const Scalar pivot = law_.precision.pivots[variable_];
    precision_ = law_.is_gaussian ? pivot : c_.keep(c_.multiply(c_.call("(positive)", {pivot}), pivot));
    Contrasts record{tree_.forks, {}, {}, {}, c_.vertices(), 0, law_.level != Level::kFree, law_.is_gaussian};
    for (std::size_t k = 0; k < tree_.forks.size(); ++k) contrasts_.push_back(contrast(k));
    const Scalar mean = record.sums_to_zero ? spare() : c_.node("dflat", {}, std::nullopt, element(0));
    descend(0, static_cast<int>(tree_.leaves.size()), record.sums_to_zero ? Call::number(0) : mean, Call::number(0));
    for (int leaf = 0; leaf < std::ssize(tree_.leaves); ++leaf) {
      areas[element(leaf)] = values_[leaf].first;
      deviations[element(leaf)] = values_[leaf].second;
      record.areas.push_back(values_[leaf].first.id);
      record.deviations.push_back(values_[leaf].second.id);
    }
    if (tree_.forks.empty()) return;
    std::ranges::transform(contrasts_, std::back_inserter(record.unknowns), &Scalar::id);
    record.unknowns.push_back(mean.id);
    record.end = c_.vertices();
    record.trend = flat_trend(law_.map, tree_.leaves);
    c_.contrasts.push_back(std::move(record));
  }

 private:
  [[nodiscard]] int element(int leaf) const { return variable_ + law_.variables() * tree_.leaves[leaf]; }

  /// Its normal prior is divided out again, all but the root of its precision, which the density needs. That prior
  /// gives starts their scale, and lets HMC recentre it.
  Scalar contrast(std::size_t fork) {
    const int name = element(tree_.forks[fork].middle);
    const double stiffness = tree_.stiffnesses[fork];
    if (stiffness == 0) return c_.node("dflat", {}, std::nullopt, name);
    const auto times = [&](double factor) { return c_.call("*", {Call::number(factor), precision_}); };
    const Scalar x = c_.node("dnorm", {Scalar::literal(0), times(stiffness)}, std::nullopt, name);
    c_.add_term(c_.call(kQuadratic, {times(-stiffness), x}));
    return x;
  }

  /// Its term is 0, and only keeps it in the sweep.
  Scalar spare() {
    const Scalar x = c_.node("dnorm", {Scalar::literal(0), Scalar::literal(1)}, std::nullopt, element(0));
    c_.add_term(c_.call(kQuadratic, {Call::number(0), x}));
    return x;
  }

  /// The levels of components are kept apart from the deviations within them, so that no edge is their descendant.
  void descend(int begin, int end, Scalar level, Scalar deviation) {
    if (end - begin == 1) {
      values_.emplace_back(Call::is_zero(deviation) ? level : c_.keep(c_.add(level, deviation)), deviation);
      return;
    }
    const std::size_t k = next_fork_++;
    const Fork& fork = tree_.forks[k];
    for (const bool is_left : {true, false}) {
      std::pair branch{level, deviation};
      Scalar& part = tree_.stiffnesses[k] == 0 ? branch.first : branch.second;
      part = c_.keep(c_.add(part, c_.call("*", {Call::number(fork.coefficient(is_left)), contrasts_[k]})));
      descend(is_left ? begin : fork.middle, is_left ? fork.middle : end, branch.first, branch.second);
    }
  }

  Composer& c_;
  const Intrinsic& law_;
  const Tree& tree_;
  int variable_;
  Scalar precision_;
  Scalars contrasts_;                              // by fork
  std::vector<std::pair<Scalar, Scalar>> values_;  // by leaf: the area and its deviation
  std::size_t next_fork_ = 0;
};

/// T times the variables of an area makes them independent, each with its pivot for a precision.
void add_edges(Composer& c, const Intrinsic& law, const Scalars& elements) {
  const int variables = law.variables();
  for (int variable = 0; variable < variables; ++variable) {
    Scalars own;
    for (int area = 0; area < law.map.areas; ++area) {
      const std::span<const Scalar> all = std::span(elements).subspan(static_cast<std::size_t>(area) * variables);
      own.push_back(c.keep(c.add(c.dot(law.precision.rows[variable], all), all[variable])));
    }
    for (const auto& [one, other, weight] : law.map.edges) {
      const Scalar step = c.call("-", {own[one], own[other]});
      const Scalar precision =
          c.call("*", {Call::number(law.is_gaussian ? weight : -weight), law.precision.pivots[variable]});
      c.add_term(law.is_gaussian ? c.call(kQuadratic, {precision, step})
                                 : c.call("*", {precision, c.call("abs", {step})}));
    }
  }
}

/// The normalising factors of that many dimensions.
void add_dimensions(Composer& c, const Intrinsic& law, double count) {
  if (count == 0) return;
  for (const Scalar& pivot : law.precision.pivots) {
    const Scalar scaled = c.divide(pivot, Call::number(law.is_gaussian ? 2 * std::numbers::pi : 2));
    c.add_term(c.multiply(Call::number(law.power() * count), c.call("log", {scaled})));
  }
}

/// `deficiency` is the number of dimensions that the power of the precision leaves out, if not one for each component.
Scalars compose_intrinsic(Composer& c, const Intrinsic& law, std::optional<double> deficiency = std::nullopt) {
  std::vector<std::vector<int>> components = law.map.components();
  const auto count = static_cast<double>(components.size());
  const double left_out = deficiency ? *deficiency : count_listed_components(c, 0, 2);
  if (c.is_given()) {
    add_edges(c, law, c.values());
    add_dimensions(c, law, law.map.areas - left_out);
    return c.values();
  }
  if (law.level == Level::kGeoBugs) std::erase_if(components, [](const auto& areas) { return areas.size() == 1; });
  std::vector<Tree> trees = grow_trees(law.map, components, law.level != Level::kFree);
  Scalars elements(c.size(), Call::number(0));
  Scalars deviations = elements;
  for (int variable = 0; variable < law.variables(); ++variable) {
    for (const Tree& tree : trees) ContrastMaker(c, law, tree, variable).make(elements, deviations);
  }
  add_edges(c, law, deviations);
  add_dimensions(c, law, count - left_out);
  c.to_unknowns = [trees = std::move(trees), variables = law.variables(), level = law.level](const Numbers& given) {
    Numbers unknowns;
    for (int variable = 0; variable < variables; ++variable) {
      Numbers own;
      for (std::size_t i = variable; i < given.size(); i += variables) own.push_back(given[i]);
      for (const Tree& tree : trees) {
        std::ranges::copy(tree.contrasts_of(own), std::back_inserter(unknowns));
        if (level != Level::kFree) unknowns.back() = 0;
      }
    }
    return unknowns;
  };
  return elements;
}

/// An option of NIMBLE's.
std::optional<int> whole_option(Composer& c, int argument, std::string_view name, int most) {
  if (!c.has(argument)) return std::nullopt;
  const std::vector<int> value = c.whole_numbers(argument, name);
  if (value.size() != 1 || value[0] < 0 || value[0] > most)
    c.refuse(argument, fmt::format("{} must be one number from 0 to {}", name, most));
  return value[0];
}

}  // namespace

Scalars car_normal(Composer& c) { return compose_intrinsic(c, {read_map(c, c.size()), read_precision(c)}); }

Scalars car_l1(Composer& c) {
  const Intrinsic law{read_map(c, c.size()), read_precision(c), Level::kGeoBugs, false};
  if (law.map.has_negative_weights) c.refuse(1, "the weights of `car.l1` cannot be negative");
  return compose_intrinsic(c, law);
}

Scalars mv_car(Composer& c) {
  const Intrinsic law{read_map(c, -1), c.factorise(3, Factoring::kPrecision)};
  if (c.extents != dropped({law.variables(), law.map.areas})) {
    c.refuse(Call::kWhole, fmt::format("the node is {}, but needs a row for each of {} variables and a column for each "
                                       "of {} areas",
                                       data::describe(c.extents), law.variables(), law.map.areas));
  }
  return compose_intrinsic(c, law);
}

Scalars dcar_normal(Composer& c) {
  const Level level = whole_option(c, 5, "`zero_mean`", 1) == 1 ? Level::kZeroMean : Level::kFree;
  const std::optional<int> deficiency = whole_option(c, 4, "`c`", c.size());
  return compose_intrinsic(c, {read_map(c, c.size()), read_precision(c), level}, deficiency);
}

}  // namespace manychain::catalog::spatial
