#include "host/api/paths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "host/api/identity.hpp"
#include "host/api/witnesses.hpp"
#include "host/compiler/plan/tempering.hpp"
#include "manychain/detail/words.hpp"

namespace manychain::api {
namespace {

using kernels::Path;

/// Half of it lies far beyond all that the posterior reaches, or it spans many orders of magnitude.
bool is_vague(const graph::Law& prior, double largest_in_posterior, graph::Vertex node) {
  constexpr kernels::Word kDraws = 128;
  constexpr kernels::Word kAttempts = 100;
  constexpr double kWide = 20;
  constexpr double kManyOrders = 1e4;
  std::vector<double> draws;
  for (kernels::Word i = 0; i < kDraws; ++i) {
    const double x = graph::draw_within_bounds(prior, {i, 0, 0, static_cast<kernels::Word>(node)}, kAttempts);
    if (!std::isnan(x)) draws.push_back(x);
  }
  if (draws.size() < kDraws / 2) return false;
  std::ranges::sort(draws);
  const double lower = draws[draws.size() / 4];
  const double upper = draws[3 * draws.size() / 4];
  return upper - lower > kWide * std::max(1.0, largest_in_posterior) ||
         (lower >= 0 && !prior.upper() && upper >= kManyOrders * lower);
}

/// One node of each such relation.
std::vector<std::string> find_vague_priors(const graph::Graph& graph, const Compiled& compiled,
                                           const std::vector<std::vector<double>>& states) {
  constexpr int kMostOfRelation = 64;
  if (states.empty()) return {};
  graph::Values values = plan::values_at(graph, compiled.plan, compiled.layout, states[0]);
  std::map<const bugs::Relation*, int> tried;
  std::vector<std::string> names;
  for (graph::Vertex node = 0; node < graph.size(); ++node) {
    if (compiled.plan.uses[node] != plan::Use::kActive || !graph.is_unknown(node) || !has_fixed_prior(graph, node) ||
        graph.form(node).distribution->is_discrete() || plan::lacks_forward_draw(graph.form(node)))
      continue;
    int& count = tried[&graph.relation(node)];
    if (++count > kMostOfRelation) continue;
    double largest = 0;
    for (const std::vector<double>& rows : states)
      largest = std::fmax(largest, std::abs(rows[compiled.layout.row_of[node]]));
    if (!is_vague(values.law(node), largest, node)) continue;
    names.emplace_back(graph.relation(node).target.name);
    count = kMostOfRelation;
  }
  return names;
}

/// Of the elements that a `~` models and the data give, and of the fixed cuts that censor any.
std::string digest_of_observations(const graph::Graph& graph) {
  data::Arrays observed;
  for (const graph::Variable& variable : graph.variables) {
    if (variable.data == nullptr || variable.relation == nullptr || variable.relation->is_constraint) continue;
    for (std::size_t i = 0; i < variable.data->values.size(); ++i) {
      if (variable.is_modelled(i) && variable.is_given(i))
        observed[variable.name].values.push_back(variable.data->values[i]);
    }
  }
  std::vector<double> cuts;
  for (graph::Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (!graph.is_observed(vertex) || graph.form(vertex).distribution->name != "dinterval") continue;
    for (const graph::Operand list : graph.parents(vertex)) {
      if (list < 0 || !graph.is_list(list) || std::ranges::max(graph.parents(list)) >= 0) continue;
      for (const graph::Operand cut : graph.parents(list)) cuts.push_back(graph.constants[~cut]);
    }
  }
  std::ranges::sort(cuts);
  observed["(cuts)"].values = std::move(cuts);
  return digest_of_arrays(observed);
}

/// One whose data are all the 0 of a `dpois` or the 1 of a `dbern`.
const graph::Variable* find_trick(const graph::Graph& graph) {
  const auto found = std::ranges::find_if(graph.variables, [](const graph::Variable& variable) {
    if (variable.data == nullptr || variable.relation == nullptr) return false;
    const std::string_view name = variable.relation->value.name;
    return (name == "dpois" || name == "dbern") &&
           std::ranges::all_of(variable.data->values, [&](double x) { return x == (name == "dbern" ? 1 : 0); });
  });
  return found != graph.variables.end() ? &*found : nullptr;
}

}  // namespace

/// HMC must move or sum out every unknown for the fitted path.
bool has_path(const graph::Graph& graph, const Compiled& compiled, Path path) {
  const plan::Plan& plan = compiled.plan;
  if (plan.method != Method::kMcmc || plan::find_flat_prior(graph, plan) != graph::kNone) return false;
  return path == Path::kFromPrior || (plan.hmc && plan.hmc->is_alone());
}

void check_paths(const graph::Graph& graph, const Compiled& compiled, const RunOptions& options) {
  const bool tempers = options.method == Method::kTempering || options.method == Method::kSmc;
  if (weighs_draws(options.method) || !(tempers || options.evidence)) return;
  if (const graph::Vertex flat = plan::find_flat_prior(graph, compiled.plan); flat != graph::kNone) {
    text::fail(graph.relation(flat).span,
               fmt::format("`{}` has an improper prior, so {}", graph.name(flat),
                           options.evidence ? "the model has no evidence"
                                            : fmt::format("--method {} has no prior to start from",
                                                          detail::word_for(options.method))),
               {.help = "give it a proper prior, as wide as its plausible values"});
  }
  if (!options.evidence) return;
  if (!graph.contrasts.empty()) {
    const bugs::Relation& relation = graph.relation(graph.contrasts[0].unknowns[0]);
    text::fail(relation.span,
               fmt::format("`{}` is an intrinsic CAR, so the model has no evidence", relation.target.span.text()),
               {.note = "its density has no normalising constant", .help = "use a proper CAR, or --criteria"});
  }
  const graph::Vertex node = plan::find_undrawable(graph, compiled.plan);
  if (node == graph::kNone || has_path(graph, compiled, Path::kFromFitted)) return;
  text::fail(
      graph.relation(node).span,
      fmt::format("the evidence cannot be estimated, since `{}` cannot be drawn from its prior", graph.name(node)),
      {.note = "that holds for any prior that a model defines. The other way to the evidence needs every unknown to be "
               "moved by HMC or summed out"});
}

void qualify_evidence(const graph::Graph& graph, const Compiled& compiled,
                      const std::vector<std::vector<double>>& states, Summary& summary) {
  summary.observations = digest_of_observations(graph);
  if (const std::vector<std::string> names = find_vague_priors(graph, compiled, states); !names.empty()) {
    summary.evidence_warnings.push_back(fmt::format(
        "The vague priors of {} make the evidence arbitrary: it falls as they are widened, though the posterior stays. "
        "Compare models by it only if they share those priors, or state what values are plausible.",
        text::listed(names)));
  }
  if (const graph::Variable* trick = find_trick(graph)) {
    summary.evidence_warnings.push_back(
        fmt::format("If `{}` serves the zeros or ones trick, the evidence includes the trick's constant, and does not "
                    "tell which data it is of.",
                    trick->name));
  }
  for (const graph::Form& form : graph.forms) {
    if (form.vertices.empty() || !form.relation(0).is_constraint) continue;
    summary.evidence_warnings.push_back(fmt::format(
        "The constraint at {} counts as an observation, so the evidence includes its chance under the prior.",
        form.relation(0).span.place()));
    break;
  }
}

}  // namespace manychain::api
