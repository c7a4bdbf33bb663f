#include "host/api/states.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "host/compiler/start/state.hpp"
#include "manychain/errors.hpp"

namespace manychain::api {

using graph::Vertex;

States::States(const graph::Graph& graph, const Compiled& compiled) : graph_(graph), compiled_(compiled) {
  const auto is_active = [&](Vertex vertex) { return compiled.plan.uses[vertex] == plan::Use::kActive; };
  std::set<std::pair<int, int>> composed;
  for (const graph::Composite& composite : graph.composites) {
    if (std::ranges::none_of(composite.unknowns, is_active)) continue;
    for (const graph::Place& place : composite.places) composed.emplace(place.variable, place.offset);
  }
  std::vector<bool> is_source(graph.size());
  for (int id = 0; id < std::ssize(graph.variables); ++id) {
    const graph::Variable& variable = graph.variables[id];
    checkpoint::Unknowns own{variable.name, {variable.extents.begin(), variable.extents.end()}, {}};
    for (int offset = 0; offset < std::ssize(variable.defined); ++offset) {
      const graph::Operand operand = variable.defined[offset];
      const bool is_composed = composed.contains({id, offset}) && operand != graph::kUndefined;
      if (!is_composed && (operand < 0 || !graph.is_unknown(operand) || !is_active(operand) ||
                           graph.nodes[operand].place != graph::Place{id, offset}))
        continue;
      own.offsets.push_back(offset);
      operands_.push_back(operand);
      if (is_composed && operand >= 0) is_source[operand] = true;
    }
    if (!own.offsets.empty()) unknowns_.push_back(std::move(own));
  }
  for (Vertex vertex = graph.size() - 1; vertex >= 0; --vertex) {
    if (!is_source[vertex]) continue;
    sources_.push_back(vertex);
    if (graph.is_stochastic(vertex)) continue;
    for (const graph::Operand parent : graph.parents(vertex)) {
      if (parent >= 0) is_source[parent] = true;
    }
  }
  std::ranges::reverse(sources_);
}

std::vector<double> States::elements(std::span<const double> rows) const {
  const std::vector<int>& row_of = compiled_.layout.row_of;
  std::optional<graph::Values> values;
  if (!sources_.empty()) values.emplace(graph_);
  for (const Vertex vertex : sources_) {
    if (!graph_.is_stochastic(vertex)) {
      values->refresh(vertex);
    } else if (compiled_.plan.uses[vertex] == plan::Use::kActive && row_of[vertex] != graph::kNone) {
      values->set(vertex, rows[row_of[vertex]]);
    } else {  // a part that nothing depends on, for which any possible value will do
      values->set(vertex, graph_.form(vertex).distribution->is_discrete() ? 0 : 0.5);
    }
  }
  std::vector<double> all;
  all.reserve(operands_.size());
  for (const graph::Operand operand : operands_) {
    all.push_back(operand < 0                                               ? graph_.constants[~operand]
                  : values && std::ranges::binary_search(sources_, operand) ? values->read(operand)
                                                                            : rows[row_of[operand]]);
  }
  return all;
}

std::vector<double> States::rows_for(const Arrays& state, std::span<const double> rows) const {
  const plan::Layout& layout = compiled_.layout;
  std::vector<std::string> warnings;
  const start::Inits given = start::match_inits(graph_, from_memory(state, "<state>"), warnings);
  for (const auto& [name, array] : state) {
    if (graph_.find_variable(name) == graph::kNone) text::fail(fmt::format("the model has no variable `{}`", name));
  }
  start::State values(graph_);
  std::vector<double> result(layout.rows.values);
  for (Vertex vertex = 0; vertex < graph_.size(); ++vertex) {
    if (compiled_.plan.uses[vertex] != plan::Use::kActive) continue;
    const int row = layout.row_of[vertex];
    if (graph_.is_unknown(vertex)) {
      const auto found = given.find(vertex);
      values.set(vertex, found != given.end() ? found->second : rows.empty() ? kernels::kNaN : rows[row]);
    } else if (!graph_.is_stochastic(vertex)) {
      values.refresh(vertex);
    }
    if (graph_.is_stochastic(vertex) && values.score(vertex).violations > 0)
      text::fail(fmt::format("the state is impossible, since `{}` has no density there", graph_.name(vertex)));
    if (row == graph::kNone) continue;
    const int logarithms = layout.logarithms_of(graph_, vertex);
    result[row] = values.read(vertex);
    if (logarithms >= 1) result[row + 1] = std::log(result[row]);
    if (logarithms == 2) result[row + 2] = std::log1p(-result[row]);
    // They may know a value that has underflowed, or rounded to 1.
    if (!rows.empty() && graph_.is_unknown(vertex) && result[row] == rows[row])
      std::copy_n(rows.begin() + row, logarithms + 1, result.begin() + row);
  }
  return result;
}

std::optional<std::vector<double>> States::cross(std::span<const double> one, std::span<const double> other,
                                                 std::uint64_t seed) const {
  const plan::Layout& layout = compiled_.layout;
  std::mt19937_64 engine(seed);
  std::vector<double> rows(one.begin(), one.end());
  for (Vertex node = 0; node < graph_.size(); ++node) {
    if (compiled_.plan.uses[node] != plan::Use::kActive || !graph_.is_unknown(node) || engine() % 2 == 0) continue;
    const int row = layout.row_of[node];
    std::copy_n(other.begin() + row, 1 + layout.logarithms_of(graph_, node), rows.begin() + row);
  }
  try {
    return rows_for({}, rows);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Arrays to_arrays(const std::vector<checkpoint::Unknowns>& unknowns, std::span<const double> elements) {
  Arrays arrays;
  auto next = elements.begin();
  for (const auto& [name, extents, offsets] : unknowns) {
    Array& array = arrays[name];
    array.values.assign(data::element_count({extents.begin(), extents.end()}), kernels::kNaN);
    if (extents.size() > 1) array.extents = extents;
    for (const int offset : offsets) array.values.at(offset) = *next++;
  }
  return arrays;
}

}  // namespace manychain::api
