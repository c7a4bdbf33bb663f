#include "host/compiler/graph/known_law.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace manychain::graph {
namespace {

using catalog::Numeric;
using catalog::Takes;
using kernels::kInfinity;
using kernels::kNaN;

/// A node's law with NaN for whatever depends on an unknown.
class KnownLaw {
 public:
  KnownLaw(const Graph& graph, Vertex vertex)
      : graph_(graph), form_(graph.form(vertex)), instance_(graph.nodes[vertex].instance) {
    if (form_.distribution == &catalog::picked_categorical() || form_.distribution == &catalog::inline_categorical()) {
      take_as_plain_categorical();
      return;
    }
    law_.distribution = form_.distribution;
    for (const int root : form_.roots) law_.arguments.push_back(value(root));
    if (form_.from != kNone) law_.from = value(form_.from).scalar;
    if (form_.to != kNone) law_.to = value(form_.to).scalar;
  }

  [[nodiscard]] const catalog::Law<Numeric>& law() const { return law_; }
  [[nodiscard]] bool is_complete() const { return complete_; }
  [[nodiscard]] double datum() { return value(form_.observed).scalar; }

  /// Whether the parameters are valid for one of a few stand-ins for the unknown ones, which suit every distribution.
  [[nodiscard]] bool could_be_valid() const {
    if (has_unknown_element_) return true;
    return std::ranges::any_of(std::array{1.0, 1e300, -1e300}, [&](double stand_in) {
      std::array<Numeric::Argument, kMaxArguments> arguments{};
      for (std::size_t i = 0; i < law_.arguments.size(); ++i) {
        const double given = law_.arguments[i].scalar;
        arguments[i] = {unknown_[i] ? stand_in++ : given, law_.arguments[i].list};
      }
      return law_.distribution->formulas.numeric.validity(arguments) == 1;
    });
  }

 private:
  /// Some of its weights, or else the row, are unknown.
  void take_as_plain_categorical() {
    const bool is_picked = form_.distribution == &catalog::picked_categorical();
    std::vector<double>& weights = lists_[0];
    weights.assign(static_cast<std::size_t>(value(form_.roots[is_picked ? 3 : 0]).scalar), kNaN);
    for (std::size_t i = 0; i < weights.size() && !is_picked; ++i) weights[i] = value(form_.roots[i + 1]).scalar;
    law_.distribution = catalog::find_distribution(form_.distribution->name);
    law_.arguments = {{0, {weights}}};
    has_unknown_element_ = true;
    complete_ = false;
  }

  Numeric::Argument value(int position) {
    const Term& term = form_.terms[position];
    if (term.kind == Term::Kind::kLiteral) return {term.number};
    if (term.kind == Term::Kind::kConstant) return {form_.constant(instance_, term.column)};
    if (term.kind == Term::Kind::kCall) return {unknown()};
    const Operand operand = form_.operands_of(instance_)[term.column];
    if (term.kind == Term::Kind::kOperand) return {known(operand)};
    std::vector<double>& list = lists_.at(law_.arguments.size());
    for (const Operand element : graph_.parents(operand)) {
      list.push_back(known(element));
      has_unknown_element_ = has_unknown_element_ || element >= 0;
    }
    return {0, {list}};
  }

  double known(Operand operand) { return operand < 0 ? graph_.constants[~operand] : unknown(); }

  double unknown() {
    complete_ = false;
    if (law_.arguments.size() < form_.roots.size()) unknown_.at(law_.arguments.size()) = true;
    return kNaN;
  }

  const Graph& graph_;
  const Form& form_;
  int instance_;
  catalog::Law<Numeric> law_;
  std::array<std::vector<double>, kMaxArguments> lists_;
  bool has_unknown_element_ = false;
  std::array<bool, kMaxArguments> unknown_{};
  bool complete_ = true;
};

bool could_take(const KnownLaw& known, double x) {
  const catalog::Law<Numeric>& law = known.law();
  if (known.is_complete()) return law.log_density(x) > -kInfinity;
  const bool outside = x < law.lower().value_or(-kInfinity) || x > law.upper().value_or(kInfinity);
  return std::isfinite(x) && !outside && (!law.distribution->is_discrete() || kernels::is_whole(x));
}

}  // namespace

std::optional<WholeRange> finite_support(const Graph& graph, Vertex vertex) {
  if (!graph.is_stochastic(vertex) || !graph.form(vertex).distribution->is_discrete()) return std::nullopt;
  const KnownLaw known(graph, vertex);
  const double first = std::ceil(known.law().lower().value_or(kNaN));
  const double last = std::floor(known.law().upper().value_or(kNaN));
  if (!(first <= last && last <= data::kMaxElements)) return std::nullopt;
  return WholeRange{static_cast<int>(first), static_cast<int>(last)};
}

bool is_never_negative(const Graph& graph, Vertex vertex) {
  const KnownLaw known(graph, vertex);
  catalog::Law<Numeric> untruncated = known.law();
  untruncated.from.reset();
  return untruncated.lower().value_or(-1) >= 0 || known.law().from.value_or(-1) >= 0;
}

bool may_have_pole(const Graph& graph, Vertex vertex) {
  const KnownLaw known(graph, vertex);
  const catalog::Support support = known.law().distribution->support;
  if (support != catalog::Support::kPositive && support != catalog::Support::kUnit) return false;
  return !known.is_complete() || known.law().log_density(0) == kInfinity;
}

void check_possible(const Graph& graph, Vertex vertex) {
  KnownLaw known(graph, vertex);
  const bugs::Relation& relation = graph.relation(vertex);
  const auto law = [&] { return describe(known.law(), known.is_complete() ? "NaN" : "unknown"); };
  if (!known.could_be_valid() || known.law().lower().value_or(kNaN) > known.law().upper().value_or(kNaN)) {
    text::fail(relation.value.span,
               fmt::format("`{}` has parameters that are not allowed: {}", graph.name(vertex), law()),
               {.help = "check the parameters' order and range, and the data that they come from"});
  }
  if (graph.is_observed(vertex) && !could_take(known, known.datum())) {
    const data::Array& array = *graph.variables[graph.nodes[vertex].place.variable].data;
    const bool is_fraction = known.datum() > 0 && !kernels::is_whole(known.datum()) &&
                             (relation.value.name == "dpois" || relation.value.name == "dbin");
    text::fail(relation.span, fmt::format("`{}` is {}, which {} cannot give", graph.name(vertex), known.datum(), law()),
               {.note = fmt::format("the value is set at {}", array.origin.place()),
                .help = std::string("correct the data, write NA for a missing value, or choose another distribution") +
                        (is_fraction ? "; --dialect winbugs takes fractions here" : "")});
  }
}

std::string describe(const catalog::Law<Numeric>& law, std::string_view unknown) {
  const auto number = [&](double x) {
    if (std::isnan(x)) return std::string(unknown);
    // Being just beside a whole number may be the very cause.
    const bool would_look_whole = x != std::round(x) && std::abs(x - std::round(x)) < 1e-5 * std::abs(x);
    return would_look_whole ? fmt::format("{}", x) : fmt::format("{:.6g}", x);
  };
  if (law.distribution == &catalog::picked_categorical() || law.distribution == &catalog::inline_categorical()) {
    const std::vector<double> weights = catalog::weights_of(law);
    return describe({catalog::find_distribution(law.distribution->name), {{0, {weights}}}, law.from, law.to}, unknown);
  }
  std::vector<std::string> arguments;
  for (std::size_t i = 0; i < law.arguments.size(); ++i) {
    std::vector<std::string> elements;
    for (const double x : law.arguments[i].list.values) elements.push_back(number(x));
    const bool is_list = law.distribution->parameters[i] == Takes::kList;
    arguments.push_back(fmt::format("{} = {}", law.distribution->parameter_names[i],
                                    is_list ? "(" + text::listed(elements) + ")" : number(law.arguments[i].scalar)));
  }
  std::string text = fmt::format("{}({})", law.distribution->name, fmt::join(arguments, ", "));
  if (law.from || law.to)
    text += fmt::format(" T({}, {})", law.from ? number(*law.from) : "", law.to ? number(*law.to) : "");
  return text;
}

bool have_same_prior(const Graph& graph, Vertex a, Vertex b) {
  const Form& form = graph.form(a);
  if (static_cast<const Formula&>(form) != graph.form(b)) return false;
  for (int column = 0; column < form.constant_columns; ++column) {
    if (form.constant(graph.nodes[a].instance, column) != graph.form(b).constant(graph.nodes[b].instance, column))
      return false;
  }
  return std::ranges::equal(graph.parents(a), graph.parents(b));
}

}  // namespace manychain::graph
