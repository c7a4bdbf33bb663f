#include "host/compiler/plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/compiler/plan/cost.hpp"
#include "host/compiler/plan/groups.hpp"
#include "host/compiler/plan/marginal.hpp"

namespace manychain::plan {
namespace {

/// For importance and rejection sampling: every unknown is drawn forward.
void propose_from_prior(const Graph& graph, Plan& plan) {
  if (!graph.contrasts.empty()) {
    const bugs::Relation& relation = graph.relation(graph.contrasts[0].unknowns[0]);
    text::fail(relation.span,
               fmt::format("`{}` is an intrinsic CAR, which only MCMC supports", relation.target.span.text()),
               {.note = "its density has no constant, which the evidence would need"});
  }
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (plan.uses[vertex] != Use::kActive) continue;
    if (!graph.is_observed(vertex)) plan.uses[vertex] = Use::kDerived;
    if (!graph.is_stochastic(vertex)) continue;
    const graph::Form& form = graph.form(vertex);
    if (form.distribution->is_level && graph.is_unknown(vertex)) {
      text::fail(graph.relation(vertex).span,
                 fmt::format("`{}` cannot be drawn from its prior `{}`, so only MCMC supports it", graph.name(vertex),
                             graph.relation(vertex).value.name),
                 {.note = "importance and rejection sampling propose from the prior"});
    }
    if (lacks_forward_draw(form) && !form.distribution->is_level) {
      text::fail(graph.relation(vertex).span, fmt::format("`{}` is a truncated `{}`, which only MCMC supports",
                                                          graph.name(vertex), form.distribution->name));
    }
    if (plan.method == manychain::Method::kRejection && graph.is_observed(vertex) &&
        !form.distribution->is_discrete()) {
      if (const graph::Place place = graph.nodes[vertex].place;
          form.part && place.variable >= 0 && !graph.is_given(place)) {
        text::fail(graph.relation(vertex).span,
                   fmt::format("rejection sampling cannot draw from the prior `{}`", graph.relation(vertex).value.name),
                   {.help = "use --method importance, or MCMC"});
      }
      text::fail(
          graph.relation(vertex).span,
          fmt::format("rejection sampling needs discrete observations, but `{}` is continuous", graph.name(vertex)),
          {.note = "a probability is at most 1, but a density has no such bound",
           .help = "use --method importance, or MCMC"});
    }
  }
}

}  // namespace

Plan plan_sweep(const Graph& graph, const std::vector<graph::Monitor>& monitors, const RunOptions& options) {
  Plan plan{find_uses(graph, monitors), {}, {}, options.scan};
  if (weighs_draws(options.method)) plan.method = options.method;
  if (plan.method != manychain::Method::kMcmc) propose_from_prior(graph, plan);
  Dependents dependents(graph, plan.uses);
  plan_groups(graph, options, dependents, plan);
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (plan.uses[vertex] == Use::kDerived && !graph.is_list(vertex)) plan.derived.push_back(vertex);
    if (plan.uses[vertex] != Use::kUnused) plan.cost += cost_of(graph, vertex);
  }
  const bool needs_sums = std::ranges::count(monitors, graph::Monitor::Kind::kComponent, &graph::Monitor::kind) > 0;
  const bool may_use_hmc = options.sampler == Sampler::kAuto || options.sampler == Sampler::kHamiltonian;
  if (may_use_hmc && options.sum_out && plan.method == manychain::Method::kMcmc) {
    sum_out(graph, needs_sums, plan);
  } else if (needs_sums) {
    text::fail("--summed-criteria need the states summed out, which --no-sum-out, --method or --sampler has ruled out");
  }
  if (may_use_hmc && plan.marginal->is_empty()) plan.hmc = plan_hmc(graph, plan, dependents);
  if (options.sampler == Sampler::kAuto) plan.jumps = plan_jumps(graph, plan);
  return plan;
}

}  // namespace manychain::plan
