#include "host/api/study/forward.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <cmath>

#include "host/compiler/graph/known_law.hpp"
#include "host/compiler/plan/dependents.hpp"
#include "kernels/distributions/truncated.hpp"

namespace manychain::study {
namespace {

using graph::Vertex;

/// Plain draws are tried first, and then the distribution function is inverted. Both are exact, so their mixture is.
double draw_from(graph::Law law, const kernels::Stream<double>& stream) {
  constexpr kernels::Word kPlainDraws = 8;
  constexpr int kBisections = 128;
  const double x = graph::draw_within_bounds(law, stream, stream.iteration + kPlainDraws);
  if (!std::isnan(x) || !(law.from || law.to)) return x;
  if (law.distribution->formulas.numeric.validity(law.arguments) != 1) return x;
  kernels::Stream<double> last = stream;
  last.iteration += kPlainDraws;
  const double level = law.log_mass() + std::log(last.uniform());
  if (!std::isfinite(level)) return x;
  const bool is_whole = law.distribution->is_discrete();
  double left = law.lower().value_or(-kernels::kInfinity) - (is_whole ? 1 : 0);
  double right = law.upper().value_or(kernels::kInfinity);
  for (int i = 0; i < kBisections; ++i) {
    const double middle = is_whole ? std::floor(kernels::detail::split(left, right, 1))
                                   : kernels::detail::split(left, right, kernels::kSmallestNormal);
    if (!(left < middle && middle < right)) break;
    law.to = middle;
    (law.log_mass() >= level ? right : left) = middle;
  }
  return right;
}

/// Whether its density is a probability, by which a draw can be kept.
bool has_probability(const graph::Graph& graph, Vertex vertex) {
  const catalog::Distribution* distribution = graph.form(vertex).distribution;
  return distribution == &catalog::potential() ? graph.relation(vertex).value.name == "dbern"
                                               : distribution->is_discrete();
}

std::string name_of(const graph::Graph& graph, Vertex vertex) {
  const graph::Place place = graph.nodes[vertex].place;
  return place.variable == graph::kNone ? std::string(graph.relation(vertex).target.name) : graph.name(place);
}

}  // namespace

ForwardSampler::ForwardSampler(const graph::Graph& graph, const std::vector<Vertex>& wanted,
                               const std::vector<Vertex>& ignored)
    : graph_(graph), parts_(graph.size(), Part::kNone), is_wanted_(graph.size()), is_random_(graph.size()) {
  for (const Vertex vertex : wanted) is_wanted_[vertex] = true;
  find_parts(wanted, ignored);
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (parts_[vertex] == Part::kNeeded || parts_[vertex] == Part::kCondition) require_drawable(vertex);
  }
}

/// Among the ancestors of what is wanted or observed, only those that unknowns connect to the former matter.
void ForwardSampler::find_parts(const std::vector<Vertex>& wanted, const std::vector<Vertex>& ignored) {
  const int size = graph_.size();
  std::vector<bool> is_ancestral = is_wanted_;
  for (Vertex vertex = 0; vertex < size; ++vertex) {
    is_random_[vertex] = graph_.is_unknown(vertex) ||
                         std::ranges::any_of(graph_.parents(vertex), [&](int p) { return p >= 0 && is_random_[p]; });
    if (graph_.is_observed(vertex)) is_ancestral[vertex] = true;
  }
  for (const Vertex vertex : ignored) is_ancestral[vertex] = false;
  boost::disjoint_sets_with_storage<> groups(size);
  for (Vertex vertex = size; vertex-- > 0;) {
    for (const graph::Operand parent : graph_.parents(vertex)) {
      if (parent < 0 || !is_ancestral[vertex]) continue;
      is_ancestral[parent] = true;
      if (is_random_[parent]) groups.union_set(vertex, parent);
    }
  }
  std::vector<bool> matters(size);
  for (const Vertex vertex : wanted) matters[groups.find_set(vertex)] = true;
  for (Vertex vertex = 0; vertex < size; ++vertex) {
    const bool has_parents =
        std::ranges::all_of(graph_.parents(vertex), [&](int p) { return p < 0 || parts_[p] != Part::kNone; });
    if (graph_.is_observed(vertex)) {
      if (is_ancestral[vertex] && matters[groups.find_set(vertex)]) parts_[vertex] = Part::kCondition;
    } else if (!is_random_[vertex] || (is_ancestral[vertex] && matters[groups.find_set(vertex)])) {
      parts_[vertex] = Part::kNeeded;
    } else if (graph_.is_unknown(vertex)
                   ? !is_ancestral[vertex] && has_parents && !plan::lacks_forward_draw(graph_.form(vertex))
                   : has_parents) {
      parts_[vertex] = Part::kDerived;
    }
  }
}

void ForwardSampler::require_drawable(Vertex vertex) const {
  if (!graph_.is_stochastic(vertex)) return;
  const graph::Form& form = graph_.form(vertex);
  const bugs::Relation& relation = graph_.relation(vertex);
  const bool is_prior_term = form.eliminated && form.distribution == &catalog::potential();
  if (is_prior_term || (graph_.is_unknown(vertex) && plan::lacks_forward_draw(form))) {
    const bool is_flat = form.distribution->is_flat() && !form.part;
    text::fail(relation.span,
               fmt::format("`{}` cannot be drawn, because {}", name_of(graph_, vertex),
                           is_flat ? "its prior is flat" : fmt::format("`{}` has only a density", relation.value.name)),
               {.help = fmt::format("give `{}` a true value with --at", relation.target.name)});
  }
  if (parts_[vertex] != Part::kCondition || has_probability(graph_, vertex)) return;
  Vertex above = vertex;
  while (!graph_.is_unknown(above))
    above = *std::ranges::find_if(graph_.parents(above), [&](int p) { return p >= 0 && is_random_[p]; });
  text::fail(relation.span,
             fmt::format("`{}` keeps its value, but depends on `{}`, which would be drawn without regard to that",
                         name_of(graph_, vertex), name_of(graph_, above)),
             {.help = fmt::format("give `{}` a true value with --at, or have `{}` drawn too",
                                  graph_.relation(above).target.name, relation.target.name)});
}

Vertex ForwardSampler::attempt(graph::Values& values, kernels::Stream<double> stream) const {
  constexpr double kLargest = 1e150;  // a density may square it
  constexpr double kLargestCount = 0x1p53;
  for (Vertex vertex = 0; vertex < graph_.size(); ++vertex) {
    const Part part = parts_[vertex];
    if (part == Part::kNone) continue;
    if (!graph_.is_stochastic(vertex)) {
      values.refresh(vertex);
      continue;
    }
    stream.site = static_cast<kernels::Word>(vertex);
    const auto [law, datum] = values.passing_factor(vertex);
    if (part == Part::kCondition) {
      if (!(std::log(stream.uniform()) < law.log_density(datum))) return vertex;
      continue;
    }
    const double x = draw_from(law, stream);
    values.set(vertex, x);
    const bool fits = std::abs(x) < (law.distribution->is_discrete() ? kLargestCount : kLargest);
    // A datum that has rounded to the end of its support could not be fitted.
    if (part == Part::kDerived || (fits && (!is_wanted_[vertex] || std::isfinite(law.log_density(x))))) continue;
    text::fail(graph_.relation(vertex).span,
               fmt::format("in set {}, `{}` cannot be drawn from {}", stream.chain, name_of(graph_, vertex),
                           graph::describe(law, "NaN")),
               {.note = "a vague prior gives parameters that are not allowed, or values beyond the range of a double",
                .help = "give true values with --at, or priors that hold only plausible values"});
  }
  return graph::kNone;
}

graph::Values ForwardSampler::draw(std::size_t number, std::uint64_t seed) const {
  constexpr kernels::Word kIterationsPerAttempt = 16;
  constexpr std::uint64_t kApartFromFits = 0xD1B54A32D192ED03;
  constexpr double kMostVisits = 2e7;  // of vertices, in all attempts
  constexpr double kFewestAttempts = 1e3;
  constexpr double kMostAttempts = 1e6;
  const auto attempts =
      static_cast<kernels::Word>(std::clamp(kMostVisits / graph_.size(), kFewestAttempts, kMostAttempts));
  graph::Values values(graph_);
  Vertex failed = graph::kNone;
  for (kernels::Word i = 0; i < attempts; ++i) {
    failed = attempt(values, {static_cast<kernels::Word>(number), seed ^ kApartFromFits, i * kIterationsPerAttempt, 0});
    if (failed == graph::kNone) return values;
  }
  text::fail(graph_.relation(failed).span,
             fmt::format("in set {}, none of {} draws agreed with `{}` and the other values that are kept", number,
                         attempts, graph_.relation(failed).target.span.text()),
             {.help = "give true values with --at to the nodes that it depends on"});
}

}  // namespace manychain::study
