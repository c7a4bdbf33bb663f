#include "host/compiler/graph/unroll.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "host/compiler/graph/data_scope.hpp"
#include "host/compiler/graph/defined_law.hpp"

namespace manychain::graph {
namespace {

class Unroller {
 public:
  /// `model` may define sizes.
  Unroller(Unrolled earlier, const std::vector<bugs::Statement>& model, const std::vector<Expression>& declarations,
           const data::Arrays& data, TransformOwner owner)
      : scope_(model, declarations, data, earlier.definitions),
        result_(std::move(earlier)),
        transform_owner_(owner),
        instances_(result_.instances) {
    for (const auto& [name, array] : data) {
      if (result_.by_name.emplace(name, result_.variables.size()).second)
        result_.variables.push_back({name, array.extents, &array, nullptr, {}});
    }
    for (const Expression& declaration : declarations) check_declaration(declaration, data);
  }

  Unrolled add(const std::vector<bugs::Statement>& block) {
    const std::size_t earlier = result_.relations.size();
    visit(block, 1);
    const std::span added = std::span(result_.relations).subspan(earlier);
    for (UnrolledRelation& relation : added) {
      relation.first_instance = result_.instances;
      result_.instances += relation.instances;
      relation.variable = declare(*relation.relation);
      relation.distribution = defined_distribution(result_.definitions, *relation.relation);
    }
    for (const UnrolledRelation& relation : added) widen(relation);
    result_.owners.resize(result_.variables.size());
    for (const UnrolledRelation& relation : added) claim(relation);
    return std::move(result_);
  }

 private:
  void check_declaration(const Expression& declaration, const data::Arrays& data) {
    const auto given = data.find(declaration.name);
    if (given == data.end()) return;
    given->second.raise_fault();
    const data::Extents declared = scope_.declared_extents(declaration.name).value_or(data::Extents{});
    if (dropped(declared) == dropped(given->second.extents)) {
      result_.variables[result_.by_name[declaration.name]].extents = declared;
      return;
    }
    text::fail(declaration.span,
               fmt::format("`{}` is declared as {}, but its data are {}", declaration.name, data::describe(declared),
                           data::describe(given->second.extents)),
               {.note = fmt::format("it is set at {}", given->second.origin.place())});
  }

  /// `expected` is how often this block runs if the enclosing loops are rectangular.
  void visit(const std::vector<bugs::Statement>& block, double expected) {
    for (const bugs::Statement& statement : block) {
      if (statement.relation) add_instance(*statement.relation);
      if (statement.loop) visit(*statement.loop, expected);
    }
  }

  void visit(const bugs::Loop& loop, double expected) {
    if (loop.is_conditional()) {
      if (scope_.evaluator({names_, values_}).holds(loop.range))
        visit(loop.body, mentions_counter(loop.range) ? 1 : expected);
      return;
    }
    if (std::ranges::find(names_, loop.counter) != names_.end()) {
      text::fail(loop.range.span, fmt::format("`{}` is already the counter of a loop around this one", loop.counter),
                 {.note = "JAGS would read it as the outer counter, and most languages as the inner one",
                  .help = "give one of the two another name"});
    }
    // `a:b` is not spelt out, so that a huge one is refused before it takes any memory.
    Evaluator evaluator = scope_.evaluator({names_, values_});
    const bool is_interval = loop.range.kind == Expression::Kind::kCall && loop.range.name == ":";
    const std::vector<int> listed =
        is_interval ? std::vector<int>{} : evaluator.whole_numbers(loop.range, "a loop's range");
    const WholeRange range =
        is_interval ? evaluator.interval(loop.range) : WholeRange{0, static_cast<int>(listed.size()) - 1};
    const std::size_t size = std::max(range.size(), 0);
    const bool rectangular = !mentions_counter(loop.range);
    expected = rectangular ? expected * static_cast<double>(size) : 1;
    passes_ += size;
    if (expected > data::kMaxElements || passes_ > 2 * data::kMaxElements) refuse_size(loop.range.span);
    names_.push_back(loop.counter);
    values_.push_back(0);
    for (int i = range.first; i <= range.last; ++i) {
      values_.back() = is_interval ? i : listed[i];
      visit(loop.body, expected);
    }
    names_.pop_back();
    values_.pop_back();
  }

  [[nodiscard]] bool mentions_counter(const Expression& expression) const {
    return std::ranges::find(names_, expression.name) != names_.end() ||
           std::ranges::any_of(expression.arguments, [&](const Expression& x) { return mentions_counter(x); });
  }

  [[noreturn]] static void refuse_size(const text::Span& span) {
    text::fail(span, fmt::format("the loops make more relations than the limit of {}", data::kMaxElements));
  }

  void add_instance(const bugs::Relation& relation) {
    if (++instances_ > data::kMaxElements) refuse_size(relation.span);
    const auto [entry, is_new] = positions_.emplace(&relation, result_.relations.size());
    if (is_new) {
      if (std::ranges::find(names_, relation.target.name) != names_.end()) {
        text::fail(relation.target.span,
                   fmt::format("`{}` is a loop's counter, so it cannot be defined", relation.target.name));
      }
      result_.relations.push_back({&relation, kNone, names_, {}});
    }
    UnrolledRelation& unrolled = result_.relations[entry->second];
    unrolled.counter_values.insert(unrolled.counter_values.end(), values_.begin(), values_.end());
    ++unrolled.instances;
  }

  int declare(const bugs::Relation& relation) {
    const std::string_view name = relation.target.name;
    const auto [entry, is_new] = result_.by_name.emplace(name, result_.variables.size());
    if (is_new) {
      const std::optional<data::Extents> declared = scope_.declared_extents(name);
      result_.variables.push_back({std::string(name), declared.value_or(data::Extents{}), nullptr, nullptr, {}});
      inferred_.resize(result_.variables.size());
      inferred_.back() = !declared;
    }
    Variable& variable = result_.variables[entry->second];
    if (variable.data != nullptr) require_numbers(*variable.data, relation.target);
    if (variable.relation == nullptr) variable.relation = &relation;
    return entry->second;
  }

  /// Grows an undeclared variable to the largest indices on the left.
  void widen(const UnrolledRelation& relation) {
    Variable& variable = result_.variables[relation.variable];
    const Expression& target = relation.relation->target;
    if (variable.data != nullptr || !inferred_[relation.variable]) return;
    const bool is_scalar =
        relation.relation->stochastic && catalog::find_distribution(relation.relation->value.name) != nullptr;
    if (target.arguments.empty() && !is_scalar) return;
    if (variable.extents.empty()) variable.extents.assign(std::max<std::size_t>(target.arguments.size(), 1), 1);
    if (target.arguments.size() != variable.extents.size()) return;  // `claim` says so
    for (int instance = 0; instance < relation.instances; ++instance) {
      Evaluator evaluator = scope_.evaluator(relation.counters(instance));
      for (std::size_t d = 0; d < target.arguments.size(); ++d) {
        if (target.arguments[d].kind == Expression::Kind::kEmpty) {
          text::fail(
              target.span,
              fmt::format("the size of `{}` is not known, so it cannot have an empty index on the left", target.name),
              {.help = "write the range, as in `1:K`"});
        }
        for (const int index : evaluator.whole_numbers(target.arguments[d], "an index on the left")) {
          variable.extents[d] = std::max(variable.extents[d], index);
        }
      }
    }
  }

  void claim(const UnrolledRelation& relation) {
    const Variable& variable = result_.variables[relation.variable];
    const Expression& target = relation.relation->target;
    const data::Extents extents = variable.extents.empty() ? data::Extents{1} : variable.extents;
    if (data::element_count(extents) > data::kMaxElements) {
      text::fail(target.span, fmt::format("`{}` would be {}, past the limit of {} elements", target.name,
                                          data::describe(extents), data::kMaxElements));
    }
    std::vector<int>& owners = result_.owners[relation.variable];
    owners.resize(data::element_count(extents), kNone);
    for (int instance = 0; instance < relation.instances; ++instance) {
      const std::vector<std::size_t> offsets = scope_.evaluator(relation.counters(instance)).offsets(target, extents);
      if (offsets.empty()) text::fail(target.span, fmt::format("this range of `{}` is empty", target.name));
      if (offsets.size() > 1 && relation.relation->stochastic) check_is_multivariate(relation, offsets.size());
      result_.first_offsets.push_back(static_cast<int>(offsets[0]));
      for (const std::size_t offset : offsets) {
        if (note_transform(relation, instance, offset)) continue;
        check_is_free(relation, instance, offset);
        owners[offset] = relation.first_instance + instance;
      }
    }
  }

  /// Whether the element has a relation of the other kind already, and only that.
  bool note_transform(const UnrolledRelation& unrolled, int instance, std::size_t offset) {
    int& owner = result_.owners[unrolled.variable][offset];
    const bool draws = unrolled.relation->stochastic;
    if (owner == kNone || result_.relation_of(owner).relation->stochastic == draws ||
        !transformed_.emplace(unrolled.variable, offset).second)
      return false;
    const int own = unrolled.first_instance + instance;
    const Transform transform{{unrolled.variable, static_cast<int>(offset)}, draws ? owner : own, draws ? own : owner};
    result_.transforms.push_back(transform);
    result_.variables[unrolled.variable].relation = result_.relation_of(transform.drawing).relation;
    owner = transform_owner_ == TransformOwner::kComputing ? transform.computing : transform.drawing;
    if (owner == own && !draws) check_is_no_datum(unrolled, offset);
    return true;
  }

  static void check_is_multivariate(const UnrolledRelation& unrolled, std::size_t elements) {
    const bugs::Relation& relation = *unrolled.relation;
    if (catalog::find_distribution(relation.value.name) == nullptr) return;  // or else unknown, and refused later
    text::fail(relation.target.span,
               fmt::format("`{}` has {} elements, but `{}` gives one", relation.target.span.text(), elements,
                           relation.value.name),
               {.help = "define the elements one by one, in a loop"});
  }

  void check_is_free(const UnrolledRelation& unrolled, int instance, std::size_t offset) const {
    const Variable& variable = result_.variables[unrolled.variable];
    const bugs::Relation& relation = *unrolled.relation;
    const auto name = [&] { return element_name(variable.name, variable.extents, offset); };
    if (const int owner = result_.owners[unrolled.variable][offset]; owner != kNone) {
      const bugs::Relation& other = *result_.relation_of(owner).relation;
      text::fail(relation.target.span, fmt::format("`{}` is defined twice", name()),
                 &other == &relation ? text::Advice{unrolled.counters(instance).note(),
                                                    "give it an index for each loop, or move it out of the loop"}
                                     : text::Advice{fmt::format("it is also defined on line {}", other.span.line())});
    }
    if (!relation.stochastic && transform_owner_ == TransformOwner::kComputing) check_is_no_datum(unrolled, offset);
  }

  void check_is_no_datum(const UnrolledRelation& unrolled, std::size_t offset) const {
    const Variable& variable = result_.variables[unrolled.variable];
    if (!variable.is_given(offset)) return;
    text::fail(unrolled.relation->target.span,
               fmt::format("`{}` is defined with `<-`, so it cannot also be data",
                           element_name(variable.name, variable.extents, offset)),
               {.note = fmt::format("it is set at {}", variable.data->origin.place()),
                .help = "remove it from the data, or rename one of the two"});
  }

  DataScope scope_;
  Unrolled result_;
  TransformOwner transform_owner_;
  std::set<std::pair<int, std::size_t>> transformed_;  // by variable and offset
  std::unordered_map<const bugs::Relation*, std::size_t> positions_;
  std::vector<bool> inferred_;  // by variable
  std::vector<std::string_view> names_;
  std::vector<int> values_;
  std::size_t instances_;
  std::size_t passes_ = 0;
};

}  // namespace

Counters UnrolledRelation::counters(int instance) const {
  return {counter_names, std::span(counter_values).subspan(instance * counter_names.size(), counter_names.size())};
}

const UnrolledRelation& Unrolled::relation_of(int instance) const {
  return *(std::ranges::upper_bound(relations, instance, {}, &UnrolledRelation::first_instance) - 1);
}

Unrolled unroll(const std::vector<bugs::Statement>& block, const std::vector<Expression>& declarations,
                const bugs::Definitions& definitions, const data::Arrays& data, TransformOwner owner) {
  return Unroller({&definitions}, block, declarations, data, owner).add(block);
}

Unrolled unroll_more(Unrolled earlier, const bugs::Program& model, const bugs::Program& additions,
                     const data::Arrays& data) {
  return Unroller(std::move(earlier), model.model_block, additions.declarations, data, TransformOwner::kDrawing)
      .add(additions.model_block);
}

}  // namespace manychain::graph
