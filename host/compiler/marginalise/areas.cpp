#include "host/compiler/marginalise/areas.hpp"

#include <algorithm>

namespace manychain::marginalise {

const catalog::Contrasts* tree_of(const Graph& graph, Vertex vertex) {
  const auto found = std::ranges::upper_bound(graph.contrasts, vertex, {}, &catalog::Contrasts::end);
  return found != graph.contrasts.end() && found->first <= vertex ? &*found : nullptr;
}

bool is_quadratic(const graph::Form& form) {
  if (form.distribution != &catalog::potential()) return false;
  const catalog::Function* function = form.terms[form.roots[0]].function;
  return function != nullptr && function->name == catalog::kQuadratic;
}

void Areas::add_to(std::vector<Field::Node>& nodes, std::vector<Constraint>& constraints, int first) const {
  const auto size = static_cast<int>(variables.size());
  for (int k = 0; k < size; ++k) {
    Field::Node& node = nodes.emplace_back(Field::Node{tree->unknowns[k], first + variables[k], {}, tree->areas[k]});
    const auto add = [&](int begin, int end, double coefficient) {
      for (int leaf = begin; leaf < end; ++leaf)
        node.shifts.emplace_back(first + variables[leaf], Scaled{-coefficient});
    };
    if (k + 1 < size) {
      const catalog::Fork& fork = tree->forks[k];
      add(fork.begin, fork.middle, fork.coefficient(true));
      add(fork.middle, fork.end, fork.coefficient(false));
    } else if (!tree->sums_to_zero) {
      add(0, size, 1.0 / size);
    }
  }
  if (!tree->sums_to_zero) return;
  constraints.push_back({variables, tree->unknowns.back()});
  for (int& variable : constraints.back().variables) variable += first;
}

std::vector<Areas> find_areas(const Graph& graph, const Component& component) {
  std::vector<Areas> all;
  for (int i = 0; i < std::ssize(component.hidden); ++i) {
    const catalog::Contrasts* tree = tree_of(graph, component.hidden[i]);
    if (tree == nullptr) continue;
    if (all.empty() || all.back().tree != tree) all.push_back({tree, {}});
    all.back().variables.push_back(i);
  }
  for (Areas& areas : all) {
    if (areas.variables.size() != areas.tree->unknowns.size()) areas.variables.clear();
  }
  return all;
}

}  // namespace manychain::marginalise
