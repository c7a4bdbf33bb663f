#include "host/compiler/marginalise/trellis.hpp"

#include <algorithm>
#include <set>

namespace manychain::marginalise {
namespace {

constexpr int kMostStates = 512;

class TrellisSummer {
 public:
  TrellisSummer(const Trellis& trellis, const std::vector<CountShape>& shapes, Expressions& expressions,
                CircuitBuilder& circuit)
      : trellis_(trellis),
        shapes_(shapes),
        x_(expressions),
        circuit_(circuit),
        stages_(trellis.supports.size() + 1),
        done_(expressions.potential(expressions.number(0))) {}

  Pattern sum() {
    std::vector<std::vector<int>> scopes;
    scopes.reserve(trellis_.factors.size());
    for (const Expression factor : trellis_.factors) scopes.push_back(x_.scope(factor));
    set_budget(scopes);
    try_widest_factor(scopes);
    grow_tree(scopes);
    route(scopes);
    Words start;
    for (const Carried& carried : stages_[0].carried) start.push_back(trellis_.factors[carried.factor]);
    stages_[0].states.add(start);
    for (int stage = 0; stage < std::ssize(stages_); ++stage) expand(stage);
    for (int stage = static_cast<int>(stages_.size()) - 1; stage >= 0; --stage) build(stage);
    pattern_.root = stages_[0].nodes[0];
    return std::move(pattern_);
  }

 private:
  /// A factor that has begun at a stage or above it, and ends there or below it.
  struct Carried {
    int factor = 0;
    int above = kNone;  // its place among those of the parent stage
    bool ends = false;
  };

  /// A value of a stage's node, in one state.
  struct Move {  // NOLINT(bugprone-exception-escape): of small_vector's moves
    int state = 0;
    int value = 0;
    Monomial weight;
    Words below = {};  // the state of each child, and then each tree of counts that ends here
  };

  /// Stage 0 is the top, and has no node. Stage k has the node at position k - 1.
  struct Stage {
    int parent = 0;
    std::vector<int> children;
    std::vector<Carried> carried;
    Interner states;  // the formula of each that is carried
    std::vector<Move> moves;
    std::vector<int> nodes;  // by state
    int layer = kNone;
  };

  [[nodiscard]] graph::WholeRange support(int stage) const {
    return stage == 0 ? graph::WholeRange{} : trellis_.supports[stage - 1];
  }

  [[nodiscard]] double values(int stage) const { return support(stage).size(); }
  [[nodiscard]] bool is_counts(Expression x) const { return x_.kind(x) == Expressions::Kind::kCounts; }

  /// A multiple of the densities that the nodes' own updates evaluate in a sweep.
  void set_budget(const std::vector<std::vector<int>>& scopes) {
    constexpr double kPerValue = 8;
    constexpr double kSlack = 500;
    constexpr double kMostEffort = 5e6;
    double own = 0;
    double transitions = 0;
    double most_values = 2;
    for (const std::vector<int>& scope : scopes) {
      for (const int position : scope) {
        own += values(position + 1);
        most_values = std::max(most_values, values(position + 1));
      }
      if (scope.size() > 1) transitions += values(scope.front() + 1) * values(scope.back() + 1);
    }
    if (own + 2 * transitions > kMostEffort) throw OverBudget{};
    effort_left_ =
        std::min(kMostEffort, kPerValue * most_values * own + 4.0 * static_cast<double>(scopes.size()) + kSlack);
  }

  void spend(double effort) {
    effort_left_ -= effort;
    if (effort_left_ < 0) throw OverBudget{};
  }

  /// The indicators of a regression never merge their states, which one of its rows shows at little cost.
  void try_widest_factor(const std::vector<std::vector<int>>& scopes) {
    constexpr std::size_t kWide = 8;
    constexpr int kMostMade = 200'000;
    const auto widest = std::ranges::max_element(scopes, {}, &std::vector<int>::size);
    if (widest == scopes.end() || widest->size() <= kWide) return;
    const int before = x_.size();
    std::set<Expression> formulas{trellis_.factors[widest - scopes.begin()]};
    for (const int position : *widest) {
      for (const Expression formula : std::exchange(formulas, {})) {
        for (int value = support(position + 1).first; value <= support(position + 1).last; ++value) {
          const Expression next = x_.first_hidden(formula) == position ? x_.decide(formula, value) : formula;
          if (x_.has_hidden(next)) formulas.insert(next);
        }
        if (formulas.size() > kMostStates || x_.size() - before > kMostMade) throw OverBudget{};
      }
    }
  }

  /// The elimination tree, by Liu's algorithm.
  void grow_tree(const std::vector<std::vector<int>>& scopes) {
    std::vector<std::pair<int, int>> links;
    for (const std::vector<int>& scope : scopes) {
      for (std::size_t i = 1; i < scope.size(); ++i) links.emplace_back(scope[i - 1] + 1, scope[i] + 1);
    }
    std::ranges::sort(links, std::greater{});
    std::vector<int> ancestors(stages_.size());
    for (auto [upper, lower] : links) {
      while (ancestors[lower] != 0 && ancestors[lower] != upper) lower = std::exchange(ancestors[lower], upper);
      if (ancestors[lower] == 0) ancestors[lower] = stages_[lower].parent = upper;
    }
    for (int stage = 1; stage < std::ssize(stages_); ++stage) stages_[stages_[stage].parent].children.push_back(stage);
  }

  void route(const std::vector<std::vector<int>>& scopes) {
    int target = static_cast<int>(trellis_.supports.size());
    for (int factor = 0; factor < std::ssize(scopes); ++factor) {
      first_targets_.push_back(target);
      if (is_counts(trellis_.factors[factor])) {
        for (const Pool& pool : shapes_[x_.id(trellis_.factors[factor])])
          target += static_cast<int>(pool.sources.size());
      }
      const std::vector<int>& scope = scopes[factor];
      const int first = scope.empty() ? 0 : scope.front() + 1;
      const int last = scope.empty() ? 0 : scope.back() + 1;
      for (int stage = last;; stage = stages_[stage].parent) {
        spend(1);
        const int above = stage == first ? kNone : static_cast<int>(stages_[stages_[stage].parent].carried.size());
        stages_[stage].carried.push_back({factor, above, stage == last});
        if (stage == first) break;
      }
    }
  }

  /// Finds the moves from each state, and the states below that they lead to.
  void expand(int id) {
    constexpr double kEffortOfExpression = 0.25;
    Stage& stage = stages_[id];
    if (stage.states.size() > kMostStates) throw OverBudget{};
    spend(stage.states.size() * values(id) * static_cast<double>(stage.carried.size()));
    for (int state = 0; state < stage.states.size(); ++state) {
      for (int value = support(id).first; value <= support(id).last; ++value) {
        const int before = x_.size();
        add_move(id, {state, value, {}});
        spend(kEffortOfExpression * (x_.size() - before));
      }
    }
  }

  void add_move(int id, Move move) {
    Stage& stage = stages_[id];
    Words formulas(stage.states[move.state].begin(), stage.states[move.state].end());
    for (Expression& formula : formulas) {
      if (x_.first_hidden(formula) == id - 1) formula = x_.decide(formula, move.value);
      if (x_.has_hidden(formula) || is_counts(formula)) continue;
      if (move.weight.times(x_, std::exchange(formula, done_)).is_zero()) return;
    }
    for (const int child : stage.children) {
      Words next;
      for (const auto& [factor, above, ends] : stages_[child].carried)
        next.push_back(above == kNone ? trellis_.factors[factor] : formulas[above]);
      move.below.push_back(stages_[child].states.add(next).first);
    }
    for (std::size_t i = 0; i < formulas.size(); ++i) {
      if (stage.carried[i].ends && is_counts(formulas[i])) move.below.push_back(formulas[i]);
    }
    stage.moves.push_back(std::move(move));
  }

  int add_layer(Layer layer) {
    pattern_.layers.push_back(layer);
    return static_cast<int>(pattern_.layers.size()) - 1;
  }

  /// Returns the last of them.
  int add_layers(const Pattern& counts, int first_target) {
    const int first = static_cast<int>(pattern_.layers.size());
    const auto moved = [](int number, int by) { return number == kNone ? kNone : number + by; };
    for (const auto& [left, right, target] : counts.layers)
      add_layer({moved(left, first), moved(right, first), moved(target, first_target)});
    return static_cast<int>(pattern_.layers.size()) - 1;
  }

  const CountSum& sum_of(Expression counts) {
    if (!sums_.contains(counts)) sums_[counts] = sum_counts(shapes_[x_.id(counts)], x_.arguments(counts), x_, circuit_);
    return sums_[counts];
  }

  /// Joins neighbours until one is left, so that many branches make few levels.
  template <class Join>
  static int join_all(Words parts, int none, const Join& join) {
    for (std::size_t i = 0; i + 1 < parts.size(); i += 2) parts.push_back(join(parts[i], parts[i + 1]));
    return parts.empty() ? none : parts.back();
  }

  void build(int id) {
    Stage& stage = stages_[id];
    if (stage.moves.empty()) throw OverBudget{};  // the data are impossible, which the search for a start will say
    Words layers;
    for (const int child : stage.children) layers.push_back(stages_[child].layer);
    for (const auto& [factor, above, ends] : stage.carried) {
      if (ends && is_counts(trellis_.factors[factor]))
        layers.push_back(add_layers(sum_of(stage.moves[0].below[layers.size()]).pattern, first_targets_[factor]));
    }
    const int joint = join_all(layers, kNone, [&](int left, int right) { return add_layer({left, right}); });
    const bool is_plain_top =
        id == 0 && stage.moves[0].weight.is_one() && layers.size() == stage.children.size() && joint != kNone;
    stage.layer = is_plain_top ? joint : add_layer({kNone, joint, id - 1});

    std::vector<std::vector<Edge>> edges(stage.states.size());
    for (Move& move : stage.moves) {
      for (std::size_t i = 0; i < move.below.size(); ++i) {
        if (i >= stage.children.size()) move.weight.times(sum_of(move.below[i]).factor);
        move.below[i] = i < stage.children.size() ? stages_[stage.children[i]].nodes[move.below[i]]
                                                  : sum_of(move.below[i]).pattern.root;
      }
      const int below = join_all(move.below, circuit_.one(), [&](int a, int b) { return circuit_.product(a, b); });
      edges[move.state].push_back({circuit_.weight(std::move(move.weight)), below, move.value});
    }
    for (const std::vector<Edge>& own : edges) stage.nodes.push_back(is_plain_top ? own[0].right : circuit_.sum(own));
    stage.moves = {};
  }

  const Trellis& trellis_;
  const std::vector<CountShape>& shapes_;
  Expressions& x_;
  CircuitBuilder& circuit_;
  std::vector<Stage> stages_;
  std::vector<int> first_targets_;  // by factor
  Expression done_;                 // stands for a factor that is already in a weight above
  double effort_left_ = 0;
  std::unordered_map<Expression, CountSum> sums_;
  Pattern pattern_;
};

}  // namespace

Pattern sum_trellis(const Trellis& trellis, const std::vector<CountShape>& shapes, Expressions& expressions,
                    CircuitBuilder& circuit) {
  Pattern pattern = TrellisSummer(trellis, shapes, expressions, circuit).sum();
  if (pattern.root == CircuitBuilder::kZero) throw OverBudget{};
  return pattern;
}

}  // namespace manychain::marginalise
