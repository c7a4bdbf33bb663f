// The factors of a component of normal nodes, as functions of linear forms in its variables.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "host/compiler/marginalise/affine.hpp"
#include "host/compiler/marginalise/areas.hpp"
#include "host/compiler/marginalise/marginal.hpp"
#include "host/compiler/marginalise/reader.hpp"

namespace manychain::marginalise {

/// `dflat` counts as a normal of precision 0.
[[nodiscard]] bool is_plain_normal(const graph::Form& form);

/// Whether a stored node reads another of its own relation.
[[nodiscard]] bool continues_recursion(const Graph& graph, Vertex stored);

/// The share of one component in a field. Its variables are its hidden nodes' positions.
struct Draft {
  struct Normal {
    Affine residual;
    Expression precision = kNone;
    bool is_datum = false;
  };

  struct Other {
    Affine form;
    Expression predictor = kNone;
    Expression law = kNone;
  };

  std::vector<std::pair<int, Affine>> shifts;  // of the variables that are not their nodes, in order
  std::vector<Areas> areas;
  std::vector<Normal> normals;
  std::vector<Other> others;
  bool has_unlinked_child = false;  // which is no function of one linear predictor
  std::vector<Vertex> obstacles;    // without which a normal factor might be linear

  [[nodiscard]] bool is_exact() const { return others.empty() && !has_unlinked_child; }
};

class DraftReader {
 public:
  /// The marginal's discrete nodes are settled. It refers to `is_open`, which marks the nodes that may join a field.
  DraftReader(const Graph& graph, const Marginal& marginal, const std::vector<bool>& is_open, Expressions& expressions);

  /// Whether it has the form of a normal density, and the circuit does not stand for it.
  [[nodiscard]] bool is_normal(Vertex factor) const;

  /// None if its linear forms are too long.
  [[nodiscard]] std::optional<Draft> try_to_read(const Component& component);

 private:
  void hide_discrete_parents(Vertex vertex);
  Draft read(const Component& component);
  void define_areas(const Component& component, std::vector<bool>& is_used, Draft& draft);
  void change_variable(const Component& component, std::vector<bool>& is_used, Affine& form, Draft& draft);
  void add_factor(const Component& component, Vertex factor, Draft& draft);
  std::vector<Vertex> smallest_relation(const Component& component, Expression law, bool is_prior);
  void find_predictors(Expression x, std::set<Expression>& predictors);

  const Graph& graph_;
  const Marginal& marginal_;
  const std::vector<bool>& is_open_;
  Expressions& x_;
  Reader reader_;
  AffineForms forms_;
  std::vector<bool> reads_discrete_;  // by vertex: whether it is summed out, or computed from such a node
  std::vector<Vertex> discrete_read_;
};

}  // namespace manychain::marginalise
