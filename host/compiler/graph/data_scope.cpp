#include "host/compiler/graph/data_scope.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/text/lexer.hpp"

namespace manychain::graph {
namespace {

constexpr const char* kRule = "loop ranges, conditions, sizes and indices on the left must follow from the data";

}  // namespace

DataScope::DataScope(const std::vector<bugs::Statement>& block, const std::vector<Expression>& declarations,
                     const data::Arrays& data, const bugs::Definitions* functions)
    : data_(data), functions_(functions) {
  for (const Expression& declaration : declarations) {
    if (!declarations_.emplace(declaration.name, &declaration).second) {
      text::fail(declaration.span, fmt::format("`{}` is declared twice", declaration.name));
    }
  }
  for (const bugs::Statement& statement : block) {
    const std::optional<bugs::Relation>& relation = statement.relation;
    if (relation && !relation->stochastic && relation->target.arguments.empty()) {
      definitions_[relation->target.name] = &relation->value;
    }
  }
}

std::optional<data::Extents> DataScope::declared_extents(std::string_view name) {
  const auto found = declarations_.find(name);
  if (found == declarations_.end()) return std::nullopt;
  data::Extents extents;
  for (const Expression& size : found->second->arguments) {
    const std::vector<int> numbers = evaluator().whole_numbers(size, "a size");
    if (numbers.size() != 1 || numbers[0] < 0)
      text::fail(size.span, fmt::format("a size of `{}` must be one number from 0 up", name));
    extents.push_back(numbers[0]);
  }
  if (extents.empty()) return data::Extents{1};
  // An extent of 0 does not excuse the others, since an empty index lists all their positions.
  if (std::max<std::size_t>(data::element_count(extents), std::ranges::max(extents)) > data::kMaxElements) {
    text::fail(found->second->span, fmt::format("`{}` would be {}, past the limit of {} elements", name,
                                                data::describe(extents), data::kMaxElements));
  }
  return extents;
}

int DataScope::find(const Expression& variable) {
  const auto [entry, is_new] = numbers_.emplace(variable.name, kNone);
  int& number = entry->second;
  if (number != kNone) return number;
  if (!is_new || workspace_.depth > text::kMaxNesting) {
    text::fail(variable.span,
               fmt::format("`{}` depends on itself, or on too long a chain of definitions", variable.name));
  }
  const data::Array& array = look_up(variable);
  arrays_.push_back(&array);
  return number = static_cast<int>(arrays_.size()) - 1;
}

const data::Array& DataScope::look_up(const Expression& variable) {
  if (const auto given = data_.find(variable.name); given != data_.end()) {
    require_numbers(given->second, variable);
    return given->second;
  }
  data::Array array;
  if (const auto definition = definitions_.find(variable.name); definition != definitions_.end()) {
    const Shaped value = evaluator().evaluate(*definition->second);
    array.extents = value.extents;
    std::ranges::transform(value.elements, std::back_inserter(array.values), &Scalar::number);
  } else if (const std::optional<data::Extents> declared = declared_extents(variable.name)) {
    array.extents = *declared;
  } else {
    std::vector<std::string_view> names;
    for (const auto& [name, unused] : data_) names.emplace_back(name);
    const std::string guess = text::did_you_mean(variable.name, names);
    text::fail(variable.span, fmt::format("`{}` is not in the data", variable.name),
               {.note = kRule, .help = guess.empty() ? "add it to a data file" : guess});
  }
  return computed_.emplace_back(std::move(array));
}

std::optional<Scalar> DataScope::element(int variable, std::size_t offset) {
  const std::vector<double>& values = arrays_[variable]->values;
  if (values.empty() || std::isnan(values[offset])) return std::nullopt;
  return Scalar::constant(values[offset]);
}

text::Advice DataScope::advice_on_missing(int /*variable*/) {
  return {.note = kRule, .help = "give its value in a data file"};
}

void require_numbers(const data::Array& array, const Expression& use) {
  if (array.numeric) return;
  array.raise_fault();
  text::fail(use.span, fmt::format("`{}` is not an array of numbers", use.name),
             {.note = fmt::format("it is set at {}", array.origin.place()),
              .help = "save it as numbers, for example with as.numeric"});
}

}  // namespace manychain::graph
