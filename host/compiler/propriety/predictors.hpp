// The linear functions of some unknowns through which alone the density depends on them.
#pragma once

#include <optional>
#include <vector>

#include "host/compiler/graph/values.hpp"
#include "host/compiler/plan/dependents.hpp"

namespace manychain::propriety {

using graph::Vertex;

/// A state of positive density, of which the checks change only the unknowns that they name.
struct Point {
  const graph::Graph& graph;
  const std::vector<plan::Use>& uses;
  graph::Values values;

  [[nodiscard]] bool is_active(Vertex vertex) const { return uses[vertex] == plan::Use::kActive; }
};

struct Slope {
  int column = 0;
  double value = 0;

  bool operator==(const Slope&) const = default;
};

struct Predictor {
  enum class Kind : char {
    kOther,
    kResidual,  // of a factor of a location family
    kBound,     // the distance of a flat node from its bound
  };

  std::vector<Slope> slopes;  // by ascending column
  Vertex reader = graph::kNone;
  Kind kind = Kind::kOther;
  /// Whether the density stays above some level, however far the predictor goes that way.
  bool may_rise = false;
  bool may_fall = false;
};

struct Predictors {
  std::vector<Vertex> nodes;  // by column
  std::vector<Predictor> rows;
};

/// What becomes of the unknowns of location families, such as random effects.
enum class Effects {
  kFollow,   // they move with their locations, which keeps their densities
  kColumns,  // they move freely, as the flat nodes do
};

/// Whether its density is a function of its distance from its first parameter, over a width that its second sets.
[[nodiscard]] bool has_location(const graph::Form& form);
[[nodiscard]] double log_width(const graph::Law& law);

[[nodiscard]] inline bool is_flat(const graph::Graph& graph, Vertex vertex) {
  return graph.is_unknown(vertex) && graph.form(vertex).distribution->is_flat();
}

/// Those of the flat nodes but `fixed`, with all other unknowns as the point has them. None if they are far longer
/// than the graph.
[[nodiscard]] std::optional<Predictors> find_predictors(Point& point, Effects effects, Vertex fixed = graph::kNone);

}  // namespace manychain::propriety
