#include "host/compiler/plan/targets.hpp"

#include <algorithm>
#include <map>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "host/compiler/graph/known_law.hpp"
#include "host/compiler/plan/conjugacy.hpp"
#include "kernels/samplers/block_layout.hpp"

namespace manychain::plan {
namespace {

/// A collision would change the plan, and on some systems Boost's hash of small numbers has many.
std::size_t digest_of(const std::vector<Vertex>& vertices) {
  return std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(vertices.data()), vertices.size() * sizeof(Vertex)});
}

class TargetChooser {
 public:
  TargetChooser(const Graph& graph, Dependents& dependents, Sampler sampler)
      : graph_(graph), dependents_(dependents), conjugacy_(graph), sampler_(sampler) {}

  std::vector<Target> choose_all(const std::vector<Use>& uses, const std::vector<Crowd>& crowds, bool joins) {
    const auto crowd_of = crowds_by_member(crowds);
    std::vector<Target> targets;
    std::unordered_map<std::size_t, std::vector<std::size_t>> by_children;
    // Where an indicator acts on the same children, the covariance of all chains is far from that given its value.
    std::unordered_set<std::size_t> switched;
    for (Vertex node = 0; node < graph_.size(); ++node) {
      if (uses[node] != Use::kActive || !graph_.is_unknown(node)) continue;
      if (const auto found = crowd_of.find(node); found != crowd_of.end()) {
        if (node == found->second->members[0]) choose_for(*found->second, targets);
        continue;
      }
      const Reach& reach = dependents_.reach({&node, 1});
      targets.push_back(choose(node, reach));
      targets.back().members = {node};
      const bool may_join = joins && targets.back().method == Method::kSlice &&
                            !graph_.form(node).distribution->is_discrete() && !reach.factors.empty();
      if (may_join) by_children[digest_of(reach.factors)].push_back(targets.size() - 1);
      if (targets.back().method == Method::kEnumerate) switched.insert(digest_of(reach.factors));
    }
    for (const auto& [hash, positions] : by_children) {
      if (!switched.contains(hash)) join(targets, positions);
    }
    std::erase_if(targets, [](const Target& target) { return target.members.empty(); });
    return targets;
  }

 private:
  void choose_for(const Crowd& crowd, std::vector<Target>& targets) {
    crowd_ = &crowd;
    dependents_.set_aside(crowd.shared);
    for (const Vertex member : crowd.members) {
      targets.push_back(choose(member, dependents_.reach({&member, 1})));
      targets.back().members = {member};
      targets.back().crowd = &crowd;
    }
    dependents_.set_aside({});
    crowd_ = nullptr;
    shared_obstacles_.clear();
  }

  Vertex find_obstacle(Vertex node, const Reach& reach, catalog::Family family) {
    if (crowd_ != nullptr) {
      const auto [shared, is_new] = shared_obstacles_.try_emplace(family);
      if (is_new)
        shared->second = conjugacy_.find_joint_obstacle(crowd_->members, crowd_->joint, crowd_->shared.factors, family);
      if (shared->second != graph::kNone) return shared->second;
    }
    return conjugacy_.find_obstacle(node, reach, family);
  }

  Target choose(Vertex node, const Reach& reach) {
    const graph::Form& form = graph_.form(node);
    if (sampler_ == Sampler::kAuto && crowd_ == nullptr) {
      if (const std::optional<Method> method = by_only_child(node, reach))
        return {.method = *method, .reason = Reason::kOneChild, .evaluations = 3};
    }
    if (const std::optional<graph::WholeRange> support = graph::finite_support(graph_, node)) {
      const int count = support->size();
      if (count <= kMaxEnumerated || std::ranges::count(form.distribution->parameters, catalog::Takes::kList) > 0) {
        return {.method = Method::kEnumerate, .reason = Reason::kFiniteSupport, .evaluations = count};
      }
    }
    if (sampler_ == Sampler::kMetropolis)
      return {.method = Method::kMetropolis, .reason = Reason::kForced, .evaluations = 2};
    Target slice{.reason = sampler_ == Sampler::kSlice ? Reason::kForced : Reason::kNoFamily,
                 .evaluations = kEvaluationsOfSlice};
    if (sampler_ == Sampler::kSlice) return slice;
    const catalog::Family own = form.distribution->prior_family;
    if (own != catalog::Family::kNone) {
      slice.reason = Reason::kObstacle;
      slice.obstacle = find_obstacle(node, reach, own);
      if (slice.obstacle == graph::kNone)
        return {form.is_truncated() ? Method::kBoundedConjugate : Method::kConjugate, Reason::kConjugate, graph::kNone,
                own};
    }
    for (const catalog::Family family : form.distribution->bounded_families) {
      if (find_obstacle(node, reach, family) == graph::kNone)
        return {Method::kBoundedConjugate, Reason::kConjugate, graph::kNone, family};
    }
    return slice;
  }

  /// The exact draw for a node whose only child takes it, as it is, for one parameter and for nothing else.
  std::optional<Method> by_only_child(Vertex node, const Reach& reach) {
    if (reach.factors.size() != 1 || !reach.changed.empty()) return std::nullopt;
    const graph::Form& own = graph_.form(node);
    const graph::Form& child = graph_.form(reach.factors[0]);
    const std::span<const graph::Operand> operands = graph_.parents(reach.factors[0]);
    if (child.is_truncated() || std::ranges::count(operands, node) != 1) return std::nullopt;
    const auto is_parameter = [&](std::string_view distribution, int position) {
      if (child.distribution->name != distribution) return false;
      const graph::Term& term = child.terms[child.roots[position]];
      return term.kind == graph::Term::Kind::kOperand && operands[term.column] == node;
    };
    if (is_parameter("dbin", 1) && own.distribution->can_be_thinned && !own.is_truncated()) return Method::kThinned;
    if (is_parameter("dinterval", 0) && own.distribution->has_fast_inverse && !own.distribution->is_discrete())
      return Method::kCensored;
    return std::nullopt;
  }

  /// Nodes with the same children, such as the coefficients of a regression, are usually correlated. None can be a
  /// parent of another, since no node is its own child.
  void join(std::vector<Target>& targets, const std::vector<std::size_t>& positions) {
    if (positions.size() < 2 || positions.size() > kernels::kMaxBlock) return;
    const std::vector<Vertex> children = dependents_.reach(targets[positions[0]].members).factors;
    Target block{
        Method::kBlock, Reason::kSameChildren, graph::kNone, {}, {}, 2 * static_cast<int>(positions.size()) + 1};
    for (const std::size_t position : positions) {
      if (dependents_.reach(targets[position].members).factors != children) return;  // only the hashes were equal
      block.members.push_back(targets[position].members[0]);
    }
    for (const std::size_t position : positions) targets[position].members.clear();
    targets[positions[0]] = std::move(block);
  }

  const Graph& graph_;
  Dependents& dependents_;
  Conjugacy conjugacy_;
  Sampler sampler_;
  const Crowd* crowd_ = nullptr;  // of the node at hand
  std::map<catalog::Family, Vertex> shared_obstacles_;
};

}  // namespace

std::vector<std::size_t> distances_of_pairs(std::size_t size, bool has_all) {
  std::vector<std::size_t> distances;
  for (std::size_t distance = 1; 2 * distance <= size; distance = has_all || distance < 4 ? distance + 1 : 2 * distance)
    distances.push_back(distance);
  return distances;
}

std::vector<Target> choose_targets(const Graph& graph, const std::vector<Use>& uses, const std::vector<Crowd>& crowds,
                                   Dependents& dependents, Sampler sampler, bool joins) {
  return TargetChooser(graph, dependents, sampler).choose_all(uses, crowds, joins);
}

std::vector<Target> choose_pairs(const Graph& graph, const std::vector<Use>& uses) {
  constexpr double kAffordableEntries = 1 << 22;
  double entries = 0;  // a pair of a multinomial reaches all its later counts
  for (const graph::Balance& balance : graph.balances) entries += std::pow(balance.terms.size(), 3);

  std::vector<std::pair<std::size_t, Target>> pairs;  // with their distances
  for (const graph::Balance& balance : graph.balances) {
    std::vector<Vertex> terms = balance.terms;
    std::erase_if(terms, [&](Vertex term) { return uses[term] != Use::kActive; });
    const std::vector<std::size_t> distances = distances_of_pairs(terms.size(), entries <= kAffordableEntries);
    const auto add = [&](std::size_t distance, Method method, Vertex first, Vertex second) {
      if (first == second) return;
      // The first sets the step, which must be whole if either is.
      if (!graph.form(first).distribution->is_discrete()) std::swap(first, second);
      const int turns = method == Method::kShift ? 1 : static_cast<int>(distances.size() + 1) / 2;
      pairs.push_back(
          {distance, {method, Reason::kBalance, graph::kNone, {}, {first, second}, kEvaluationsOfSlice, turns}});
    };
    for (const std::size_t distance : distances) {
      for (std::size_t i = 0; i < (2 * distance == terms.size() ? distance : terms.size()); ++i)
        add(distance, Method::kExchange, terms[i], terms[(i + distance) % terms.size()]);
    }
    for (const Vertex term : terms) {
      if (balance.total != graph::kNone) add(0, Method::kShift, term, balance.total);
    }
  }
  std::ranges::stable_sort(pairs, {}, &std::pair<std::size_t, Target>::first);
  std::vector<Target> targets;
  targets.reserve(pairs.size());
  for (auto& [distance, target] : pairs) targets.push_back(std::move(target));
  return targets;
}

}  // namespace manychain::plan
