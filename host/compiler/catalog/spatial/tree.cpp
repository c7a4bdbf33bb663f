#include "host/compiler/catalog/spatial/tree.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace manychain::catalog::spatial {
namespace {

/// Joins neighbouring regions in rounds, each of which at least halves their number, as algebraic multigrid does.
class Forest {
 public:
  explicit Forest(const Map& map) : regions_(map.areas) {
    Borders borders;
    for (const auto& [one, other, weight] : map.edges) borders[one][other] = borders[other][one] = std::abs(weight);
    while (!borders.empty()) {
      std::map<int, int> wholes;
      for (const std::vector<int>& group : groups_of(borders)) {
        const int whole = join(group);
        for (const int part : group) wholes[part] = whole;
      }
      Borders next;
      for (const auto& [region, neighbours] : borders) {
        for (const auto& [neighbour, length] : neighbours) {
          if (wholes[region] != wholes[neighbour]) next[wholes[region]][wholes[neighbour]] += length;
        }
      }
      borders = std::move(next);
    }
    measure(map);
  }

  [[nodiscard]] int root_of(int region) const {
    while (regions_[region].whole >= 0) region = regions_[region].whole;
    return region;
  }

  int join(std::span<const int> parts) {
    if (parts.size() == 1) return parts[0];
    const int left = join(parts.first(parts.size() / 2));
    const int right = join(parts.subspan(parts.size() / 2));
    const auto whole = static_cast<int>(regions_.size());
    regions_.push_back({.left = left, .right = right, .size = regions_[left].size + regions_[right].size});
    return regions_[left].whole = regions_[right].whole = whole;
  }

  void add_to(Tree& tree, int region) const {
    const Region& own = regions_[region];
    if (own.left < 0) return tree.leaves.push_back(region);
    const auto begin = static_cast<int>(tree.leaves.size());
    const Fork fork{begin, begin + regions_[own.left].size, begin + own.size};
    const double left = fork.coefficient(true);
    const double right = fork.coefficient(false);
    tree.forks.push_back(fork);
    tree.stiffnesses.push_back(left * left * regions_[own.left].border + right * right * regions_[own.right].border -
                               2 * left * right * own.seam);
    add_to(tree, own.left);
    add_to(tree, own.right);
  }

 private:
  /// The first are the areas, and each comes after its parts.
  struct Region {
    int left = -1;
    int right = -1;
    int size = 1;
    int whole = -1;
    double border = 0;  // the weight of the edges that leave it
    double seam = 0;    // and of those between its parts
  };

  using Borders = std::map<int, std::map<int, double>>;

  /// Each region takes the free neighbour with which it shares most border for its size. If none is free, it joins the
  /// group of the best.
  [[nodiscard]] std::vector<std::vector<int>> groups_of(const Borders& borders) const {
    std::vector<std::vector<int>> groups;
    std::map<int, std::size_t> group_of;
    for (const auto& [region, neighbours] : borders) {
      if (group_of.contains(region)) continue;
      const int best = std::ranges::max_element(neighbours, {}, [&](const auto& entry) {
                         return std::pair(!group_of.contains(entry.first), entry.second / regions_[entry.first].size);
                       })->first;
      if (group_of.try_emplace(best, groups.size()).second) groups.push_back({best});
      groups[group_of[region] = group_of[best]].push_back(region);
    }
    return groups;
  }

  void measure(const Map& map) {
    for (auto [one, other, weight] : map.edges) {
      while (one != other) {
        int& lower = one < other ? one : other;
        regions_[lower].border += std::abs(weight);
        lower = regions_[lower].whole;
      }
      regions_[one].seam += std::abs(weight);
    }
  }

  std::vector<Region> regions_;
};

}  // namespace

Numbers Tree::contrasts_of(const Numbers& values) const {
  const auto sum = [&](int begin, int end) {
    return std::accumulate(leaves.begin() + begin, leaves.begin() + end, 0.0,
                           [&](double total, int area) { return total + values[area]; });
  };
  Numbers contrasts;
  for (const Fork& fork : forks) {
    contrasts.push_back(fork.coefficient(true) * sum(fork.begin, fork.middle) +
                        fork.coefficient(false) * sum(fork.middle, fork.end));
  }
  const auto size = static_cast<int>(leaves.size());
  contrasts.push_back(sum(0, size) / size);
  return contrasts;
}

std::vector<Tree> grow_trees(const Map& map, const std::vector<std::vector<int>>& components, bool joins) {
  Forest forest(map);
  std::vector<int> roots(components.size());
  std::ranges::transform(components, roots.begin(), [&](const auto& areas) { return forest.root_of(areas[0]); });
  if (joins && !roots.empty()) roots = {forest.join(roots)};
  std::vector<Tree> trees(roots.size());
  for (std::size_t i = 0; i < roots.size(); ++i) forest.add_to(trees[i], roots[i]);
  return trees;
}

}  // namespace manychain::catalog::spatial
