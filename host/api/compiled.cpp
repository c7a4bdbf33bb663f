#include "host/api/compiled.hpp"

#include <algorithm>

#include "host/api/paths.hpp"
#include "host/api/states.hpp"
#include "host/api/witnesses.hpp"
#include "host/compiler/graph/values.hpp"
#include "host/compiler/lower/lower.hpp"
#include "host/compiler/plan/marginal.hpp"
#include "host/compiler/plan/tempering.hpp"
#include "host/compiler/propriety/propriety.hpp"
#include "host/compiler/start/start.hpp"
#include "host/engine/run/gpu_policy.hpp"
#include "host/system/machine.hpp"

namespace manychain::api {

namespace {

std::vector<run::Tunable> tunables_of(const Compiled& compiled) {
  using Kind = run::Tunable::Kind;
  std::vector<run::Tunable> tunables;
  for (std::size_t id = 0; id < compiled.plan.groups.size(); ++id) {
    const plan::Group& group = compiled.plan.groups[id];
    if (!has_own_update(compiled.plan, group)) continue;
    const int width = plan::tallies_per_target(group);
    const Kind scalar = group.method == plan::Method::kMetropolis ? Kind::kMetropolis : Kind::kSlice;
    for (int target = 0; target < group.targets() && width > 0; ++target) {
      tunables.push_back({group.method == plan::Method::kBlock ? Kind::kBlock : scalar,
                          compiled.layout.first_tallies[id] + target * width, group.size, group.members_of(target)[0],
                          compiled.plan.hmc && compiled.plan.hmc->yields(id), group.turns,
                          !group.is_extra() && !is_drawn_by_circuit(compiled.plan, group)});
    }
  }
  return tunables;
}

std::vector<run::RelationTallies> relations_of(const graph::Graph& graph, const Compiled& compiled) {
  std::vector<run::RelationTallies> relations;
  for (std::size_t id = 0; id < graph.forms.size(); ++id) {
    const graph::Form& form = graph.forms[id];
    const int first = compiled.layout.mishap_tallies[id];
    if (first == graph::kNone) continue;
    const auto is_sampled = [&](graph::Vertex node) { return compiled.plan.uses[node] == plan::Use::kActive; };
    for (int i = 0; i < std::ssize(form.relations); ++i) {
      const int own = first + i * plan::kMishaps;
      relations.push_back(
          {std::string(form.relation(i).target.name), form.relation(i).span.place(), own + plan::kInvalidProposals,
           own + plan::kFailedDraws,
           form.is_shared() ? is_sampled(form.vertices[i]) : std::ranges::any_of(form.vertices, is_sampled)});
    }
  }
  return relations;
}

/// A density may square an unknown. The remainder of a sum has only the digits of its total.
std::vector<run::Limit> limits_of(const graph::Graph& graph, const Compiled& compiled) {
  constexpr double kLargest = 1e150;
  constexpr double kLeastShare = 1e-11;
  // Only the reciprocal of a conjugate inverse gamma is read, which is exact at any size.
  std::vector<bool> is_inverted(graph.size());
  for (const plan::Group& group : compiled.plan.groups) {
    if (group.family != catalog::Family::kInverseGamma) continue;
    for (const graph::Vertex member : group.members) is_inverted[member] = true;
  }
  std::vector<run::Limit> limits;
  for (graph::Vertex node = 0; node < graph.size(); ++node) {
    if (compiled.plan.uses[node] == plan::Use::kActive && graph.is_unknown(node) && !is_inverted[node])
      limits.push_back({compiled.layout.row_of[node], node, 0, kLargest});
  }
  for (const auto& [node, total] : graph.remainders_with_poles)
    limits.push_back({compiled.layout.row_of[node], node, kLeastShare * std::abs(total), kernels::kInfinity});
  return limits;
}

bool is_truncated_factor(const graph::Graph& graph, const plan::Plan& plan, graph::Vertex vertex) {
  return plan.uses[vertex] == plan::Use::kActive && graph.is_stochastic(vertex) && graph.form(vertex).is_truncated() &&
         !plan::lacks_forward_draw(graph.form(vertex));
}

/// Chains that come near the least mass are held back by it, and not by the model.
std::vector<std::string> far_truncations(const graph::Graph& graph, const Compiled& compiled,
                                         const std::vector<double>& rows) {
  graph::Values values = plan::values_at(graph, compiled.plan, compiled.layout, rows);
  std::vector<std::string> names;
  for (graph::Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (!is_truncated_factor(graph, compiled.plan, vertex)) continue;
    const double log_mass = values.law(vertex).log_mass();
    if (std::isfinite(log_mass) && log_mass < catalog::kLeastLogMass / 10) names.push_back(graph.name(vertex));
  }
  return names;
}

/// Gives `compiled`, which has its monitors, its plan and its witnesses.
void plan_for(const Problem& problem, const RunOptions& options, Compiled& compiled) {
  compiled.plan = plan::plan_sweep(problem.graph, problem.watched_with(compiled.monitors), options);
  propriety::require_finite_mass(problem.graph, compiled.plan, problem.inits);
  check_paths(problem.graph, compiled, options);
  compiled.threads = options.threads ? *options.threads : system::usable_cores();
  if (options.sampler == Sampler::kHamiltonian && !compiled.plan.hmc && options.on_message)
    options.on_message("warning: --sampler hmc has no effect, because no node of this model can follow a trajectory");
  compiled.exchangeable = start::find_exchangeable(problem.graph, compiled.plan.uses, compiled.monitors);
  compiled.witnesses = choose_witnesses(problem.graph, compiled.plan, compiled.monitors, compiled.exchangeable);
  compiled.cost = plan::cost_of_sweep(problem.graph, compiled.plan);
}

/// Gives it its layout.
ir::Listing lay_out_and_lower(const Problem& problem, Compiled& compiled) {
  constexpr std::size_t kNodesOfLargeModel = 8192;
  std::vector<graph::Monitor> watched = problem.watched_with(compiled.monitors);
  watched.insert(watched.end(), compiled.witnesses.begin(), compiled.witnesses.end());
  compiled.layout = plan::lay_out(problem.graph, compiled.plan, watched);
  return finish(lower::lower(problem.graph, compiled.plan, compiled.layout, watched),
                compiled.cost.observations + compiled.cost.unknowns >= kNodesOfLargeModel);
}

void add_code(const Problem& problem, Compiled& compiled) {
  constexpr std::size_t kManyObservations = 256 * kernels::kLargestTeam;
  compiled.code = generate(lay_out_and_lower(problem, compiled), compiled.cost.observations >= kManyObservations);
}

std::optional<run::Job> job_on_path(const Problem& problem, const Compiled& plain, kernels::Path path) {
  if (!has_path(problem.graph, plain, path)) return std::nullopt;
  const auto compiled = std::make_shared<Compiled>(
      Compiled{plain.threads, plain.plan, {}, plain.cost, {}, plain.monitors, plain.witnesses, plain.exchangeable});
  const plan::Plan& plan = compiled->plan;
  compiled->plan.path = path;
  if (path == kernels::Path::kFromFitted) compiled->plan.ordered = plain.exchangeable;
  if (path == kernels::Path::kFromPrior) compiled->plan.unsummed = plan::find_unsummed(problem.graph, plan);
  add_code(problem, *compiled);
  run::Job job = make_job(problem, *compiled);
  const plan::Layout& layout = compiled->layout;
  job.path = path;
  // In one or two dimensions the nodes' own updates leave trajectories nothing to gain.
  job.rung = {layout.rung_row, layout.rung_tally, layout.sampled_rows,
              path == kernels::Path::kFromFitted || plan::find_undrawable(problem.graph, plan) == graph::kNone,
              plan.hmc && plan.hmc->members.size() > 2 && plan.marginal->is_empty()};
  constexpr double kUsualGradients = 4;
  if (path == kernels::Path::kFromFitted && plan.hmc) job.cost = kUsualGradients * plan.hmc->cost;
  for (int i = 0; i < std::ssize(plan.unsummed); ++i)
    job.rung.hot_tunables.push_back({.first = layout.unsummed_tally + i, .label = plan.unsummed[i]});
  // A slice takes about as long as two gradients.
  if (plan.hmc) job.cost = std::max(job.cost, 2 * plan.hmc->cost * static_cast<double>(plan.unsummed.size()));
  job.owned = compiled;
  return job;
}

}  // namespace

Compiled compile(const Problem& problem, const RunOptions& options, std::vector<graph::Monitor> monitors) {
  Compiled compiled;
  compiled.monitors = std::move(monitors);
  plan_for(problem, options, compiled);
  add_code(problem, compiled);
  return compiled;
}

ir::Listing listing_of(const Problem& problem, const RunOptions& options) {
  Compiled compiled;
  compiled.monitors = problem.monitors;
  plan_for(problem, options, compiled);
  return lay_out_and_lower(problem, compiled);
}

run::Job make_job(const Problem& problem, const Compiled& compiled) {
  run::Job job;
  job.rows = compiled.layout.rows;
  job.reals = compiled.code.reals;
  job.indices = compiled.code.indices;
  for (const graph::Monitor& monitor : compiled.monitors) {
    job.names.push_back(monitor.name);
    job.is_constant.push_back(monitor.kind == graph::Monitor::Kind::kConstant);
  }
  for (const graph::Monitor& witness : compiled.witnesses) job.witnesses.push_back(witness.name);
  job.relations = relations_of(problem.graph, compiled);
  job.limits = [&] { return limits_of(problem.graph, compiled); };
  if (std::ranges::any_of(problem.graph.forms, &graph::Form::is_truncated))
    job.far_truncations = [&](const std::vector<double>& rows) {
      return far_truncations(problem.graph, compiled, rows);
    };
  if (propriety::has_flat_node(problem.graph))
    job.near_overflow = [&](const std::vector<double>& rows) {
      return propriety::near_overflow(problem.graph, compiled.plan,
                                      plan::values_at(problem.graph, compiled.plan, compiled.layout, rows));
    };
  job.tunables = tunables_of(compiled);
  job.cost = compiled.plan.cost + 5.0 * job.rows.watched;
  if (const std::optional<plan::Hmc>& hmc = compiled.plan.hmc) {
    job.hmc = {plan::layout_of(*hmc), compiled.layout.hmc_tally, hmc->cost / job.cost, hmc->is_alone(),
               hmc->members[0]};
    const marginalise::Marginal& marginal = *compiled.plan.marginal;
    job.hmc->frees_hidden_states = marginal.has_joint_states() || marginal.integral.has_coupled_prior;
  }
  if (const std::optional<plan::Jumps>& jumps = compiled.plan.jumps)
    job.jumps = {plan::layout_of(*jumps), compiled.layout.jump_tally, jumps->choices};
  for (const auto& nodes : compiled.exchangeable) {
    run::Exchangeable& set = job.exchangeable.emplace_back();
    for (const graph::Vertex node : nodes) set.rows.push_back(compiled.layout.row_of[node]);
    set.width += compiled.layout.logarithms_of(problem.graph, nodes[0]);
  }
  job.advice =
      "If the posterior has several modes, as a mixture's labels do, constrain it, for instance by ordering them. "
      "If the chains only move slowly, centre the covariates, tighten vague priors, or ask for a longer run with "
      "--warmup and --draws.";
  if (compiled.plan.method != Method::kMcmc)
    job.draws = compiled.plan.method == Method::kImportance ? run::Draws::kImportance : run::Draws::kRejection;
  job.explores = job.draws == run::Draws::kMarkov;
  job.name_of = [&](int vertex) { return problem.graph.name(vertex); };
  job.program = compiled.code.program;
  job.serial_share = compiled.cost.serial / compiled.cost.all;
  job.has_teams = compiled.plan.method == Method::kMcmc && run::suits_teams(compiled.cost.all, job.serial_share);
  job.starts = [&](int count, std::uint64_t seed) {
    if (compiled.plan.method != Method::kMcmc)
      return std::vector(count, std::vector<double>(compiled.layout.rows.values));
    return start::find_starts(problem.graph, compiled.plan, compiled.layout,
                              {problem.inits, compiled.exchangeable, count, seed, compiled.threads});
  };
  job.on_path = [&](kernels::Path path) { return job_on_path(problem, compiled, path); };
  job.cross = [&](std::span<const double> one, std::span<const double> other, std::uint64_t seed) {
    return States(problem.graph, compiled).cross(one, other, seed);
  };
  return job;
}

}  // namespace manychain::api
