#include "host/compiler/start/spread.hpp"

#include <algorithm>
#include <cmath>

#include "host/compiler/start/basins.hpp"
#include "host/compiler/start/subsets.hpp"

namespace manychain::start {
namespace {

class Disperser {
 public:
  Disperser(Search& search, State& state, const Inits& inits, std::span<const Role> roles, Aim aim, int round)
      : search_(search),
        state_(state),
        inits_(inits),
        roles_(roles),
        asked_(aim),
        round_(round),
        known_(search.subsamples ? 0 : search.graph.size(), kernels::kNaN) {}

  double run() {
    const auto crowd_of = plan::crowds_by_member(search_.plan.crowds);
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
    return tolerated_;
  }

 private:
  struct Step {
    Vertex node = 0;
    double from = 0;
    double length = 0;  // on the line, for a continuous node
  };

  Step step_of(Vertex node, Aim aim) {
    Proposals& proposals = search_.proposals;
    const double x = state_.read(node);
    if (search_.is_discrete(node)) return {node, x};
    const Law& law = state_.passing_factor(node).first;
    const bool is_given = inits_.contains(node);
    const double y = to_line(law, x);
    double length = proposals.signed_uniform() * (is_given ? 0.5 : 2) * std::max(1.0, std::abs(y) / 8);
    if (is_given || aim == Aim::kNearby) return {node, x, length};
    if (law.distribution->is_flat()) return {node, x, kReachOfFlatPrior * length};
    // Neighbours in the graph go through the quarters at different rates, so that they meet in all combinations.
    const int quarter = (node + round_ * (1 + 2 * (node / 2 % 2))) % 4;
    const double goal = proposals.from_prior(law, aim == Aim::kPriorDraw ? std::optional(quarter) : std::nullopt);
    return {node, x, to_line(law, goal) - y + (aim == Aim::kPriorDraw ? 0 : length / 16)};
  }

  /// The factors that a move is judged by, each of which stands for `weight` of them.
  struct Subsample {
    const plan::Reach& reach;
    double weight = 1;
  };

  /// Few for each of many unknowns, so that all take about as long as one pass over the model.
  Subsample subsample_for(Vertex node, const plan::Reach& reach) {
    constexpr std::size_t kFewest = 8;
    constexpr std::size_t kMost = 1024;
    const std::size_t size = std::clamp(reach.factors.size() / 8, kFewest, kMost);
    if (!search_.subsamples || search_.is_discrete(node) || reach.factors.size() <= size) return {reach};
    subset_ = std::move(stages_of(search_.graph, reach, size, size)[0]);
    return {subset_, static_cast<double>(reach.factors.size()) / static_cast<double>(size)};
  }

  /// Unknown children follow their parent to its prior's values in their own turn.
  [[nodiscard]] double weight_of(Vertex child, const Subsample& subsample, Aim aim) const {
    return aim != Aim::kNearby && search_.graph.is_unknown(child) ? subsample.weight * kWeightOfUnknownChild
                                                                  : subsample.weight;
  }

  double known_log_density(Vertex factor) {
    if (known_.empty()) return state_.score(factor).log_density;
    if (std::isnan(known_[factor])) known_[factor] = state_.score(factor).log_density;
    return known_[factor];
  }

  /// What a step is held back by, before any is taken. It leaves the children's log densities in `scores_`.
  double log_density_now(std::span<const Vertex> nodes, const Subsample& subsample, Aim aim) {
    double total = 0;
    for (const Vertex node : nodes) total += aim == Aim::kNearby ? known_log_density(node) : 0;
    scores_.clear();
    state_.prefetch(subsample.reach.factors);
    for (const Vertex child : subsample.reach.factors)
      total += weight_of(child, subsample, aim) * scores_.emplace_back(known_log_density(child));
    return total;
  }

  /// Whether that is at least `least` after a step, which then counts as taken.
  bool is_tolerated(std::span<const Vertex> nodes, const Subsample& subsample, Aim aim, double least, double ceiling) {
    state_.refresh_all(subsample.reach.changed);
    const Score own = state_.score(nodes);
    if (own.violations > 0) return false;
    double total = aim == Aim::kNearby ? own.log_density : 0;
    const std::vector<Vertex>& children = subsample.reach.factors;
    for (std::size_t i = 0; i < children.size(); ++i) {
      if (total + subsample.weight * static_cast<double>(children.size() - i) * ceiling < least) return false;
      const Score score = state_.score(children[i]);
      if (score.violations > 0) return false;
      scores_[i] = score.log_density;
      total += weight_of(children[i], subsample, aim) * score.log_density;
    }
    if (!(total >= least)) return false;
    if (known_.empty()) return true;
    for (const Vertex node : nodes) known_[node] = nodes.size() == 1 ? own.log_density : kernels::kNaN;
    for (std::size_t i = 0; i < children.size(); ++i) known_[children[i]] = scores_[i];
    return true;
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
    const double cost_per_factor = aim == Aim::kNearby ? kCostOfNearMove : kCostOfFarMove;
    const double tolerance = cost_per_factor * (2.0 * std::ssize(nodes) + std::ssize(reach.factors));
    tolerated_ += tolerance;
    const Subsample subsample = subsample_for(nodes[0], reach);
    const double least = log_density_now(nodes, subsample, aim) - tolerance;
    const double ceiling = ceiling_over(scores_);
    const int tries = search_.is_discrete(nodes[0]) ? kDiscreteTries : kContinuousTries;
    double share = 1;
    for (int attempt = 0; attempt < tries;
         share /= ++attempt < kContinuousTries / 2 ? kGentleShortening : kSharpShortening) {
      for (const Step& step : steps) {
        state_.set(step.node, step.from);
        const Law& law = state_.passing_factor(step.node).first;
        const auto stepped = [&](const Line& line) {
          return line.value(line.coordinate(step.from) + share * step.length);
        };
        state_.set(step.node, search_.is_discrete(step.node) ? search_.proposals.draw(law) : stepped(Line(law)));
      }
      if (is_tolerated(nodes, subsample, aim, least, ceiling)) {
        if (subsample.weight > 1) state_.refresh_all(reach.changed);
        return;
      }
      if (attempt == 0 && aim == Aim::kPriorDraw && nodes.size() == 1 && finds_other_mode(steps[0], reach, tolerance))
        return;
    }
    for (const Step& step : steps) state_.set(step.node, step.from);
    state_.refresh_all(reach.changed);
  }

  bool finds_other_mode(const Step& step, const plan::Reach& reach, double tolerance) {
    if (search_.is_discrete(step.node) || inits_.contains(step.node)) return false;
    const auto crosses = [&](const Subsample& subsample, double most) {
      state_.set(step.node, step.from);
      return cross_valley(state_, step.node, subsample.reach, subsample.weight, step.length, most);
    };
    // A part of the factors can show that there is no other peak, but not how high one is.
    const Subsample subsample = subsample_for(step.node, reach);
    if ((subsample.weight > 1 && !crosses(subsample, kernels::kInfinity)) || !crosses({reach}, tolerance)) return false;
    if (known_.empty()) return true;
    known_[step.node] = kernels::kNaN;
    for (const Vertex child : reach.factors) known_[child] = kernels::kNaN;
    return true;
  }

  static constexpr double kReachOfFlatPrior = 4;  // times a step nearby
  static constexpr double kCostOfNearMove = 2;    // these two in log density, for each factor
  static constexpr double kCostOfFarMove = 8;
  static constexpr int kDiscreteTries = 2;
  static constexpr int kContinuousTries = 24;
  static constexpr double kGentleShortening = 4;
  static constexpr double kSharpShortening = 64;
  static constexpr double kWeightOfUnknownChild = 0.1;

  Search& search_;
  State& state_;
  const Inits& inits_;
  std::span<const Role> roles_;
  Aim asked_;
  int round_;
  std::vector<double> known_;  // by vertex: a factor's present log density, or NaN. None are kept with subsamples
  std::vector<double> scores_;
  plan::Reach subset_;
  double tolerated_ = 0;
};

}  // namespace

double disperse(Search& search, State& state, const Inits& inits, std::span<const Role> roles, Aim aim, int round) {
  return Disperser(search, state, inits, roles, aim, round).run();
}

}  // namespace manychain::start
