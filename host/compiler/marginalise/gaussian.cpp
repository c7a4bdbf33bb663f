#include "host/compiler/marginalise/gaussian.hpp"

#include <algorithm>

#include "host/compiler/marginalise/assembly.hpp"

namespace manychain::marginalise {
namespace {

constexpr std::size_t kMostFieldFactors = 200'000;
constexpr double kWorkPerPlainCost = 60;

class FieldFinder {
 public:
  FieldFinder(const Graph& graph, const std::vector<bool>& active, std::vector<bool> candidates,
              Expressions& expressions, Extension& extension, Marginal& marginal)
      : graph_(graph),
        active_(active),
        is_open_(std::move(candidates)),
        x_(expressions),
        extension_(extension),
        marginal_(marginal),
        drafts_(graph, marginal, is_open_, expressions) {
    for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
      if (marginal.is_replaced[vertex] && is_open_[vertex]) close({&vertex, 1}, Fate::kReadsSummed);
    }
  }

  void find() {
    constexpr int kRounds = 4;
    integrate_with_fixed_effects();
    for (int round = 1; std::ranges::count(is_open_, true) > 0; ++round) {
      const std::vector<Component> components = find_components(graph_, active_, is_open_);
      const std::size_t factors = count_factors(components);
      for (const Component& component : components) {
        if (!has_normal_children(component) && !has_coupled_prior(component)) {
          close(component.hidden, Fate::kNotNormal);
        } else if (factors > kMostFieldFactors) {
          close(component.hidden, Fate::kTooLarge);
        } else {
          consider(component, round >= kRounds);
        }
      }
    }
    std::vector<bool> follows(graph_.size());
    for (const Assembly* assembly : {&integral_, &preconditioner_}) {
      for (const Field::Node& node : assembly->nodes) follows[node.vertex] = true;
    }
    follows.resize(extension_.graph().size());
    for (Vertex vertex = 0; vertex < std::ssize(follows); ++vertex)
      follows[vertex] = follows[vertex] || extension_.graph().has_marked_parent(vertex, follows);
    marginal_.integral = finish(integral_, follows);
    marginal_.preconditioner = finish(preconditioner_, follows);
  }

 private:
  [[nodiscard]] bool has_normal_children(const Component& component) const {
    return std::ranges::all_of(component.factors, [&](Vertex factor) { return drafts_.is_normal(factor); });
  }

  /// Whether a recursion or a prior may tie nodes of one variable together. For others, such as nested effects,
  /// recentring does as well as a factor, for less work.
  [[nodiscard]] bool has_coupled_prior(const Component& component) const {
    const auto is_tied = [&](Vertex node) {
      return std::ranges::any_of(graph_.parents(node), [&](graph::Operand parent) {
        return parent >= 0 &&
               (is_open_[parent] ? graph_.nodes[parent].place.variable == graph_.nodes[node].place.variable
                                 : std::ranges::binary_search(component.stored, parent));
      });
    };
    return std::ranges::any_of(component.stored, [&](Vertex vertex) { return continues_recursion(graph_, vertex); }) ||
           std::ranges::any_of(component.hidden, is_tied) ||
           std::ranges::any_of(component.factors, [&](Vertex factor) { return is_quadratic(graph_.form(factor)); });
  }

  void close(std::span<const Vertex> nodes, Fate fate) {
    for (const Vertex node : nodes) {
      is_open_[node] = false;
      marginal_.fates[node] = fate;
    }
  }

  /// A mean that HMC moves makes a funnel with the spread of its effects. So a few nodes with fixed priors join a
  /// field, if all of them can be integrated out with it.
  void integrate_with_fixed_effects() {
    constexpr std::ptrdiff_t kMostFixed = 16;
    const std::vector<bool> is_effect = is_open_;
    for (Vertex node = 0; node < graph_.size(); ++node)
      is_open_[node] = active_[node] && graph_.is_unknown(node) && drafts_.is_normal(node);
    std::size_t factors = 0;
    for (const Component& component : find_components(graph_, active_, is_open_)) {
      const auto fixed = std::ranges::count_if(component.hidden, [&](Vertex node) { return !is_effect[node]; });
      if (fixed == 0 || fixed > kMostFixed || fixed == std::ssize(component.hidden) ||
          !has_normal_children(component) || (factors += component.factors.size()) > kMostFieldFactors)
        continue;
      const std::optional<Draft> draft = drafts_.try_to_read(component);
      if (draft && draft->obstacles.empty() && draft->is_exact() && !fault_of_integral(component, *draft, true))
        accept(component, *draft);
    }
    for (Vertex node = 0; node < graph_.size(); ++node) is_open_[node] = is_open_[node] && is_effect[node];
  }

  void consider(const Component& component, bool is_last_try) {
    const std::optional<Draft> draft = drafts_.try_to_read(component);
    if (!draft) return close(component.hidden, Fate::kTooDense);
    if (!draft->obstacles.empty()) return close(is_last_try ? component.hidden : draft->obstacles, Fate::kNotLinear);
    if (!draft->is_exact() && (draft->has_unlinked_child || !has_coupled_prior(component)))
      return close(component.hidden, Fate::kNotNormal);
    const std::optional<Fate> fault = draft->is_exact() ? fault_of_integral(component, *draft, false) : std::nullopt;
    if (fault) return close(component.hidden, *fault);
    accept(component, *draft);
  }

  /// Where the data leave a direction to vague priors alone, as in mu + a[j], precise data would take all digits from
  /// its pivot. HMC does as well there if it can afford a dense metric, or can move the fixed nodes and integrate the
  /// rest.
  std::optional<Fate> fault_of_integral(const Component& component, const Draft& draft, bool has_fixed) {
    constexpr std::size_t kMostForDenseMetric = 100;
    constexpr double kPreciseData = 1e6;
    constexpr double kLeastShare = 1e-8;
    Assembly alone;
    assemble(graph_, component, draft, x_, extension_, alone);
    try {
      static_cast<void>(
          factorise_pattern(alone.nodes, alone.residuals, alone.constraints, kWorkPerPlainCost * alone.plain_cost));
    } catch (const OverBudget&) {
      return Fate::kTooDense;
    }
    double known = 0;
    bool are_all_known = true;
    bool are_data_known = true;
    for (std::size_t i = 0; i < alone.residuals.size(); ++i) {
      const Scaled& precision = alone.residuals[i].precision;
      const bool is_datum = draft.normals[i].is_datum;
      if (is_datum && precision.vertex == kNone) known = std::max(known, precision.constant);
      are_all_known = are_all_known && precision.vertex == kNone;
      are_data_known = are_data_known && (precision.vertex == kNone || !is_datum);
    }
    if (!has_fixed && !are_all_known && alone.nodes.size() > kMostForDenseMetric) return std::nullopt;
    const double share = least_share_of_pivots(alone.residuals, alone.constraints, static_cast<int>(alone.nodes.size()),
                                               are_data_known ? known : kPreciseData);
    return share < kLeastShare ? std::optional(Fate::kUnidentified) : std::nullopt;
  }

  void accept(const Component& component, const Draft& draft) {
    Assembly& assembly = draft.is_exact() ? integral_ : preconditioner_;
    assembly.has_coupled_prior = assembly.has_coupled_prior || has_coupled_prior(component);
    close(component.hidden, draft.is_exact() ? Fate::kIntegrated : Fate::kPreconditioned);
    assemble(graph_, component, draft, x_, extension_, assembly);
  }

  /// `follows` marks the fields' nodes and all their descendants, none of which a precision may read.
  Field finish(const Assembly& assembly, const std::vector<bool>& follows) {
    if (assembly.nodes.empty()) return {};
    Fate fate = Fate::kNotLinear;
    try {
      Field field = factorise_pattern(assembly.nodes, assembly.residuals, assembly.constraints,
                                      kWorkPerPlainCost * assembly.plain_cost);
      field.stand_ins = assembly.stand_ins;
      field.factors = assembly.factors;
      field.has_coupled_prior = assembly.has_coupled_prior;
      if (std::ranges::none_of(field.inputs(), [&](Vertex input) { return follows[input]; })) return field;
    } catch (const OverBudget&) {
      fate = Fate::kTooDense;
    }
    for (const Field::Node& node : assembly.nodes) marginal_.fates[node.vertex] = fate;
    return {};
  }

  const Graph& graph_;
  const std::vector<bool>& active_;
  std::vector<bool> is_open_;  // by vertex: whether it may still join a field
  Expressions& x_;
  Extension& extension_;
  Marginal& marginal_;
  DraftReader drafts_;
  Assembly integral_;
  Assembly preconditioner_;
};

}  // namespace

std::vector<bool> find_field_candidates(const Graph& graph, const std::vector<bool>& active) {
  constexpr int kManyNodes = 12;
  std::vector<bool> candidates(graph.size());
  for (const graph::Form& form : graph.forms) {
    if (!is_plain_normal(form) || form.observed != kNone) continue;
    const bool has_many = !form.is_shared() && std::ssize(form.vertices) >= kManyNodes;
    for (const Vertex node : form.vertices)
      candidates[node] = active[node] && (has_many || !graph.has_constant_parents(node));
  }
  for (const catalog::Contrasts& tree : graph.contrasts) {
    for (const Vertex node : tree.unknowns) candidates[node] = active[node] && tree.is_gaussian;
  }
  return candidates;
}

void find_fields(const Graph& graph, const std::vector<bool>& active, std::vector<bool> candidates,
                 Expressions& expressions, Extension& extension, Marginal& marginal) {
  FieldFinder(graph, active, std::move(candidates), expressions, extension, marginal).find();
}

}  // namespace manychain::marginalise
