#include "host/compiler/plan/sources.hpp"

#include <algorithm>
#include <set>

namespace manychain::plan {

std::optional<Sources> sources_of(const Graph& graph, Vertex node, std::size_t most_edges) {
  Sources sources;
  std::size_t edges = 0;
  for (std::set<Vertex, std::greater<>> open{node}; !open.empty();) {
    const Vertex vertex = open.extract(open.begin()).value();
    if (vertex != node) (graph.is_stochastic(vertex) ? sources.stochastic : sources.between).push_back(vertex);
    if (vertex != node && graph.is_stochastic(vertex)) continue;
    edges += graph.parents(vertex).size();
    if (edges > most_edges) return std::nullopt;
    for (const graph::Operand parent : graph.parents(vertex)) {
      if (parent >= 0) open.insert(parent);
    }
  }
  std::ranges::reverse(sources.stochastic);
  std::ranges::reverse(sources.between);
  return sources;
}

double number_of(const Graph& graph, Vertex node, int position) {
  using Kind = graph::Term::Kind;
  const graph::Term& term = graph.form(node).terms[position];
  if (term.kind == Kind::kLiteral) return term.number;
  if (term.kind == Kind::kConstant) return graph.form(node).constant(graph.nodes[node].instance, term.column);
  const graph::Operand operand = term.kind == Kind::kOperand ? graph.parents(node)[term.column] : 0;
  return operand < 0 ? graph.constants[~operand] : kernels::kNaN;
}

}  // namespace manychain::plan
