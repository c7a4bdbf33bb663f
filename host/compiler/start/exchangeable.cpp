#include "host/compiler/start/exchangeable.hpp"

#include <algorithm>
#include <map>

#include "host/compiler/graph/known_law.hpp"

namespace manychain::start {
namespace {

using graph::Term;

/// Those of the lists that the form passes to `sort` and to nothing else.
std::vector<int> sorted_columns(const graph::Form& form) {
  std::vector<int> columns;
  for (int position = 0; position < std::ssize(form.terms); ++position) {
    const auto uses_otherwise = [&](const Term& term) {
      return term.kind == Term::Kind::kCall && term.function->name != "sort" &&
             std::ranges::count(std::span(term.arguments).first(term.function->parameters.size()), position) > 0;
    };
    if (form.terms[position].kind == Term::Kind::kList && std::ranges::count(form.roots, position) == 0 &&
        std::ranges::none_of(form.terms, uses_otherwise))
      columns.push_back(form.terms[position].column);
  }
  return columns;
}

/// By vertex, how often it is read or monitored.
std::vector<int> count_readers(const graph::Graph& graph, std::span<const plan::Use> uses,
                               std::span<const graph::Monitor> monitors) {
  std::vector<int> readers(graph.size());
  for (graph::Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    for (const graph::Operand parent : graph.parents(vertex)) {
      if (parent >= 0 && uses[vertex] != plan::Use::kUnused) ++readers[parent];
    }
  }
  for (const graph::Monitor& monitor : monitors) {
    if (monitor.vertex != graph::kNone) ++readers[monitor.vertex];
  }
  return readers;
}

}  // namespace

Exchangeable find_exchangeable(const graph::Graph& graph, std::span<const plan::Use> uses,
                               std::span<const graph::Monitor> monitors) {
  std::map<graph::Vertex, int> sorters;  // by list
  for (const graph::Form& form : graph.forms) {
    for (const int column : sorted_columns(form)) {
      for (const graph::Vertex vertex : form.vertices) {
        if (uses[vertex] != plan::Use::kUnused) ++sorters[graph.parents(vertex)[column]];
      }
    }
  }
  if (sorters.empty()) return {};
  const std::vector<int> readers = count_readers(graph, uses, monitors);
  Exchangeable sets;
  for (const auto& [list, count] : sorters) {
    const std::span<const graph::Operand> elements = graph.parents(list);
    const auto is_like_first = [&](graph::Operand node) {
      return node >= 0 && graph.is_unknown(node) && readers[node] == 1 &&
             graph::have_same_prior(graph, elements[0], node);
    };
    if (uses[list] == plan::Use::kActive && readers[list] == count && std::ranges::all_of(elements, is_like_first))
      sets.emplace_back(elements.begin(), elements.end());
  }
  return sets;
}

}  // namespace manychain::start
