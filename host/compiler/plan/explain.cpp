#include "host/compiler/plan/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "host/compiler/catalog/multivariates.hpp"
#include "kernels/samplers/block_layout.hpp"

namespace manychain::plan {
namespace {

using catalog::Family;

std::string on_one_line(const bugs::Relation& relation) {
  std::istringstream words{std::string(relation.span.text())};
  std::string line;
  for (std::string word; words >> word;) line += (line.empty() ? "" : " ") + word;
  return fmt::format("{}  (line {})", line, relation.span.line());
}

std::string statement_of(const graph::Form& form, int instance, bool has_others) {
  return on_one_line(form.relation(instance)) + (form.is_shared() && has_others ? ", and others of its shape" : "");
}

std::string names_of(const Graph& graph, std::span<const Vertex> nodes, std::size_t most_shown = 3) {
  if (nodes.size() > most_shown)
    return fmt::format("{} ... {} ({} nodes)", graph.name(nodes.front()), graph.name(nodes.back()), nodes.size());
  std::vector<std::string> names;
  for (const Vertex node : nodes) names.push_back(graph.name(node));
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string_view name_of(Family family) {
  if (family == Family::kNormal) return "normal";
  if (family == Family::kInverseGamma) return "inverse gamma";
  return family == Family::kGamma ? "gamma" : "beta";
}

std::string update_of(const Group& group, const graph::Form& form) {
  const std::string_view scale = form.distribution->is_discrete() ? ", on whole numbers"
                                 : form.distribution->support != catalog::Support::kReal || form.is_truncated()
                                     ? ", on an unconstrained scale"
                                     : "";
  switch (group.method) {
    case Method::kConjugate:
      return fmt::format("Gibbs, from its conjugate {} conditional", name_of(group.family));
    case Method::kBoundedConjugate:
      return fmt::format("Gibbs, from its conjugate {} conditional, or a slice update where that misses its bounds",
                         name_of(group.family));
    case Method::kThinned:
      return "Gibbs, by drawing the part that its child did not count";
    case Method::kCensored:
      return "Gibbs, from its prior truncated to the observed interval";
    case Method::kEnumerate:
      return "Gibbs, by enumeration";
    case Method::kBlock:
      return fmt::format("block Metropolis, {} nodes at once, with the covariance of all chains", group.size);
    case Method::kExchange:
      return "slice sampling of pairs, in which one gains what the other loses";
    case Method::kShift:
      return "slice sampling of a count and its total together";
    case Method::kTied:
      return "Gibbs, by enumeration of tied nodes together, with the nodes that they decide following";
    case Method::kTiedSlice:
      return "slice sampling, with the nodes that it decides following";
    case Method::kFlip:
      return "Metropolis flips and swaps of indicators, with their coefficients drawn from a fitted normal";
    case Method::kRidge:
      return "slice sampling along a ridge, which scales hidden counts and their rates together";
    default:
      return fmt::format("{}{}", group.method == Method::kSlice ? "slice sampling" : "random-walk Metropolis", scale);
  }
}

std::string reason_of(const Graph& graph, const Group& group, const graph::Form& form) {
  switch (group.reason) {
    case Reason::kConjugate:
      return fmt::format("every child is conjugate to its {} prior", form.relation(0).value.name);
    case Reason::kFiniteSupport:
      return "it takes finitely many values";
    case Reason::kForced:
      return "--sampler asks for it";
    case Reason::kOneChild:
      return fmt::format("its only child is a {}",
                         group.method == Method::kThinned ? "dbin of that size" : "dinterval");
    case Reason::kObstacle:
      if (&graph.relation(group.obstacle) == &graph.relation(group.members_of(0)[0]) &&
          graph.form(group.obstacle).eliminated)
        return fmt::format("a {} prior has no conjugate update", graph.relation(group.obstacle).value.name);
      return fmt::format("its child {} ({}) is not conjugate to it", graph.name(group.obstacle),
                         graph.relation(group.obstacle).value.name);
    case Reason::kBalance:
      return "they share a total, and the term that makes it up may be unable to move";
    case Reason::kTie:
      return "probabilities at or near 0 may keep each from changing alone";
    case Reason::kVagueSlab:
      return "a draw from the slab would hardly ever suit the data or the spike";
    case Reason::kLargeCount:
      return "a large count pins its rate, and the rate pins the count";
    case Reason::kSummands:
      return "they are added up, and the data may pin their sum";
    case Reason::kSameChildren:
      return "they are not conjugate and have the same children, so they are likely to be correlated";
    default:
      return fmt::format("a {} prior has no conjugate update", form.relation(0).value.name);
  }
}

/// "5 x " or "2-7 x ": how often the relation is a factor of one target.
std::string multiplicity(const std::vector<int>& counts) {
  const auto [least, most] = std::ranges::minmax(counts);
  if (least != most) return fmt::format("{}-{} x ", least, most);
  return most == 1 ? "" : fmt::format("{} x ", most);
}

std::string factors_of(const Graph& graph, const Group& group) {
  std::map<std::pair<bool, std::size_t>, std::pair<std::string, std::vector<int>>> by_relation;  // priors first
  for (const FactorClass& factor : group.factors) {
    const graph::Form& form = graph.forms[factor.form];
    const std::vector<int>& instances = factor.instances.entries;
    auto& [statement, counts] = by_relation[{factor.own < 0, form.relation(instances[0]).span.offset}];
    statement = statement_of(form, instances[0], std::ranges::max(instances) > std::ranges::min(instances));
    counts.resize(group.targets());
    for (int target = 0; target < group.targets(); ++target)
      counts[target] += static_cast<int>(factor.instances.of(target).size());
  }
  std::string text;
  for (const auto& [key, entry] : by_relation) {
    text += fmt::format("  {:9} {}{}\n", key.first ? "children:" : "prior:", multiplicity(entry.second), entry.first);
  }
  return text;
}

std::string undrawn(const Graph& graph, const Plan& plan, Use use, std::string_view update, std::string_view reason) {
  std::string text;
  for (const graph::Form& form : graph.forms) {
    std::vector<Vertex> nodes;
    std::ranges::copy_if(form.vertices, std::back_inserter(nodes),
                         [&](Vertex v) { return graph.is_unknown(v) && plan.uses[v] == use; });
    if (nodes.empty()) continue;
    text += fmt::format("\n{}\n  update:   {}\n  why:      {}\n  prior:    {}\n", names_of(graph, nodes), update,
                        reason, statement_of(form, graph.nodes[nodes[0]].instance, nodes.size() > 1));
  }
  return text;
}

std::string_view words_for(marginalise::Fate fate) {
  using enum marginalise::Fate;
  switch (fate) {
    case kInTrellis:
      return "summed out, over all their joint values";
    case kInCountTree:
      return "summed out, over the number that were ever seen, which needs no cut-off";
    case kIntegrated:
      return "integrated out, as a Gaussian field with normal children";
    case kPreconditioned:
      return "not integrated out, since a child is not normal; HMC moves them through their sparse Cholesky factor";
    case kTooManyStates:
      return "not summed out: they have too many joint states";
    case kHub:
      return "not summed out: too many other hidden nodes and factors depend on each";
    case kSetsBounds:
      return "not summed out: they have a continuous unknown with bounds for a child";
    case kNotThinned:
      return "not summed out: the data set no bound on them, and they are not only added up and used as the sizes of "
             "binomials";
    case kCountsTooLarge:
      return "not summed out: the observed counts add up to too many";
    case kTooLarge:
      return "not summed out: the model is past the limit of size for that";
    case kNotLinear:
      return "not integrated out: they enter a normal density other than linearly in its mean";
    case kNotNormal:
      return "not integrated out: a child is not normal";
    case kReadsSummed:
      return "not integrated out: their prior depends on a state that is summed out";
    case kTooDense:
      return "not integrated out: the factor of their precision would cost too much";
    case kUnidentified:
      return "not integrated out: only vague priors hold some combination of them, so their factor could lose its "
             "digits";
    case kNothingToGain:
      return "not summed out: their own updates are exact draws, and no trajectory would gain";
    case kUnseen:
      break;
  }
  return {};
}

/// The parts of a Wishart are no hidden states to a user.
bool is_part_of_matrix(const Graph& graph, Vertex node) {
  const catalog::Multivariate* whole = catalog::find_multivariate(graph.relation(node).value.name);
  return whole != nullptr && whole->is_matrix;
}

std::string marginal_of(const Graph& graph, const Plan& plan) {
  const marginalise::Marginal& marginal = *plan.marginal;
  std::map<std::pair<marginalise::Fate, std::size_t>, std::vector<Vertex>> by_relation;
  for (Vertex node = 0; node < std::ssize(marginal.fates); ++node) {
    if (marginal.fates[node] != marginalise::Fate::kUnseen && !is_part_of_matrix(graph, node))
      by_relation[{marginal.fates[node], graph.form(node).relation(0).span.offset}].push_back(node);
  }
  if (by_relation.empty()) return "";
  std::string text = "\nHidden states\n";
  for (const auto& [key, nodes] : by_relation)
    text += fmt::format("  {}: {}\n", names_of(graph, nodes), words_for(key.first));
  if (const marginalise::Circuit& circuit = marginal.circuit; !circuit.copies.empty()) {
    std::set<int> roots;
    for (const marginalise::Circuit::Copy& copy : circuit.copies) roots.insert(circuit.patterns[copy.pattern].root);
    text += fmt::format("  The sum has {} ({} distinct) and {}.\n", text::counted(circuit.copies.size(), "component"),
                        roots.size(), text::counted(circuit.edges.size(), "edge"));
  }
  if (marginal.has_draws())
    text += fmt::format("  What is summed out is drawn back exactly {}.\n",
                        plan.hmc ? "after each trajectory" : "in each sweep");
  return text;
}

std::string contrasts_of(const Graph& graph) {
  std::set<std::string> statements;
  for (const catalog::Contrasts& tree : graph.contrasts)
    statements.insert(on_one_line(graph.relation(tree.unknowns[0])));
  if (statements.empty()) return "";
  return fmt::format(
      "\nThe unknowns of these are contrasts between regions, each under the name of one area. Their "
      "children include the terms of the prior.\n  {}\n",
      fmt::join(statements, "\n  "));
}

std::string hmc_of(const Graph& graph, const Plan& plan) {
  if (!plan.hmc) return "";
  const Hmc& hmc = *plan.hmc;
  std::map<std::string_view, std::vector<std::string>> lines;
  for (std::size_t id = 0; id < plan.groups.size(); ++id) {
    const Group& group = plan.groups[id];
    const std::string names = names_of(graph, group.members);
    if (hmc.parts[id] == Hmc::Part::kSummed) lines["sums out:"].push_back(names);
    if (hmc.parts[id] == Hmc::Part::kMarginal && !group.is_extra()) lines["sums out:"].push_back(names);
    if (hmc.parts[id] != Hmc::Part::kMoved) continue;
    lines["moves:"].push_back(names);
    const bool is_in_field =
        hmc.preconditioned > 0 && plan.marginal->fates[group.members[0]] == marginalise::Fate::kPreconditioned;
    if (hmc.recentred[graph.nodes[group.members[0]].form] && !is_in_field) lines["recentres:"].push_back(names);
  }
  std::string text = fmt::format(
      "\nHamiltonian Monte Carlo takes over from the updates of {} if warm-up finds that it mixes better for its work, "
      "or --sampler asks for it.\n",
      text::counted(hmc.members.size() - hmc.integrable, "node"));
  for (const auto& [label, names] : lines) text += fmt::format("  {:10} {}\n", label, fmt::join(names, "; "));
  if (hmc.heads == std::ssize(hmc.members) - hmc.integrable) return text + "  metric:    their whole covariance\n";
  if (hmc.heads == 0) return text + "  metric:    their variances\n";
  return text + fmt::format("  metric:    their variances, and their covariances with {}\n",
                            names_of(graph, std::span(hmc.members).first(hmc.heads), 8));
}

}  // namespace

std::string explain(const Graph& graph, const Plan& plan) {
  std::size_t observed = 0;
  std::size_t unknown = 0;
  for (const graph::Form& form : graph.forms) {
    if (form.distribution != nullptr && !form.is_term_of_prior())
      (form.observed == graph::kNone ? unknown : observed) += form.vertices.size();
  }
  std::string text =
      fmt::format("{} and {}. A sweep makes these updates in {}.\n", text::counted(observed, "observed node"),
                  text::counted(unknown, "unknown"), plan.scan == Scan::kFixed ? "this order" : "a fresh random order");
  for (const Group& group : plan.groups) {
    const graph::Form& form = graph.form(group.members[0]);
    std::vector<Vertex> nodes = group.members;
    if (group.is_extra()) {
      std::ranges::copy_if(group.steps.entries, std::back_inserter(nodes),
                           [&](Vertex v) { return graph.is_unknown(v); });
      std::ranges::sort(nodes);
      nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    }
    const int most_shown = std::clamp(group.size, 3, kernels::kMaxBlock);
    text += fmt::format("\n{}\n  update:   {}\n  why:      {}\n{}", names_of(graph, nodes, most_shown),
                        update_of(group, form), reason_of(graph, group, form), factors_of(graph, group));
  }
  const bool weighted = plan.method != manychain::Method::kMcmc;
  return text + contrasts_of(graph) + marginal_of(graph, plan) + hmc_of(graph, plan) +
         undrawn(graph, plan, Use::kDerived, "forward draw, after the others",
                 weighted ? "the prior is the proposal" : "no observed node depends on it") +
         undrawn(graph, plan, Use::kUnused, "none", "no observed node or monitor depends on it");
}

}  // namespace manychain::plan
