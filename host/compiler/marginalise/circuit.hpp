// The arithmetic circuit (a sum-product network) that kernels/marginal/circuit.hpp runs, and the making of one.
#pragma once

#include "host/compiler/marginalise/extension.hpp"

namespace manychain::marginalise {

/// The sums of which a draw meets exactly one. It names the layers of their edges' left and right nodes, which come
/// before it, and the target that the chosen edge's label is the value of. Each may be kNone.
struct Layer {
  int left = kNone;
  int right = kNone;
  int target = kNone;
};

struct Edge {
  int left = 0;
  int right = 0;
  int label = 0;
};

/// What equal components share. Its root is in the last layer.
struct Pattern {
  int root = kNone;
  std::vector<Layer> layers;
};

struct Circuit {
  struct Power {
    Vertex term = kNone;
    int power = 0;
  };

  struct Weight {  // NOLINT(bugprone-exception-escape): of small_vector's moves
    double log_constant = 0;
    boost::container::small_vector<Power, 3> powers;
  };

  /// A component, and the nodes that its labels go to. One with neither nodes nor factors holds the known histories.
  struct Copy {
    int pattern = 0;
    std::vector<Vertex> targets;
    std::vector<Vertex> factors;  // of the model
  };

  std::vector<Vertex> terms;  // observed nodes, ascending
  std::vector<Weight> weights;
  std::vector<Edge> edges;
  std::vector<int> edge_begins{0};  // by sum, and one more. The sums are numbered on from the weights
  std::vector<int> level_ends;      // of the weights, and then of each set of sums that read only earlier sets
  std::vector<Pattern> patterns;
  std::vector<Copy> copies;

  [[nodiscard]] int nodes() const { return level_ends.empty() ? 0 : level_ends.back(); }

  [[nodiscard]] std::span<const Edge> edges_of(int sum) const {
    const int* range = &edge_begins[sum - weights.size()];
    return std::span(edges).subspan(range[0], range[1] - range[0]);
  }

  /// Of all copies, and those of them that have no target.
  [[nodiscard]] int layers() const;
  [[nodiscard]] int spare_layers() const;

  /// In additions, as the IR counts work. None includes the terms.
  [[nodiscard]] double forward_work() const;
  [[nodiscard]] double backward_work() const;
  [[nodiscard]] double draw_work() const;
};

/// A product of powers of densities.
struct Monomial {  // NOLINT(bugprone-exception-escape): of small_vector's moves
  double log_constant = 0;
  boost::container::small_vector<std::pair<Expression, int>, 4> powers = {};

  [[nodiscard]] bool is_zero() const { return !(log_constant > -kernels::kInfinity); }
  [[nodiscard]] bool is_one() const { return log_constant == 0 && powers.empty(); }
  Monomial& times(Expressions& expressions, Expression law, int power = 1);
  Monomial& times(const Monomial& other);
};

/// Equal nodes are one, so histories share the sums over whatever ending they have in common.
class CircuitBuilder {
 public:
  static constexpr int kZero = kNone;

  CircuitBuilder() : one_(weight({})) {}

  [[nodiscard]] int one() const { return one_; }
  [[nodiscard]] int weight(Monomial monomial);

  /// Edges with a zero are left out. Throws OverBudget once there are too many in all.
  [[nodiscard]] int sum(std::span<const Edge> edges);
  [[nodiscard]] int product(int left, int right, int label = 0) { return sum(std::array{Edge{left, right, label}}); }

  /// Keeps what the copies' patterns need, and adds the terms to the graph.
  [[nodiscard]] Circuit finish(std::vector<Pattern> patterns, std::vector<Circuit::Copy> copies,
                               Extension& extension) const;

 private:
  int add(const Words& words);

  Interner nodes_;  // kNone, the constant and (term, power) pairs; or the level, and the edges
  std::size_t words_ = 0;
  int one_;
};

}  // namespace manychain::marginalise
