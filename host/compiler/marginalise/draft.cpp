#include "host/compiler/marginalise/draft.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace manychain::marginalise {

bool is_plain_normal(const graph::Form& form) {
  return form.distribution != nullptr && !form.is_truncated() &&
         (form.distribution->id == ir::DistributionId::Normal || form.distribution->id == ir::DistributionId::Flat);
}

bool continues_recursion(const Graph& graph, Vertex stored) {
  return !graph.is_list(stored) && std::ranges::any_of(graph.parents(stored), [&](graph::Operand parent) {
    return parent >= 0 && graph.is_deterministic(parent) && &graph.relation(parent) == &graph.relation(stored);
  });
}

DraftReader::DraftReader(const Graph& graph, const Marginal& marginal, const std::vector<bool>& is_open,
                         Expressions& expressions)
    : graph_(graph),
      marginal_(marginal),
      is_open_(is_open),
      x_(expressions),
      reader_(graph, expressions, false),
      forms_(expressions),
      reads_discrete_(graph.size()) {
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    reads_discrete_[vertex] = graph.is_stochastic(vertex) ? is_summed_out(marginal.fates[vertex])
                                                          : graph.has_marked_parent(vertex, reads_discrete_);
  }
}

bool DraftReader::is_normal(Vertex factor) const {
  const graph::Form& form = graph_.form(factor);
  return (is_plain_normal(form) || is_quadratic(form)) && !marginal_.is_replaced[factor];
}

std::optional<Draft> DraftReader::try_to_read(const Component& component) {
  std::optional<Draft> draft;
  try {
    draft = read(component);
  } catch (const OverBudget&) {
    draft.reset();
  }
  reader_.forget(component);
  for (const Vertex vertex : std::exchange(discrete_read_, {})) reader_.define(vertex, kNone);
  forms_.clear();
  return draft;
}

/// What depends on a discrete node that is summed out is hidden too, and has no linear form.
void DraftReader::hide_discrete_parents(Vertex vertex) {
  for (const graph::Operand parent : graph_.parents(vertex)) {
    if (parent < 0 || !reads_discrete_[parent] || x_.has_hidden(reader_.value(parent))) continue;
    Expression meaning = x_.hidden(parent);
    if (graph_.is_list(parent)) meaning = x_.list(Words(graph_.parents(parent).size(), meaning));
    reader_.define(parent, meaning);
    discrete_read_.push_back(parent);
  }
}

Draft DraftReader::read(const Component& component) {
  constexpr double kEffortPerVertex = 100;
  forms_.effort_left = kEffortPerVertex * static_cast<double>(component.factors.size() + component.stored.size());
  for (int i = 0; i < std::ssize(component.hidden); ++i) {
    reader_.define(component.hidden[i], x_.hidden(component.hidden[i]));
    forms_.define(component.hidden[i], forms_.variable(i));
  }
  Draft draft;
  std::vector<bool> is_used(component.hidden.size());
  define_areas(component, is_used, draft);
  if (!draft.obstacles.empty()) return draft;
  for (const Vertex vertex : component.stored) {
    if (tree_of(graph_, vertex) != nullptr) continue;
    hide_discrete_parents(vertex);
    const bool is_matrix =
        !graph_.is_list(vertex) && (graph_.is_cell(vertex) || graph_.form(vertex).triangle() != nullptr);
    const Expression formula = is_matrix ? x_.hidden(vertex) : reader_.formula(vertex);
    std::optional<Affine> form = forms_.of(formula);
    reader_.define(vertex, form ? x_.hidden(vertex) : formula);
    if (!form) continue;
    if (continues_recursion(graph_, vertex)) change_variable(component, is_used, *form, draft);
    form->offset = x_.kept(form->offset);
    for (auto& [variable, slope] : form->slopes) {
      is_used[variable] = true;
      slope = x_.kept(slope);
    }
    forms_.define(vertex, std::move(*form));
  }
  for (const Vertex factor : component.factors) {
    if (tree_of(graph_, factor) != nullptr) continue;
    hide_discrete_parents(factor);
    add_factor(component, factor, draft);
    if (!draft.obstacles.empty()) break;
  }
  return draft;
}

/// Only differences of deviations are read, so each can stand for its area. A tree joins a field whole or not at all.
void DraftReader::define_areas(const Component& component, std::vector<bool>& is_used, Draft& draft) {
  draft.areas = find_areas(graph_, component);
  for (const auto& [tree, variables] : draft.areas) {
    if (variables.empty())
      std::ranges::copy_if(tree->unknowns, std::back_inserter(draft.obstacles), [&](Vertex v) { return is_open_[v]; });
    for (std::size_t leaf = 0; leaf < variables.size(); ++leaf) {
      is_used[variables[leaf]] = true;
      for (const Vertex vertex : {tree->areas[leaf], tree->deviations[leaf]}) {
        if (vertex == kNone) continue;
        reader_.define(vertex, x_.hidden(vertex));
        forms_.define(vertex, forms_.variable(variables[leaf]));
      }
    }
  }
}

/// In level[t] <- level[t - 1] + step[t], the level takes the step's place as a variable, or the precision would be
/// dense. The Jacobian of that is 1.
void DraftReader::change_variable(const Component& component, std::vector<bool>& is_used, Affine& form, Draft& draft) {
  const auto fresh = std::ranges::find_if(form.slopes, [&](const auto& entry) {
    return !is_used[entry.first] && x_.is_number(entry.second) && std::isnormal(x_.value(entry.second));
  });
  if (fresh == form.slopes.end() || form.slopes.size() < 2) return;
  const auto [variable, slope] = *fresh;
  Affine rest = forms_.variable(variable);
  rest.slopes = std::exchange(form.slopes, {{variable, slope}});
  rest.slopes.erase(variable);
  rest = forms_.scaled(rest, "/", slope);
  for (const auto& [other, unused] : rest.slopes) is_used[other] = true;
  Affine node = forms_.variable(variable);
  forms_.add(node, rest, "-");
  forms_.define(component.hidden[variable], std::move(node));
  draft.shifts.emplace_back(variable, std::move(rest));
}

void DraftReader::add_factor(const Component& component, Vertex factor, Draft& draft) {
  Expressions::Law law = reader_.law(factor);
  if (is_normal(factor) && law.distribution->is_flat())
    law = {catalog::find_distribution("dnorm"), law.value, {x_.literal(0), x_.literal(0)}};
  const graph::Form& form = graph_.form(factor);
  if (is_normal(factor) && is_quadratic(form)) {
    const Words parts = x_.arguments(law.parameters[0]);
    law = {catalog::find_distribution("dnorm"), parts[1], {x_.literal(0), parts[0]}};
  }
  if (is_normal(factor)) {
    std::optional<Affine> residual = forms_.of(law.value);
    const std::optional<Affine> mean = forms_.of(law.parameters[0]);
    if (residual && mean && !x_.has_hidden(law.parameters[1])) {
      forms_.add(*residual, *mean, "-");
      draft.normals.push_back({std::move(*residual), law.parameters[1], form.observed != kNone && !form.eliminated});
      return;
    }
    draft.obstacles = smallest_relation(component, x_.law(law), is_open_[factor] || is_quadratic(form));
    if (is_quadratic(form) && draft.obstacles.empty()) draft.obstacles = component.hidden;
    if (!draft.obstacles.empty()) return;
  }
  const Expression whole = x_.law(law);
  std::set<Expression> predictors;
  find_predictors(whole, predictors);
  if (predictors.size() != 1 || law.distribution->observable) {
    draft.has_unlinked_child = true;
    return;
  }
  draft.others.push_back({forms_.of(*predictors.begin()).value_or(Affine{}), *predictors.begin(), whole});
}

/// The component's nodes of the smallest relation that a factor reads, unless it reads only one and could be a child
/// like any other.
std::vector<Vertex> DraftReader::smallest_relation(const Component& component, Expression law, bool is_prior) {
  std::map<const bugs::Relation*, std::vector<Vertex>> nodes;
  for (const Vertex vertex : x_.scope(law)) {
    if (is_open_[vertex]) nodes[&graph_.relation(vertex)];
  }
  if (nodes.size() < (is_prior ? 1U : 2U)) return {};
  for (const Vertex node : component.hidden) {
    if (const auto found = nodes.find(&graph_.relation(node)); found != nodes.end()) found->second.push_back(node);
  }
  const auto rank = [](const auto& entry) { return std::pair(entry.second.size(), entry.second[0]); };
  return std::ranges::min_element(nodes, {}, rank)->second;
}

/// The largest linear parts that have a variable.
void DraftReader::find_predictors(Expression x, std::set<Expression>& predictors) {
  if (!x_.has_hidden(x) || predictors.size() > 1) return;
  if (--forms_.effort_left < 0) throw OverBudget{};
  if (forms_.of(x)) {
    predictors.insert(x);
    return;
  }
  for (const Expression argument : x_.arguments(x)) find_predictors(argument, predictors);
}

}  // namespace manychain::marginalise
