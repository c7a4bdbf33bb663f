#include "host/graph/sums.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <unordered_map>

namespace manychain::graph {
namespace {

bool is_named(const Graph& graph, Vertex vertex) {
  const Place place = graph.nodes[vertex].place;
  return place.variable != kNone && graph.variables[place.variable].defined[place.offset] == vertex;
}

/// Larger is better. A discrete term cannot take up what continuous ones leave, and a late one is no parent of others.
std::tuple<bool, bool, Vertex> merit(const Graph& graph, Vertex vertex, int uses) {
  const bool free = uses == 1 && graph.is_unknown(vertex) && !graph.form(vertex).part;
  return {free, free && !graph.form(vertex).distribution->is_discrete(), vertex};
}

}  // namespace

std::vector<Elimination> choose_eliminations(const Graph& graph, const std::vector<ObservedSum>& sums) {
  std::unordered_map<Vertex, int> uses;
  for (const ObservedSum& sum : sums) {
    for (const Scalar& term : sum.terms) ++uses[term.id];
  }
  std::vector<Elimination> eliminations;
  for (const ObservedSum& sum : sums) {
    const std::string name = graph.name(sum.place);
    if (sum.terms.empty()) {
      if (std::abs(sum.total) <= 1.5e-8) continue;
      text::fail(sum.relation->span,
                 fmt::format("`{}` differs from the sum of its terms, which are all data, by {}", name, sum.total));
    }
    const auto merit_of = [&](const Scalar& term) { return merit(graph, term.id, uses[term.id]); };
    const Vertex best = std::ranges::max(sum.terms, {}, merit_of).id;
    if (!std::get<0>(merit_of(Scalar::vertex(best)))) {
      text::fail(
          sum.relation->span,
          fmt::format("the observed sum `{}` needs a term that is an unknown scalar `~` node, and is in no other sum",
                      name),
          {.help = "give the sum a little noise instead, as in dnorm(a + b, 100)"});
    }
    Elimination& elimination = eliminations.emplace_back(Elimination{graph.nodes[best].place, sum.total, {}});
    for (const Scalar& term : sum.terms) {
      if (!is_named(graph, term.id)) {
        text::fail(sum.relation->span, fmt::format("a term of the observed sum `{}` is an expression", name),
                   {.help = "give it a name with `<-`"});
      }
      if (term.id != best) elimination.others.push_back(graph.nodes[term.id].place);
    }
  }
  return eliminations;
}

}  // namespace manychain::graph
