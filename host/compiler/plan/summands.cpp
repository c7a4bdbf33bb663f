#include "host/compiler/plan/summands.hpp"

#include <algorithm>
#include <set>

namespace manychain::plan {
namespace {

/// Each pair lists and evaluates all that reads its sum, and a change takes long to pass along many neighbours.
constexpr std::size_t kLongestList = 64;

/// The columns of the operands and lists that each sum of a form adds. `a + sum(b) + c` is one sum.
std::vector<std::vector<int>> added_columns(const graph::Form& form) {
  using Kind = graph::Term::Kind;
  std::vector<std::vector<int>> sums(form.terms.size());  // by term
  std::vector<bool> is_whole_sum(form.terms.size());
  for (std::size_t i = 0; i < form.terms.size(); ++i) {
    const graph::Term& term = form.terms[i];
    if (term.kind == Kind::kOperand || term.kind == Kind::kList) sums[i] = {term.column};
    if (term.kind != Kind::kCall || (term.function->name != "+" && term.function->name != "sum")) continue;
    std::set<int> added;
    for (const int argument : std::span(term.arguments).first(term.function->parameters.size())) {
      std::ranges::copy_if(sums[argument], std::back_inserter(sums[i]),
                           [&](int column) { return added.insert(column).second; });
      is_whole_sum[argument] = false;
    }
    is_whole_sum[i] = true;
  }
  std::vector<std::vector<int>> whole;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (is_whole_sum[i]) whole.push_back(std::move(sums[i]));
  }
  return whole;
}

}  // namespace

std::vector<Target> choose_summands(const Graph& graph, const std::vector<Use>& uses, const std::vector<int>& choices) {
  std::set<std::pair<Vertex, Vertex>> pairs;
  const auto pair_neighbours = [&](Vertex vertex, const std::vector<int>& columns) {
    Vertex previous = graph::kNone;
    const auto add = [&](graph::Operand node) {
      if (node < 0 || node == previous || !is_hidden_count(graph, choices, node)) return;
      if (previous != graph::kNone) pairs.insert(std::minmax(previous, node));
      previous = node;
    };
    for (const int column : columns) {
      const graph::Operand operand = graph.parents(vertex)[column];
      if (operand < 0 || !graph.is_list(operand)) {
        add(operand);
      } else if (graph.parents(operand).size() <= kLongestList) {
        std::ranges::for_each(graph.parents(operand), add);
      }
    }
  };
  for (const graph::Form& form : graph.forms) {
    if (form.eliminated) continue;  // the terms of a balance have their pairs
    for (const std::vector<int>& columns : added_columns(form)) {
      for (const Vertex vertex : form.vertices) {
        if (uses[vertex] == Use::kActive) pair_neighbours(vertex, columns);
      }
    }
  }
  std::vector<Target> targets;
  targets.reserve(pairs.size());
  for (const auto& [first, second] : pairs) {
    targets.push_back({.method = Method::kExchange,
                       .reason = Reason::kSummands,
                       .members = {first, second},
                       .evaluations = kEvaluationsOfSlice});
  }
  return targets;
}

}  // namespace manychain::plan
