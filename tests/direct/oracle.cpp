#include "tests/direct/oracle.hpp"

#include <cmath>
#include <map>

#include "tests/direct/functions.hpp"

namespace manychain::test {
namespace {

/// Those of any form of dcat. It ignores the totals that the graph has made.
Wides weights_of(const graph::Form& form, const std::vector<Wides>& terms) {
  const auto argument = [&](std::size_t i) -> const Wides& { return terms[form.roots[i]]; };
  const bool is_picked = form.distribution == &catalog::picked_categorical();
  if (!is_picked && form.distribution != &catalog::inline_categorical()) return argument(0);
  const auto size = static_cast<int>(argument(is_picked ? 3 : 0)[0].rounded());
  Wides weights;
  for (int i = 1; i <= size; ++i) {
    Wides picking = argument(0);
    if (is_picked) picking.push_back((argument(2)[0] - 1) * size + i);
    weights.push_back(is_picked ? wide_call("[]", picking) : argument(i)[0]);
  }
  return weights;
}

}  // namespace

std::vector<Component> components_of(const graph::Graph& graph) {
  std::vector<int> label(graph.size(), graph::kNone);  // none for what depends on no unknown
  for (Vertex node = 0; node < graph.size(); ++node) {
    if (graph.is_unknown(node)) label[node] = node;
    for (const graph::Operand parent : graph.parents(node)) {
      if (parent < 0 || label[parent] == graph::kNone) continue;
      if (label[node] == graph::kNone) label[node] = node;
      std::ranges::replace(label, int{label[parent]}, node);
    }
  }
  std::vector<bool> informed(graph.size());
  for (Vertex node = graph.size() - 1; node >= 0; --node) {
    if (graph.is_observed(node)) informed[node] = true;
    for (const graph::Operand parent : graph.parents(node)) {
      if (parent >= 0 && informed[node]) informed[parent] = true;
    }
  }
  std::vector<Component> components;
  std::map<int, std::size_t> position_of;
  for (Vertex node = 0; node < graph.size(); ++node) {
    if (label[node] == graph::kNone) continue;
    if (position_of.emplace(label[node], components.size()).second) components.emplace_back().graph = &graph;
    Component& component = components[position_of[label[node]]];
    component.nodes.push_back(node);
    if (graph.is_unknown(node)) component.unknowns.push_back(node);
    if (graph.is_stochastic(node)) (informed[node] ? component.factors : component.predicted).push_back(node);
  }
  return components;
}

WideState::WideState(const Component& component)
    : component_(&component),
      unknowns_(component.graph->size()),
      evaluated_(unknowns_.size()),
      densities_(unknowns_.size()) {}

void WideState::set(Vertex unknown, const Wide& value) {
  const graph::Graph& graph = *component_->graph;
  unknowns_[unknown] = std::make_shared<Wide>(value);
  densities_[unknown] = nullptr;
  std::vector<char> changed(graph.size());
  changed[unknown] = 1;
  for (const Vertex node : component_->nodes) {
    for (const graph::Operand parent : graph.parents(node)) {
      if (parent < 0 || changed[parent] == 0) continue;
      evaluated_[node] = nullptr;
      densities_[node] = nullptr;
      changed[node] = graph.is_unknown(node) ? 0 : 1;
    }
  }
}

const Wide& WideState::value(Vertex node) const {
  return component_->graph->is_unknown(node) ? *unknowns_[node] : evaluated(node).value;
}

const WideLaw& WideState::law(Vertex node) const { return evaluated(node).law; }

const WideDensity& WideState::density(Vertex node) const {
  if (!densities_[node]) densities_[node] = std::make_shared<WideDensity>(law(node).density(value(node)));
  return *densities_[node];
}

Wide WideState::operand(graph::Operand operand) const {
  return operand < 0 ? component_->graph->constants[~operand] : value(operand);
}

const WideState::Evaluated& WideState::evaluated(Vertex node) const {
  using Kind = graph::Term::Kind;
  if (evaluated_[node]) return *evaluated_[node];
  const graph::Graph& graph = *component_->graph;
  const graph::Form& form = graph.form(node);
  const int instance = graph.nodes[node].instance;
  std::vector<Wides> terms;
  const auto joined = [&](std::span<const int> positions) {
    Wides all;
    for (const int position : positions) all.insert(all.end(), terms[position].begin(), terms[position].end());
    return all;
  };
  for (const graph::Term& term : form.terms) {
    Wides values;
    if (term.kind == Kind::kLiteral) values = {term.number};
    if (term.kind == Kind::kConstant) values = {form.constant(instance, term.column)};
    if (term.kind == Kind::kOperand) values = {operand(form.operands_of(instance)[term.column])};
    if (term.kind == Kind::kList) {
      for (const graph::Operand element : graph.parents(form.operands_of(instance)[term.column]))
        values.push_back(operand(element));
    }
    if (term.kind == Kind::kCall)
      values = {wide_call(term.function->name, joined({term.arguments.data(), term.function->parameters.size()}))};
    terms.push_back(std::move(values));
  }
  const auto result = std::make_shared<Evaluated>();
  if (form.distribution == nullptr) {
    result->value = terms[form.roots[0]][0];
  } else {
    result->law = {form.distribution->name, joined(form.roots)};
    if (form.distribution->name == "dcat") result->law.parameters = weights_of(form, terms);
    if (form.from != graph::kNone) result->law.from = terms[form.from][0];
    if (form.to != graph::kNone) result->law.to = terms[form.to][0];
    if (form.observed != graph::kNone) result->value = terms[form.observed][0];
  }
  return *(evaluated_[node] = result);
}

WideDensity WideState::joint(std::span<const Vertex> summed) const { return sum_over(summed, component_->factors); }

WideDensity WideState::sum_over(std::span<const Vertex> summed, std::vector<Vertex> factors) const {
  WideDensity total;
  if (summed.empty()) {
    for (const Vertex node : factors) {
      if (!(density(node).log > -kInf)) return {-kInf};
      total = {total.log + density(node).log, total.size + density(node).size};
    }
    return total;
  }
  const Vertex node = summed.front();
  const WideLaw& prior = law(node);
  if (!prior.is_valid()) return {-kInf};
  if (!prior.is_discrete()) {
    const Vertex child = *std::ranges::find_if(
        factors, [&](Vertex factor) { return std::ranges::count(component_->graph->parents(factor), node) > 0; });
    const Wides& cuts = law(child).parameters;  // after the time
    if (wide_call("dinterval", cuts).is_nan()) return {-kInf};
    const auto below = static_cast<std::size_t>(value(child).rounded());
    WideLaw within = prior;
    if (below > 0) within.from = std::max(within.from, cuts[below]);
    if (below + 1 < cuts.size()) within.to = std::min(within.to, cuts[below + 1]);
    const Wide inside = within.log_mass();
    const Wide all = prior.log_mass();
    std::erase_if(factors, [&](Vertex factor) { return factor == node || factor == child; });
    total = sum_over(summed.subspan(1), factors);
    return {total.log + inside - all, total.size + std::abs(inside.rounded()) + std::abs(all.rounded())};
  }
  Wides logs;
  std::vector<double> sizes;
  WideState other = *this;
  for (Wide x = prior.lower(); x <= prior.upper(); x = x + 1) {
    other.set(node, x);
    const WideDensity term = other.sum_over(summed.subspan(1), factors);
    logs.push_back(term.log);
    sizes.push_back(term.size);
  }
  const Precision precision(192);
  total.log = log_sum(logs);
  for (std::size_t i = 0; i < logs.size(); ++i) {
    const double share = std::exp((logs[i] - total.log).rounded());
    if (share > 0) total.size += share * sizes[i];
  }
  return total;
}

bool WideState::is_in_range() const {
  const auto fits = [&](Vertex node) { return law(node).is_in_range(); };
  return std::ranges::all_of(component_->factors, fits) && std::ranges::all_of(component_->predicted, fits);
}

}  // namespace manychain::test
