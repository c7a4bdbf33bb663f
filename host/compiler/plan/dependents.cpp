#include "host/compiler/plan/dependents.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace manychain::plan {
namespace {

constexpr std::uint32_t kSetAside = std::numeric_limits<std::uint32_t>::max();

}  // namespace

bool lacks_forward_draw(const graph::Form& form) {
  if (form.distribution == nullptr) return false;
  return form.distribution->is_level || (form.is_truncated() && form.distribution->formulas.numeric.log_cdf == nullptr);
}

std::vector<Use> find_uses(const Graph& graph, const std::vector<graph::Monitor>& monitors) {
  std::vector<Use> uses(graph.size(), Use::kUnused);
  for (const graph::Monitor& monitor : monitors) {
    if (monitor.vertex != graph::kNone) uses[monitor.vertex] = Use::kDerived;
  }
  // The run reads them to see whether they are lost in round-off.
  for (const auto& [remainder, total] : graph.remainders_with_poles) uses[remainder] = Use::kDerived;
  for (Vertex vertex = graph.size() - 1; vertex >= 0; --vertex) {
    const bool undrawable = graph.is_stochastic(vertex) && lacks_forward_draw(graph.form(vertex));
    if (graph.is_observed(vertex) || (undrawable && uses[vertex] == Use::kDerived)) uses[vertex] = Use::kActive;
    if (uses[vertex] == Use::kUnused) continue;
    for (const graph::Operand parent : graph.parents(vertex)) {
      if (parent >= 0) uses[parent] = std::max(uses[parent], uses[vertex]);
    }
  }
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (graph.is_cell(vertex)) uses[vertex] = uses[graph.parents(vertex)[0]];
  }
  return uses;
}

Dependents::Dependents(const Graph& graph, const std::vector<Use>& uses)
    : graph_(graph), first_child_(graph.size() + 1), visits_(graph.size()) {
  const auto for_each_edge = [&](const auto& visit) {
    for (Vertex child = graph.size() - 1; child >= 0; --child) {
      if (uses[child] != Use::kActive) continue;
      for (const graph::Operand parent : graph.parents(child)) {
        if (parent >= 0) visit(parent, child);
      }
    }
  };
  std::uint32_t edges = 0;
  for_each_edge([&](Vertex parent, Vertex /*child*/) {
    ++first_child_[parent];
    if (++edges == 0) text::fail("the model's nodes have more than 4 billion parents in all");
  });
  std::partial_sum(first_child_.begin(), first_child_.end(), first_child_.begin());
  children_.resize(first_child_.back());
  for_each_edge([&](Vertex parent, Vertex child) { children_[--first_child_[parent]] = child; });
}

const Reach& Dependents::reach(std::span<const Vertex> nodes) {
  if (++visit_ == kSetAside) {
    std::ranges::replace_if(
        visits_, [](std::uint32_t visit) { return visit != kSetAside; }, 0);
    visit_ = 1;
  }
  reach_.changed.clear();
  reach_.factors.clear();
  for (const Vertex node : nodes) add_children(node);
  for (std::size_t next = 0; next < reach_.changed.size();) add_children(reach_.changed[next++]);
  for (std::vector<Vertex>* list : {&reach_.changed, &reach_.factors}) {
    if (!std::ranges::is_sorted(*list)) std::ranges::sort(*list);
  }
  return reach_;
}

void Dependents::set_aside(const Reach& vertices) {
  const auto mark = [&](std::uint32_t visit) {
    for (const std::vector<Vertex>* list : {&aside_.changed, &aside_.factors}) {
      for (const Vertex vertex : *list) visits_[vertex] = visit;
    }
  };
  mark(0);
  aside_ = vertices;
  mark(kSetAside);
}

void Dependents::add_children(Vertex parent) {
  for (std::size_t edge = first_child_[parent]; edge < first_child_[parent + 1]; ++edge) {
    const Vertex child = children_[edge];
    if (visits_[child] >= visit_) continue;
    visits_[child] = visit_;
    (graph_.is_stochastic(child) ? reach_.factors : reach_.changed).push_back(child);
  }
}

}  // namespace manychain::plan
