#include "host/compiler/plan/certainty.hpp"

#include <algorithm>
#include <set>

namespace manychain::plan {
namespace {

using graph::Term;

bool is_bernoulli(const Graph& graph, Vertex node) { return graph.form(node).distribution->name == "dbern"; }

/// Follows which values are 0 or 1 wherever they are numbers.
class TruthValues {
 public:
  TruthValues(const Graph& graph, const Sources& sources) : graph_(graph) {
    for (const Vertex source : sources.stochastic) {
      if (is_bernoulli(graph, source)) vertices_.insert(source);
    }
    for (const Vertex vertex : sources.between) {
      const auto is_truth_value = [&](graph::Operand element) { return has_operand(element); };
      if (graph.is_list(vertex) ? std::ranges::all_of(graph.parents(vertex), is_truth_value) : has_root_of(vertex))
        vertices_.insert(vertex);
    }
  }

  [[nodiscard]] bool has_root_of(Vertex node) const { return has_term(node, graph_.form(node).roots[0]); }

 private:
  static bool has_number(double x) { return x == 0 || x == 1; }

  [[nodiscard]] bool has_operand(graph::Operand operand) const {
    return operand < 0 ? has_number(graph_.constants[~operand]) : vertices_.contains(operand);
  }

  [[nodiscard]] bool has_term(Vertex node, int position) const {
    const Term& term = graph_.form(node).terms[position];
    if (term.kind == Term::Kind::kLiteral || term.kind == Term::Kind::kConstant)
      return has_number(number_of(graph_, node, position));
    if (term.kind != Term::Kind::kCall) return has_operand(graph_.parents(node)[term.column]);
    const auto calls = [&](std::initializer_list<std::string_view> names) {
      return std::ranges::find(names, term.function->name) != names.end();
    };
    const auto has_argument = [&](int i) { return has_term(node, term.arguments[i]); };
    if (calls({"min", "max", "prod", "(remainder)", catalog::kSelectElement})) return has_argument(0);
    if (calls({"*", "(min)", "(max)"})) return has_argument(0) && has_argument(1);
    if (calls({"ifelse"})) return has_argument(1) && has_argument(2);
    if (calls({"-"})) return number_of(graph_, node, term.arguments[0]) == 1 && has_argument(1);
    return gives_truth_value(*term.function);
  }

  const Graph& graph_;
  std::set<Vertex> vertices_;
};

}  // namespace

bool is_certain_given(const Graph& graph, Vertex node, const Sources& sources) {
  return is_bernoulli(graph, node) && !graph.form(node).is_truncated() && TruthValues(graph, sources).has_root_of(node);
}

}  // namespace manychain::plan
