// Areas and their neighbours, from the vectors `adj` and `num` of GeoBUGS. Whatever reads them throws InputError for a
// fault in them.
#pragma once

#include <Eigen/SparseCore>
#include <vector>

#include "host/compiler/catalog/call.hpp"

namespace manychain::catalog::spatial {

using Numbers = std::vector<double>;

/// Each entry of `adj` as an area and its neighbour, which count from 0.
struct Adjacency {
  int areas = 0;
  std::vector<std::pair<int, int>> entries;
  std::vector<int> mirrors;  // by entry: the one that has the same pair the other way round
};

/// The positions of the arguments are given, and the number of areas if it is known.
[[nodiscard]] Adjacency read_adjacency(Call& call, int adj, int num, int areas = -1);

/// `count` finite numbers that follow from the data. `what` names them and `each` what there is one for, in messages.
[[nodiscard]] Numbers read_numbers(Call& call, int argument, std::size_t count, std::string_view what,
                                   std::string_view each);

struct Map {
  struct Edge {
    int one = 0;
    int other = 0;
    double weight = 0;
  };

  int areas = 0;
  std::vector<Edge> edges;  // each pair once, unless its weight is 0
  bool has_negative_weights = false;

  /// The connected sets of areas, in the order of their first areas. An island is one.
  [[nodiscard]] std::vector<std::vector<int>> components() const;
  /// By area: the sum of its weights.
  [[nodiscard]] Numbers totals() const;
  /// The lower triangle of the matrix with that diagonal, and the negative weights off it.
  [[nodiscard]] Eigen::SparseMatrix<double> precision(const Numbers& diagonal) const;
};

/// `weights` is by entry, and must be symmetric. `what` names one in a message about that argument.
[[nodiscard]] Map weighted_map(Call& call, const Adjacency& adjacency, const Numbers& weights, int argument,
                               std::string_view what);

/// As the lists of neighbours join them, whatever the weights.
[[nodiscard]] double count_listed_components(Call& call, int adj, int num);

}  // namespace manychain::catalog::spatial
