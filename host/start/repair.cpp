#include "host/start/repair.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/graph/known_law.hpp"

namespace manychain::start {
namespace {

constexpr int kTriesPerNode = 40;
constexpr int kMaxIdlePasses = 40;
constexpr std::size_t kMaxIdleEvaluations = 20'000'000;

class Repairer {
 public:
  Repairer(const graph::Graph& graph, const std::vector<plan::Use>& uses, plan::Dependents& dependents,
           Proposals& proposals, State& state)
      : graph_(graph), uses_(uses), dependents_(dependents), proposals_(proposals), state_(state) {}

  void run() {
    std::vector<Vertex> violated = find_violated();
    if (violated.empty()) return;
    State plainest = state_;  // for the message: before any aimless move
    for (int idle = 0; !violated.empty();) {
      if (idle >= kMaxIdlePasses || evaluations_ > kMaxIdleEvaluations) refuse(plainest);
      const std::size_t before = violated.size();
      for (const Vertex node : suspects(violated)) improve(node, idle > 2);
      violated = find_violated();
      idle = violated.size() < before ? 0 : idle + 1;
      if (idle > 0) continue;
      evaluations_ = 0;
      plainest = state_;
    }
  }

 private:
  std::vector<Vertex> find_violated() {
    std::vector<Vertex> violated;
    for (Vertex vertex = 0; vertex < graph_.size(); ++vertex) {
      const bool is_factor = uses_[vertex] == plan::Use::kActive && graph_.is_stochastic(vertex);
      if (is_factor && state_.score(vertex).violations > 0) violated.push_back(vertex);
    }
    return violated;
  }

  /// The unknowns in those factors, nearest to the data first.
  [[nodiscard]] std::vector<Vertex> suspects(const std::vector<Vertex>& violated) const {
    std::vector<bool> involved(graph_.size());
    for (const Vertex factor : violated) involved[factor] = true;
    std::vector<Vertex> nodes;
    for (Vertex vertex = graph_.size() - 1; vertex >= 0; --vertex) {
      if (!involved[vertex]) continue;
      if (graph_.is_unknown(vertex)) nodes.push_back(vertex);
      if (graph_.is_stochastic(vertex) && !std::ranges::binary_search(violated, vertex)) continue;
      for (const graph::Operand parent : graph_.parents(vertex)) {
        if (parent >= 0) involved[parent] = true;
      }
    }
    return nodes;
  }

  /// Tries draws from the prior and ever wider steps. With `wander`, a small step that mends nothing is kept too,
  /// since some faults take two moves.
  void improve(Vertex node, bool wander) {
    const plan::Reach& reach = dependents_.reach({&node, 1});
    double best = state_.value(node);
    int violations = state_.move(node, best, reach).violations;
    for (int attempt = 0; attempt < kTriesPerNode && violations > 0; ++attempt) {
      const Law law = state_.law(node);
      const bool from_prior = attempt % 4 == 3;
      const double candidate =
          from_prior ? proposals_.draw(law) : proposals_.near(law, best, std::exp2(attempt / 5.0 - 1));
      const int now = state_.move(node, candidate, reach).violations;
      if (std::isfinite(candidate) && (now < violations || (wander && attempt == 0 && now == violations))) {
        best = now < violations ? retreat(node, candidate, best, reach) : candidate;
        violations = now;
      }
      evaluations_ += 1 + reach.factors.size() + reach.changed.size();
    }
    state_.move(node, best, reach);
  }

  /// A step that mends a fault may overshoot by orders of magnitude, so this bisects back while the density rises.
  double retreat(Vertex node, double good, double bad, const plan::Reach& reach) {
    constexpr int kBisections = 200;
    const bool discrete = graph_.form(node).distribution->is_discrete();
    Score best = state_.move(node, good, reach);
    for (int i = 0; i < kBisections && std::abs(good - bad) > (discrete ? 1 : 0.1 * std::abs(good)); ++i) {
      const double middle = discrete ? std::round((good + bad) / 2) : (good + bad) / 2;
      const Score score = state_.move(node, middle, reach);
      const bool better = score.violations <= best.violations && score.log_density >= best.log_density;
      (better ? good : bad) = middle;
      if (better) best = score;
    }
    return good;
  }

  [[noreturn]] void refuse(const State& plainest) {
    state_ = plainest;
    const std::vector<Vertex> violated = find_violated();
    const Vertex factor = violated[0];
    const Law law = state_.law(factor);
    const std::string_view verdict =
        law.log_density(state_.outcome(factor)) == kernels::kInfinity ? "has an infinite density" : "is impossible";
    text::fail(
        graph_.form(factor).relation->span,
        fmt::format("no start was found at which `{}` is possible", graph_.name(factor)),
        {.note = fmt::format(
             "at the best try, {} = {} {} under {}{}", graph_.name(factor), state_.outcome(factor), verdict,
             graph::describe(law, "NaN"),
             violated.size() > 1 ? fmt::format("; {} in all are so", text::counted(violated.size(), "node")) : ""),
         .help = "check these data against the model, or give values that fit them with --inits"});
  }

  const graph::Graph& graph_;
  const std::vector<plan::Use>& uses_;
  plan::Dependents& dependents_;
  Proposals& proposals_;
  State& state_;
  std::size_t evaluations_ = 0;  // since the last progress
};

}  // namespace

void repair(const graph::Graph& graph, const std::vector<plan::Use>& uses, plan::Dependents& dependents,
            Proposals& proposals, State& state) {
  Repairer(graph, uses, dependents, proposals, state).run();
}

}  // namespace manychain::start
