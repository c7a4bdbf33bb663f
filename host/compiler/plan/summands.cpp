#include "host/compiler/plan/summands.hpp"

#include <algorithm>
#include <set>

namespace manychain::plan {
namespace {

/// The columns of each two operands that a form adds. In `a + b + c`, those are `a` and `b`, and `b` and `c`.
std::vector<std::pair<int, int>> added_columns(const graph::Form& form) {
  std::vector<int> last(form.terms.size(), graph::kNone);  // by term: the column that it ends in
  std::vector<std::pair<int, int>> pairs;
  for (std::size_t i = 0; i < form.terms.size(); ++i) {
    const graph::Term& term = form.terms[i];
    if (term.kind == graph::Term::Kind::kOperand) last[i] = term.column;
    if (term.kind != graph::Term::Kind::kCall || term.function->name != "+") continue;
    const int left = last[term.arguments[0]];
    const int right = last[term.arguments[1]];
    if (left != graph::kNone && right != graph::kNone) pairs.emplace_back(left, right);
    last[i] = right != graph::kNone ? right : left;
  }
  return pairs;
}

}  // namespace

std::vector<Target> choose_summands(const Graph& graph, const std::vector<Use>& uses, const std::vector<int>& choices) {
  const auto is_summand = [&](graph::Operand node) { return node >= 0 && is_hidden_count(graph, choices, node); };
  std::set<std::pair<Vertex, Vertex>> pairs;
  for (const graph::Form& form : graph.forms) {
    if (form.eliminated) continue;  // the terms of a balance have their pairs
    for (const auto& [left, right] : added_columns(form)) {
      for (const Vertex vertex : form.vertices) {
        const std::span<const graph::Operand> operands = graph.parents(vertex);
        if (uses[vertex] == Use::kActive && operands[left] != operands[right] && is_summand(operands[left]) &&
            is_summand(operands[right]))
          pairs.insert(std::minmax(operands[left], operands[right]));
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
