#include "host/plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <map>
#include <unordered_map>
#include <utility>

#include "host/graph/known_law.hpp"
#include "host/plan/conjugacy.hpp"

namespace manychain::plan {
namespace {

constexpr int kMaxEnumerated = 101;  // a dcat is enumerated whatever its size
constexpr std::size_t kMaxBlock = 12;
constexpr std::size_t kMaxEntries = 500'000'000;

struct Target {
  Method method = Method::kSlice;
  Reason reason = Reason::kNoFamily;
  Vertex obstacle = graph::kNone;
  catalog::Family family = catalog::Family::kNone;
  std::vector<Vertex> members = {};
  int evaluations = 1;  // of its conditional, per update
};

class Chooser {
 public:
  Chooser(const Graph& graph, Dependents& dependents, Sampler sampler)
      : graph_(graph), dependents_(dependents), conjugacy_(graph), sampler_(sampler) {}

  std::vector<Target> choose_all(const std::vector<Use>& uses) {
    std::vector<Target> targets;
    std::unordered_map<std::size_t, std::vector<std::size_t>> by_children;
    for (Vertex node = 0; node < graph_.size(); ++node) {
      if (uses[node] != Use::kActive || !graph_.is_unknown(node)) continue;
      const Reach& reach = dependents_.reach({&node, 1});
      targets.push_back(choose(node, reach));
      targets.back().members = {node};
      const bool may_join = sampler_ == Sampler::kAuto && targets.back().method == Method::kSlice &&
                            !graph_.form(node).distribution->is_discrete() && !reach.factors.empty();
      if (may_join) by_children[boost::hash_value(reach.factors)].push_back(targets.size() - 1);
    }
    for (const auto& [hash, positions] : by_children) join(targets, positions);
    std::erase_if(targets, [](const Target& target) { return target.members.empty(); });
    return targets;
  }

 private:
  Target choose(Vertex node, const Reach& reach) {
    const graph::Form& form = graph_.form(node);
    if (sampler_ == Sampler::kAuto) {
      if (const std::optional<Method> method = by_only_child(node, reach))
        return {.method = *method, .reason = Reason::kOneChild, .evaluations = 3};
    }
    if (const std::optional<graph::WholeRange> support = graph::finite_support(graph_, node)) {
      const int count = support->last - support->first + 1;
      if (count <= kMaxEnumerated || form.distribution->parameters[0] == catalog::Takes::kList) {
        return {.method = Method::kEnumerate, .reason = Reason::kFiniteSupport, .evaluations = count};
      }
    }
    if (sampler_ == Sampler::kMetropolis)
      return {.method = Method::kMetropolis, .reason = Reason::kForced, .evaluations = 2};
    Target slice{.reason = sampler_ == Sampler::kSlice ? Reason::kForced : Reason::kNoFamily, .evaluations = 9};
    if (sampler_ == Sampler::kSlice) return slice;
    const catalog::Family own = form.distribution->prior_family;
    if (own != catalog::Family::kNone) {
      slice.reason = Reason::kObstacle;
      slice.obstacle = conjugacy_.find_obstacle(node, reach, own);
      if (slice.obstacle == graph::kNone)
        return {form.is_truncated() ? Method::kBoundedConjugate : Method::kConjugate, Reason::kConjugate, graph::kNone,
                own};
    }
    for (const catalog::Family family : form.distribution->bounded_families) {
      if (conjugacy_.find_obstacle(node, reach, family) == graph::kNone)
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
    if (positions.size() < 2 || positions.size() > kMaxBlock) return;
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
};

class Grouper {
 public:
  Grouper(const Graph& graph, Dependents& dependents, Plan& plan)
      : graph_(graph), dependents_(dependents), plan_(plan) {}

  void add(const Target& target) {
    const int id = group_of(target);
    Group& group = plan_.groups[id];
    const int position = group.targets();
    group.members.insert(group.members.end(), target.members.begin(), target.members.end());

    const Reach& reach = dependents_.reach(target.members);
    std::map<int, std::vector<int>> instances;  // by class
    for (const std::vector<Vertex>* factors : {&target.members, &reach.factors}) {
      for (const Vertex factor : *factors) {
        instances[class_of(id, factor, target.members)].push_back(graph_.nodes[factor].instance);
        plan_.cost += target.evaluations * cost_of(graph_, factor);
      }
    }
    for (const auto& [factor_class, list] : instances) set(group.factors[factor_class].instances, position, list);
    std::vector<Vertex> steps;
    for (const Vertex vertex : reach.changed) {
      if (!graph_.is_list(vertex)) steps.push_back(vertex);
      plan_.cost += target.evaluations * cost_of(graph_, vertex);
    }
    set(group.steps, position, steps);
    plan_.cost += kCostOfDraw;
  }

 private:
  static constexpr double kCostOfDraw = 50;

  int group_of(const Target& target) {
    key_ = {static_cast<int>(target.method), static_cast<int>(target.family)};
    for (const Vertex member : target.members) key_.push_back(graph_.nodes[member].form);
    const auto [entry, is_new] = groups_.try_emplace(key_, plan_.groups.size());
    if (is_new)
      plan_.groups.push_back({target.method,
                              target.reason,
                              target.obstacle,
                              target.family,
                              static_cast<int>(target.members.size()),
                              {},
                              {},
                              {}});
    return entry->second;
  }

  int class_of(int group, Vertex factor, const std::vector<Vertex>& members) {
    const auto member_role = [&](Vertex vertex) {
      const auto found = std::ranges::find(members, vertex);
      return found == members.end() ? kUnchanged : static_cast<Role>(found - members.begin());
    };
    key_ = {group, graph_.nodes[factor].form, member_role(factor)};
    for (const graph::Operand parent : graph_.parents(factor)) {
      const bool changed = parent >= 0 && dependents_.is_reached(parent) && !graph_.is_stochastic(parent);
      key_.push_back(changed ? kChanged : member_role(parent));
    }
    std::vector<FactorClass>& factors = plan_.groups[group].factors;
    const auto [entry, is_new] = classes_.try_emplace(key_, factors.size());
    if (is_new) factors.push_back({key_[1], key_[2], {key_.begin() + 3, key_.end()}, {}});
    return entry->second;
  }

  void set(Ranges& ranges, int target, std::span<const int> list) {
    entries_ -= ranges.entries.size();
    ranges.set(target, list);
    entries_ += ranges.entries.size();
    if (entries_ > kMaxEntries)
      text::fail(fmt::format("the model's nodes have more than {} dependents in all", kMaxEntries));
  }

  const Graph& graph_;
  Dependents& dependents_;
  Plan& plan_;
  std::vector<int> key_;
  std::map<std::vector<int>, int> groups_;
  std::map<std::vector<int>, int> classes_;
  std::size_t entries_ = 0;
};

/// `claims` has for each vertex the last group that claimed it.
bool has_independent_targets(const Graph& graph, const Group& group, int id, std::vector<int>& claims) {
  const auto claim = [&](Vertex vertex) { return std::exchange(claims[vertex], id) != id; };
  for (int target = 0; target < group.targets(); ++target) {
    if (!std::ranges::all_of(group.steps.of(target), claim)) return false;
    for (const FactorClass& factors : group.factors) {
      for (const int instance : factors.instances.of(target)) {
        if (!claim(graph.forms[factors.form].vertices[instance])) return false;
      }
    }
  }
  return true;
}

void propose_from_prior(const Graph& graph, Plan& plan) {
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (plan.uses[vertex] != Use::kActive) continue;
    if (!graph.is_observed(vertex)) plan.uses[vertex] = Use::kDerived;
    if (!graph.is_stochastic(vertex)) continue;
    const graph::Form& form = graph.form(vertex);
    if (lacks_forward_draw(form)) {
      text::fail(form.relation->span, fmt::format("`{}` is a truncated `{}`, which only MCMC supports",
                                                  graph.name(vertex), form.distribution->name));
    }
    if (plan.method == manychain::Method::kRejection && graph.is_observed(vertex) &&
        !form.distribution->is_discrete()) {
      text::fail(
          form.relation->span,
          fmt::format("rejection sampling needs discrete observations, but `{}` is continuous", graph.name(vertex)),
          {.note = "a probability is at most 1, but a density has no such bound",
           .help = "use --method importance, or MCMC"});
    }
  }
}

}  // namespace

double cost_of(const Graph& graph, Vertex vertex) {
  constexpr double kCostOfDensity = 10;
  if (graph.is_list(vertex)) return 0;  // its readers pay
  const graph::Form& form = graph.form(vertex);
  double cost = static_cast<double>(form.terms.size()) + (form.distribution != nullptr ? kCostOfDensity : 0);
  for (const graph::Operand parent : graph.parents(vertex)) {
    if (parent >= 0 && graph.is_list(parent)) cost += static_cast<double>(graph.parents(parent).size());
  }
  return cost;
}

void Ranges::set(int target, std::span<const int> list) {
  begins.resize(target + 1);
  ends.resize(target + 1);
  if (list.empty()) return;
  if (list.size() > entries.size() || !std::ranges::equal(list, std::span(entries).last(list.size()))) {
    entries.insert(entries.end(), list.begin(), list.end());
  }
  begins[target] = static_cast<int>(entries.size() - list.size());
  ends[target] = static_cast<int>(entries.size());
}

bool Group::is_indirect() const {
  return std::ranges::any_of(factors,
                             [](const FactorClass& factor) { return std::ranges::count(factor.roles, kChanged) > 0; });
}

Plan plan_sweep(const Graph& graph, const std::vector<graph::Monitor>& monitors, const RunOptions& options) {
  Plan plan{find_uses(graph, monitors), {}, {}, options.scan, options.method};
  if (options.method != manychain::Method::kMcmc) propose_from_prior(graph, plan);
  Dependents dependents(graph, plan.uses);
  Grouper grouper(graph, dependents, plan);
  const Sampler sampler = options.sampler == Sampler::kHamiltonian ? Sampler::kAuto : options.sampler;
  for (const Target& target : Chooser(graph, dependents, sampler).choose_all(plan.uses)) grouper.add(target);
  std::vector<int> claims(graph.size(), graph::kNone);
  for (int id = 0; id < std::ssize(plan.groups); ++id) {
    Group& group = plan.groups[id];
    for (FactorClass& factor : group.factors) {
      factor.instances.begins.resize(group.targets());
      factor.instances.ends.resize(group.targets());
    }
    group.is_independent = has_independent_targets(graph, group, id, claims);
  }
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (plan.uses[vertex] == Use::kDerived && !graph.is_list(vertex)) plan.derived.push_back(vertex);
    if (plan.uses[vertex] != Use::kUnused) plan.cost += cost_of(graph, vertex);
  }
  if (sampler == Sampler::kAuto) plan.flow = plan_flow(graph, plan, dependents);
  return plan;
}

}  // namespace manychain::plan
