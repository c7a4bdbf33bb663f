#include "host/compiler/marginalise/expressions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace manychain::marginalise {
namespace {

using Kind = Expressions::Kind;
using ir::DistributionId;

constexpr int kDeepest = 1000;              // bounds the recursion of every pass
constexpr int kMostWithHidden = 5'000'000;  // none is ever freed, and each takes about 100 bytes
constexpr int kMostCountedTerms = 1 << 20;

// The id of a law is that of its distribution, with these flags.
constexpr int kHasValue = 1 << 8;
constexpr int kHasFrom = 1 << 9;
constexpr int kHasTo = 1 << 10;

/// By vertex, the first that is computed alike. Models often store a transition matrix for each animal and year, though
/// all are equal.
std::vector<Vertex> find_first_equals(const Graph& graph, const std::vector<bool>& active) {
  std::vector<Vertex> first(graph.size());
  std::iota(first.begin(), first.end(), 0);
  Interner formulas;
  std::vector<Vertex> owners;
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (!active[vertex] || graph.is_stochastic(vertex) || graph.is_cell(vertex)) continue;
    Words words{graph.nodes[vertex].form};
    for (int column = 0; !graph.is_list(vertex) && column < graph.form(vertex).constant_columns; ++column)
      append_number(words, graph.form(vertex).constant(graph.nodes[vertex].instance, column));
    for (const graph::Operand parent : graph.parents(vertex)) {
      words.push_back(parent >= 0 ? first[parent] : kNone);
      if (parent < 0) append_number(words, graph.constants[~parent]);
    }
    const auto [id, is_new] = formulas.add(words);
    if (is_new) owners.push_back(vertex);
    first[vertex] = owners[id];
  }
  return first;
}

/// Chains take the logarithms of such a result from its argument, so as a number it would lose them.
bool is_saturated(std::string_view function, double argument, double result) {
  constexpr double kNearZero = 1e-290;
  constexpr double kNearOneBy = 1e-6;
  const bool is_link = function == "ilogit" || function == "phi" || function == "icloglog";
  if (!is_link && ((function != "exp" && function != "pow") || argument == 0)) return false;
  return std::abs(result) < kNearZero || std::isinf(result) ||
         (std::abs(result - 1) < kNearOneBy && (function != "pow" || result != 1));
}

}  // namespace

Expressions::Expressions(const Graph& graph, const std::vector<bool>& active)
    : graph_(graph), first_equal_(find_first_equals(graph, active)) {}

Expression Expressions::make(Kind kind, int id, const Words& arguments) {
  Facts facts{.first_hidden = kind == Kind::kHidden ? id : kNoHidden, .reads_vertex = kind == Kind::kVertex};
  for (const Expression argument : arguments) {
    const Facts& own = facts_[argument];
    facts.first_hidden = std::min(facts.first_hidden, own.first_hidden);
    facts.reads_vertex = facts.reads_vertex || own.reads_vertex;
    if (kind != Kind::kList && kind != Kind::kKept) facts.terms = std::min(facts.terms + own.terms, kMostCountedTerms);
    if (has_hidden(argument)) facts.depth = std::max(facts.depth, static_cast<short>(own.depth + 1));
  }
  if (facts.depth > kDeepest || (facts.first_hidden != kNoHidden && size() > kMostWithHidden)) throw OverBudget{};
  Words words{static_cast<int>(kind), id};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const auto [x, is_new] = items_.add(words);
  if (is_new) facts_.push_back(facts);
  return x;
}

Expression Expressions::number(double x, Kind kind) {
  Words words{static_cast<int>(kind)};
  append_number(words, x);
  const auto [number, is_new] = items_.add(words);
  if (is_new) facts_.emplace_back();
  return number;
}

Expression Expressions::operand(graph::Operand operand) {
  if (operand < 0) return number(graph_.constants[~operand]);
  return make(Kind::kVertex, operand < std::ssize(first_equal_) ? first_equal_[operand] : operand, {});
}

Expression Expressions::call(const catalog::Function& function, const Words& arguments) {
  if (function.usage == catalog::Usage::kTriangle || function.usage == catalog::Usage::kCell) throw OverBudget{};
  if (const std::optional<Expression> simpler = simplify(function, arguments)) return *simpler;
  if (const std::optional<Expression> result = evaluate(function, arguments)) return *result;
  return make(Kind::kCall, static_cast<int>(&function - catalog::functions().data()), arguments);
}

Expression Expressions::call(std::string_view function, const Words& arguments) {
  return call(*catalog::find_function(function), arguments);
}

Expression Expressions::kept(Expression x) { return kind(x) == Kind::kCall ? make(Kind::kKept, 0, {x}) : x; }

Expression Expressions::law(Law law) {
  if (law.value != kNone && is_number(law.value)) {
    // As a literal it spares the code of the outcome that did not happen.
    const bool is_plain = law.distribution->id == DistributionId::Bernoulli;
    law.value = number(value(law.value), is_plain ? Kind::kLiteral : Kind::kConstant);
    if (const std::optional<Expression> simpler = simplify(law)) return *simpler;
  }
  int id = static_cast<int>(law.distribution->id);
  Words arguments = law.parameters;
  for (const auto& [flag, part] : {std::pair(kHasValue, law.value), {kHasFrom, law.from}, {kHasTo, law.to}}) {
    if (part == kNone) continue;
    id |= flag;
    arguments.push_back(part);
  }
  return make(Kind::kLaw, id, arguments);
}

Expression Expressions::law(std::string_view distribution, Expression value, const Words& parameters) {
  return law({catalog::find_distribution(distribution), value, parameters});
}

Expression Expressions::potential(Expression log_density) {
  if (is_number(log_density)) {
    const double x = value(log_density);
    log_density = number(x < kernels::kInfinity ? x + 0.0 : -kernels::kInfinity);
  }
  return make(Kind::kLaw, static_cast<int>(DistributionId::Potential) | kHasValue, {log_density, number(0)});
}

Expressions::Law Expressions::parts(Expression law) const {
  Law result{&catalog::distribution_of(static_cast<DistributionId>(id(law) % kHasValue)), kNone, arguments(law)};
  for (const auto& [flag, part] :
       {std::pair(kHasTo, &result.to), {kHasFrom, &result.from}, {kHasValue, &result.value}}) {
    if ((id(law) & flag) == 0) continue;
    *part = result.parameters.back();
    result.parameters.pop_back();
  }
  return result;
}

std::optional<double> Expressions::known_log_density(Expression law) const {
  if (id(law) != (static_cast<int>(DistributionId::Potential) | kHasValue) || !is_number(items_[law][2]))
    return std::nullopt;
  return value(items_[law][2]);
}

Words Expressions::arguments(Expression x) const {
  if (is_number(x)) return {};
  return {items_[x].begin() + 2, items_[x].end()};
}

bool Expressions::calls(Expression x, std::string_view name) const {
  return kind(x) == Kind::kCall && function(x).name == name;
}

Expression Expressions::remake(Expression x, const Words& arguments) {
  if (kind(x) == Kind::kCall) return call(function(x), arguments);
  if (kind(x) == Kind::kKept) return kept(arguments[0]);
  if (kind(x) != Kind::kLaw) return make(kind(x), id(x), arguments);
  Law own = parts(x);
  auto next = arguments.begin();
  for (Expression& parameter : own.parameters) parameter = *next++;
  for (Expression* part : {&own.value, &own.from, &own.to}) *part = *part == kNone ? kNone : *next++;
  return law(std::move(own));
}

Expression Expressions::decide(Expression x, int value) {
  if (kind(x) == Kind::kHidden) return number(value, Kind::kDecided);
  const auto [decision, is_new] = decisions_.add({x, value});
  if (is_new) decided_.push_back(kNone);
  if (decided_[decision] != kNone) return decided_[decision];
  Words own = arguments(x);
  for (Expression& argument : own) {
    if (first_hidden(argument) == first_hidden(x)) argument = decide(argument, value);
  }
  const Expression result = remake(x, own);
  return decided_[decision] = result;
}

int Expressions::length(Expression list) const {
  return static_cast<int>(kind(list) == Kind::kList ? items_[list].size() - 2 : graph_.parents(id(list)).size());
}

Expression Expressions::element(Expression list, int position) {
  return kind(list) == Kind::kList ? items_[list][2 + position] : operand(graph_.parents(id(list))[position]);
}

std::vector<int> Expressions::scope(Expression x) {
  std::vector<int> positions;
  ++visit_;
  for (Words waiting{x}; !waiting.empty();) {
    const Expression next = waiting.back();
    waiting.pop_back();
    if (!has_hidden(next) || std::exchange(facts_[next].visit, visit_) == visit_) continue;
    if (kind(next) == Kind::kHidden) positions.push_back(id(next));
    waiting.insert(waiting.end(), items_[next].begin() + 2, items_[next].end());
  }
  std::ranges::sort(positions);
  return positions;
}

bool Expressions::is_decided(Expression x, double number) const {
  return kind(x) == Kind::kDecided && value(x) == number;
}

std::optional<std::vector<catalog::Numeric::Argument>> Expressions::numbers_of(
    const Words& arguments, std::vector<std::vector<double>>& lists) {
  const auto is_list = [&](Expression x) {
    return kind(x) == Kind::kList || (kind(x) == Kind::kVertex && id(x) < graph_.size() && graph_.is_list(id(x)));
  };
  if (!std::ranges::all_of(arguments, [&](Expression x) { return is_number(x) || (is_list(x) && !has_hidden(x)); }))
    return std::nullopt;
  std::vector<catalog::Numeric::Argument> numbers;
  lists.reserve(arguments.size());
  for (const Expression argument : arguments) {
    if (is_number(argument)) {
      numbers.push_back({value(argument)});
      continue;
    }
    std::vector<double>& list = lists.emplace_back();
    for (int i = 0; i < length(argument); ++i) {
      const Expression x = element(argument, i);
      if (!is_number(x)) return std::nullopt;
      list.push_back(value(x));
    }
    numbers.push_back({0, {list}});
  }
  return numbers;
}

std::optional<Expression> Expressions::evaluate(const catalog::Function& function, const Words& arguments) {
  std::vector<std::vector<double>> lists;
  const auto numbers = numbers_of(arguments, lists);
  if (!numbers) return std::nullopt;
  const double result = function.formula.numeric(*numbers);
  if (is_saturated(function.name, numbers->front().scalar, result)) return std::nullopt;
  Kind own = Kind::kLiteral;
  for (const Expression argument : arguments) own = std::max(own, std::min(kind(argument), Kind::kDecided));
  return number(result, own);
}

Expression Expressions::pick(Expression list, double position) {
  if (!(position >= 1 && position <= length(list) && position == std::floor(position)))
    return number(kernels::kNaN, Kind::kDecided);
  const Expression x = element(list, static_cast<int>(position) - 1);
  return is_number(x) ? number(value(x), Kind::kDecided) : x;
}

/// Each rule holds for infinities and NaN too: a model's product is 0 if either factor is.
std::optional<Expression> Expressions::simplify(const catalog::Function& function, const Words& arguments) {
  if (arguments.size() < 2 || !(is_number(arguments[0]) || is_number(arguments[1]))) return std::nullopt;
  const Expression a = arguments[0];
  const Expression b = arguments[1];
  const std::string_view name = function.name;
  if (name == catalog::kSelectElement) return pick(a, value(b));
  if (name == "ifelse" && is_number(a) && !std::isnan(value(a))) return arguments[value(a) != 0 ? 1 : 2];
  if (is_number(a) && is_number(b)) return std::nullopt;
  const Expression known = is_number(a) ? a : b;
  const Expression other = is_number(a) ? b : a;
  const bool is_zero = is_decided(known, 0) || (value(known) == 0 && !facts_[other].reads_vertex);
  if ((name == "*" || name == "&&") && is_zero) return number(0, Kind::kDecided);
  if (name == "||" && is_decided(known, 1)) return known;
  if (name == "pow" && is_decided(b, 0)) return number(1, Kind::kDecided);
  if ((name == "*" && is_decided(known, 1)) || (name == "+" && is_decided(known, 0))) return other;
  if ((name == "-" && is_decided(b, 0)) || ((name == "/" || name == "pow") && is_decided(b, 1))) return a;
  return std::nullopt;
}

/// Its value is a number.
std::optional<Expression> Expressions::simplify(const Law& law) {
  const double x = value(law.value);
  const Words& parameters = law.parameters;
  const DistributionId which = law.distribution->id;
  if (which == DistributionId::Potential) return potential(parameters[0]);
  const auto impossible = [&] { return potential(number(-kernels::kInfinity)); };
  const auto is_bound_known = [&](Expression bound) { return bound == kNone || is_number(bound); };
  std::vector<std::vector<double>> lists;
  if (auto numbers = numbers_of(parameters, lists); numbers && is_bound_known(law.from) && is_bound_known(law.to)) {
    const auto bound = [&](Expression end) { return end == kNone ? std::nullopt : std::optional(value(end)); };
    const catalog::Law<catalog::Numeric> known{law.distribution, *numbers, bound(law.from), bound(law.to)};
    if (!(std::abs(x) > kernels::kHugeCount)) return potential(number(known.log_density(x)));
  }
  if (which == DistributionId::Categorical) {
    const Expression weight = pick(parameters[0], x);
    if (is_number(weight) && !(value(weight) > 0)) return impossible();
  }
  if (which == DistributionId::PickedCategorical && is_number(parameters[2]) && is_number(parameters[3]) &&
      law.from == kNone && law.to == kNone) {
    const double size = value(parameters[3]);
    const Expression weight = pick(parameters[0], (value(parameters[2]) - 1) * size + x);
    if (x < 1 || x > size || (is_number(weight) && !(value(weight) > 0))) return impossible();
    return potential(call("-", {call("log", {weight}), parameters[1]}));
  }
  if (which == DistributionId::Binomial && is_number(parameters[1]) && x > value(parameters[1])) return impossible();
  return std::nullopt;
}

}  // namespace manychain::marginalise
