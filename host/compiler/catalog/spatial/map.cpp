#include "host/compiler/catalog/spatial/map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>

#include "host/compiler/catalog/spatial/spatial.hpp"

namespace manychain::catalog::spatial {

Adjacency read_adjacency(Call& call, int adj, int num, int areas) {
  const std::vector<int> counts = call.whole_numbers(num, "a number of neighbours");
  const std::vector<int> neighbours = call.whole_numbers(adj, "the number of a neighbour");
  Adjacency result{static_cast<int>(counts.size()), {}, {}};
  if (areas >= 0 && areas != result.areas)
    call.refuse(num, fmt::format("the node has {} areas, but the neighbours of {} are counted", areas, result.areas));
  if (const auto least = std::ranges::min_element(counts); least != counts.end() && *least < 0)
    call.refuse(num, fmt::format("area {} has {} neighbours", least - counts.begin() + 1, *least));
  if (const auto total = std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
      total != std::ssize(neighbours)) {
    call.refuse(adj, fmt::format("{} neighbours are listed, but the areas' numbers of neighbours add up to {}",
                                 neighbours.size(), total));
  }
  std::map<std::pair<int, int>, int> positions;
  for (int area = 0; area < result.areas; ++area) {
    for (int k = 0; k < counts[area]; ++k) {
      const auto entry = static_cast<int>(result.entries.size());
      const int neighbour = neighbours[entry];
      const auto refuse = [&](std::string_view fault) {
        call.refuse(adj, fmt::format("element {} makes area {} a neighbour of area {}, {}", entry + 1, neighbour,
                                     area + 1, fault));
      };
      if (neighbour < 1 || neighbour > result.areas) refuse(fmt::format("but the areas are 1 to {}", result.areas));
      if (neighbour == area + 1) refuse("but no area can be its own");
      if (!positions.emplace(result.entries.emplace_back(area, neighbour - 1), entry).second)
        refuse("for the second time");
    }
  }
  for (const auto& [area, neighbour] : result.entries) {
    const auto mirror = positions.find({neighbour, area});
    if (mirror == positions.end()) {
      call.refuse(adj, fmt::format("the adjacency is not symmetric: area {0} has the neighbour {1}, but area {1} does "
                                   "not have the neighbour {0}",
                                   area + 1, neighbour + 1));
    }
    result.mirrors.push_back(mirror->second);
  }
  return result;
}

Numbers read_numbers(Call& call, int argument, std::size_t count, std::string_view what, std::string_view each) {
  Numbers numbers;
  for (const Scalar& x : call.array(argument).elements) {
    if (!x.is_known()) call.refuse(argument, fmt::format("the {} must follow from the data alone", what));
    if (!std::isfinite(x.number))
      call.refuse(argument, fmt::format("element {} of the {} is {}", numbers.size() + 1, what, x.number));
    numbers.push_back(x.number);
  }
  if (numbers.size() != count)
    call.refuse(argument, fmt::format("there are {} {} for {} {}", numbers.size(), what, count, each));
  return numbers;
}

Map weighted_map(Call& call, const Adjacency& adjacency, const Numbers& weights, int argument, std::string_view what) {
  constexpr double kRounding = 1e-6;
  Map map{adjacency.areas, {}};
  for (std::size_t entry = 0; entry < weights.size(); ++entry) {
    const auto [area, neighbour] = adjacency.entries[entry];
    const double there = weights[entry];
    const double back = weights[adjacency.mirrors[entry]];
    if (!(std::abs(there - back) <= kRounding * std::abs(there))) {
      call.refuse(argument, fmt::format("{0} is not symmetric: it is {1:.7g} from area {2} to area {3}, but {4:.7g} "
                                        "from area {3} to area {2}",
                                        what, there, area + 1, neighbour + 1, back));
    }
    if (area < neighbour && there != 0) map.edges.push_back({area, neighbour, std::midpoint(there, back)});
    map.has_negative_weights = map.has_negative_weights || there < 0;
  }
  return map;
}

std::vector<std::vector<int>> Map::components() const {
  boost::disjoint_sets_with_storage<> sets(areas);
  for (const Edge& edge : edges) sets.union_set(edge.one, edge.other);
  std::map<std::size_t, std::size_t> numbers;
  std::vector<std::vector<int>> all;
  for (int area = 0; area < areas; ++area) {
    const auto [entry, is_new] = numbers.try_emplace(sets.find_set(area), all.size());
    if (is_new) all.emplace_back();
    all[entry->second].push_back(area);
  }
  return all;
}

Numbers Map::totals() const {
  Numbers sums(areas);
  for (const auto& [one, other, weight] : edges) {
    sums[one] += weight;
    sums[other] += weight;
  }
  return sums;
}

Eigen::SparseMatrix<double> Map::precision(const Numbers& diagonal) const {
  std::vector<Eigen::Triplet<double>> cells;
  cells.reserve(areas + edges.size());
  for (int area = 0; area < areas; ++area) cells.emplace_back(area, area, diagonal[area]);
  for (const auto& [one, other, weight] : edges) cells.emplace_back(other, one, -weight);
  Eigen::SparseMatrix<double> matrix(areas, areas);
  matrix.setFromTriplets(cells.begin(), cells.end());
  return matrix;
}

double count_listed_components(Call& call, int adj, int num) {
  const Adjacency adjacency = read_adjacency(call, adj, num);
  return static_cast<double>(
      weighted_map(call, adjacency, Numbers(adjacency.entries.size(), 1), adj, "").components().size());
}

Shaped count_components(Call& call) { return {{1}, {Call::number(count_listed_components(call, 0, 1))}}; }

}  // namespace manychain::catalog::spatial
