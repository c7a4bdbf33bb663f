#include "host/api/study/responses.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/api/checks/observations.hpp"
#include "host/compiler/bugs/parser.hpp"
#include "host/compiler/dialects/dependence.hpp"
#include "host/compiler/graph/data_scope.hpp"

namespace manychain::study {
namespace {

using bugs::Expression;
using dialects::Names;

/// The first of those variables whose values the expression reads. Their sizes do not count.
const Expression* find_values_of(const Expression& expression, const Names& names) {
  if (expression.calls("length") || expression.calls("dim")) return nullptr;
  if (expression.kind == Expression::Kind::kVariable && names.contains(expression.name)) return &expression;
  for (const Expression& argument : expression.arguments) {
    if (const Expression* found = find_values_of(argument, names)) return found;
  }
  return nullptr;
}

template <class Visit>
void for_each_expression(const std::vector<bugs::Statement>& block, const Visit& visit) {
  for (const auto& [relation, loop] : block) {
    if (relation) {
      for (const Expression* part : {&relation->value, &relation->lower, &relation->upper}) visit(*part);
    }
    if (loop) {
      visit(loop->range);
      for_each_expression(loop->body, visit);
    }
  }
}

class ResponseFinder {
 public:
  ResponseFinder(const graph::Builder& design, const data::Arrays& given, std::vector<std::string>& notes)
      : graph_(design.graph()),
        unrolled_(design.unrolled()),
        given_(given),
        notes_(notes),
        dependence_(graph_.program->model_block),
        scope_(graph_.program->model_block, graph_.program->declarations, *graph_.data, unrolled_.definitions) {
    for (const graph::UnrolledRelation& each : unrolled_.relations) {
      const std::string& name = graph_.variables[each.variable].name;
      if (each.relation->stochastic && !name.ends_with(kCensorMark)) drawn_.try_emplace(name, each.relation);
    }
  }

  std::vector<Response> find(const std::vector<std::string>& lists) {
    for (const std::string& list : lists) take_named(list);
    if (lists.empty()) take_observed();
    const bool takes_leaves = chosen_.empty();
    if (takes_leaves) take_leaves();
    for (const auto& [name, relation] : drawn_) {
      if (chosen_.contains(name)) responses_.push_back(response_of(variable(name)));
    }
    for (const graph::UnrolledRelation& each : unrolled_.relations) {
      if (!each.relation->stochastic || each.relation->value.name != "dinterval") continue;
      for (const int argument : {0, 1}) link_censored(each, argument);
    }
    for (const Response& response : responses_) {
      if (lists.empty() && !takes_leaves) require_plain_data(response);
      require_own_data(response);
    }
    if (lists.empty()) refuse_forgotten_leaf();
    refuse_dependent_structure();
    return std::move(responses_);
  }

 private:
  [[nodiscard]] const graph::Variable& variable(std::string_view name) const {
    return graph_.variables[graph_.find_variable(name)];
  }

  [[nodiscard]] const bugs::Relation* owner(const graph::Variable& of, std::size_t offset) const {
    const int instance = unrolled_.owner_of(static_cast<int>(&of - graph_.variables.data()), offset);
    return instance == graph::kNone ? nullptr : unrolled_.relation_of(instance).relation;
  }

  [[nodiscard]] bool is_drawn(const graph::Variable& of, std::size_t offset) const {
    const bugs::Relation* relation = owner(of, offset);
    return relation != nullptr && relation->stochastic;
  }

  [[nodiscard]] std::vector<double> observed_values(const graph::Variable& of) const {
    std::vector<double> values;
    for (std::size_t i = 0; i < of.defined.size(); ++i) {
      if (is_drawn(of, i) && of.is_given(i)) values.push_back(of.data->values[i]);
    }
    return values;
  }

  [[nodiscard]] bool has_censor_mark(const std::string& name) const {
    return dependence_.drawn().contains(name + std::string(kCensorMark));
  }

  [[nodiscard]] Response* find_response(std::string_view name) {
    const auto found = std::ranges::find(responses_, name, &Response::name);
    return found == responses_.end() ? nullptr : &*found;
  }

  void take_named(const std::string& list) {
    const text::SourcePtr source = text::make_source("--response", list);
    for (const Expression& each : bugs::parse_variables(*source)) {
      const auto found = drawn_.find(each.name);
      if (found == drawn_.end()) {
        std::vector<std::string_view> names;
        names.reserve(drawn_.size());
        for (const auto& entry : drawn_) names.push_back(entry.first);
        text::fail(each.span, fmt::format("no `~` of the model defines `{}`, so it cannot be drawn", each.name),
                   {.help = text::did_you_mean(each.name, names)});
      }
      if (!each.arguments.empty()) {
        text::fail(each.span, "a response is a whole variable",
                   {.help = "to leave elements out, give it data with NA in their places"});
      }
      chosen_.insert(found->first);
    }
  }

  void take_observed() {
    for (const auto& [name, relation] : drawn_) {
      if (!observed_values(variable(name)).empty()) chosen_.insert(name);
    }
  }

  /// The `~` variables that have unknown parents, and that no other depends on.
  [[nodiscard]] std::vector<std::string_view> leaves() const {
    Names all;
    for (const auto& entry : drawn_) all.insert(entry.first);
    const Names parents = dependence_.ancestors(all);
    std::vector<std::string_view> found;
    for (const auto& [name, relation] : drawn_) {
      if (!parents.contains(name) && has_unknown_parent(name)) found.push_back(name);
    }
    return found;
  }

  [[nodiscard]] bool has_unknown_parent(std::string_view name) const {
    return std::ranges::any_of(dependence_.ancestors({name}),
                               [&](std::string_view parent) { return parent != name && drawn_.contains(parent); });
  }

  void take_leaves() {
    std::vector<std::string_view> found = leaves();
    const auto is_absent = [&](std::string_view name) { return !given_.contains(name); };
    if (!std::ranges::all_of(found, is_absent)) std::erase_if(found, is_absent);
    if (found.empty()) {
      text::fail(fmt::format("{} has no `~` node that depends on another", graph_.program->source->name),
                 {.help = "name what to draw with --response"});
    }
    std::map<std::string_view, std::string_view> by_law;
    for (const std::string_view name : found) {
      const bugs::Relation& relation = *drawn_.at(name);
      if (relation.value.name == "dinterval") {
        text::fail(relation.span, fmt::format("without data, it is not clear what is seen beside `{}`", name),
                   {.help = fmt::format("name it alone with --response if only the interval is seen, or with `{}` if "
                                        "that is censored",
                                        relation.value.arguments.empty() ? "" : relation.value.arguments[0].name)});
      }
      if (const auto [other, is_new] = by_law.try_emplace(relation.value.span.text(), name); !is_new) {
        text::fail(relation.span,
                   fmt::format("`{}` and `{}` have one distribution, so one may be a prediction", other->second, name),
                   {.help = "name the data with --response"});
      }
      chosen_.insert(name);
    }
    if (found.size() > 1) {
      notes_.push_back(
          fmt::format("note: `{}` are all drawn as data; if one is a prediction, name the others with "
                      "--response",
                      fmt::join(found, "`, `")));
    }
  }

  [[nodiscard]] Response response_of(const graph::Variable& of) const {
    Response response{of.name, of.extents, {}, {}};
    // Under C(,) a missing value is a censored one, which is decided anew.
    const bool has_pattern = !observed_values(of).empty() && !has_censor_mark(of.name);
    for (std::size_t i = 0; i < of.defined.size(); ++i) {
      const bugs::Relation* relation = owner(of, i);
      if (relation != nullptr && relation->bounds == bugs::Relation::Bounds::kCensoring && relation->has_bounds()) {
        text::fail(relation->span, fmt::format("`{}` is censored and has fixed parameters, so it cannot be a response",
                                               relation->target.name));
      }
      response.kept.push_back(!is_drawn(of, i) && of.is_given(i) ? of.data->values[i] : data::kMissing);
      response.is_seen.push_back(is_drawn(of, i) && (!has_pattern || of.is_given(i)));
    }
    return response;
  }

  /// The elements that an argument names, if it is a part of a variable.
  std::vector<std::size_t> offsets_of(const Expression& argument, graph::Counters counters) {
    if (argument.kind != Expression::Kind::kVariable || counters.find(argument.name)) return {};
    return scope_.evaluator(counters).offsets(argument, variable(argument.name).extents);
  }

  /// The design shows at which values of a dinterval its time, or its one cut, is seen.
  void link_censored(const graph::UnrolledRelation& each, int position) {
    const bugs::Relation& relation = *each.relation;
    const graph::Variable& flags = graph_.variables[each.variable];
    const Expression& argument = relation.value.arguments[position];
    const Expression& other = relation.value.arguments[1 - position];
    const Response* flag = find_response(flags.name);
    Response* time = argument.kind == Expression::Kind::kVariable ? find_response(argument.name) : nullptr;
    if (flag == nullptr || time == nullptr) return;
    const graph::Variable& times = variable(time->name);
    std::set<double> seen;
    std::set<double> hidden;
    bool has_one_cut = true;
    bool ends_at_limits = true;
    for (int i = 0; i < each.instances; ++i) {
      const std::vector<std::size_t> own = offsets_of(argument, each.counters(i));
      const int at = unrolled_.first_offsets[each.first_instance + i];
      if (own.size() != 1 || !flag->is_seen[at] || !is_drawn(times, own[0])) continue;
      const std::vector<std::size_t> cuts = offsets_of(other, each.counters(i));
      has_one_cut = has_one_cut && (cuts.size() == 1 || other.kind == Expression::Kind::kNumber);
      if (flags.is_given(at)) (times.is_given(own[0]) ? seen : hidden).insert(flags.data->values[at]);
      if (times.is_given(own[0])) {
        ends_at_limits = ends_at_limits && cuts.size() == 1 && variable(other.name).is_given(cuts[0]) &&
                         variable(other.name).data->values[cuts[0]] == times.data->values[own[0]];
      }
      time->is_seen[own[0]] = true;
      time->censored.push_back(
          {static_cast<int>(own[0]), static_cast<std::size_t>(flag - responses_.data()), at, time->seen_at.size()});
    }
    if (time->censored.empty()) return;
    if (!seen.empty() && ends_at_limits) {
      text::fail(
          other.span,
          fmt::format("each limit of a seen `{}` is that value itself, and so no part of the design", time->name),
          {.help = "give each the limit at which it would have been censored"});
    }
    if (seen.empty() && has_one_cut) seen.insert(position);
    if (seen.empty() || std::ranges::any_of(seen, [&](double x) { return hidden.contains(x); })) {
      text::fail(relation.span,
                 fmt::format("the design does not show at which values of `{}` the value `{}` is seen", flags.name,
                             time->name),
                 {.help = "give it data that are missing at some of those values, and given at all the others"});
    }
    notes_.push_back(fmt::format("{}: note: `{}` is seen only where `{}` is {}, and `{}` counts as planned in advance",
                                 relation.span.place(), time->name, flags.name, fmt::join(seen, " or "),
                                 other.span.text()));
    time->seen_at.push_back(std::move(seen));
    censoring_.insert({times.name, flags.name});
  }

  /// Some data are there only to shape the posterior, or follow from other responses.
  void require_plain_data(const Response& response) const {
    if (censoring_.contains(response.name) || has_censor_mark(response.name)) return;
    const bugs::Relation& relation = *drawn_.at(response.name);
    const graph::Variable& of = variable(response.name);
    const std::vector<double> values = observed_values(of);
    const std::string_view law = relation.value.name;
    if (std::ranges::min(values) == std::ranges::max(values) &&
        ((law == "dpois" && values[0] == 0) || (law == "dbern" && values[0] == 1) || checks::is_function(relation))) {
      text::fail(relation.span,
                 fmt::format("`{}` is {} throughout, as in a constraint or the zeros and ones tricks", response.name,
                             values[0]),
                 {.note = "data that enter only through such a trick cannot be drawn",
                  .help = "name the responses with --response; a constraint that it leaves out is obeyed"});
    }
    bool has_gaps = false;
    for (std::size_t i = 0; i < of.defined.size(); ++i) has_gaps = has_gaps || (is_drawn(of, i) && !of.is_given(i));
    Names others = chosen_;
    others.erase(response.name);
    if (has_gaps && dependence_.ancestors(others).contains(response.name)) {
      text::fail(relation.span, fmt::format("`{}` is partly observed, and other data depend on it", response.name),
                 {.note = "which states are known often follows from those data, and would differ in each set",
                  .help = "take it out of the design; if its gaps are planned, name all responses with --response"});
    }
  }

  void require_own_data(const Response& response) const {
    const graph::Variable& of = variable(response.name);
    const auto read = given_.find(response.name);
    for (std::size_t i = 0; i < of.defined.size(); ++i) {
      if (!of.is_given(i) || (read != given_.end() && !std::isnan(read->second.values[i]))) continue;
      text::fail(drawn_.at(response.name)->span,
                 fmt::format("the model makes the data `{}` itself, so no data set can give them", response.name),
                 {.help = "remove the relation that computes them, in the `data` block or with `<-`"});
    }
  }

  /// A design may hold a modelled covariate, and not the response.
  void refuse_forgotten_leaf() const {
    const Names informed = dependence_.ancestors(chosen_);
    for (const std::string_view name : leaves()) {
      if (chosen_.contains(name)) continue;
      const Names parents = dependence_.ancestors({name});
      const auto is_response = [&](std::string_view parent) { return chosen_.contains(parent); };
      const auto is_own = [&](std::string_view parent) {
        return drawn_.contains(parent) && !informed.contains(parent) && !is_response(parent) && parent != name;
      };
      if (std::ranges::none_of(parents, is_response) || std::ranges::none_of(parents, is_own)) continue;
      text::fail(drawn_.at(name)->span, fmt::format("`{}` has no data, but may be the response", name),
                 {.help = "name the responses with --response"});
    }
  }

  /// A model that changes with its responses is no joint distribution of them and its parameters.
  void refuse_dependent_structure() const {
    for_each_expression(graph_.program->data_block, [&](const Expression& expression) {
      if (const Expression* use = find_values_of(expression, chosen_)) {
        text::fail(use->span, fmt::format("the `data` block reads `{}`, which is yet to be drawn", use->name),
                   {.help = "give what it computes from that as data, or compute it in the model"});
      }
    });
    for_each_expression(graph_.program->model_block, [&](const Expression& expression) {
      const Expression* test = bugs::find_call(expression, "is.na");
      // Those that censoring adds have the text of their node.
      if (test == nullptr || !test->span.text().starts_with("is.na")) return;
      if (const Expression* use = find_values_of(*test, chosen_))
        text::fail(test->span,
                   fmt::format("the model asks whether `{}` is missing, which is yet to be drawn", use->name));
    });
  }

  const graph::Graph& graph_;
  const graph::Unrolled& unrolled_;
  const data::Arrays& given_;
  std::vector<std::string>& notes_;
  dialects::Dependence dependence_;
  graph::DataScope scope_;
  std::map<std::string_view, const bugs::Relation*> drawn_;  // each variable's first `~`
  Names chosen_;
  Names censoring_;  // the times and flags that are linked
  std::vector<Response> responses_;
};

}  // namespace

std::vector<Response> find_responses(const graph::Builder& design, const data::Arrays& given,
                                     const std::vector<std::string>& lists, std::vector<std::string>& notes) {
  return ResponseFinder(design, given, notes).find(lists);
}

}  // namespace manychain::study
