#include "host/compiler/plan/groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "host/compiler/graph/known_law.hpp"
#include "host/compiler/plan/cost.hpp"
#include "host/compiler/plan/flips.hpp"
#include "host/compiler/plan/ridges.hpp"
#include "host/compiler/plan/summands.hpp"
#include "host/compiler/plan/targets.hpp"
#include "host/compiler/plan/ties.hpp"

namespace manychain::plan {
namespace {

constexpr std::size_t kMaxEntries = 500'000'000;

class Grouper {
 public:
  Grouper(const Graph& graph, Dependents& dependents, Plan& plan)
      : graph_(graph), dependents_(dependents), plan_(plan) {}

  void add(const Target& target) {
    if (target.crowd != crowd_) enter(target.crowd);
    std::vector<Vertex> moved = target.members;
    moved.insert(moved.end(), target.gates.begin(), target.gates.end());
    const Reach& reach = dependents_.reach(moved);
    const int id = group_of(target, reach);
    Group& group = plan_.groups[id];
    const int position = group.targets();
    group.members.insert(group.members.end(), target.members.begin(), target.members.end());
    group.switches = target.switches;
    group.strides.insert(group.strides.end(), target.strides.begin(), target.strides.end());
    if (plan_.scan != Scan::kRandom) group.turns = std::max(group.turns, target.turns);

    const auto role_of = [&](graph::Operand operand) {
      if (operand >= 0 && dependents_.is_reached(operand) && !graph_.is_stochastic(operand)) return kChanged;
      if (std::ranges::binary_search(target.gates, operand)) return kChanged;
      const auto found = std::ranges::find(target.members, operand);
      return found == target.members.end() ? kUnchanged : static_cast<Role>(found - target.members.begin());
    };
    std::vector<Vertex> factors = target.members;
    std::ranges::copy_if(reach.factors, std::back_inserter(factors), [&](Vertex x) { return role_of(x) < 0; });
    // A ridge may have many members, so its factors read them all from memory and have one class for each form.
    const bool has_roles = target.method != Method::kRidge;
    add_factors(id, factors, false, [&](graph::Operand operand) { return has_roles ? role_of(operand) : kUnchanged; });
    std::vector<Vertex> steps = stored_among(reach.changed);
    const auto gates = steps.insert(steps.end(), target.gates.begin(), target.gates.end());
    std::ranges::inplace_merge(steps, gates);
    const double cost = target.evaluations * (total_cost(factors) + total_cost(steps) + shared_cost_) + kCostOfDraw;
    group.cost += cost / target.turns;
    plan_.cost += cost / target.turns;
    if (crowd_ == nullptr) return set(group.steps, position, steps);

    const auto [earlier, is_first] = sharing_.try_emplace(id);
    Sharing& sharing = earlier->second;
    if (is_first) {
      sharing.first = position;
      sharing.classes = add_factors(id, crowd_->shared.factors, true, [&](graph::Operand operand) {
        const bool is_changed = std::ranges::binary_search(crowd_->members, operand) ||
                                std::ranges::binary_search(crowd_->joint.changed, operand);
        return is_changed ? kChanged : kUnchanged;
      });
    }
    for (const int shared : sharing.classes) group.factors[shared].instances.repeat(position, sharing.first);
    if (steps.empty() && sharing.has_shared_steps_alone) return group.steps.repeat(position, position - 1);
    sharing.has_shared_steps_alone = steps.empty();
    steps.insert(steps.end(), shared_steps_.begin(), shared_steps_.end());
    set(group.steps, position, steps);
  }

  /// The crowd of the targets that follow, if any.
  void enter(const Crowd* crowd) {
    const Reach none;
    const Reach& shared = crowd != nullptr ? crowd->shared : none;
    crowd_ = crowd;
    dependents_.set_aside(shared);
    shared_steps_ = stored_among(shared.changed);
    shared_cost_ = total_cost(shared.factors) + total_cost(shared_steps_);
    sharing_.clear();
  }

 private:
  static constexpr double kCostOfDraw = 50;

  /// What the targets of one group in the present crowd share.
  struct Sharing {
    int first = 0;
    std::vector<int> classes;
    bool has_shared_steps_alone = false;  // of the latest
  };

  [[nodiscard]] std::vector<Vertex> stored_among(std::vector<Vertex> vertices) const {
    std::erase_if(vertices, [&](Vertex vertex) { return !graph_.is_step(vertex); });
    return vertices;
  }

  [[nodiscard]] double total_cost(const std::vector<Vertex>& nodes) const {
    double cost = 0;
    for (const Vertex node : nodes) cost += cost_of(graph_, node);
    return cost;
  }

  /// Gives the latest target of a group these factors, and returns their classes.
  template <class RoleOf>
  std::vector<int> add_factors(int id, const std::vector<Vertex>& factors, bool are_shared, const RoleOf& role_of) {
    Group& group = plan_.groups[id];
    std::map<int, std::vector<int>> instances;  // by class
    for (const Vertex factor : factors) {
      key_ = {id, are_shared ? 1 : 0, graph_.nodes[factor].form, are_shared ? kUnchanged : role_of(factor)};
      std::ranges::transform(graph_.parents(factor), std::back_inserter(key_), role_of);
      const auto [entry, is_new] = classes_.try_emplace(key_, group.factors.size());
      if (is_new) group.factors.push_back({key_[2], key_[3], {key_.begin() + 4, key_.end()}, {}});
      instances[entry->second].push_back(graph_.nodes[factor].instance);
    }
    std::vector<int> classes;
    for (const auto& [factor_class, list] : instances) {
      set(group.factors[factor_class].instances, group.targets() - 1, list);
      classes.push_back(factor_class);
    }
    return classes;
  }

  /// Statements may have one shape while their children have many, and each target would pass over the others' code.
  int group_of(const Target& target, const Reach& reach) {
    key_ = {static_cast<int>(target.method), static_cast<int>(target.family)};
    for (const Vertex member : target.members) key_.push_back(graph_.nodes[member].form);
    key_.insert(key_.end(), target.switches.begin(), target.switches.end());
    if (graph_.form(target.members[0]).is_shared()) {
      std::set<int> forms;
      for (const Vertex factor : reach.factors) forms.insert(graph_.nodes[factor].form);
      key_.push_back(graph::kNone);
      key_.insert(key_.end(), forms.begin(), forms.end());
    }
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
  const Crowd* crowd_ = nullptr;
  std::vector<Vertex> shared_steps_;
  double shared_cost_ = 0;
  std::map<int, Sharing> sharing_;  // by group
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

/// The moves that help where the updates of single nodes would stick.
void add_joint_moves(const Graph& graph, const Plan& plan, Dependents& dependents, Grouper& grouper) {
  std::vector<int> choices(graph.size());
  for (const Group& group : plan.groups) {
    if (group.method != Method::kEnumerate) continue;
    for (const Vertex node : group.members) choices[node] = graph::enumerated_support(graph, node).size();
  }
  for (const Target& target : choose_ties(graph, plan.uses, choices)) grouper.add(target);
  for (const Target& target : choose_flips(graph, plan.uses, choices, dependents)) grouper.add(target);
  for (const Target& target : choose_ridges(graph, plan.uses, choices)) grouper.add(target);
  for (const Target& target : choose_summands(graph, plan.uses, choices)) grouper.add(target);
}

}  // namespace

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

void Ranges::repeat(int target, int earlier) {
  begins.resize(target + 1);
  ends.resize(target + 1);
  begins[target] = begins[earlier];
  ends[target] = ends[earlier];
}

bool Group::is_indirect() const {
  return std::ranges::any_of(factors, [](const FactorClass& factor) {
    return factor.own == kChanged || std::ranges::count(factor.roles, kChanged) > 0;
  });
}

void plan_groups(const Graph& graph, const RunOptions& options, Dependents& dependents, Plan& plan) {
  const Sampler sampler = options.sampler == Sampler::kHamiltonian ? Sampler::kAuto : options.sampler;
  Grouper grouper(graph, dependents, plan);
  plan.crowds = find_crowds(graph, plan.uses, dependents);
  // A block proposes with the covariance of all chains, and a script's chains may stay in different modes.
  const bool joins = sampler == Sampler::kAuto && !options.is_scripted;
  for (const Target& target : choose_targets(graph, plan.uses, plan.crowds, dependents, sampler, joins))
    grouper.add(target);
  grouper.enter(nullptr);
  for (const Target& pair : choose_pairs(graph, plan.uses)) grouper.add(pair);
  if (options.sampler == Sampler::kAuto) add_joint_moves(graph, plan, dependents, grouper);
  std::vector<int> claims(graph.size(), graph::kNone);
  for (int id = 0; id < std::ssize(plan.groups); ++id) {
    Group& group = plan.groups[id];
    for (FactorClass& factor : group.factors) {
      factor.instances.begins.resize(group.targets());
      factor.instances.ends.resize(group.targets());
    }
    group.is_independent = has_independent_targets(graph, group, id, claims);
  }
}

}  // namespace manychain::plan
