#include "host/compiler/plan/hmc.hpp"

#include <algorithm>

#include "host/compiler/plan/cost.hpp"
#include "host/compiler/plan/plan.hpp"

namespace manychain::plan {
namespace {

using marginalise::Fate;
using Part = Hmc::Part;

template <class Visit>
void for_each_factor(const Graph& graph, const Group& group, int target, const Visit& visit) {
  for (const FactorClass& factors : group.factors) {
    for (const int instance : factors.instances.of(target)) visit(graph.forms[factors.form].vertices[instance]);
  }
}

/// By vertex: whether it is a latent whole number, or a stored node or list that depends on one.
std::vector<bool> find_discrete(const Graph& graph) {
  std::vector<bool> discrete(graph.size());
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    discrete[vertex] = graph.is_stochastic(vertex)
                           ? graph.is_unknown(vertex) && graph.form(vertex).distribution->is_discrete()
                           : graph.has_marked_parent(vertex, discrete);
  }
  return discrete;
}

class HmcPlanner {
 public:
  HmcPlanner(const Graph& graph, const Plan& plan, Dependents& dependents)
      : graph_(graph),
        plan_(plan),
        marginal_(*plan.marginal),
        dependents_(dependents),
        discrete_(find_discrete(graph)),
        summed_(marginal_.is_replaced) {
    summed_.resize(graph.size());
    for (const Vertex term : marginal_.circuit.terms) summed_[term] = true;
    claimed_ = summed_;
    for (const marginalise::Field* field : {&marginal_.integral, &marginal_.preconditioner}) {
      for (const Vertex factor : field->factors) claimed_[factor] = true;
    }
  }

  std::optional<Hmc> plan() {
    for (const Group& group : plan_.groups)
      hmc_.parts.push_back(is_marginal(group) ? Part::kMarginal : try_to_sum(group) ? Part::kSummed : Part::kApart);
    std::vector<std::pair<std::size_t, Vertex>> by_reach;
    for (std::size_t id = 0; id < plan_.groups.size(); ++id) {
      const Group& group = plan_.groups[id];
      if (hmc_.parts[id] != Part::kApart || !can_move(group)) continue;
      hmc_.parts[id] = Part::kMoved;
      for (int target = 0; target < group.targets(); ++target) {
        std::size_t factors = 0;
        for (const FactorClass& each : group.factors) factors += each.instances.of(target).size();
        for (const Vertex member : group.members_of(target)) {
          if (!is_in_field(member)) by_reach.emplace_back(factors, member);
        }
      }
    }
    std::ranges::stable_sort(by_reach, std::greater{}, &std::pair<std::size_t, Vertex>::first);
    const std::size_t first_in_field = by_reach.size();
    by_reach.resize(first_in_field + marginal_.preconditioner.size());
    for (const marginalise::Field::Node& node : marginal_.preconditioner.nodes)
      by_reach[first_in_field + marginal_.preconditioner.coordinate(node)].second = node.vertex;
    if (by_reach.empty()) return std::nullopt;
    for (const auto& [factors, member] : by_reach) hmc_.members.push_back(member);
    hmc_.preconditioned = marginal_.preconditioner.size();
    hmc_.stand_ins = static_cast<int>(marginal_.preconditioner.stand_ins.size());
    hmc_.integrable = marginal_.integral.size();
    for (const marginalise::Field::Node& node : marginal_.integral.nodes) hmc_.members.push_back(node.vertex);
    trace();
    for (const graph::Form& form : graph_.forms) hmc_.recentred.push_back(can_recentre(form));
    constexpr std::size_t kProminentRatio = 3;
    const std::size_t usual = by_reach[by_reach.size() / 2].first;
    choose_heads(
        std::ranges::count_if(by_reach, [&](const auto& entry) { return entry.first > kProminentRatio * usual; }));
    return std::move(hmc_);
  }

 private:
  [[nodiscard]] Fate fate_of(Vertex vertex) const {
    return vertex < std::ssize(marginal_.fates) ? marginal_.fates[vertex] : Fate::kUnseen;
  }

  [[nodiscard]] bool is_in_field(Vertex vertex) const {
    return fate_of(vertex) == Fate::kIntegrated || fate_of(vertex) == Fate::kPreconditioned;
  }

  /// An extra move is there for the sake of its discrete members.
  [[nodiscard]] bool is_marginal(const Group& group) const {
    const auto is_summed = [&](Vertex node) { return is_summed_out(fate_of(node)); };
    return std::ranges::any_of(group.members, is_summed) && std::ranges::all_of(group.members, [&](Vertex node) {
             return is_summed(node) || (group.is_extra() && !discrete_[node]);
           });
  }

  /// Its targets must be independent given the rest. A node that is tied to another discrete one gains little.
  bool try_to_sum(const Group& group) {
    const bool suits =
        group.method == Method::kEnumerate || (group.method == Method::kCensored && group.factors.size() == 2);
    if (!suits || group.is_indirect() || plan_.scan == Scan::kRandom) return false;
    std::vector<Vertex> claimed;
    bool is_free = true;
    for (int target = 0; target < group.targets() && is_free; ++target) {
      const Vertex node = group.members[target];
      const auto is_another = [&](graph::Operand other) { return other >= 0 && other != node && discrete_[other]; };
      for_each_factor(graph_, group, target, [&](Vertex factor) {
        is_free = is_free && (factor == node || !has_moving_bounds(factor)) && !claimed_[factor] &&
                  !is_another(factor) && std::ranges::none_of(graph_.parents(factor), is_another);
        if (!is_free) return;
        claimed_[factor] = true;
        claimed.push_back(factor);
      });
    }
    for (const Vertex factor : claimed) claimed_[factor] = summed_[factor] = is_free;
    return is_free;
  }

  /// The map from a member's coordinate to its value may not depend on a node that is summed out. This function and the
  /// next see to that.
  [[nodiscard]] bool has_moving_bounds(Vertex child) const {
    return graph_.is_unknown(child) && graph_.form(child).has_free_ends();
  }

  [[nodiscard]] bool can_recentre(const graph::Form& form) const {
    return form.distribution != nullptr && form.distribution->prior_family == catalog::Family::kNormal &&
           !form.is_truncated() &&
           std::ranges::any_of(form.operands,
                               [&](graph::Operand operand) { return operand >= 0 && hmc_.moves[operand]; }) &&
           std::ranges::none_of(form.vertices, [&](Vertex vertex) { return summed_[vertex]; });
  }

  /// A trajectory knows nothing of the walls that an observed function puts up.
  [[nodiscard]] bool can_move(const Group& group) const {
    if (discrete_[group.members[0]] || group.is_extra()) return false;
    return std::ranges::none_of(group.factors, [&](const FactorClass& factors) {
      const graph::Form& form = graph_.forms[factors.form];
      return form.distribution->observable && std::ranges::any_of(factors.instances.entries, [&](int instance) {
               const Vertex wall = form.vertices[instance];
               return !summed_[wall] || (!marginal_.is_empty() && marginal_.is_replaced[wall]);
             });
    });
  }

  /// Finds the factors and steps of a gradient, and its cost.
  void trace() {
    // In evaluations of each.
    constexpr double kCostOfFactor = 1.5;
    constexpr double kCostOfTerm = 2.5;
    constexpr double kCostOfSummed = 6;
    constexpr double kCostOfField = 3;
    std::vector<Vertex> sources = hmc_.members;
    hmc_.factors = sources;
    // What the marginal has added is computed in each step, since no other update keeps it current.
    const std::vector<Use> uses = marginal_.is_empty() ? std::vector<Use>{} : uses_in_marginal(plan_);
    for (Vertex vertex = 0; vertex < std::ssize(uses); ++vertex) {
      if (plan_.uses[vertex] == Use::kAdded && uses[vertex] == Use::kActive && !graph_.is_stochastic(vertex))
        sources.push_back(vertex);
    }
    hmc_.moves.resize(graph_.size());
    for (const Vertex source : sources) hmc_.moves[source] = true;
    const Reach& reach = dependents_.reach(sources);
    std::ranges::copy_if(reach.factors, std::back_inserter(hmc_.factors), [&](Vertex v) { return !hmc_.moves[v]; });
    for (const Vertex vertex : hmc_.factors) {
      const bool is_term = plan_.uses[vertex] == Use::kAdded;
      hmc_.cost += (is_term ? kCostOfTerm : summed_[vertex] ? kCostOfSummed : kCostOfFactor) * cost_of(graph_, vertex);
    }
    hmc_.cost += kCostPerWork * (marginal_.circuit.forward_work() + marginal_.circuit.backward_work() +
                                 kCostOfField * (marginal_.integral.work() + marginal_.preconditioner.work()));
    std::erase_if(hmc_.factors, [&](Vertex factor) { return summed_[factor]; });
    for (const Vertex vertex : reach.changed) hmc_.moves[vertex] = true;
    order_steps();
  }

  /// Sorting by depth and then by form gives long runs of one form, each of which is a tight loop.
  void order_steps() {
    std::vector<int>& depths = hmc_.depths;
    depths.resize(graph_.size());
    std::vector<bool> is_late(graph_.size());
    for (Vertex vertex = 0; vertex < graph_.size(); ++vertex) {
      is_late[vertex] = is_in_field(vertex);
      if (!hmc_.moves[vertex] || fate_of(vertex) == Fate::kPreconditioned) continue;
      for (const graph::Operand parent : graph_.parents(vertex)) {
        if (parent < 0 || !hmc_.moves[parent]) continue;
        depths[vertex] = std::max(depths[vertex], depths[parent] + 1);
        is_late[vertex] = is_late[vertex] || is_late[parent];
      }
      if (!graph_.is_step(vertex)) continue;
      (is_late[vertex] ? hmc_.late_steps : hmc_.steps).push_back(vertex);
      hmc_.cost += 2 * cost_of(graph_, vertex);
    }
    for (std::vector<Vertex>* steps : {&hmc_.steps, &hmc_.late_steps})
      std::ranges::stable_sort(*steps, {}, [&](Vertex v) { return std::pair(depths[v], graph_.nodes[v].form); });
  }

  /// All members where their covariance is cheap beside a gradient, and otherwise those with unusually many children.
  void choose_heads(std::ptrdiff_t prominent) {
    constexpr double kAlwaysDense = 16;
    constexpr double kMostHeads = 128;
    constexpr double kMostCells = 1 << 18;
    constexpr double kCostOfCoordinate = 15;
    const auto size = static_cast<double>(std::ssize(hmc_.members) - hmc_.integrable);
    const bool dense = size <= kAlwaysDense || (size <= kMostHeads && size * size <= hmc_.cost);
    const double affordable = std::min({kMostHeads, kMostCells / size, hmc_.cost / size / 3});
    hmc_.heads = static_cast<int>(dense ? size : std::min(static_cast<double>(prominent), affordable));
    hmc_.cost += size * (kCostOfCoordinate + hmc_.heads);
  }

  const Graph& graph_;
  const Plan& plan_;
  const marginalise::Marginal& marginal_;
  Dependents& dependents_;
  std::vector<bool> discrete_;
  std::vector<bool> summed_;   // by vertex: whether it is a factor of a summed node
  std::vector<bool> claimed_;  // or else of a field
  Hmc hmc_;
};

}  // namespace

std::vector<Use> uses_in_marginal(const Plan& plan) {
  const marginalise::Marginal& marginal = *plan.marginal;
  std::vector<Vertex> read = marginal.circuit.terms;
  for (Vertex vertex = 0; vertex < std::ssize(marginal.is_replaced); ++vertex) {
    if (plan.uses[vertex] == Use::kActive && marginal.graph.is_stochastic(vertex) && !marginal.is_replaced[vertex])
      read.push_back(vertex);
  }
  std::vector<Use> uses(marginal.graph.size(), Use::kUnused);
  for (const Vertex factor : read) uses[factor] = Use::kActive;
  for (const marginalise::Field* field : {&marginal.integral, &marginal.preconditioner})
    std::ranges::copy(field->inputs(), std::back_inserter(read));
  for (const Vertex stored : marginalise::stored_ancestors(marginal.graph, read)) uses[stored] = Use::kActive;
  return uses;
}

std::optional<Hmc> plan_hmc(const Graph& graph, const Plan& plan, Dependents& dependents) {
  return HmcPlanner(graph, plan, dependents).plan();
}

}  // namespace manychain::plan
