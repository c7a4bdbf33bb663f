#include "host/compiler/graph/evaluator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace manychain::graph {

std::optional<int> Counters::find(std::string_view name) const {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(values[found - names.begin()]);
}

std::string Counters::note() const {
  std::vector<std::string> parts;
  parts.reserve(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) parts.push_back(fmt::format("{} is {}", names[i], values[i]));
  return parts.empty() ? "" : fmt::format("here {}", fmt::join(parts, " and "));
}

Shaped Evaluator::evaluate(const Expression& expression) {
  if (expression.kind == Expression::Kind::kNumber)
    return {{1}, {Scalar{Term::Kind::kLiteral, kNone, expression.number}}};
  if (expression.kind == Expression::Kind::kEmpty) fail(expression, "a value is needed here");
  ++work_.depth;
  Shaped result = expression.kind == Expression::Kind::kVariable ? variable(expression) : call(expression);
  --work_.depth;
  return result;
}

Scalar Evaluator::scalar(const Expression& expression, std::string_view what) {
  const Shaped value = evaluate(expression);
  if (value.elements.size() != 1) {
    fail(
        expression,
        fmt::format("{} must be a scalar, but `{}` is {}", what, expression.span.text(), data::describe(value.extents)),
        "give it an index, inside a loop");
  }
  return value.elements[0];
}

Scalar Evaluator::list(const Expression& expression) {
  ListArgument scratch;
  return as_list(argument(expression, scratch));
}

Shaped Evaluator::array(const Expression& expression) {
  ListArgument scratch;
  return argument(expression, scratch).array;
}

std::vector<int> Evaluator::whole_numbers(const Expression& expression, std::string_view what) {
  constexpr double kLargest = 1e9;  // so that the difference of two fits an int
  std::vector<int> numbers;
  for (const Scalar& computed : evaluate(expression).elements) {
    const Scalar element = without_round_off(computed);
    if (!element.is_known()) {
      fail(expression, fmt::format("{} must be fixed, but `{}` depends on an unknown", what, expression.span.text()));
    }
    if (!kernels::is_whole(element.number)) {
      fail(expression,
           fmt::format("{} must be a whole number, but `{}` is {}", what, expression.span.text(), element.number));
    }
    if (std::abs(element.number) > kLargest)
      fail(expression, fmt::format("{} is {}, past the limit of 1e9", what, element.number));
    numbers.push_back(static_cast<int>(element.number));
  }
  return numbers;
}

bool Evaluator::holds(const Expression& condition) {
  const Scalar value = scalar(condition, "the condition of `if`");
  if (!value.is_known()) {
    fail(condition,
         fmt::format("the condition of `if` must be fixed, but `{}` depends on an unknown", condition.span.text()),
         "use `ifelse(condition, yes, no)`");
  }
  if (std::isnan(value.number)) fail(condition, "the condition of `if` is not a number");
  return value.number != 0;
}

ListArgument& Evaluator::argument(const Expression& expression, ListArgument& scratch) {
  const bool shared = shares_values_ && !counters_.names.empty() && counters_in(expression).empty();
  if (const auto found = work_.arguments.find(&expression); shared && found != work_.arguments.end())
    return found->second;
  scratch = as_argument(evaluate(expression));
  if (scratch.array.elements.empty()) fail(expression, fmt::format("`{}` has no elements", expression.span.text()));
  if (!shared) return scratch;
  for (Scalar& element : scratch.array.elements) element = work_.forms.store(element, origin_);
  return work_.arguments[&expression] = std::move(scratch);
}

ListArgument Evaluator::as_argument(Shaped array) {
  ListArgument result{std::move(array), std::nullopt, std::nullopt};
  if (std::ranges::all_of(result.array.elements, &Scalar::is_known)) {
    std::ranges::transform(result.array.elements, std::back_inserter(result.numbers.emplace()), &Scalar::number);
  }
  return result;
}

Scalar Evaluator::as_list(ListArgument& argument) {
  if (!argument.list)
    argument.list = work_.forms.list({argument.array.elements.data(), argument.array.elements.size()}, origin_);
  return *argument.list;
}

bool Evaluator::is_indexed_by_all_counters(const Expression& expression) const {
  const auto is_index = [&](std::string_view counter) {
    return std::ranges::any_of(expression.arguments, [&](const Expression& index) {
      return index.kind == Expression::Kind::kVariable && index.name == counter;
    });
  };
  return expression.kind == Expression::Kind::kVariable && std::ranges::all_of(counters_.names, is_index);
}

const std::vector<int>& Evaluator::counters_in(const Expression& expression) {
  const auto [entry, is_new] = work_.counters.try_emplace(&expression);
  for (int i = 0; is_new && i < std::ssize(counters_.names); ++i) {
    bool is_used = false;
    for_each_name(expression, [&](std::string_view name) { is_used = is_used || name == counters_.names[i]; });
    if (is_used) entry->second.push_back(i);
  }
  return entry->second;
}

void Evaluator::expect_arguments(const Expression& call, std::size_t count) const {
  if (call.arguments.size() == count) return;
  text::fail(call.span,
             fmt::format("`{}` takes {}, not {}", call.name, text::counted(count, "argument"), call.arguments.size()));
}

void Evaluator::check_size(const Expression& expression, double elements) const {
  if (elements <= data::kMaxElements) return;
  fail(expression, fmt::format("`{}` exceeds the limit of {} elements", expression.span.text(), data::kMaxElements));
}

void Evaluator::fail(const Expression& at, const std::string& message, const std::string& help) const {
  text::fail(at.span, message, {.note = counters_.note(), .help = help});
}

void refuse_call(const Expression& call, const std::string& message, const std::vector<std::string_view>& known) {
  text::fail(call.span, message, {.help = text::did_you_mean(call.name, known)});
}

}  // namespace manychain::graph
