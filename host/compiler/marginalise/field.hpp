// A Gaussian Markov random field as kernels/marginal/field.hpp runs it: the pattern of its sparse Cholesky factor, and
// what the cells of that are sums of.
#pragma once

#include <array>

#include "host/compiler/marginalise/extension.hpp"

namespace manychain::marginalise {

/// A constant times a vertex, or the constant alone.
struct Scaled {
  double constant = 1;
  Vertex vertex = kNone;
};

/// The normal density of the sum of some variables, each times its slope, around a centre.
struct Residual {
  Scaled precision;
  Scaled centre;
  std::vector<std::pair<int, Scaled>> slopes;
};

/// Variables that sum to 0.
struct Constraint {
  std::vector<int> variables;
  Vertex spare = kNone;  // the node that takes up the coordinate that they do not need
};

struct Field {
  struct Product {
    double constant = 0;
    std::array<Vertex, 3> factors{};  // or kNone
  };

  /// An unknown of the model, which is its variable less its shifts.
  struct Node {
    Vertex vertex = kNone;
    int variable = 0;
    std::vector<std::pair<int, Scaled>> shifts = {};
    Vertex source = kNone;  // if the variable is this stored node, and the unknown is only its negated shifts
  };

  /// A normal density of a child's linear predictor, which warm-up fits to that child's own: a pseudo-observation.
  struct StandIn {
    Vertex predictor = kNone;
    Vertex child = kNone;  // as a function of the predictor
    Vertex precision = kNone;
    Vertex centre = kNone;
  };

  std::vector<Node> nodes;  // each after those whose variables shift it, and last the spares
  int multipliers = 0;      // one more variable for each constraint
  int first_multiplier = 0;
  std::vector<int> column_begins;
  std::vector<int> cell_rows;
  std::vector<int> panel_begins;
  std::vector<int> update_begins;
  std::vector<int> updates;
  std::vector<int> product_begins;
  std::vector<Product> products;
  std::vector<StandIn> stand_ins;
  std::vector<Vertex> factors;  // of the model, that read it
  bool has_coupled_prior = false;

  [[nodiscard]] int size() const { return static_cast<int>(nodes.size()); }
  [[nodiscard]] int variables() const { return size() + multipliers; }
  /// Its position among HMC's coordinates.
  [[nodiscard]] int coordinate(const Node& node) const {
    return node.variable - (node.variable < first_multiplier ? 0 : multipliers);
  }
  [[nodiscard]] int cells() const { return static_cast<int>(cell_rows.size()); }

  /// The vertices that its products and shifts read, ascending.
  [[nodiscard]] std::vector<Vertex> inputs() const;

  /// Roughly the operations of a factorisation and a solve.
  [[nodiscard]] double work() const;
};

/// Numbers the variables in an order that keeps the factor sparse. Throws OverBudget if its work would pass `budget`.
[[nodiscard]] Field factorise_pattern(std::vector<Field::Node> nodes, const std::vector<Residual>& residuals,
                                      const std::vector<Constraint>& constraints, double budget);

/// The least share of its diagonal that a pivot keeps, if all unknown precisions have that value and unknown slopes
/// are 1. The factor's work must be known to be affordable.
[[nodiscard]] double least_share_of_pivots(std::vector<Residual> residuals, const std::vector<Constraint>& constraints,
                                           int size, double unknown_precision);

}  // namespace manychain::marginalise
