#include "host/checks/rewrite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <set>

#include "host/graph/build.hpp"
#include "host/graph/multivariate.hpp"
#include "host/graph/stochastic.hpp"

namespace manychain::checks {
namespace {

using bugs::Expression;
using Kind = Expression::Kind;

/// A program with the text of the names that were made for it.
struct Rewritten {
  bugs::Program program;
  std::deque<std::string> names;
};

std::string prediction_of(std::string_view variable) { return fmt::format("{} (predicted)", variable); }
std::string likelihood_of(std::string_view variable) { return fmt::format("{} (log likelihood)", variable); }

/// An observed function, such as dinterval, has no randomness of its own.
bool is_function(const bugs::Relation& relation) {
  const catalog::Distribution* scalar = catalog::find_distribution(relation.value.name);
  return scalar != nullptr ? scalar->observable : graph::find_multivariate(relation.value.name) == nullptr;
}

bool may_be_partly_observed(const bugs::Relation& relation, const graph::Variable& variable) {
  const std::string_view name = relation.value.name;
  return (name.starts_with("dmnorm") || name == "dmt") &&
         std::ranges::any_of(variable.data->values, [](double x) { return std::isnan(x); });
}

class Rewriter {
 public:
  Rewriter(const graph::Graph& graph, bool predicts, bool criteria)
      : graph_(graph), predicts_(predicts), criteria_(criteria) {
    made_->program = *graph.program;
    made_->program.data_block.clear();  // its results are among the graph's data
    rewrite(made_->program.model_block);
    for (const auto& [name, id] : observed_) {
      if (predicts) declare(prediction_of(name), graph.variables[id]);
      if (criteria) declare(likelihood_of(name), graph.variables[id]);
    }
  }

  [[nodiscard]] std::shared_ptr<const bugs::Program> program() const { return {made_, &made_->program}; }
  /// The variables with observed elements, by name.
  [[nodiscard]] const std::map<std::string_view, int>& observed() const { return observed_; }
  [[nodiscard]] const std::map<std::string_view, int>& functions() const { return functions_; }

  [[nodiscard]] const std::set<std::string_view>& partial() const { return partial_; }

 private:
  void rewrite(std::vector<bugs::Statement>& block) {
    std::vector<bugs::Statement> added;
    for (auto& [relation, loop] : block) {
      if (loop) rewrite(loop->body);
      if (!relation || !relation->stochastic) continue;
      const int id = graph_.find_variable(relation->target.name);
      if (id == graph::kNone || graph_.variables[id].data == nullptr) continue;
      (is_function(*relation) ? functions_ : observed_)[relation->target.name] = id;
      if (is_function(*relation)) continue;
      span_ = relation->value.span;
      if (criteria_ && may_be_partly_observed(*relation, graph_.variables[id])) partial_.insert(relation->target.name);
      if (criteria_) added.push_back({likelihood(*relation, graph_.variables[id]), {}});
      if (!predicts_) continue;
      bugs::Relation copy = *relation;
      copy.target.name = keep(prediction_of(copy.target.name));
      added.push_back({copy, {}});
    }
    block.insert(block.end(), added.begin(), added.end());
  }

  /// That of a multivariate node stands at its first element.
  bugs::Relation likelihood(const bugs::Relation& relation, const graph::Variable& variable) {
    const catalog::Distribution* scalar = catalog::find_distribution(relation.value.name);
    const std::string_view family =
        (scalar != nullptr ? scalar->name : graph::find_multivariate(relation.value.name)->name).substr(1);
    const auto at = [&](std::string_view prefix, const Expression& x) {
      std::vector<Expression> arguments{x};
      arguments.insert(arguments.end(), relation.value.arguments.begin(), relation.value.arguments.end());
      return call(keep(fmt::format("{}{}", prefix, family)), arguments);
    };
    bugs::Relation result{relation.span, relation.target, at("logdensity.", relation.target), false, {}, {}};
    result.target.name = keep(likelihood_of(variable.name));
    if (scalar == nullptr) {
      result.target.arguments.resize(variable.extents.size());
      for (Expression& index : result.target.arguments)
        index = index.kind == Kind::kEmpty ? number(1) : call("min", {index});
    } else if (graph::has_bounds(relation)) {
      const bool has_lower = relation.lower.kind != Kind::kEmpty;
      const bool has_upper = relation.upper.kind != Kind::kEmpty;
      const Expression before = call("-", {relation.lower, number(scalar->is_discrete() ? 1e-6 : 0)});
      Expression mass = has_lower ? at("(survival)", before) : at("p", relation.upper);
      if (has_lower && has_upper) {  // the difference is exact in the smaller tail
        mass = call("ifelse", {call("<", {mass, number(0.5)}), call("-", {mass, at("(survival)", relation.upper)}),
                               call("-", {at("p", relation.upper), at("p", before)})});
      }
      result.value = call("-", {result.value, call("log", {mass})});
    }
    return result;
  }

  void declare(std::string name, const graph::Variable& like) {
    Expression declaration{Kind::kVariable, span_, keep(std::move(name)), 0, {}};
    for (const int extent : like.extents) declaration.arguments.push_back(number(extent));
    made_->program.declarations.push_back(std::move(declaration));
  }

  std::string_view keep(std::string name) { return made_->names.emplace_back(std::move(name)); }
  [[nodiscard]] Expression number(double x) const { return {Kind::kNumber, span_, {}, x, {}}; }
  [[nodiscard]] Expression call(std::string_view name, std::vector<Expression> arguments) const {
    return {Kind::kCall, span_, name, 0, std::move(arguments)};
  }

  const graph::Graph& graph_;
  bool predicts_;
  bool criteria_;
  std::shared_ptr<Rewritten> made_ = std::make_shared<Rewritten>();
  std::map<std::string_view, int> observed_;
  std::map<std::string_view, int> functions_;
  std::set<std::string_view> partial_;
  text::Span span_;
};

/// The observations keep their sizes, which loops may ask for.
data::Arrays without_observations(const graph::Graph& graph, const Rewriter& rewriter) {
  data::Arrays data = *graph.data;
  for (const auto& [name, id] : rewriter.functions()) data.erase(std::string(name));
  for (const auto& [name, id] : rewriter.observed()) {
    std::vector<double>& values = data.find(name)->second.values;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (graph.variables[id].is_modelled(i)) values[i] = data::kMissing;
    }
  }
  return data;
}

}  // namespace

Extras add_checks(graph::Graph& graph, Predict predict, bool criteria) {
  if (predict == Predict::kNone && !criteria) return {};
  if (predict == Predict::kPrior && criteria)
    text::fail("--criteria need the posterior, but --predict prior leaves out the data");
  const Rewriter rewriter(graph, predict == Predict::kPosterior, criteria);
  std::vector<std::string> repeated_warnings;
  graph::Graph rebuilt = graph::build_graph(
      rewriter.program(), predict == Predict::kPrior ? without_observations(graph, rewriter) : *graph.data,
      repeated_warnings);

  Extras extras;
  for (const auto& [name, id] : rewriter.observed()) {
    const graph::Variable& variable = graph.variables[id];
    const int predicted = rebuilt.find_variable(predict == Predict::kPrior ? variable.name : prediction_of(name));
    const int likelihood = rebuilt.find_variable(likelihood_of(name));
    for (int offset = 0; offset < std::ssize(variable.data->values); ++offset) {
      if (!variable.is_given(offset) || !variable.is_modelled(offset)) continue;
      const graph::Place place{id, offset};
      const auto watch = [&](int source, std::vector<graph::Monitor>& monitors) {
        std::optional<graph::Monitor> monitor =
            source == graph::kNone ? std::nullopt : graph::monitor_of(rebuilt, {source, place.offset});
        if (!monitor) return;
        monitor->name = graph.name(place);
        monitors.push_back(std::move(*monitor));
      };
      watch(predicted, extras.predictions);
      watch(likelihood, extras.likelihoods);
      extras.observed.resize(extras.predictions.size(), variable.data->values[offset]);
    }
  }
  if (extras.predictions.empty() && extras.likelihoods.empty())
    text::fail(fmt::format("{} has no observed node to check", graph.program->source->name));
  for (const auto& [name, id] : rewriter.functions()) {
    extras.warnings.push_back(
        fmt::format("`{}` is left out of the checks, since it is a function of other nodes. If it marks censoring, "
                    "they see only the values that are not censored.",
                    name));
  }
  for (const std::string_view name : rewriter.partial()) {
    extras.warnings.push_back(fmt::format(
        "`{}` has missing values, and the criteria are wrong for any node that is only partly observed. Its "
        "likelihood includes the elements that were drawn, or is left out if the first is missing.",
        name));
  }
  graph = std::move(rebuilt);
  return extras;
}

}  // namespace manychain::checks
