#include "host/compiler/marginalise/discrete.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "host/compiler/marginalise/trellis.hpp"

namespace manychain::marginalise {
namespace {

constexpr std::size_t kMostFactors = 1'000'000;

class DiscreteSummer {
 public:
  DiscreteSummer(const Graph& graph, const std::vector<bool>& active, Expressions& expressions, Extension& extension,
                 Marginal& marginal)
      : graph_(graph),
        active_(active),
        x_(expressions),
        extension_(extension),
        marginal_(marginal),
        reader_(graph, expressions, true),
        is_open_(graph.size()),
        tree_of_(graph.size(), kNone),
        depths_(graph.size()),
        is_visited_(graph.size()) {}

  void sum() {
    constexpr int kRounds = 4;
    find_trees();
    for (Vertex node = 0; node < graph_.size(); ++node) {
      if (is_discrete(node) && tree_of_[node] == kNone && has_few_values(node)) is_open_[node] = true;
    }
    for (int round = 1; std::ranges::count(is_open_, true) > 0; ++round) {
      const std::vector<Component> components = find_components(graph_, active_, is_open_);
      const bool is_too_large = count_factors(components) > kMostFactors;
      for (const Component& component : components) {
        if (is_too_large) {
          close(component.hidden, Fate::kTooLarge);
        } else {
          try_to_sum(component, round >= kRounds);
        }
      }
    }
    merge_known_histories();
    marginal_.circuit = circuit_.finish(std::move(patterns_), std::move(copies_), extension_);
  }

 private:
  [[nodiscard]] bool is_discrete(Vertex node) const {
    return active_[node] && graph_.is_unknown(node) && graph_.form(node).distribution->is_discrete();
  }

  bool has_few_values(Vertex node) {
    constexpr int kMostValues = 256;
    const std::optional<graph::WholeRange> support = graph::finite_support(graph_, node);
    if (support && support->size() <= kMostValues) return true;
    if (marginal_.fates[node] == Fate::kUnseen)
      marginal_.fates[node] = support ? Fate::kTooManyStates : Fate::kNotThinned;
    return false;
  }

  void close(std::span<const Vertex> nodes, Fate fate) {
    for (const Vertex node : nodes) {
      is_open_[node] = false;
      tree_of_[node] = kNone;
      marginal_.fates[node] = fate;
    }
  }

  /// All or none of the trees are kept, since a few that are left would hold the parameters back as much as all.
  void find_trees() {
    constexpr double kMostMaking = 2e8;
    constexpr double kMostEdges = 8e6;
    constexpr double kEdgesPerFactor = 2000;
    std::vector<bool> is_count(graph_.size());
    for (Vertex node = 0; node < graph_.size(); ++node)
      is_count[node] = is_discrete(node) && may_be_in_count_tree(graph_, node);
    if (std::ranges::count(is_count, true) == 0) return;
    const std::vector<Component> components = find_components(graph_, active_, is_count);
    const std::size_t factors = count_factors(components);
    CountCost total;
    for (const Component& component : components) {
      close(component.hidden, factors > kMostFactors ? Fate::kTooLarge : Fate::kNotThinned);
      std::optional<CountTree> tree =
          factors > kMostFactors ? std::nullopt : find_count_tree(graph_, component, reader_, x_);
      if (!tree) continue;
      const auto [shape, is_new] = shape_numbers_.add(words_of(tree->shape));
      if (is_new) shapes_.push_back(tree->shape);
      const CountCost cost = cost_of_counts(tree->shape);
      total = {total.making + cost.making, total.edges + cost.edges};
      trees_.emplace_back(std::move(*tree), shape);
    }
    const bool fits = total.making <= kMostMaking &&
                      total.edges <= std::min(kMostEdges, kEdgesPerFactor * static_cast<double>(factors));
    for (int id = 0; id < std::ssize(trees_); ++id) {
      const CountTree& tree = trees_[id].first;
      close(tree.hidden, Fate::kCountsTooLarge);
      if (!fits) continue;
      for (const Vertex factor : tree.factors) tree_of_[factor] = id;
      for (const Vertex node : tree.hidden) is_open_[node] = true;
    }
  }

  /// Each as late as it can be: when the shallowest factor that reads it comes up. Coupled chains then take turns.
  std::vector<Vertex> order_finite_nodes(const Component& component) {
    std::vector<Vertex> all;
    std::ranges::merge(component.stored, component.factors, std::back_inserter(all));
    for (const Vertex vertex : all) {
      is_visited_[vertex] = graph_.is_stochastic(vertex) && !is_open_[vertex];
      int depth = 1;
      for (const graph::Operand parent : graph_.parents(vertex)) {
        if (parent >= 0 && (is_open_[parent] || !graph_.is_stochastic(parent)) && depths_[parent] > 0)
          depth = std::max(depth, depths_[parent] + (graph_.is_list(parent) ? 0 : 1));
      }
      depths_[vertex] = depth;
    }
    std::vector<Vertex> factors = component.factors;
    std::erase_if(factors, [&](Vertex factor) { return depths_[factor] == 1; });
    std::ranges::stable_sort(factors, {}, [&](Vertex factor) { return depths_[factor]; });
    std::vector<Vertex> order;
    for (const Vertex factor : factors) {
      const auto before = static_cast<std::ptrdiff_t>(order.size());
      for (Words waiting{factor}; !waiting.empty();) {
        const Vertex vertex = waiting.back();
        waiting.pop_back();
        if (is_open_[vertex] && tree_of_[vertex] == kNone) order.push_back(vertex);
        is_visited_[vertex] = true;
        for (const graph::Operand parent : graph_.parents(vertex)) {
          if (parent < 0 || depths_[parent] == 0 || is_visited_[parent]) continue;
          is_visited_[parent] = true;
          waiting.push_back(parent);
        }
      }
      std::sort(order.begin() + before, order.end());
    }
    for (const Vertex vertex : all) depths_[vertex] = 0;
    return order;
  }

  /// The map from HMC's coordinate to such a node's value could depend on a node that is summed out.
  [[nodiscard]] bool has_own_bounds(Vertex factor) const {
    return graph_.is_unknown(factor) && !is_discrete(factor) && graph_.form(factor).has_free_ends();
  }

  /// Nodes that many factors read, such as the indicators of a regression, multiply the states of all the others.
  /// Returns those of the relation whose nodes have the most, and how many that is.
  std::pair<std::vector<Vertex>, double> find_hubs(const std::vector<Vertex>& finite, const Trellis& trellis) {
    std::vector<double> readers(finite.size());
    for (const Expression factor : trellis.factors) {
      for (const int position : x_.scope(factor)) ++readers[position];
    }
    std::map<std::size_t, std::pair<std::vector<Vertex>, double>> by_relation;
    for (std::size_t i = 0; i < finite.size(); ++i) {
      auto& [nodes, mean] = by_relation[graph_.relation(finite[i]).span.offset];
      nodes.push_back(finite[i]);
      mean += (readers[i] - mean) / static_cast<double>(nodes.size());
    }
    return std::ranges::max_element(by_relation, {}, [](const auto& entry) { return entry.second.second; })->second;
  }

  Trellis read_trellis(const Component& component, const std::vector<Vertex>& finite, std::vector<int>& trees) {
    Trellis trellis;
    for (int i = 0; i < std::ssize(finite); ++i) {
      reader_.define(finite[i], x_.hidden(i));
      trellis.supports.push_back(graph::enumerated_support(graph_, finite[i]));
    }
    if (!finite.empty()) reader_.expand(component.stored);
    for (const Vertex factor : component.factors) {
      const int id = tree_of_[factor];
      if (id == kNone || !is_open_[trees_[id].first.hidden[0]]) {
        trellis.factors.push_back(x_.law(reader_.law(factor)));
      } else if (const auto& [tree, shape] = trees_[id]; factor == tree.factors[0]) {
        trellis.factors.push_back(x_.counts(shape, tree.read_parameters(reader_, x_)));
        trees.push_back(id);
        std::ranges::copy(tree.read_conditions(reader_, x_), std::back_inserter(trellis.factors));
      }
    }
    return trellis;
  }

  /// kNone if it is over the budget.
  int pattern_of(const Trellis& trellis) {
    Words words(trellis.factors.begin(), trellis.factors.end());
    for (const auto& [first, last] : trellis.supports) words.insert(words.end(), {~first, last});
    const auto [number, is_new] = pattern_numbers_.add(words);
    if (is_new) {
      patterns_.emplace_back();
      patterns_.back() = sum_trellis(trellis, shapes_, x_, circuit_);
    }
    return patterns_[number].root == CircuitBuilder::kZero ? kNone : number;
  }

  void try_to_sum(const Component& component, bool is_last_try) {
    constexpr double kReadersOfHub = 200;
    const std::vector<Vertex> finite = order_finite_nodes(component);
    if (std::ranges::any_of(component.factors, [&](Vertex factor) { return has_own_bounds(factor); }))
      return close(finite, Fate::kSetsBounds);
    std::vector<int> trees;
    std::vector<Vertex> hubs = finite;
    int pattern = kNone;
    try {
      const Trellis trellis = read_trellis(component, finite, trees);
      double readers = 0;
      if (finite.size() > 1) std::tie(hubs, readers) = find_hubs(finite, trellis);
      if (readers < kReadersOfHub || hubs.size() > readers) pattern = pattern_of(trellis);
    } catch (const OverBudget&) {
      pattern = kNone;
    }
    reader_.forget(component);
    if (pattern != kNone) return add_copy(component, pattern, finite, trees);
    if (finite.empty()) return close(component.hidden, Fate::kCountsTooLarge);
    const bool takes_all = is_last_try || hubs.size() == finite.size();
    close(takes_all ? finite : hubs, takes_all ? Fate::kTooManyStates : Fate::kHub);
  }

  void add_copy(const Component& component, int pattern, const std::vector<Vertex>& finite,
                const std::vector<int>& trees) {
    Circuit::Copy copy{pattern, finite, component.factors};
    close(finite, Fate::kInTrellis);
    for (const int id : trees) {
      const CountTree& tree = trees_[id].first;
      close(tree.hidden, Fate::kInCountTree);
      const std::size_t first = copy.targets.size();
      for (std::size_t i = 0; i < tree.hidden.size(); ++i) copy.targets.push_back(extension_.add_placeholder());
      const Vertex first_new = extension_.graph().size();
      const std::vector<Vertex> values = draw_counts(tree.shape, tree.read_parameters(reader_, x_),
                                                     std::span(copy.targets).subspan(first), x_, extension_);
      for (Vertex vertex = first_new; vertex < extension_.graph().size(); ++vertex)
        marginal_.count_draws.push_back(vertex);
      for (std::size_t i = 0; i < values.size(); ++i)
        marginal_.counts.push_back({tree.hidden[i], copy.targets[first + i], values[i]});
    }
    for (const Vertex factor : component.factors) marginal_.is_replaced[factor] = true;
    copies_.push_back(std::move(copy));
  }

  /// Where states are known, factors of the same relations read no hidden node, but are as often equal.
  void merge_known_histories() {
    constexpr std::size_t kLeastSaving = 64;
    std::set<const bugs::Relation*> relations;
    for (const graph::Form& form : graph_.forms) {
      if (!form.is_shared() && std::ranges::any_of(form.vertices, [&](Vertex v) { return marginal_.is_replaced[v]; }))
        relations.insert(&form.relation(0));
    }
    std::vector<Vertex> factors;
    Monomial all;
    for (Vertex node = 0; node < graph_.size() && factors.size() < kMostFactors; ++node) {
      if (!graph_.is_observed(node) || marginal_.is_replaced[node] || !relations.contains(&graph_.relation(node)) ||
          !graph_.form(node).distribution->is_discrete() || graph_.form(node).distribution->observable)
        continue;
      factors.push_back(node);
      all.times(x_, x_.law(reader_.law(node)));
    }
    std::set<Expression> terms;
    for (const auto& [term, power] : all.powers) terms.insert(term);
    if (2 * terms.size() + kLeastSaving > factors.size() || all.is_zero()) return;
    try {
      patterns_.push_back({circuit_.product(circuit_.weight(std::move(all)), circuit_.one()), {Layer{}}});
    } catch (const OverBudget&) {
      return;
    }
    copies_.push_back({static_cast<int>(patterns_.size()) - 1, {}, {}});
    for (const Vertex factor : factors) marginal_.is_replaced[factor] = true;
  }

  const Graph& graph_;
  const std::vector<bool>& active_;
  Expressions& x_;
  Extension& extension_;
  Marginal& marginal_;
  Reader reader_;
  CircuitBuilder circuit_;
  std::vector<bool> is_open_;  // these four by vertex: whether it may still be summed out
  std::vector<int> tree_of_;   // of a factor
  std::vector<int> depths_;    // from 1, in the component at hand
  std::vector<bool> is_visited_;
  std::vector<std::pair<CountTree, int>> trees_;  // with their shapes
  Interner shape_numbers_;
  std::vector<CountShape> shapes_;
  Interner pattern_numbers_;
  std::vector<Pattern> patterns_;
  std::vector<Circuit::Copy> copies_;
};

}  // namespace

void sum_discrete_nodes(const Graph& graph, const std::vector<bool>& active, Expressions& expressions,
                        Extension& extension, Marginal& marginal) {
  DiscreteSummer(graph, active, expressions, extension, marginal).sum();
}

}  // namespace manychain::marginalise
