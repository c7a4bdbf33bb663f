// From the drafts of components to the residuals whose squares make up the precision of a field.
#pragma once

#include <vector>

#include "host/compiler/marginalise/draft.hpp"

namespace manychain::marginalise {

/// What the components that are accepted add up to.
struct Assembly {
  std::vector<Field::Node> nodes;
  std::vector<Residual> residuals;
  std::vector<Constraint> constraints;
  std::vector<Field::StandIn> stand_ins;
  std::vector<Vertex> factors;
  double plain_cost = 0;
  bool has_coupled_prior = false;
};

/// Adds a component, and stores its precisions, centres and slopes as nodes of the extension.
void assemble(const Graph& graph, const Component& component, const Draft& draft, Expressions& expressions,
              Extension& extension, Assembly& assembly);

}  // namespace manychain::marginalise
