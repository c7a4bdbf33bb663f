#include "host/compiler/start/spread.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "host/compiler/start/basins.hpp"

namespace manychain::start {
namespace {

class Disperser {
 public:
  Disperser(Search& search, State& state, const Inits& inits, std::span<const Role> roles, Aim aim, int round)
      : search_(search), state_(state), inits_(inits), roles_(roles), asked_(aim), round_(round) {}

  void run() {
    std::unordered_map<Vertex, const plan::Crowd*> crowd_of;
    for (const plan::Crowd& crowd : search_.plan.crowds) {
      for (const Vertex member : crowd.members) crowd_of[member] = &crowd;
    }
    for (Vertex vertex = 0; vertex < search_.graph.size(); ++vertex) {
      if (const auto found = crowd_of.find(vertex); found != crowd_of.end()) {
        const plan::Crowd* crowd = found->second;
        if (vertex == crowd->members.back()) move(crowd->members, crowd->joint);
      } else if (search_.is_sampled(vertex)) {
        const plan::Reach& reach = search_.dependents.reach({&vertex, 1});
        move({&vertex, 1}, reach);
        // A loose tolerance would scatter the effects that start together.
        if (asked_ == Aim::kPriorDraw && roles_[vertex] == Role::kEffect)
          finds_other_mode(step_of(vertex, asked_), reach, kCostOfFarMove);
      }
    }
  }

 private:
  struct Step {
    Vertex node = 0;
    double from = 0;
    double length = 0;  // on the line, for a continuous node
  };

  Step step_of(Vertex node, Aim aim) {
    Proposals& proposals = search_.proposals;
    const Law law = state_.law(node);
    const double x = state_.read(node);
    if (search_.is_discrete(node)) return {node, x};
    const bool is_given = inits_.contains(node);
    const double y = to_line(law, x);
    double length = proposals.signed_uniform() * (is_given ? 0.5 : 2) * std::max(1.0, std::abs(y) / 8);
    if (is_given || aim == Aim::kNearby) return {node, x, length};
    // Neighbours in the graph go through the quarters at different rates, so that they meet in all combinations.
    const int quarter = (node + round_ * (1 + 2 * (node / 2 % 2))) % 4;
    const double goal = proposals.from_prior(law, aim == Aim::kPriorDraw ? std::optional(quarter) : std::nullopt);
    return {node, x, to_line(law, goal) - y + (aim == Aim::kPriorDraw ? 0 : length / 16)};
  }

  /// What a step is held back by. Unknown children follow their parent to its prior's values in their own turn.
  Score score_of(std::span<const Vertex> nodes, const plan::Reach& reach, Aim aim) {
    for (const Vertex vertex : reach.changed) state_.refresh(vertex);
    Score total = state_.score(nodes);
    if (aim != Aim::kNearby) total.log_density = 0;
    state_.score_each(reach.factors, [&](Vertex child, Score score) {
      if (aim != Aim::kNearby && search_.graph.is_unknown(child)) score.log_density *= kWeightOfUnknownChild;
      total += score;
    });
    return total;
  }

  [[nodiscard]] Aim aim_for(Vertex node) const {
    if (roles_[node] == Role::kEffect && asked_ == Aim::kPriorDraw) return Aim::kPriorCentre;
    return roles_[node] == Role::kVagueSpread ? Aim::kNearby : asked_;
  }

  /// A step is shortened until it costs each factor only a little density. That is still far wider than the posterior,
  /// but spares the coefficient of a covariate in the thousands a start at exp(1000).
  void move(std::span<const Vertex> nodes, const plan::Reach& reach) {
    const Aim aim = aim_for(nodes[0]);
    std::vector<Step> steps;
    for (const Vertex node : nodes) {
      if (!search_.is_discrete(node) || !inits_.contains(node)) steps.push_back(step_of(node, aim));
    }
    if (steps.empty()) return;
    const double cost_per_factor = aim == Aim::kNearby ? 2 : kCostOfFarMove;
    const double tolerance = cost_per_factor * (2.0 * std::ssize(nodes) + std::ssize(reach.factors));
    const double least = score_of(nodes, reach, aim).log_density - tolerance;
    const int tries = search_.is_discrete(nodes[0]) ? 2 : 24;
    double share = 1;
    for (int attempt = 0; attempt < tries; share /= ++attempt < 12 ? 4 : 64) {
      for (const auto& [node, from, length] : steps) {
        state_.set(node, from);
        const Law law = state_.law(node);
        state_.set(node, search_.is_discrete(node) ? search_.proposals.draw(law)
                                                   : from_line(law, to_line(law, from) + share * length));
      }
      const Score score = score_of(nodes, reach, aim);
      if (score.violations == 0 && score.log_density >= least) return;
      if (attempt == 0 && aim == Aim::kPriorDraw && nodes.size() == 1 && finds_other_mode(steps[0], reach, tolerance))
        return;
    }
    for (const Step& step : steps) state_.set(step.node, step.from);
    for (const Vertex vertex : reach.changed) state_.refresh(vertex);
  }

  bool finds_other_mode(const Step& step, const plan::Reach& reach, double tolerance) {
    if (search_.is_discrete(step.node) || inits_.contains(step.node)) return false;
    state_.set(step.node, step.from);
    return cross_valley(state_, step.node, reach, step.length, tolerance);
  }

  static constexpr double kCostOfFarMove = 8;
  static constexpr double kWeightOfUnknownChild = 0.1;

  Search& search_;
  State& state_;
  const Inits& inits_;
  std::span<const Role> roles_;
  Aim asked_;
  int round_;
};

/// Evenly spread ones, if there are more.
std::vector<Vertex> some_of(const std::vector<Vertex>& all, std::size_t most) {
  std::vector<Vertex> chosen(std::min(all.size(), most));
  for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i] = all[(2 * i + 1) * all.size() / (2 * chosen.size())];
  return chosen;
}

/// Steps of all lengths on the line, and the responses and covariates of some children.
std::vector<double> values_to_try(Search& search, State& state, Vertex node, const std::vector<Vertex>& children) {
  constexpr std::size_t kMostFromData = 24;
  std::vector<double> values;
  for (const Vertex child : some_of(children, 8)) {
    const graph::Form& form = search.graph.form(child);
    for (int column = 0; column < form.constant_columns && values.size() < kMostFromData; ++column)
      values.push_back(form.constant(search.graph.nodes[child].instance, column));
    if (search.graph.is_unknown(child)) values.push_back(state.read(child));
  }
  const Law law = state.law(node);
  for (double& x : values) x = search.proposals.nudged(law, x);
  const double y = to_line(law, state.read(node));
  const bool is_linear = from_line(law, 100) == 100;
  const double unit = 1.5 + search.proposals.signed_uniform() / 2;
  for (int i = 0; i < 12; ++i) {
    const double step = unit * (is_linear ? std::pow(4.0, i - 1) : 0.5 * (i + 1) * (1 + i / 4.0));
    values.insert(values.end(), {from_line(law, y - step), from_line(law, y + step)});
  }
  return values;
}

/// Returns the evaluations that it took.
std::size_t fit_node(Search& search, State& state, Vertex node) {
  const plan::Reach& reach = search.dependents.reach({&node, 1});
  const plan::Reach sample{reach.changed, some_of(reach.factors, 128)};
  const double weight = static_cast<double>(reach.factors.size()) / static_cast<double>(sample.factors.size());
  const auto merit = [&](double x) {
    state.change(node, x, sample);
    const Law law = state.law(node);
    const double y = to_line(law, x);
    const double log_jacobian =
        from_line(law, 100) == 100 ? 0 : std::log(from_line(law, y + 0.5) - from_line(law, y - 0.5));
    const Score prior = state.score(node);
    const Score children = prior.violations == 0 ? state.score(sample.factors) : prior;
    return children.violations > 0 ? -kernels::kInfinity
                                   : prior.log_density + log_jacobian + weight * children.log_density;
  };
  const double old = state.read(node);
  const std::vector<double> values = values_to_try(search, state, node, reach.factors);
  std::pair best{merit(old), old};
  for (const double x : values) {
    if (const double own = merit(x); own > best.first) best = {own, x};
  }
  if (state.move(node, best.second, reach).violations > 0) state.change(node, old, reach);
  return values.size() * (1 + sample.factors.size() + sample.changed.size()) + reach.factors.size();
}

}  // namespace

void disperse(Search& search, State& state, const Inits& inits, std::span<const Role> roles, Aim aim, int round) {
  Disperser(search, state, inits, roles, aim, round).run();
}

void fit_to_data(Search& search, State& state, const Inits& inits, bool scales_only) {
  constexpr std::size_t kMostNodes = 64;
  constexpr std::size_t kMostEvaluations = 2'000'000;
  std::vector<std::pair<std::size_t, Vertex>> by_children;
  for (const plan::Group& group : search.plan.groups) {
    for (int target = 0; target < group.targets() && !group.is_paired(); ++target) {
      std::size_t children = 0;
      for (const plan::FactorClass& factors : group.factors)
        children += factors.own == plan::kUnchanged ? factors.instances.of(target).size() : 0;
      for (const Vertex node : group.members_of(target)) {
        const auto is_scale = [&] { return state.law(node).lower().value_or(-1) >= 0; };
        if (children > 0 && !search.is_discrete(node) && !inits.contains(node) && (!scales_only || is_scale()))
          by_children.emplace_back(children, node);
      }
    }
  }
  std::ranges::stable_sort(by_children, std::greater{}, &std::pair<std::size_t, Vertex>::first);
  std::vector<std::pair<double, Vertex>> order;
  for (std::size_t i = 0; i < std::min(kMostNodes, by_children.size()); ++i)
    order.emplace_back(search.proposals.signed_uniform(), by_children[i].second);
  std::ranges::sort(order);
  std::size_t evaluations = 0;
  for (const auto& [key, node] : order) {
    if (evaluations < kMostEvaluations) evaluations += fit_node(search, state, node);
  }
}

}  // namespace manychain::start
