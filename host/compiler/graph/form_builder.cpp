#include "host/compiler/graph/form_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <cmath>
#include <cstdint>

#include "host/text/lexer.hpp"

namespace manychain::graph {
namespace {

using Kind = Term::Kind;

constexpr std::size_t kMaxFormsPerRelation = 12;
constexpr int kStatementsWithOwnForms = 8;  // of one shape. Such a form is a little quicker, and clearer to explain
constexpr std::size_t kMaxInlinedTerms = 64;
constexpr std::size_t kMaxTerms = 4096;             // bounds the depth of the passes over a formula
constexpr std::size_t kMaxEntries = 1'000'000'000;  // keeps every position within an int

std::uint64_t bits(double number) { return std::bit_cast<std::uint64_t>(number); }

/// The rounding error of a result, as in double-double arithmetic. By it, size / (size + mean) is known to fall short
/// of 1, however large the size.
double residual_of(std::string_view function, std::span<const Scalar> arguments, double result) {
  constexpr double kHuge = 1e7;
  if (arguments.size() != 2 || !(std::abs(result) > kHuge || std::abs(result - 1) < 1 / kHuge)) return 0;
  const Scalar& a = arguments[0];
  const Scalar& b = arguments[1];
  if (function == "/") return (std::fma(-result, b.number, a.number) + a.residual - result * b.residual) / b.number;
  if (function == "pow" && b.number == -1) return (std::fma(-result, a.number, 1) - result * a.residual) / a.number;
  if (function != "+" && function != "-") return 0;
  const double sign = function == "+" ? 1 : -1;
  const double of_b = result - a.number;  // Knuth's exact sum
  return (a.number - (result - of_b)) + (sign * b.number - of_b) + a.residual + sign * b.residual;
}

std::size_t hash_of(const Formula& formula) {
  std::size_t hash = 0;
  for (const Term& term : formula.terms) {
    boost::hash_combine(hash, term.function != nullptr ? term.function->name : "");
    boost::hash_combine(hash, term.number);
  }
  return hash;
}

bool reduces_list(const Term& term) {
  return term.kind == Kind::kCall && term.function->usage != catalog::Usage::kElementwise &&
         term.function->linearity != catalog::Linearity::kSelection;
}

}  // namespace

bool FormBuilder::is_varied(const bugs::Relation& relation) const {
  const auto found = forms_of_.find(&relation);
  return found != forms_of_.end() && found->second.size() >= kMaxFormsPerRelation;
}

Scalar FormBuilder::call(const catalog::Function& function, std::span<const Scalar> arguments, const Origin& origin) {
  Scalar result{Kind::kCall, static_cast<int>(calls_.size())};
  if (std::ranges::all_of(arguments, &Scalar::is_known)) {
    std::array<catalog::Numeric::Argument, kMaxArguments> numbers{};
    for (std::size_t i = 0; i < arguments.size(); ++i) numbers.at(i).scalar = arguments[i].number;
    result.number = function.formula.numeric(numbers);
    const bool literal = std::ranges::all_of(arguments, [](const Scalar& x) { return x.kind == Kind::kLiteral; });
    result.residual =
        function.name == "(remainder)" ? arguments[0].residual : residual_of(function.name, arguments, result.number);
    if (!std::isfinite(result.residual)) result.residual = 0;
    if (literal && !std::isnan(result.number)) return {Kind::kLiteral, kNone, result.number, result.residual};
    if (!origin.general) return {Kind::kConstant, kNone, result.number, result.residual};
    result.kind = Kind::kConstant;
  } else if (function.linearity == catalog::Linearity::kChoice && arguments[0].is_known() && !origin.general) {
    if (std::isnan(arguments[0].number)) return Scalar::constant(kernels::kNaN);
    return arguments[arguments[0].number != 0 ? 1 : 2];
  }
  calls_.push_back({&function});
  std::ranges::copy(arguments, calls_.back().arguments.begin());
  for (const Scalar& argument : arguments)
    calls_.back().terms = std::min<int>(calls_.back().terms + terms(argument), kMaxTerms);
  return result;
}

Scalar FormBuilder::store(Scalar value, const Origin& origin, Place place) {
  if (value.is_known()) return {Kind::kConstant, kNone, value.number, value.residual};
  if (value.kind != Kind::kCall) return value;
  draft_.roots.push_back(add_term(value, origin));
  return Scalar::vertex(finish(origin, place));
}

Operand FormBuilder::operand(Scalar stored) {
  if (!stored.is_known()) return stored.id;
  const Operand operand = graph_.add_constant(stored.number);
  if (stored.residual != 0) residuals_[operand] = stored.residual;
  return operand;
}

Scalar FormBuilder::scalar(Operand operand) const {
  if (operand >= 0) return Scalar::vertex(operand);
  const auto found = residuals_.find(operand);
  return {Kind::kConstant, kNone, graph_.constants[~operand], found == residuals_.end() ? 0 : found->second};
}

Scalar FormBuilder::list(std::span<const Scalar> elements, const Origin& origin) {
  std::vector<Scalar> stored;
  std::size_t hash = 0;
  for (const Scalar& element : elements) {
    stored.push_back(store(element, origin));
    boost::hash_combine(hash, stored.back().is_known() ? bits(element.number) : stored.back().id);
  }
  const auto same = [&](Operand old, const Scalar& element) {
    return element.is_known() ? old < 0 && bits(graph_.constants[~old]) == bits(element.number) : old == element.id;
  };
  for (auto [entry, end] = lists_by_hash_.equal_range(hash); entry != end; ++entry) {
    if (std::ranges::equal(graph_.parents(entry->second), stored, same)) return {Kind::kList, entry->second};
  }
  if (graph_.lists.size() + stored.size() > kMaxEntries) {
    text::fail(origin.relation->span,
               fmt::format("the model's array arguments exceed the limit of {} elements", kMaxEntries));
  }
  std::vector<Operand> operands;
  operands.reserve(stored.size());
  for (const Scalar& element : stored) operands.push_back(operand(element));
  const Vertex vertex = graph_.add_list(operands);
  lists_by_hash_.emplace(hash, vertex);
  return {Kind::kList, vertex};
}

Vertex FormBuilder::add_stochastic(const StochasticParts& parts, const Origin& origin, Place place) {
  // A known parameter stays folded even in a general formula, so that it can be checked.
  const auto add = [&](Scalar value) {
    if (value.is_known()) value.id = kNone;
    return add_term(value, origin);
  };
  draft_.distribution = parts.distribution;
  for (const Scalar& argument : parts.arguments) draft_.roots.push_back(add(argument));
  if (parts.from) draft_.from = add(*parts.from);
  if (parts.to) draft_.to = add(*parts.to);
  if (const std::optional<Scalar>& value = parts.value) {
    draft_.observed = parts.is_same_for_all ? add(Scalar::literal(value->number))
                      : value->is_known()   ? add_leaf(Kind::kConstant, 0, value->number)
                                            : add(*value);
  }
  draft_.part = parts.part;
  draft_.eliminated = parts.eliminated;
  return finish(origin, place);
}

std::vector<Scalar> FormBuilder::elements(Vertex list) const {
  std::vector<Scalar> result;
  for (const Operand element : graph_.parents(list)) result.push_back(scalar(element));
  return result;
}

std::optional<Selection> FormBuilder::common_selection(std::span<const Scalar> elements) const {
  const std::optional<Picks> picks = common_picks(elements);
  return picks ? std::optional(Selection{candidates(*picks), picks->position}) : std::nullopt;
}

std::optional<Picks> FormBuilder::common_picks(std::span<const Scalar> elements) const {
  Picks picks;
  for (const Scalar& element : elements) {
    if (element.kind != Kind::kCall || calls_[element.id].function->linearity != catalog::Linearity::kSelection)
      return std::nullopt;
    const Scalar& position = calls_[element.id].arguments[1];
    if (picks.lists.empty()) picks.position = position;
    picks.lists.push_back(calls_[element.id].arguments[0].id);
    if (position.kind != picks.position.kind || position.id != picks.position.id ||
        graph_.parents(picks.lists.back()).size() != graph_.parents(picks.lists[0]).size())
      return std::nullopt;
  }
  return picks;
}

std::vector<Scalars> FormBuilder::candidates(const Picks& picks) const {
  std::vector<Scalars> arrays;
  for (const Vertex list : picks.lists) {
    const std::span<const Operand> options = graph_.parents(list);
    arrays.resize(options.size());
    for (std::size_t i = 0; i < options.size(); ++i) arrays[i].push_back(scalar(options[i]));
  }
  return arrays;
}

const catalog::Function* FormBuilder::last_call(Scalar value) const {
  if (value.kind == Kind::kCall) return calls_[value.id].function;
  if (value.kind != Kind::kOperand || !graph_.is_deterministic(value.id)) return nullptr;
  const Form& form = graph_.form(value.id);
  return form.terms[form.roots[0]].function;
}

std::optional<FormBuilder::Call> FormBuilder::open(Scalar value, const Origin& origin) {
  if (value.kind == Kind::kOperand && graph_.is_deterministic(value.id) && graph_.is_step(value.id) &&
      graph_.form(value.id).triangle() == nullptr) {
    const Form& form = graph_.form(value.id);
    const int instance = graph_.nodes[value.id].instance;
    Scalars values;
    for (const Term& term : form.terms) {
      if (term.kind == Kind::kCall) {
        Scalars arguments(term.function->parameters.size());
        for (std::size_t i = 0; i < arguments.size(); ++i) arguments[i] = values[term.arguments.at(i)];
        values.push_back(call(*term.function, arguments, origin));
      } else if (term.kind == Kind::kOperand || term.kind == Kind::kList) {
        const Operand operand = form.operands_of(instance)[term.column];
        values.push_back(term.kind == Kind::kList ? Scalar{Kind::kList, operand} : scalar(operand));
      } else {
        values.push_back(term.kind == Kind::kLiteral ? Scalar::literal(term.number)
                                                     : Scalar::constant(form.constant(instance, term.column)));
      }
    }
    value = values[form.roots[0]];
  }
  return value.kind == Kind::kCall ? std::optional(calls_[value.id]) : std::nullopt;
}

std::optional<WholeRange> FormBuilder::range(Scalar index) const {
  if (index.kind == Kind::kOperand) return finite_support(graph_, index.id);
  if (index.kind != Kind::kCall || calls_[index.id].function->name != "+") return std::nullopt;
  const Scalar& a = calls_[index.id].arguments[0];
  const Scalar& b = calls_[index.id].arguments[1];
  const Scalar& shift = a.is_known() ? a : b;
  if (!shift.is_known() || !(std::abs(shift.number) <= data::kMaxElements)) return std::nullopt;
  const Scalar& shifted = a.is_known() ? b : a;
  const std::optional<WholeRange> values = shifted.kind == Kind::kOperand ? range(shifted) : std::nullopt;
  if (!values) return std::nullopt;
  return WholeRange{values->first + static_cast<int>(shift.number), values->last + static_cast<int>(shift.number)};
}

Interval FormBuilder::bounds(Scalar value) const {
  Bounds known(graph_);
  return bounds(value, known);
}

Interval FormBuilder::bounds(Scalar value, Bounds& known) const {
  if (value.is_known()) return {value.number, value.number};
  if (value.kind != Kind::kCall) return known.of(value.id);
  const Call& call = calls_[value.id];
  std::array<Interval, kMaxArguments> arguments{};
  for (std::size_t i = 0; i < call.function->parameters.size(); ++i)
    arguments.at(i) = bounds(call.arguments.at(i), known);
  return bounds_of_call(*call.function, arguments);
}

int FormBuilder::inlining_limit(const Formula& formula, const Origin& origin) {
  if (formula.distribution != nullptr || origin.recursive || formula.terms.size() > kMaxInlinedTerms) return 0;
  // A sum that a deeper loop reads many times is better computed once.
  return std::ranges::any_of(formula.terms, reduces_list) ? origin.loops + 1 : text::kMaxNesting + 1;
}

int FormBuilder::add_term(Scalar value, const Origin& origin) {
  if (value.kind == Kind::kLiteral) {
    draft_.terms.push_back({Kind::kLiteral, 0, value.number});
  } else if (value.kind == Kind::kCall || (value.kind == Kind::kConstant && value.id != kNone)) {
    const Call& call = calls_[value.id];
    Term term{Kind::kCall, 0, 0, call.function};
    for (std::size_t i = 0; i < call.function->parameters.size(); ++i) {
      term.arguments.at(i) = add_term(call.arguments.at(i), origin);
    }
    draft_.terms.push_back(term);
  } else if (value.kind == Kind::kConstant) {
    return origin.general ? add_leaf(Kind::kOperand, operand(value), 0) : add_leaf(Kind::kConstant, 0, value.number);
  } else {
    const Node& node = graph_.nodes[value.id];
    const bool inlined = value.kind == Kind::kOperand && !origin.general && node.place.variable != kNone &&
                         origin.loops < inlining_limits_[node.form] && draft_.terms.size() < kMaxTerms / 4;
    return inlined ? add_inlined(value.id) : add_leaf(value.kind, value.id, 0);
  }
  return static_cast<int>(draft_.terms.size()) - 1;
}

int FormBuilder::add_leaf(Kind kind, Operand operand, double number) {
  if (kind == Kind::kConstant) {
    draft_.terms.push_back({kind, draft_.constant_columns++});
    draft_.constants.push_back(number);
  } else {
    draft_.terms.push_back({kind, draft_.operand_columns++});
    draft_.operands.push_back(operand);
  }
  return static_cast<int>(draft_.terms.size()) - 1;
}

int FormBuilder::add_inlined(Vertex vertex) {
  const Form& form = graph_.form(vertex);
  const int instance = graph_.nodes[vertex].instance;
  const auto shift = static_cast<int>(draft_.terms.size());
  for (Term term : form.terms) {
    if (term.kind == Kind::kConstant) {
      add_leaf(term.kind, 0, form.constant(instance, term.column));
    } else if (term.kind == Kind::kOperand || term.kind == Kind::kList) {
      add_leaf(term.kind, form.operands_of(instance)[term.column], 0);
    } else {
      for (int& argument : term.arguments) argument += term.kind == Kind::kCall ? shift : 0;
      draft_.terms.push_back(term);
    }
  }
  return shift + form.roots[0];
}

std::size_t FormBuilder::HashOfShape::operator()(const Shape& shape) const {
  std::size_t hash = boost::hash_value(shape.operands);
  boost::hash_combine(hash, hash_of(shape.formula));
  return hash;
}

FormBuilder::Shape FormBuilder::shape_for(const Origin& origin) const {
  const bugs::Relation& relation = *origin.relation;
  Shape shape{draft_, relation.stochastic ? std::string(relation.value.name) : "", origin.recursive};
  for (const Operand operand : draft_.operands) {
    const catalog::Distribution* distribution = operand >= 0 ? graph_.form(operand).distribution : nullptr;
    shape.operands.emplace_back(distribution,
                                operand < 0 || distribution != nullptr ? 0 : hash_of(graph_.form(operand)));
  }
  return shape;
}

int FormBuilder::add_form(const Origin& origin) {
  const Formula& formula = draft_;
  graph_.forms.push_back({formula, {origin.relation}, {}, {}, {}});
  inlining_limits_.push_back(inlining_limit(formula, origin));
  return static_cast<int>(graph_.forms.size()) - 1;
}

int FormBuilder::form_for(const Origin& origin) {
  if (origin.is_whole && std::ranges::count(draft_.terms, Kind::kList, &Term::kind) == 0) {
    auto& [count, shared_form] = statements_[shape_for(origin)];
    if (++count <= kStatementsWithOwnForms) return add_form(origin);
    if (shared_form == kNone) return shared_form = add_form(origin);
    graph_.forms[shared_form].relations.push_back(origin.relation);
    return shared_form;
  }
  const Formula& formula = draft_;
  std::vector<int>& candidates = forms_of_[origin.relation];
  const auto found = std::ranges::find_if(candidates, [&](int form) { return formula == graph_.forms[form]; });
  return found != candidates.end() ? *found : candidates.emplace_back(add_form(origin));
}

Vertex FormBuilder::finish(const Origin& origin, Place place) {
  if (graph_.nodes.size() >= 2 * data::kMaxElements) {
    text::fail(origin.relation->span, fmt::format("the model exceeds the limit of {} nodes", 2 * data::kMaxElements));
  }
  if (draft_.terms.size() > kMaxTerms) {
    text::fail(origin.relation->span, fmt::format("this relation has more than {} operations and operands", kMaxTerms),
               {.help = "use `sum` or `inprod` on an array, or split it over several relations"});
  }
  const Vertex vertex = graph_.add_node(form_for(origin), draft_, place);
  draft_ = {};
  return vertex;
}

}  // namespace manychain::graph
