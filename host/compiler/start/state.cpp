#include "host/compiler/start/state.hpp"

#include <algorithm>
#include <cmath>

namespace manychain::start {
namespace {

using kernels::kInfinity;

/// How far x lies outside an interval.
double outside(double x, double lower, double upper) { return std::fmax(lower - x, 0) + std::fmax(x - upper, 0); }

/// An observable function is given its first argument, and perhaps cuts; its datum confines the first.
double gap_of_observable(const Law& law, double x) {
  const double time = law.arguments[0].scalar;
  const std::span<const double> cuts = law.arguments[1].list.values;
  if (cuts.empty()) return std::abs(time - x);
  double gap = 0;
  for (std::size_t i = 0; i < cuts.size(); ++i) {
    gap += static_cast<double>(i) < x ? outside(time, cuts[i], kInfinity) : outside(time, -kInfinity, cuts[i]);
    if (i > 0) gap += outside(cuts[i], cuts[i - 1], kInfinity);
  }
  return gap;
}

double gap_of(const Law& law, double x) {
  if (law.distribution->observable) return gap_of_observable(law, x);
  double gap = outside(x, law.lower().value_or(-kInfinity), law.upper().value_or(kInfinity));
  for (const double weight : catalog::weights_of(law)) gap += outside(weight, 0, kInfinity);
  return gap;
}

}  // namespace

Score& Score::operator+=(const Score& other) {
  return *this = {violations + other.violations, depth + other.depth, gap + other.gap, log_density + other.log_density};
}

bool Score::improves_on(const Score& other) const {
  if (violations != other.violations) return violations < other.violations;
  return depth != other.depth ? depth < other.depth : gap < other.gap * (1 - 1e-6);
}

double ceiling_over(std::span<const double> log_densities) {
  constexpr double kHeadroom = 3;
  double highest = 0;
  for (const double each : log_densities) highest = std::max(highest, each);
  return highest + kHeadroom;
}

Score State::score(Vertex node) {
  constexpr double kUnmeasured = 1e3;  // so that no move gains by making a fault one that has no measure
  const auto [own, x] = passing_factor(node);
  const double log_density = own.log_density(x);
  // A continuous unknown on its bound has no place on the unconstrained scale.
  const bool on_bound =
      graph_->is_unknown(node) && !own.distribution->is_discrete() && (x == own.lower() || x == own.upper());
  if (std::isfinite(log_density) && !on_bound) return {.log_density = log_density};
  const double gap = gap_of(own, x);
  return {1, node, gap > 0 && gap < kInfinity ? std::log1p(gap) : kUnmeasured};
}

Score State::score(std::span<const Vertex> nodes) {
  constexpr std::size_t kAhead = 4;
  Score total;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (i + 2 * kAhead < nodes.size()) {
      __builtin_prefetch(&graph_->nodes[nodes[i + 2 * kAhead]]);
      prefetch_columns(nodes[i + kAhead]);
    }
    total += score(nodes[i]);
  }
  return total;
}

void State::change(Vertex node, double value, const plan::Reach& reach) {
  set(node, value);
  refresh_all(reach.changed);
}

void State::refresh_all(std::span<const Vertex> vertices) {
  for (const Vertex vertex : vertices) refresh(vertex);
}

void State::prefetch(std::span<const Vertex> nodes) const {
  constexpr std::size_t kMost = 16;
  nodes = nodes.first(std::min(nodes.size(), kMost));
  for (const Vertex node : nodes) __builtin_prefetch(&graph_->nodes[node]);
  for (const Vertex node : nodes) prefetch_columns(node);
}

void State::prefetch_columns(Vertex node) const {
  const graph::Form& form = graph_->form(node);
  const std::size_t instance = graph_->nodes[node].instance;
  __builtin_prefetch(form.constants.data() + instance * form.constant_columns);
  __builtin_prefetch(form.operands.data() + instance * form.operand_columns);
}

Score State::move(Vertex node, double value, const plan::Reach& reach) {
  change(node, value, reach);
  return score(node) += score(reach.factors);
}

}  // namespace manychain::start
