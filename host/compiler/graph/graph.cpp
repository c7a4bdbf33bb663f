#include "host/compiler/graph/graph.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace manychain::graph {

std::span<const Operand> Graph::parents(Vertex vertex) const {
  const int instance = nodes[vertex].instance;
  return is_list(vertex) ? std::span(lists).subspan(instance + 1, lists[instance]) : form(vertex).operands_of(instance);
}

int Graph::find_variable(std::string_view name) const {
  const auto found = std::ranges::find(variables, name, &Variable::name);
  return found == variables.end() ? kNone : static_cast<int>(found - variables.begin());
}

std::string Graph::name(Place place) const {
  return element_name(variables[place.variable].name, variables[place.variable].extents, place.offset);
}

std::string Graph::name(Vertex vertex) const {
  if (nodes[vertex].place.variable != kNone) return name(nodes[vertex].place);
  return fmt::format("a part of {}", relation(vertex).target.name);
}

Vertex Graph::add_node(int form_id, const Form& draft, Place place) {
  Form& own = forms[form_id];
  own.constants.insert(own.constants.end(), draft.constants.begin(), draft.constants.end());
  own.operands.insert(own.operands.end(), draft.operands.begin(), draft.operands.end());
  nodes.push_back({form_id, static_cast<int>(own.vertices.size()), place});
  return own.vertices.emplace_back(size() - 1);
}

Vertex Graph::add_list(std::span<const Operand> elements) {
  nodes.push_back({kNone, static_cast<int>(lists.size()), {}});
  lists.push_back(static_cast<int>(elements.size()));
  lists.insert(lists.end(), elements.begin(), elements.end());
  return size() - 1;
}

Operand Graph::add_constant(double number) {
  constants.push_back(number);
  return ~static_cast<int>(constants.size() - 1);
}

std::string element_name(std::string_view variable, const data::Extents& extents, std::size_t offset) {
  if (data::element_count(extents) == 1) return std::string(variable);
  data::Extents indices;
  for (const int extent : extents) {
    indices.push_back(static_cast<int>(offset % extent) + 1);
    offset /= extent;
  }
  return fmt::format("{}[{}]", variable, fmt::join(indices, ","));
}

}  // namespace manychain::graph
