#include "host/compiler/start/repair.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/compiler/graph/known_law.hpp"
#include "host/compiler/start/backtrack.hpp"

namespace manychain::start {
namespace {

constexpr int kTriesPerNode = 40;
constexpr int kIdlePassesBeforeWandering = 2;
constexpr double kLeastProgress = 1.01;  // as a ratio of gaps, since creeping is none
constexpr std::int64_t kEvaluationsPerIdlePass = 500'000;

class Repairer {
 public:
  Repairer(Search& search, State& state)
      : search_(search),
        graph_(search.graph),
        uses_(search.plan.uses),
        dependents_(search.dependents),
        proposals_(search.proposals),
        state_(state) {}

  void run(int patience) {
    Score best = survey();
    if (best.violations == 0) return;
    State plainest = state_;  // for the message: before any aimless move
    Backtracker backtracker(search_);
    for (int idle = 0; !violated_.empty();) {
      if (idle >= patience || evaluations_ > patience * kEvaluationsPerIdlePass) refuse(plainest);
      mend_each(backtracker);
      for (const Vertex node : suspects()) improve(node, idle > kIdlePassesBeforeWandering);
      Score now = survey();
      now.gap *= kLeastProgress;
      idle = now.improves_on(best) ? 0 : idle + 1;
      if (idle > 0) continue;
      if (now.violations < best.violations) plainest = state_;
      best = now;
      best.gap /= kLeastProgress;
      evaluations_ = 0;
    }
  }

 private:
  Score survey() {
    Score total;
    violated_.clear();
    for (Vertex vertex = 0; vertex < graph_.size(); ++vertex) {
      if (uses_[vertex] != plan::Use::kActive || !graph_.is_stochastic(vertex)) continue;
      const Score score = state_.score(vertex);
      if (score.violations > 0) violated_.push_back(vertex);
      total += score;
    }
    return total;
  }

  void mend_each(Backtracker& backtracker) {
    std::int64_t wasted = 0;
    for (const Vertex factor : violated_) {
      const std::int64_t before = backtracker.effort();
      if (!backtracker.mend(state_, factor)) wasted += backtracker.effort() - before;
      if (wasted > kEvaluationsPerIdlePass / 4) break;
    }
    evaluations_ += wasted;
    survey();
  }

  /// The unknowns in the violated factors, nearest to the data first.
  [[nodiscard]] std::vector<Vertex> suspects() const {
    std::vector<bool> involved(graph_.size());
    for (const Vertex factor : violated_) involved[factor] = true;
    std::vector<Vertex> nodes;
    for (Vertex vertex = graph_.size() - 1; vertex >= 0; --vertex) {
      if (!involved[vertex]) continue;
      if (graph_.is_unknown(vertex)) nodes.push_back(vertex);
      if (graph_.is_stochastic(vertex) && !std::ranges::binary_search(violated_, vertex)) continue;
      for (const graph::Operand parent : graph_.parents(vertex)) {
        if (parent >= 0) involved[parent] = true;
      }
    }
    return nodes;
  }

  /// Tries draws from the prior, and steps from tiny to huge. With `wander`, a step that mends nothing is kept too,
  /// since some faults take two moves.
  void improve(Vertex node, bool wander) {
    const plan::Reach& reach = dependents_.reach({&node, 1});
    const std::optional<graph::WholeRange> support = graph::finite_support(graph_, node);
    double best = state_.read(node);
    Score best_score = state_.move(node, best, reach);
    for (int attempt = 0; attempt < kTriesPerNode && best_score.violations > 0; ++attempt) {
      const double candidate = propose(state_.law(node), best, support, attempt);
      if (!std::isfinite(candidate) || candidate == best) continue;
      const Score score = state_.move(node, candidate, reach);
      const bool aimless = wander && attempt == 0 && score.violations == best_score.violations;
      if (aimless || score.improves_on(best_score)) {
        best = aimless ? candidate : retreat(node, candidate, best, reach);
        best_score = state_.move(node, best, reach);
        if (aimless && support) break;
      }
      evaluations_ += 1 + std::ssize(reach.factors) + std::ssize(reach.changed);
    }
    state_.move(node, best, reach);
  }

  double propose(const Law& law, double x, const std::optional<graph::WholeRange>& support, int attempt) {
    if (attempt % 4 == 3) return proposals_.draw(law);
    if (support && attempt % 4 != 2) {
      return support->first + std::floor(proposals_.uniform() * support->size());
    }
    const double candidate = proposals_.near(law, x, std::exp2(attempt % 4 == 1 ? -attempt / 3.0 : attempt / 5.0 - 1));
    if (support) return std::clamp<double>(candidate, support->first, support->last);
    return law.distribution->is_discrete() ? std::max(candidate, 0.0) : candidate;
  }

  /// A step that mends a fault may overshoot by orders of magnitude, so this bisects back while the density rises.
  double retreat(Vertex node, double good, double bad, const plan::Reach& reach) {
    constexpr int kBisections = 200;
    const bool discrete = graph_.form(node).distribution->is_discrete();
    Score best = state_.move(node, good, reach);
    for (int i = 0; i < kBisections && std::abs(good - bad) > (discrete ? 1 : 0.1 * std::abs(good)); ++i) {
      const double middle = discrete ? std::round((good + bad) / 2) : (good + bad) / 2;
      const Score score = state_.move(node, middle, reach);
      const bool better = !best.improves_on(score) && score.log_density >= best.log_density;
      (better ? good : bad) = middle;
      if (better) best = score;
    }
    return good;
  }

  [[noreturn]] void refuse(const State& plainest) {
    state_ = plainest;
    survey();
    const Vertex factor = violated_[0];
    const auto [law, x] = state_.factor(factor);
    const bugs::Relation& relation = graph_.relation(factor);
    const std::string_view verdict =
        law.log_density(x) == kernels::kInfinity ? "has an infinite density" : "is impossible";
    std::string note = graph_.form(factor).part
                           ? fmt::format("at the best try, `{}` rules it out or has parameters that are not allowed",
                                         relation.value.span.text())
                           : fmt::format("at the best try, {} = {} {} under {}", graph_.name(factor), x, verdict,
                                         graph::describe(law, "NaN"));
    if (graph_.form(factor).eliminated && !relation.is_constraint && law.distribution != &catalog::potential())
      note += ", and that value follows from an observed sum";
    if (violated_.size() > 1) note += fmt::format("; {} in all are so", text::counted(violated_.size(), "node"));
    text::fail(relation.span, fmt::format("no start was found at which `{}` is possible", graph_.name(factor)),
               {.note = note, .help = "check these data against the model, or give values that fit them with --inits"});
  }

  Search& search_;
  const graph::Graph& graph_;
  const std::vector<plan::Use>& uses_;
  plan::Dependents& dependents_;
  Proposals& proposals_;
  State& state_;
  std::vector<Vertex> violated_;
  std::int64_t evaluations_ = 0;  // since the last progress
};

}  // namespace

void repair(Search& search, State& state, int patience) { Repairer(search, state).run(patience); }

}  // namespace manychain::start
