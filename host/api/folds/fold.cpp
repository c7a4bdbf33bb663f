#include "host/api/folds/fold.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "host/compiler/plan/dependents.hpp"
#include "host/compiler/propriety/propriety.hpp"
#include "manychain/errors.hpp"

namespace manychain::folds {
namespace {

/// No vertex reads a factor, so each can become a list that nothing uses, and all others keep their numbers.
void remove_factors(graph::Graph& graph, const std::vector<graph::Vertex>& factors) {
  graph.constants.push_back(0);
  for (const graph::Vertex factor : factors) {
    std::erase_if(graph.remainders_with_poles,
                  [&](const auto& pole) { return std::ranges::count(graph.parents(factor), pole.first) > 0; });
    graph.nodes[factor] = {graph::kNone, static_cast<int>(graph.lists.size()), {}};
    graph.lists.insert(graph.lists.end(), {1, ~static_cast<int>(graph.constants.size() - 1)});
  }
  for (const graph::Form& old : std::exchange(graph.forms, {})) {
    graph::Form form{old, {}, {}, {}, {}};
    for (int i = 0; i < std::ssize(old.vertices); ++i) {
      graph::Node& node = graph.nodes[old.vertices[i]];
      if (node.form == graph::kNone) continue;
      node.form = static_cast<int>(graph.forms.size());
      node.instance = static_cast<int>(form.vertices.size());
      if (old.is_shared() || form.relations.empty()) form.relations.push_back(&old.relation(i));
      form.vertices.push_back(old.vertices[i]);
      for (int column = 0; column < old.constant_columns; ++column) form.constants.push_back(old.constant(i, column));
      std::ranges::copy(old.operands_of(i), std::back_inserter(form.operands));
    }
    if (!form.vertices.empty()) graph.forms.push_back(std::move(form));
  }
}

api::Problem problem_without(const api::Problem& whole, const std::vector<Target>& targets) {
  api::Problem problem;
  problem.graph = whole.graph;
  problem.inits = whole.inits;
  problem.data_digest = whole.data_digest;
  std::vector<graph::Vertex> factors;
  for (const Target& target : targets) {
    for (const std::size_t id : target) {
      const Plan::Observation& observation = whole.refits->observations[id];
      std::ranges::copy(observation.factors, std::back_inserter(factors));
      problem.extras.held_out.push_back(observation.likelihood);
      problem.data_digest += fmt::format(" {}", id);
    }
  }
  remove_factors(problem.graph, factors);
  propriety::require_observed_descendants(problem.graph);
  // What the remaining data do not inform may now have a vague prior's tails, and is no concern of the verdict.
  const std::vector<plan::Use> uses = plan::find_uses(problem.graph, {});
  std::ranges::copy_if(whole.monitors, std::back_inserter(problem.monitors), [&](const graph::Monitor& monitor) {
    return monitor.kind == graph::Monitor::Kind::kVertex && uses[monitor.vertex] == plan::Use::kActive;
  });
  if (problem.monitors.empty()) problem.monitors.push_back({"deviance", graph::Monitor::Kind::kDeviance});
  return problem;
}

void take_draws(const api::Session& session, const std::vector<Target>& targets, std::vector<MeanLikelihood>& means) {
  const run::Ensemble& chains = session.runner().chains();
  const int places = chains.filled_places();
  auto quantity = static_cast<int>(session.job().names.size());
  for (std::size_t i = 0; i < targets.size() && places > 0; ++i) {
    std::vector<double> joint = chains.kept(quantity++, places);
    for (std::size_t k = 1; k < targets[i].size(); ++k)
      std::ranges::transform(joint, chains.kept(quantity++, places), joint.begin(), std::plus{});
    means[i].add(joint, chains.shape().chains);
  }
}

/// The posterior's ESS says little of a likelihood that few draws make large, so the chains go on until each is known.
FoldFit predict(api::Session& session, const std::vector<Target>& targets, const RunOptions& options) {
  constexpr std::int64_t kMostTimesAsLong = 64;
  constexpr double kEnoughEss = 100;
  constexpr double kLargestError = 0.1;
  constexpr double kErrorAtUnitEss = 3;
  const Summary summary = session.finish();
  std::vector<MeanLikelihood> means(targets.size());
  take_draws(session, targets, means);
  const double tolerance = std::min(kLargestError, kErrorAtUnitEss / std::sqrt(options.ess));
  const auto is_rough = [&](const MeanLikelihood& mean) {
    const Density density = mean.density();
    return mean.is_finite() && !(density.ess >= kEnoughEss && density.mcse() <= tolerance);
  };
  run::Runner& runner = session.runner();
  const std::int64_t most = options.draws || !summary.converged ? 0 : kMostTimesAsLong * summary.draws;
  for (std::int64_t done = summary.draws; done < most && std::ranges::any_of(means, is_rough);) {
    const std::int64_t sweeps = std::min<std::int64_t>({done, most - done, runner.chains().shape().kept_places});
    runner.bring_up_to_date();
    runner.forget_draws();
    if (!runner.advance(sweeps, 1)) break;
    take_draws(session, targets, means);
    done += sweeps;
  }
  FoldFit fit{.problems = summary.problems};
  for (const MeanLikelihood& mean : means) fit.densities.push_back(mean.density());
  return fit;
}

}  // namespace

FoldFit fit_without(const api::Problem& whole, const std::vector<Target>& targets, api::batch::Slot& slot) {
  try {
    const api::Problem problem = problem_without(whole, targets);
    return predict(*slot.open(problem), targets, slot.options);
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    return {.refusal = std::string(message.substr(0, message.find('\n')))};
  }
}

}  // namespace manychain::folds
