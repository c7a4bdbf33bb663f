#include "host/api/snapshot.hpp"

#include <fmt/format.h>

#include <numeric>

#include "host/api/variables.hpp"

namespace manychain::api {
namespace {

bool is_in_deviance(const graph::Graph& graph, graph::Vertex vertex) {
  return graph.is_observed(vertex) && !graph.form(vertex).eliminated;
}

/// Calls `visit(node)` with each observed node, which a scalar one is too.
template <class Visit>
void for_each_observed(const graph::Graph& graph, const Visit& visit) {
  auto whole = graph.wholes.begin();
  for (graph::Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (!is_in_deviance(graph, vertex)) continue;
    while (whole != graph.wholes.end() && whole->end <= vertex) ++whole;
    if (whole != graph.wholes.end() && whole->first <= vertex) {
      visit(*whole);
      vertex = whole->end - 1;
    } else {
      visit(graph::Whole{vertex, vertex + 1, graph.nodes[vertex].place, graph.nodes[vertex].place});
    }
  }
}

std::string name_of(const graph::Graph& graph, const graph::Whole& node) {
  if (node.front == node.back) return graph.name(node.front);
  const graph::Variable& variable = graph.variables[node.front.variable];
  std::vector<std::string> ranges;
  int stride = 1;
  for (const int extent : variable.extents) {
    const int first = node.front.offset / stride % extent + 1;
    const int last = node.back.offset / stride % extent + 1;
    ranges.push_back(first == last ? fmt::to_string(first) : fmt::format("{}:{}", first, last));
    stride *= extent;
  }
  return fmt::format("{}[{}]", variable.name, fmt::join(ranges, ","));
}

double divergence_of_counts(double total, const graph::Law& one, const graph::Law& other) {
  const std::vector<double> p = catalog::weights_of(one);
  const std::vector<double> q = catalog::weights_of(other);
  const double p_sum = std::accumulate(p.begin(), p.end(), 0.0);
  const double q_sum = std::accumulate(q.begin(), q.end(), 0.0);
  return total * std::inner_product(p.begin(), p.end(), q.begin(), 0.0, std::plus{}, [&](double a, double b) {
           return a == 0 && b == 0 ? 0 : (a / p_sum - b / q_sum) * std::log((a / p_sum) / (b / q_sum));
         });
}

/// For the commonest distributions, which have a short formula.
std::optional<double> exact_divergence(const graph::Law& one, const graph::Law& other) {
  if (one.from || one.to) return std::nullopt;
  const std::string_view name = one.distribution->name;
  const double a = one.arguments[0].scalar;
  const double b = other.arguments[0].scalar;
  if (name == "dnorm") {
    const double p = one.arguments[1].scalar;
    const double q = other.arguments[1].scalar;
    return ((a - b) * (a - b) * (p + q) + p / q + q / p) / 2 - 1;
  }
  if (name == "dpois") return a == b ? 0 : (a - b) * std::log(a / b);
  if (name == "dbern") return a == b ? 0 : (a - b) * std::log(a * (1 - b) / (b * (1 - a)));
  return std::nullopt;
}

}  // namespace

std::vector<std::string> names_of_observed(const graph::Graph& graph) {
  std::vector<std::string> names;
  for_each_observed(graph, [&](const graph::Whole& node) { names.push_back(name_of(graph, node)); });
  return names;
}

Snapshot::Snapshot(const graph::Graph& graph, const Compiled& compiled, const std::vector<std::vector<double>>& rows,
                   std::uint64_t seed)
    : graph_(graph), compiled_(compiled), seed_(seed) {
  for (const std::vector<double>& own : rows)
    chains_.push_back(plan::values_at(graph, compiled.plan, compiled.layout, own));
}

double Snapshot::draw(const graph::Law& law, std::size_t chain, graph::Vertex node) const {
  constexpr kernels::Word kAttempts = 10'000;
  return graph::draw_within_bounds(law, {static_cast<kernels::Word>(chain), seed_, 0, static_cast<kernels::Word>(node)},
                                   kAttempts);
}

std::vector<Arrays> Snapshot::unknowns() {
  for (std::size_t chain = 0; chain < chains_.size(); ++chain) {
    graph::Values& values = chains_[chain];
    for (graph::Vertex vertex = 0; vertex < graph_.size(); ++vertex) {
      if (compiled_.plan.uses[vertex] == plan::Use::kActive) continue;
      if (!graph_.is_stochastic(vertex)) values.refresh(vertex);
      if (graph_.is_unknown(vertex)) values.set(vertex, draw(values.passing_factor(vertex).first, chain, vertex));
    }
  }
  std::vector<Arrays> states(chains_.size());
  for (const Variable& variable : variables_of(graph_, {})) {
    if (std::ranges::count(variable.roles, Variable::Role::kUnknown) == 0) continue;
    const std::vector<graph::Operand>& defined = graph_.variables[graph_.find_variable(variable.name)].defined;
    for (std::size_t chain = 0; chain < chains_.size(); ++chain) {
      Array& array = states[chain][variable.name];
      if (variable.extents.size() > 1) array.extents = variable.extents;
      for (std::size_t i = 0; i < defined.size(); ++i)
        array.values.push_back(variable.roles[i] == Variable::Role::kUnknown ? chains_[chain].read(defined[i])
                                                                             : data::kMissing);
    }
  }
  return states;
}

/// Both replicates take the same random numbers, so that most of their noise cancels.
double Snapshot::divergence(std::size_t chain, graph::Vertex node) {
  const auto [one, datum] = chains_[chain].passing_factor(node);
  const graph::Law& other = chains_[(chain + 1) % chains_.size()].passing_factor(node).first;
  if (one.distribution->observable) return 0;
  if (one.distribution == &catalog::multinomial_counts()) return divergence_of_counts(datum, one, other);
  if (one.distribution == &catalog::potential())
    return one.log_density(datum) == other.log_density(datum) ? 0 : kernels::kNaN;
  if (const std::optional<double> exact = exact_divergence(one, other)) return *exact;
  const double x = draw(one, chain, node);
  const double y = draw(other, chain, node);
  return x == y ? 0 : (one.log_density(x) - other.log_density(x)) + (other.log_density(y) - one.log_density(y));
}

NodeFits Snapshot::node_fits(bool with_divergences) {
  NodeFits fits;
  for (std::size_t chain = 0; chain < chains_.size(); ++chain) {
    for_each_observed(graph_, [&](const graph::Whole& node) {
      double& log_likelihood = fits.log_likelihoods.emplace_back();
      if (with_divergences) fits.divergences.emplace_back();
      for (graph::Vertex part = node.first; part < node.end; ++part) {
        if (!is_in_deviance(graph_, part)) continue;
        const auto [law, datum] = chains_[chain].passing_factor(part);
        log_likelihood += law.log_density(datum);
        if (with_divergences) fits.divergences.back() += divergence(chain, part);
      }
    });
  }
  return fits;
}

}  // namespace manychain::api
