#include "host/api/checks/observations.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <unordered_map>

#include "host/compiler/catalog/multivariates.hpp"
#include "host/compiler/graph/data_scope.hpp"

namespace manychain::checks {
namespace {

using graph::kNone;
using graph::Place;
using graph::Vertex;

constexpr std::string_view kIsExpression =
    "it confines an expression of unknowns. Confine a `~` node itself, and write a constraint of the prior with T(,)";
constexpr std::string_view kIsEntangled = "what it confines may depend on itself, through its other arguments";
constexpr std::string_view kHasOtherData = "other data depend on the missing value behind it";

/// A term of a formula in one instance.
struct Argument {
  std::optional<double> known;
  Vertex vertex = kNone;  // none for a call, too
};

/// The ends of the values that round to `datum`. Halves go to even, which matters only for whole numbers.
std::pair<double, double> ends_of_rounding(double datum, double digits, bool is_discrete) {
  const double half = 0.5 * std::pow(10.0, -kernels::round_half_up(digits));
  if (!is_discrete) return {datum - half, datum + half};
  const double centre = std::round(datum);
  const double reach = half > 1 ? std::round(half) : 0;
  const auto fits = [&](double x) { return kernels::round_to(x, digits) == centre; };
  return {centre - reach - (fits(centre - reach) ? 1 : 0), centre + reach - (fits(centre + reach) ? 0 : 1)};
}

class Finder {
 public:
  /// In `graph` the sums have no effect.
  Finder(const graph::Graph& graph, const graph::Unrolled& unrolled, const std::vector<graph::ObservedSum>& sums)
      : graph_(graph),
        unrolled_(unrolled),
        sums_(sums),
        scope_(graph.program->model_block, graph.program->declarations, *graph.data, unrolled.definitions),
        of_instance_(unrolled.instances, kNone),
        reached_(graph.size(), kNone),
        latest_(graph.size(), kNone) {}

  std::vector<Observation> find() {
    find_given_nodes();
    for (Vertex vertex = 0; vertex < graph_.size(); ++vertex) {
      if (graph_.is_observed(vertex) && !graph_.form(vertex).eliminated) add_observed(vertex);
    }
    for (const graph::ObservedSum& sum : sums_) {
      if (sum.terms.empty()) continue;
      const int id = add_function(sum.place, {});
      sum_ids_.emplace_back(&sum, id);
      for (const graph::Scalar& term : sum.terms) {
        ++functions_of_[term.id];
        reach(term.id, id);
      }
    }
    for (Vertex vertex = graph_.size(); vertex-- > 0;) {
      for (const graph::Operand parent : graph_.parents(vertex)) reach(parent, reached_[vertex]);
    }
    for (const auto& [sum, id] : sum_ids_) choose_terms(*sum, id);
    find_other_data();
    find_entanglements();
    return std::move(found_);
  }

 private:
  static constexpr int kSeveral = -2;

  [[nodiscard]] Element element(Place place) const {
    const int id = unrolled_.owner_of(place.variable, place.offset);
    const graph::UnrolledRelation& relation = unrolled_.relation_of(id);
    return {place, {&relation, id - relation.first_instance}};
  }

  [[nodiscard]] graph::Operand operand(Place place) const {
    return graph_.variables[place.variable].defined[place.offset];
  }

  /// The missing element of a `~` node that the vertex is, if any.
  [[nodiscard]] std::optional<Element> latent(Vertex vertex) const {
    if (vertex == kNone) return std::nullopt;
    const Place place = graph_.nodes[vertex].place;
    if (place.variable == kNone || operand(place) != vertex) return std::nullopt;
    const Element found = element(place);
    if (!found.instance.relation().stochastic || is_function(found.instance.relation())) return std::nullopt;
    return found;
  }

  [[nodiscard]] Argument argument(graph::Operand operand) const {
    return operand < 0 ? Argument{graph_.constants[~operand]} : Argument{std::nullopt, operand};
  }

  [[nodiscard]] Argument argument(Vertex node, int position) const {
    const graph::Form& form = graph_.form(node);
    const graph::Term& term = form.terms[form.roots[position]];
    const int instance = graph_.nodes[node].instance;
    if (term.kind == graph::Term::Kind::kCall) return {};
    if (term.kind == graph::Term::Kind::kLiteral) return {term.number};
    if (term.kind == graph::Term::Kind::kConstant) return {form.constant(instance, term.column)};
    return argument(form.operands_of(instance)[term.column]);
  }

  /// The observation of a node, which `datum` names if it is the first.
  int observation_of(Instance node, Element datum) {
    int& id = of_instance_[node.id()];
    if (id != kNone) return id;
    Observation& observation = found_.emplace_back(Observation{datum, node});
    const int variable = node.unrolled->variable;
    for (const std::size_t offset :
         scope_.evaluator(node.counters()).offsets(node.relation().target, graph_.variables[variable].extents))
      observation.elements.push_back({variable, static_cast<int>(offset)});
    return id = static_cast<int>(found_.size()) - 1;
  }

  int add_function(Place datum, std::string_view obstacle) {
    found_.push_back({.first = element(datum), .no_prediction = obstacle, .no_likelihood = obstacle});
    return static_cast<int>(found_.size()) - 1;
  }

  void find_given_nodes() {
    for (int id = 0; id < std::ssize(graph_.variables); ++id) {
      const graph::Variable& variable = graph_.variables[id];
      for (int offset = 0; offset < std::ssize(variable.modelled); ++offset) {
        if (!variable.is_modelled(offset) || !variable.is_given(offset)) continue;
        const Element datum = element({id, offset});
        const bugs::Relation& relation = datum.instance.relation();
        if (!is_function(relation) && !relation.is_constraint) observation_of(datum.instance, datum);
      }
    }
  }

  void reach(graph::Operand operand, int observation) {
    if (operand < 0 || observation == kNone) return;
    int& reached = reached_[operand];
    reached = reached == kNone || reached == observation ? observation : kSeveral;
  }

  void add_observed(Vertex vertex) {
    const Element datum = element(graph_.nodes[vertex].place);
    reached_[vertex] =
        is_function(datum.instance.relation()) ? add_confinement(vertex, datum) : of_instance_[datum.instance.id()];
  }

  /// Returns the observation that it is a part of, or none if the data alone decide it.
  int add_confinement(Vertex vertex, const Element& datum) {
    const bool rounds = datum.instance.relation().value.name == "dround";
    const Argument time = argument(vertex, 0);
    const Argument second = argument(vertex, 1);
    const auto cuts = rounds ? std::span<const graph::Operand>{} : graph_.parents(second.vertex);
    const bool is_fixed = rounds ? second.known.has_value() : std::ranges::max(cuts) < 0;
    if (time.known && is_fixed) return kNone;
    const bool is_cut = time.known && cuts.size() == 1;
    const std::optional<Element> confined = latent(is_cut ? cuts[0] : time.vertex);
    if (!confined) return add_function(datum.place, kIsExpression);

    const bool is_discrete = confined->instance.is_discrete();
    const double value = graph_.datum(datum.place);
    Confinement confinement{.datum = datum, .latent = confined->place, .is_cut = is_cut};
    confinement.has_fixed_cuts = is_fixed || is_cut;
    if (rounds && second.known) {
      std::tie(confinement.lower.fixed, confinement.upper.fixed) = ends_of_rounding(value, *second.known, is_discrete);
    } else if (time.known) {  // a cut that equals the time is not below it
      (value == 0 ? confinement.lower : confinement.upper).fixed =
          is_discrete ? std::ceil(*time.known) - 1 : *time.known;
    } else {
      const auto set = [&](Confinement::End& end, double position) {
        if (position < 1 || position > static_cast<double>(cuts.size())) return;
        const std::optional<double> cut = argument(cuts[static_cast<std::size_t>(position) - 1]).known;
        end = cut ? Confinement::End{*cut} : Confinement::End{end.fixed, static_cast<int>(position)};
      };
      set(confinement.lower, value);
      set(confinement.upper, value + 1);
    }
    const int id = observation_of(confined->instance, datum);
    found_[id].confinements.push_back(confinement);
    if (rounds && !is_fixed) found_[id].no_likelihood = "its digits depend on unknowns";
    ++functions_of_[operand(confined->place)];
    for (const graph::Operand parent : graph_.parents(vertex)) {
      if (!is_fixed && !is_cut && parent >= 0 && (parent != time.vertex || second.vertex == time.vertex))
        conditions_.emplace_back(id, parent);
    }
    return id;
  }

  /// Terms that other data share count as parents, if the rest can make up any difference.
  void choose_terms(const graph::ObservedSum& sum, int id) {
    std::vector<Element> own;
    std::vector<Element> alone;
    for (const graph::Scalar& term : sum.terms) {
      const std::optional<Element> node = latent(term.id);
      if (!node || functions_of_[term.id] > 1 || catalog::find_multivariate(node->instance.relation().value.name))
        continue;
      own.push_back(*node);
      if (reached_[term.id] == id) alone.push_back(*node);
    }
    const auto is_unbounded = [&](const Element& term) {
      const graph::Form& form = graph_.form(operand(term.place));
      return form.distribution->support == catalog::Support::kReal && !form.is_truncated();
    };
    if (std::ranges::any_of(alone, is_unbounded)) own = alone;
    Observation& observation = found_[id];
    if (own.empty()) {
      observation.no_prediction = observation.no_likelihood = "none of its terms is a scalar `~` node in no other sum";
      return;
    }
    const bool has_all = own.size() == sum.terms.size();
    if (own.size() > alone.size()) observation.no_leaving_out = kHasOtherData;
    if (!has_all && std::ranges::none_of(own, is_unbounded))
      observation.no_leaving_out = "it rules out values of terms that other data share";
    for (const Element& term : own) {
      const Vertex vertex = operand(term.place);
      integrate(id, vertex);
      for (const graph::Operand parent : graph_.parents(vertex)) {
        if (parent >= 0) conditions_.emplace_back(id, parent);
      }
    }
    for (const graph::Scalar& term : sum.terms) {
      if (latest_[term.id] != term.id || functions_of_[term.id] > 1) conditions_.emplace_back(id, term.id);
    }
    observation.sum = {std::move(own), has_all ? std::optional(sum.total) : std::nullopt};
  }

  /// Without the observation its missing values would follow their other children, which no weight accounts for.
  void find_other_data() {
    for (int id = 0; id < std::ssize(found_); ++id) {
      for (const Place place : found_[id].elements) {
        const Vertex vertex = operand(place);
        if (vertex < 0) continue;
        if (!found_[id].confinements.empty()) integrate(id, vertex);
        if (reached_[vertex] != kNone && reached_[vertex] != id) found_[id].no_leaving_out = kHasOtherData;
      }
    }
  }

  void integrate(int observation, Vertex vertex) {
    latest_[vertex] = vertex;
    Vertex& earliest = earliest_.try_emplace(observation, vertex).first->second;
    earliest = std::min(earliest, vertex);
  }

  /// The likelihoods multiply to the model's if each is conditional only on values that can be drawn before those that
  /// it integrates out.
  void find_entanglements() {
    for (Vertex vertex = 0; vertex < graph_.size(); ++vertex) {
      for (const graph::Operand parent : graph_.parents(vertex)) {
        if (parent >= 0) latest_[vertex] = std::max(latest_[vertex], latest_[parent]);
      }
    }
    for (const auto& [id, vertex] : conditions_) {
      if (latest_[vertex] >= earliest_.at(id)) found_[id].no_prediction = found_[id].no_likelihood = kIsEntangled;
    }
  }

  const graph::Graph& graph_;
  const graph::Unrolled& unrolled_;
  const std::vector<graph::ObservedSum>& sums_;
  graph::DataScope scope_;
  std::vector<Observation> found_;
  std::vector<int> of_instance_;
  std::vector<std::pair<const graph::ObservedSum*, int>> sum_ids_;
  std::unordered_map<Vertex, int> functions_of_;    // how many observed functions confine it
  std::vector<int> reached_;                        // by vertex: the observation that depends on it, or kSeveral
  std::vector<Vertex> latest_;                      // by vertex: it or its last ancestor that is integrated out
  std::unordered_map<int, Vertex> earliest_;        // by observation: the first vertex that it integrates out
  std::vector<std::pair<int, Vertex>> conditions_;  // an observation, and a vertex that it is conditional on
};

}  // namespace

bool is_function(const bugs::Relation& relation) {
  const catalog::Distribution* scalar = catalog::find_distribution(relation.value.name);
  return scalar != nullptr ? scalar->observable
                           : !relation.stochastic || relation.value.name == "dsum" || relation.value.name == "sum";
}

bool precedes(const graph::Graph& graph, Place a, Place b) {
  return std::tie(graph.variables[a.variable].name, a.offset) < std::tie(graph.variables[b.variable].name, b.offset);
}

std::vector<Observation> find_observations(const graph::Builder& builder) {
  const graph::Graph& graph = builder.unconstrained();
  std::vector<Observation> found = Finder(graph, builder.unrolled(), builder.sums()).find();
  std::ranges::sort(
      found, [&](const Observation& a, const Observation& b) { return precedes(graph, a.first.place, b.first.place); });
  return found;
}

}  // namespace manychain::checks
