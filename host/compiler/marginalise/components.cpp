#include "host/compiler/marginalise/components.hpp"

#include <boost/pending/disjoint_sets.hpp>

namespace manychain::marginalise {

std::vector<Component> find_components(const Graph& graph, const std::vector<bool>& active,
                                       const std::vector<bool>& is_hidden) {
  boost::disjoint_sets_with_storage<> sets(graph.size());
  std::vector<bool> is_reached = is_hidden;
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (!active[vertex]) continue;
    for (const graph::Operand parent : graph.parents(vertex)) {
      if (parent < 0 || !(graph.is_stochastic(parent) ? is_hidden[parent] : is_reached[parent])) continue;
      is_reached[vertex] = true;
      sets.union_set(vertex, parent);
    }
  }
  for (const catalog::Contrasts& tree : graph.contrasts) {
    for (const Vertex unknown : tree.unknowns) {
      if (is_hidden[unknown] && is_hidden[tree.unknowns[0]]) sets.union_set(unknown, tree.unknowns[0]);
    }
  }
  std::vector<Component> components;
  std::vector<int> numbers(graph.size(), kNone);
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (!is_reached[vertex]) continue;
    int& number = numbers[sets.find_set(vertex)];
    if (number == kNone) {
      number = static_cast<int>(components.size());
      components.emplace_back();
    }
    Component& component = components[number];
    if (is_hidden[vertex]) component.hidden.push_back(vertex);
    (graph.is_stochastic(vertex) ? component.factors : component.stored).push_back(vertex);
  }
  return components;
}

std::size_t count_factors(std::span<const Component> components) {
  std::size_t count = 0;
  for (const Component& component : components) count += component.factors.size();
  return count;
}

}  // namespace manychain::marginalise
