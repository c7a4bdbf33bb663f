#include "host/compiler/graph/sums.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <unordered_map>

#include "host/compiler/catalog/multivariates.hpp"

namespace manychain::graph {
namespace {

class EliminationChooser {
 public:
  EliminationChooser(const Graph& graph, const std::vector<ObservedSum>& sums)
      : graph_(graph), sums_(sums), chosen_(sums.size(), kNone) {
    for (std::size_t i = 0; i < sums.size(); ++i) {
      for (const Scalar& term : sums[i].terms) sums_of_[term.id].push_back(i);
    }
    for (int id = 0; id < std::ssize(graph.variables) && !sums.empty(); ++id) {
      const std::vector<Operand>& defined = graph.variables[id].defined;
      for (int offset = 0; offset < std::ssize(defined); ++offset) {
        const Place place{id, offset};
        if (!sums_of_.contains(defined[offset])) continue;
        if (!names_.emplace(defined[offset], place).second && graph.nodes[defined[offset]].place == place)
          names_[defined[offset]] = place;
      }
    }
  }

  std::vector<Elimination> choose() {
    for (std::size_t i = 0; i < sums_.size(); ++i) try_scalar(i);
    for (std::size_t i = graph_.composites.size(); i-- > 0;) try_multinomial(graph_.composites[i]);
    for (std::size_t i = 0; i < sums_.size(); ++i) eliminate(sums_[i], chosen_[i]);
    return std::move(eliminations_);
  }

 private:
  [[nodiscard]] bool is_in_one_sum(Vertex vertex) const {
    const auto found = sums_of_.find(vertex);
    return found != sums_of_.end() && found->second.size() == 1;
  }

  /// Larger is better. A discrete term cannot take up what continuous ones leave, a remainder cannot come as near to a
  /// pole as a sampled node, and a late term is no parent of others.
  [[nodiscard]] std::tuple<bool, bool, bool, Vertex> merit(Vertex vertex) const {
    const bool free = is_in_one_sum(vertex) && graph_.is_unknown(vertex) && !graph_.form(vertex).part;
    return {free, free && !graph_.form(vertex).distribution->is_discrete(), free && !may_have_pole(graph_, vertex),
            vertex};
  }

  [[nodiscard]] bool is_count(Vertex vertex) const {
    const bugs::Relation& relation = graph_.relation(vertex);
    return relation.stochastic &&
           catalog::find_multivariate(relation.value.name) == catalog::find_multivariate("dmulti");
  }

  void try_scalar(std::size_t sum) {
    if (sums_[sum].terms.empty()) return;
    const Vertex best = std::ranges::max(sums_[sum].terms, {}, [&](const Scalar& term) { return merit(term.id); }).id;
    if (std::get<0>(merit(best))) chosen_[sum] = best;
  }

  /// Each count needs a sum of its own, unless a weight of 0 fixes it.
  void try_multinomial(const Composite& node) {
    if (node.unknowns.empty() || catalog::find_multivariate(graph_.relation(node.unknowns[0]).value.name) !=
                                     catalog::find_multivariate("dmulti"))
      return;
    std::unordered_map<std::size_t, Vertex> counts;  // by sum
    std::vector<Elimination> zeros;
    for (const Place& place : node.places) {
      const Operand count = graph_.variables[place.variable].defined[place.offset];
      if (count < 0) {
        zeros.push_back({place, 0, {}});
      } else if (!is_in_one_sum(count) || chosen_[sums_of_[count][0]] != kNone ||
                 !counts.emplace(sums_of_[count][0], count).second) {
        return;
      }
    }
    for (const auto& [sum, count] : counts) chosen_[sum] = count;
    eliminations_.insert(eliminations_.end(), zeros.begin(), zeros.end());
  }

  void eliminate(const ObservedSum& sum, Vertex chosen) {
    constexpr double kRoundOff = 1.5e-8;
    const std::string name = graph_.name(sum.place);
    if (sum.terms.empty()) {
      if (std::abs(sum.total) <= kRoundOff) return;
      text::fail(sum.relation->span,
                 fmt::format("`{}` differs from the sum of its terms, which are all data, by {}", name, sum.total));
    }
    if (chosen == kNone && sum.terms.size() == 1 && is_count(sum.terms[0].id))
      return eliminations_.push_back({sum.place, sum.total, {}, true});
    if (chosen == kNone) {
      text::fail(
          sum.relation->span,
          fmt::format("the observed sum `{}` needs a term that is an unknown scalar `~` node, and is in no other sum",
                      name),
          {.note = "a `dmulti` node serves too, if each of its counts is in a sum of its own",
           .help = "give the sum a little noise instead, as in dnorm(a + b, 100)"});
    }
    Elimination& elimination = eliminations_.emplace_back(Elimination{graph_.nodes[chosen].place, sum.total, {}});
    for (const Scalar& term : sum.terms) {
      if (!names_.contains(term.id)) {
        text::fail(sum.relation->span, fmt::format("a term of the observed sum `{}` is an expression", name),
                   {.help = "give it a name with `<-`"});
      }
      if (term.id != chosen) elimination.others.push_back(names_[term.id]);
    }
  }

  const Graph& graph_;
  const std::vector<ObservedSum>& sums_;
  std::unordered_map<Vertex, std::vector<std::size_t>> sums_of_;
  std::unordered_map<Vertex, Place> names_;  // of the terms
  std::vector<Vertex> chosen_;               // by sum
  std::vector<Elimination> eliminations_;
};

}  // namespace

std::vector<Elimination> choose_eliminations(const Graph& graph, const std::vector<ObservedSum>& sums) {
  return EliminationChooser(graph, sums).choose();
}

}  // namespace manychain::graph
