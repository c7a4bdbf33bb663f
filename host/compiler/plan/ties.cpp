#include "host/compiler/plan/ties.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "host/compiler/graph/known_law.hpp"
#include "host/compiler/graph/values.hpp"
#include "host/compiler/plan/sources.hpp"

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
    if (tie.nodes.size() < 2 || joint_states(tie.nodes, choices_) > (is_fixed ? kMostTabulated : kMostWithParameters))
      return std::nullopt;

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
    for (const Vertex node : nodes)
      firsts.push_back(graph::finite_support(graph_, node).value_or(graph::WholeRange{}).first);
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
        neighbours_[node].insert(neighbours_[node].end(), tie.nodes.begin(), tie.nodes.end());
        if (tie.gate == graph::kNone || node == tie.gate) continue;
        inputs_[tie.gate].push_back(node);
        gates_[node].push_back(tie.gate);
      }
    }
  }

  /// The free nodes of a whole network if they have few states, or else those behind each tie, or else pairs of those.
  std::vector<Target> choose() {
    constexpr double kMostStates = 32;
    constexpr std::size_t kMostForAllPairs = 8;
    for (const Tie& tie : ties_) {
      std::vector<Vertex> free = without_gates(closure(tie.nodes, neighbours_));
      if (free.empty() || joint_states(free, choices_) > kMostStates) free = without_gates(closure(tie.nodes, inputs_));
      if (free.size() <= 2 || joint_states(free, choices_) <= kMostStates) {
        add(free, 1);
        continue;
      }
      const std::size_t farthest = free.size() <= kMostForAllPairs ? free.size() / 2 : 1;
      for (std::size_t distance = 1; distance <= farthest; ++distance) {
        for (std::size_t i = 0; i < free.size(); ++i)
          add({free[i], free[(i + distance) % free.size()]}, static_cast<int>(farthest));
      }
    }
    return std::move(targets_);
  }

 private:
  using Links = std::map<Vertex, std::vector<Vertex>>;

  /// The nodes and all that the links lead to, in order. It is empty if they are so many that planning would not be
  /// linear.
  static std::vector<Vertex> closure(std::vector<Vertex> open, const Links& links) {
    constexpr std::size_t kMostNodes = 256;
    std::set<Vertex> all(open.begin(), open.end());
    while (!open.empty()) {
      const auto found = links.find(open.back());
      open.pop_back();
      if (found == links.end()) continue;
      for (const Vertex next : found->second) {
        if (all.insert(next).second) open.push_back(next);
        if (all.size() > kMostNodes) return {};
      }
    }
    return {all.begin(), all.end()};
  }

  [[nodiscard]] std::vector<Vertex> without_gates(std::vector<Vertex> nodes) const {
    std::erase_if(nodes, [&](Vertex node) { return inputs_.contains(node); });
    return nodes;
  }

  void add(std::vector<Vertex> members, int turns) {
    std::ranges::sort(members);
    const double states = joint_states(members, choices_);
    if (states > kMostTabulated || !blocks_.insert(members).second) return;
    std::vector<Vertex> gates = closure(members, gates_);
    if (gates.empty()) return;
    std::erase_if(gates, [&](Vertex node) { return !inputs_.contains(node); });
    targets_.push_back({.method = Method::kTied,
                        .reason = Reason::kTie,
                        .members = std::move(members),
                        .evaluations = static_cast<int>(states),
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
};

}  // namespace

std::vector<Target> choose_ties(const Graph& graph, const std::vector<Use>& uses, const std::vector<int>& choices) {
  if (std::ranges::count_if(choices, [](int count) { return count >= 2; }) < 2) return {};
  const std::vector<Tie> ties = TieFinder(graph, choices).find_all(uses);
  return TieBlocks(ties, choices).choose();
}

}  // namespace manychain::plan
