#include "host/compiler/graph/bind.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/compiler/catalog/multivariates.hpp"
#include "host/compiler/graph/data_scope.hpp"
#include "host/compiler/graph/defined_nodes.hpp"
#include "host/compiler/graph/informed.hpp"
#include "host/compiler/graph/recursion.hpp"
#include "host/compiler/graph/stochastic.hpp"
#include "host/compiler/graph/tricks.hpp"
#include "host/text/lexer.hpp"

namespace manychain::graph {
namespace {

/// Unwinds the evaluations in progress when they nest too deeply. They are tried again from `waiting_`.
struct Postponed {};

/// The origin of each of the `count` nodes that an instance defines.
Origin for_nodes(Origin origin, std::size_t count) {
  origin.is_whole = origin.loops == 0 && count == 1;
  return origin;
}

class InstanceBinder final : public Binder, public Scope {
 public:
  InstanceBinder(Unrolled unrolled, Graph& graph, std::vector<Elimination> eliminations)
      : unrolled_(std::move(unrolled)), graph_(graph) {
    for (Elimination& each : eliminations) {
      const Place term = each.term;
      eliminations_.insert_or_assign({term.variable, term.offset}, std::move(each));
    }
    take_variables(0);
  }

  void extend(const bugs::Program& additions) override {
    const std::size_t earlier = graph_.variables.size();
    unrolled_.variables = std::move(graph_.variables);
    unrolled_ = unroll_more(std::move(unrolled_), *graph_.program, additions, *graph_.data);
    take_variables(earlier);
    bind_all();
  }

  [[nodiscard]] const Unrolled& unrolled() const override { return unrolled_; }

  std::vector<ObservedSum> bind_all() override {
    for (int instance = 0; instance < unrolled_.instances; ++instance) bind_with_parents(instance);
    std::vector<ObservedSum> sums;
    sums.reserve(sums_.size());
    for (auto& [place, sum] : sums_) sums.push_back(std::move(sum));
    return sums;
  }

  void bind_transforms() override {
    for (const auto& [place, computing, drawing] : unrolled_.transforms) {
      bind_with_parents(computing);
      const std::vector<Operand>& defined = graph_.variables[place.variable].defined;
      if (defined.empty()) {
        text::fail(
            unrolled_.relation_of(drawing).relation->target.span,
            fmt::format("`{}` has no elements, so it can have no distribution", graph_.variables[place.variable].name));
      }
      const bool is_whole = unrolled_.owners[place.variable].size() == 1;
      if (is_whole ? std::ranges::max(defined) < 0 : defined[place.offset] < 0) continue;
      const bugs::Relation* first = unrolled_.relation_of(std::min(computing, drawing)).relation;
      text::fail(unrolled_.relation_of(std::max(computing, drawing)).relation->target.span,
                 fmt::format("`{}` is defined twice", graph_.name(place)),
                 {.note = fmt::format("it is also defined on line {}", first->span.line()),
                  .help = "a node can have both `<-` and `~` only if the first computes it from data alone"});
    }
  }

  [[nodiscard]] const bugs::Definitions* definitions() const override { return unrolled_.definitions; }
  [[nodiscard]] bool has(std::string_view name) const override { return unrolled_.by_name.contains(name); }

  [[nodiscard]] std::optional<Owner> owner(int variable, std::size_t offset) const override {
    const int instance = unrolled_.owner_of(variable, offset);
    if (instance == kNone) return std::nullopt;
    const UnrolledRelation& relation = unrolled_.relation_of(instance);
    return Owner{relation.relation, relation.counters(instance - relation.first_instance)};
  }

  int find(const Expression& variable) override {
    const auto found = unrolled_.by_name.find(variable.name);
    if (found == unrolled_.by_name.end()) refuse_name(variable);
    const Variable& known = graph_.variables[found->second];
    if (known.data != nullptr) require_numbers(*known.data, variable);
    if (known.extents.empty()) require(unrolled_.owners[found->second][0]);
    return found->second;
  }

  const data::Extents& extents(int variable) override { return graph_.variables[variable].extents; }

  std::optional<Scalar> element(int variable, std::size_t offset) override {
    const Variable& known = graph_.variables[variable];
    if (known.is_given(offset)) return Scalar::constant(known.data->values[offset]);
    if (known.defined.empty()) return std::nullopt;
    if (known.defined[offset] == kUndefined) {
      const int owner = unrolled_.owner_of(variable, offset);
      if (owner == kNone) return std::nullopt;
      require(owner);
    }
    return forms_.scalar(known.defined[offset]);
  }

  void bind(int variable, std::size_t offset) override {
    const int owner = unrolled_.owner_of(variable, offset);
    if (owner != kNone && states_[owner] != State::kBound) require(owner);
  }

  text::Advice advice_on_missing(int variable) override {
    const Variable& known = graph_.variables[variable];
    if (known.data == nullptr) {
      return {.help = fmt::format("extend the relation on line {}, or add another, to define it",
                                  known.relation->span.line())};
    }
    return {.note = fmt::format("it is NA in the data at {}", known.data->origin.place()),
            .help = "give it a value, or a distribution so that it is sampled"};
  }

 private:
  enum class State : char { kUnbound, kWaiting, kBound };

  /// Those from `first` on are new.
  void take_variables(std::size_t first) {
    recursive_ = find_recursive_variables(unrolled_);
    informed_ = find_informed_variables(unrolled_);
    states_.resize(unrolled_.instances, State::kUnbound);
    graph_.variables = std::move(unrolled_.variables);
    for (std::size_t i = first; i < graph_.variables.size(); ++i) {
      graph_.variables[i].defined.assign(unrolled_.owners[i].size(), kUndefined);
      for (const int owner : unrolled_.owners[i]) graph_.variables[i].modelled.push_back(owner != kNone);
    }
  }

  void bind_with_parents(int instance) {
    if (states_[instance] == State::kUnbound) wait_for(instance);
    while (!waiting_.empty()) {
      try {
        bind_last();
      } catch (const Postponed&) {
        workspace_.depth = 0;
        forms_.release(0);
      }
    }
  }

  void wait_for(int instance) {
    states_[instance] = State::kWaiting;
    waiting_.push_back(instance);
  }

  void require(int instance) {
    if (states_[instance] == State::kWaiting) refuse_cycle(instance);
    wait_for(instance);
    if (workspace_.depth > text::kMaxNesting) throw Postponed{};
    bind_last();
  }

  void bind_last() {
    const int instance = waiting_.back();
    const UnrolledRelation& unrolled = unrolled_.relation_of(instance);
    const bugs::Relation& relation = *unrolled.relation;
    const Origin origin{&relation, static_cast<int>(unrolled.counter_names.size()), recursive_[unrolled.variable],
                        forms_.is_varied(relation)};
    const Counters counters = unrolled.counters(instance - unrolled.first_instance);
    const Place place{unrolled.variable, unrolled_.first_offsets[instance]};
    const std::size_t calls = forms_.pending_calls();
    Evaluator evaluator(workspace_, counters, origin);
    if (unrolled.distribution != nullptr) {
      define(evaluator, place.variable,
             compose_defined(evaluator, graph_, place.variable, *unrolled.distribution, informed_[place.variable],
                             from_sums(origin)));
    } else if (relation.stochastic) {
      bind_stochastic(evaluator, origin, place);
    } else {
      bind_deterministic(evaluator, origin, place.variable);
    }
    forms_.release(calls);
    states_[instance] = State::kBound;
    waiting_.pop_back();
  }

  void bind_stochastic(Evaluator& evaluator, const Origin& origin, Place place) {
    const bugs::Relation& relation = *origin.relation;
    if (const Multivariate* distribution = find_multivariate(relation.value.name)) {
      return define(evaluator, place.variable,
                    compose(evaluator, graph_, place.variable, *distribution, from_sums(origin)));
    }
    Variable& variable = graph_.variables[place.variable];
    const bool observed = variable.is_given(place.offset);
    const bool is_sum = relation.value.name == "dsum" || relation.value.name == "sum";
    const catalog::Distribution* distribution = catalog::find_distribution(relation.value.name);
    if (is_sum || (!observed && distribution != nullptr && distribution->observable)) {
      if (relation.has_bounds()) {
        text::fail(relation.span,
                   fmt::format("`{}` {}, so `{}` computes it and cannot be truncated", relation.target.span.text(),
                               is_sum ? "is a sum" : "has no data", relation.value.name),
                   {.help = "truncate the node that it is computed from"});
      }
      if (is_sum && variable.data != nullptr) note_sums(evaluator, origin, place.variable);
      return bind_deterministic(evaluator, origin, place.variable);
    }
    StochasticParts parts = evaluate_law(evaluator, graph_, relation, observed);
    if (observed) parts.value = Scalar::constant(variable.data->values[place.offset]);
    if (parts.value && parts.distribution->is_discrete()) parts.value = without_round_off(*parts.value);
    if (const auto found = eliminations_.find({place.variable, place.offset}); found != eliminations_.end()) {
      return bind_eliminated(std::move(parts), origin, found->second);
    }
    parts.eliminated = relation.is_constraint && observed;
    if (observed && !relation.is_constraint && bind_trick(evaluator, parts, place)) return;
    const Vertex vertex = forms_.add_stochastic(parts, for_nodes(origin, 1), place);
    check_possible(graph_, vertex);
    if (!observed) variable.defined[place.offset] = vertex;
  }

  /// Zeros under dpois and ones under dbern may only be there to add a term to the log density. Returns whether it has
  /// made the node; otherwise it may have changed `parts`.
  bool bind_trick(Evaluator& evaluator, StochasticParts& parts, Place place) {
    const std::string_view name = parts.distribution->name;
    const double datum = graph_.datum(place);
    if (!(name == "dpois" && datum == 0) && !(name == "dbern" && datum == 1)) return false;
    const auto [are_equal, is_new] = has_equal_data_.try_emplace(place.variable);
    const std::vector<double>& values = graph_.variables[place.variable].data->values;
    if (is_new) are_equal->second = std::ranges::all_of(values, [&](double x) { return x == datum; });
    if (!are_equal->second || parts.from || parts.to || parts.arguments[0].is_known()) return false;
    parts.is_same_for_all = true;
    const std::optional<Scalar> logarithm =
        name == "dbern" ? log_of_likelihood(evaluator, parts.arguments[0]) : std::nullopt;
    if (!logarithm) return false;
    forms_.add_stochastic(
        {.distribution = &catalog::potential(), .arguments = {*logarithm}, .value = parts.value, .part = true},
        evaluator.origin(), place);
    return true;
  }

  FromSums from_sums(const Origin& origin) {
    return [this, &origin](Place place) -> std::optional<Scalar> {
      const auto found = eliminations_.find({place.variable, place.offset});
      return found == eliminations_.end() ? std::nullopt : std::optional(remainder(found->second, origin));
    };
  }

  /// Gives the elements of a composed node their places.
  void define(Evaluator& evaluator, int id, const Scalars& elements) {
    Variable& variable = graph_.variables[id];
    const std::vector<std::size_t> offsets = evaluator.offsets(evaluator.origin().relation->target, variable.extents);
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      if (variable.is_given(offsets[i])) continue;
      const Operand operand = variable.defined[offsets[i]] = forms_.operand(elements[i]);
      if (operand >= 0 && graph_.nodes[operand].place.variable == kNone)
        graph_.nodes[operand].place = {id, static_cast<int>(offsets[i])};
    }
  }

  /// Each observed element of a sum, with its terms.
  void note_sums(Evaluator& evaluator, const Origin& origin, int id) {
    const bugs::Relation& relation = *origin.relation;
    const bool is_elementwise = relation.value.name == "dsum";
    std::vector<Shaped> arguments;
    arguments.reserve(relation.value.arguments.size());
    for (const Expression& argument : relation.value.arguments) arguments.push_back(evaluator.evaluate(argument));
    const Variable& variable = graph_.variables[id];
    const std::vector<std::size_t> offsets = evaluator.offsets(relation.target, variable.extents);
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      if (!variable.is_given(offsets[i])) continue;
      ObservedSum sum{&relation, {id, static_cast<int>(offsets[i])}, variable.data->values[offsets[i]], {}};
      for (const Shaped& argument : arguments) {
        const std::size_t end = is_elementwise ? std::min(i + 1, argument.elements.size()) : argument.elements.size();
        for (std::size_t k = is_elementwise ? i : 0; k < end; ++k) {
          const Scalar term = forms_.store(argument.elements[k], origin);
          if (term.is_known()) {
            sum.total -= term.number;
          } else {
            sum.terms.push_back(term);
          }
        }
      }
      const auto is_count = [&](const Scalar& term) {
        return graph_.is_stochastic(term.id) && graph_.form(term.id).distribution->is_discrete();
      };
      if (std::ranges::all_of(sum.terms, is_count)) sum.total = without_round_off(sum.total);
      if (const auto found = eliminations_.find({id, sum.place.offset});
          found != eliminations_.end() && found->second.is_constraint) {
        const Scalar holds = Arithmetic(forms_, origin).call("==", {sum.terms[0], Scalar::constant(sum.total)});
        forms_.add_stochastic({.distribution = catalog::find_distribution("dbern"),
                               .arguments = {holds},
                               .value = Scalar::constant(1),
                               .part = true,
                               .eliminated = true},
                              origin, sum.place);
      }
      sums_[{id, sum.place.offset}] = std::move(sum);
    }
  }

  /// The value of an eliminated term. As a composite with no unknowns, it ignores an initial value.
  Scalar remainder(const Elimination& elimination, const Origin& origin) {
    Scalars others;
    for (const Place& other : elimination.others)
      others.push_back(element(other.variable, other.offset).value_or(Scalar{}));
    Arithmetic math(forms_, origin);
    graph_.composites.push_back({{elimination.term}});
    Balance balance;
    for (const Scalar& other : others) {
      if (!other.is_known() && graph_.is_unknown(other.id)) balance.terms.push_back(other.id);
    }
    if (balance.terms.size() > 1) graph_.balances.push_back(std::move(balance));
    return forms_.store(math.subtract(Scalar::constant(elimination.total), math.sum(others)), origin, elimination.term);
  }

  void bind_eliminated(StochasticParts parts, const Origin& origin, const Elimination& elimination) {
    const Place place = elimination.term;
    parts.value = remainder(elimination, origin);
    parts.eliminated = true;
    const Vertex prior = forms_.add_stochastic(parts, origin, place);
    if (!parts.value->is_known() && may_have_pole(graph_, prior))
      graph_.remainders_with_poles.emplace_back(parts.value->id, elimination.total);
    graph_.variables[place.variable].defined[place.offset] = forms_.operand(*parts.value);
  }

  void bind_deterministic(Evaluator& evaluator, const Origin& origin, int id) {
    const bugs::Relation& relation = *origin.relation;
    const Shaped value = evaluator.evaluate(relation.value);
    Variable& variable = graph_.variables[id];
    if (variable.extents.empty()) {
      variable.extents = dropped(value.extents);
      variable.defined.assign(value.elements.size(), kUndefined);
    }
    const std::vector<std::size_t> offsets = evaluator.offsets(relation.target, variable.extents);
    if (offsets.size() != 1 || value.elements.size() != 1) {
      const data::Extents target = dropped(evaluator.subset_extents(relation.target, variable.extents));
      if (target != dropped(value.extents)) {
        text::fail(relation.span, fmt::format("`{}` is {}, but its value is {}", relation.target.span.text(),
                                              data::describe(target), data::describe(dropped(value.extents))));
      }
    }
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      // An observed sum, or transformed data.
      if (variable.is_given(offsets[i]) || unrolled_.owner_of(id, offsets[i]) != waiting_.back()) continue;
      const Place place{id, static_cast<int>(offsets[i])};
      if (value.elements[i].is_nan()) {
        text::fail(relation.value.span, fmt::format("`{}` is not a number", graph_.name(place)),
                   {.help = "look in its data for 0 / 0, the logarithm or root of a negative value, or a missing "
                            "element that its distribution leaves out"});
      }
      variable.defined[offsets[i]] =
          forms_.operand(forms_.store(value.elements[i], for_nodes(origin, offsets.size()), place));
    }
  }

  [[noreturn]] void refuse_name(const Expression& variable) const {
    std::vector<std::string_view> names;
    names.reserve(graph_.variables.size());
    for (const Variable& known : graph_.variables) names.emplace_back(known.name);
    const std::string guess = text::did_you_mean(variable.name, names);
    text::fail(variable.span, fmt::format("`{}` is neither defined in the model nor given as data", variable.name),
               {.help = guess.empty() ? "give it a distribution, or add it to a data file" : guess});
  }

  [[noreturn]] void refuse_cycle(int instance) const {
    std::vector<std::string> names;
    for (auto at = std::ranges::find(waiting_, instance); at != waiting_.end(); ++at) {
      names.push_back("`" + graph_.name(Place{unrolled_.relation_of(*at).variable, unrolled_.first_offsets[*at]}) +
                      "`");
    }
    const std::string first = names[0];
    names.erase(names.begin());
    const bugs::Relation& relation = *unrolled_.relation_of(instance).relation;
    std::string note;
    if (graph_.program && graph_.program->dialect == Dialect::kWinbugs) {
      note =
          "WinBUGS reads such a cycle as full conditionals, which is not supported; use `car.normal` for a field, and "
          "`dflat() C(,)` for an order";
    } else if (relation.has_bounds()) {
      note = "nodes can bound each other with `C(,)`, or with `I(,)` and --dialect winbugs";
    }
    text::fail(
        relation.span,
        fmt::format("{} depends on itself{}", first, names.empty() ? "" : ", through " + text::listed(names)),
        {.note = note, .help = "a model may have no cycle; relations are definitions, not assignments in order"});
  }

  Unrolled unrolled_;
  Graph& graph_;
  std::vector<bool> recursive_;  // these three by variable
  std::vector<bool> informed_;
  std::unordered_map<int, bool> has_equal_data_;
  std::vector<State> states_;
  std::vector<int> waiting_;                                 // each needs the next
  std::map<std::pair<int, int>, Elimination> eliminations_;  // these two by variable and offset
  std::map<std::pair<int, int>, ObservedSum> sums_;
  FormBuilder forms_{graph_};
  Workspace workspace_{*this, forms_};
};

}  // namespace

std::unique_ptr<Binder> make_binder(Unrolled unrolled, Graph& graph, std::vector<Elimination> eliminations) {
  return std::make_unique<InstanceBinder>(std::move(unrolled), graph, std::move(eliminations));
}

}  // namespace manychain::graph
