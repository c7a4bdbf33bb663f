#include "host/compiler/plan/ties.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "host/compiler/graph/known_law.hpp"
#include "host/compiler/graph/values.hpp"
#include "host/compiler/plan/certainty.hpp"

namespace manychain::plan {
namespace {

constexpr double kMostTabulated = 4096;

struct Tie {
  std::vector<Vertex> nodes;   // ascending
  Vertex gate = graph::kNone;  // the last of them, if the others leave it one value
};

template <class Nodes>
double joint_states(const Nodes& nodes, const std::vector<int>& choices) {
  double states = 1;
  for (const Vertex node : nodes) states *= choices[node];
  return states;
}

/// Tabulates factors over the joint states of their enumerated nodes. The first node changes fastest.
class TieFinder {
 public:
  TieFinder(const Graph& graph, const std::vector<int>& choices) : graph_(graph), choices_(choices), values_(graph) {}

  /// It gives up on a relation whose first instances have none.
  std::vector<Tie> find_all(const std::vector<Use>& uses) {
    constexpr std::size_t kWorkPerRelation = 1 << 14;
    constexpr std::size_t kMostWork = 1 << 23;
    std::vector<Tie> ties;
    for (const graph::Form& form : graph_.forms) {
      if (form.distribution == nullptr) continue;
      std::size_t limit = work_ + kWorkPerRelation * form.relations.size();
      for (const Vertex factor : form.vertices) {
        if (work_ > std::min(limit, kMostWork)) break;
        if (uses[factor] != Use::kActive) continue;
        if (std::optional<Tie> tie = find(factor)) {
          ties.push_back(std::move(*tie));
          limit = kMostWork;
        }
      }
    }
    return ties;
  }

 private:
  std::optional<Tie> find(Vertex factor) {
    constexpr std::size_t kMostEdges = 4096;
    constexpr double kMostWithParameters = 64;
    constexpr double kLogOfRare = -6.9;  // a state of a thousandth of the chance is hardly a way through
    constexpr double kAnyProbability = 0.2;
    const bool is_observed = graph_.is_observed(factor);
    if (!is_observed && choices_[factor] < 2) return std::nullopt;
    const std::optional<Sources> sources = sources_of(graph_, factor, kMostEdges);
    work_ += sources ? 4 * (1 + sources->between.size() + sources->stochastic.size()) : kMostEdges;
    if (!sources) return std::nullopt;
    Tie tie;
    const bool is_certain = is_certain_given(graph_, factor, *sources);
    if (is_certain && !is_observed) {
      std::ranges::copy_if(sources->stochastic, std::back_inserter(tie.nodes),
                           [&](Vertex source) { return graph_.is_unknown(source); });
      if (tie.nodes.empty()) return std::nullopt;
      tie.gate = factor;
      tie.nodes.push_back(factor);
      return tie;
    }
    bool is_fixed = true;  // whether the table is the same in every sweep
    for (const Vertex source : sources->stochastic) {
      if (choices_[source] >= 2) {
        tie.nodes.push_back(source);
      } else {
        is_fixed = false;
        values_.set(source, graph_.form(source).distribution->is_discrete() ? 1 : kAnyProbability);
      }
    }
    if (!is_observed) tie.nodes.push_back(factor);
    if (tie.nodes.size() < 2) return std::nullopt;
    if (is_certain && is_fixed) return tie;
    if (joint_states(tie.nodes, choices_) > (is_fixed ? kMostTabulated : kMostWithParameters)) return std::nullopt;

    const std::vector<double> table = tabulate(factor, tie.nodes, sources->between);
    const double least = is_fixed ? std::ranges::max(table) + kLogOfRare : -kernels::kInfinity;
    // Hard evidence can split the states together with other such evidence, where it does not alone.
    const bool is_constraint = is_fixed && is_observed && std::ranges::min(table) == -kernels::kInfinity;
    if (!is_constraint && is_connected(tie.nodes, table, least)) return std::nullopt;
    if (is_fixed && !is_observed && !graph_.form(factor).is_truncated() && has_one_value(table, choices_[factor]))
      tie.gate = factor;
    return tie;
  }

  std::vector<double> tabulate(Vertex factor, const std::vector<Vertex>& nodes, const std::vector<Vertex>& between) {
    std::vector<int> firsts;
    firsts.reserve(nodes.size());
    for (const Vertex node : nodes) firsts.push_back(graph::enumerated_support(graph_, node).first);
    std::vector<double> table(static_cast<std::size_t>(joint_states(nodes, choices_)));
    for (int state = 0; state < std::ssize(table); ++state) {
      for (int i = 0, rest = state; i < std::ssize(nodes); rest /= choices_[nodes[i++]])
        values_.set(nodes[i], firsts[i] + rest % choices_[nodes[i]]);
      for (const Vertex vertex : between) values_.refresh(vertex);
      const auto [law, x] = values_.factor(factor);
      table[state] = std::fmax(law.log_density(x), -kernels::kInfinity);
    }
    work_ += table.size() * (nodes.size() + between.size());
    return table;
  }

  /// Whether changes of one node at a time lead through all states above `least`.
  [[nodiscard]] bool is_connected(const std::vector<Vertex>& nodes, std::vector<double> table, double least) const {
    const auto is_left = [&](double log_density) { return log_density > least; };
    std::vector<int> open;
    const auto visit = [&](int state) {
      if (is_left(std::exchange(table[state], least))) open.push_back(state);
    };
    visit(static_cast<int>(std::ranges::max_element(table) - table.begin()));
    while (!open.empty()) {
      const int state = open.back();
      open.pop_back();
      for (int i = 0, stride = 1; i < std::ssize(nodes); stride *= choices_[nodes[i++]]) {
        const int count = choices_[nodes[i]];
        for (int value = 0; value < count; ++value) visit(state + (value - state / stride % count) * stride);
      }
    }
    return std::ranges::none_of(table, is_left);
  }

  /// Of the last node, whatever the others are.
  static bool has_one_value(const std::vector<double>& table, int count) {
    std::vector<int> possible(table.size() / count);
    for (std::size_t state = 0; state < table.size(); ++state)
      possible[state % possible.size()] += table[state] > -kernels::kInfinity ? 1 : 0;
    return std::ranges::all_of(possible, [](int values) { return values == 1; });
  }

  const Graph& graph_;
  const std::vector<int>& choices_;
  graph::Values values_;
  std::size_t work_ = 0;
};

class TieBlocks {
 public:
  TieBlocks(const std::vector<Tie>& ties, const std::vector<int>& choices) : ties_(ties), choices_(choices) {
    for (const Tie& tie : ties) {
      for (const Vertex node : tie.nodes) {
        neighbours_[node].push_back(tie.nodes.back());
        neighbours_[tie.nodes.back()].push_back(node);
        if (tie.gate == graph::kNone || node == tie.gate) continue;
        inputs_[tie.gate].push_back(node);
        gates_[node].push_back(tie.gate);
      }
    }
  }

  /// The free nodes of a whole network if they have few states, or else those behind each tie, or else pairs of those.
  /// An input that is not enumerated moves by itself.
  std::vector<Target> choose() {
    constexpr std::size_t kSmallNetwork = 64;
    constexpr double kMostStates = 32;
    for (const Tie& tie : ties_) {
      for (const Vertex node : tie.nodes) {
        if (choices_[node] == 0) add({node}, 1);
      }
      std::vector<Vertex> free = free_among(closure(tie.nodes, neighbours_, kSmallNetwork));
      if (free.empty() || joint_states(free, choices_) > kMostStates) free = free_among(closure(tie.nodes, inputs_));
      if (free.size() <= 2 || joint_states(free, choices_) <= kMostStates) {
        add(free, 1);
      } else {
        add_pairs(free);
      }
    }
    return std::move(targets_);
  }

 private:
  using Links = std::map<Vertex, std::vector<Vertex>>;

  /// The nodes and all that the links lead to, in order. It is empty if they are too many, or if planning has taken
  /// too long.
  std::vector<Vertex> closure(std::vector<Vertex> open, const Links& links, std::size_t most = 4096) {
    constexpr std::size_t kMostWork = 1 << 23;
    std::set<Vertex> all(open.begin(), open.end());
    while (!open.empty()) {
      const auto found = links.find(open.back());
      open.pop_back();
      if (found == links.end()) continue;
      for (const Vertex next : found->second) {
        if (all.insert(next).second) open.push_back(next);
        if (all.size() > most || ++work_ > kMostWork) return {};
      }
    }
    return {all.begin(), all.end()};
  }

  [[nodiscard]] std::vector<Vertex> free_among(std::vector<Vertex> nodes) const {
    std::erase_if(nodes, [&](Vertex node) { return inputs_.contains(node) || choices_[node] < 2; });
    return nodes;
  }

  void add_pairs(const std::vector<Vertex>& nodes) {
    const std::vector<std::size_t> distances = distances_of_pairs(nodes.size(), false);
    for (const std::size_t distance : distances) {
      for (std::size_t i = 0; i < nodes.size(); ++i)
        add({nodes[i], nodes[(i + distance) % nodes.size()]}, static_cast<int>(distances.size()));
    }
  }

  void add(std::vector<Vertex> members, int turns) {
    std::ranges::sort(members);
    const double states = joint_states(members, choices_);
    if (states > kMostTabulated || !blocks_.insert(members).second) return;
    std::vector<Vertex> gates = closure(members, gates_);
    if (gates.empty()) return;
    std::erase_if(gates, [&](Vertex node) { return !inputs_.contains(node); });
    targets_.push_back({.method = states > 0 ? Method::kTied : Method::kTiedSlice,
                        .reason = Reason::kTie,
                        .members = std::move(members),
                        .evaluations = states > 0 ? static_cast<int>(states) : kEvaluationsOfSlice,
                        .turns = turns,
                        .gates = std::move(gates)});
  }

  const std::vector<Tie>& ties_;
  const std::vector<int>& choices_;
  Links neighbours_;
  Links inputs_;  // by gate
  Links gates_;   // by input
  std::set<std::vector<Vertex>> blocks_;
  std::vector<Target> targets_;
  std::size_t work_ = 0;
};

}  // namespace

std::vector<Target> choose_ties(const Graph& graph, const std::vector<Use>& uses, const std::vector<int>& choices) {
  if (std::ranges::none_of(choices, [](int count) { return count >= 2; })) return {};
  const std::vector<Tie> ties = TieFinder(graph, choices).find_all(uses);
  return TieBlocks(ties, choices).choose();
}

}  // namespace manychain::plan
