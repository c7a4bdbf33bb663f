#include "host/api/checks/additions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <set>

namespace manychain::checks {
namespace {

using bugs::Expression;

constexpr std::string_view kLists = "(lists)";
constexpr std::string_view kRow = "(row)";

/// What the rows of a batch share, and what they do not.
struct Row {
  std::string shape;
  std::vector<double> numbers;
  int loops = 0;

  void add(const Formula& formula) {
    shape += static_cast<char>('0' + static_cast<int>(formula.kind));
    shape += formula.name;
    shape += '{';
    if (formula.kind == Formula::Kind::kNumber) numbers.push_back(formula.number);
    if (formula.kind == Formula::Kind::kQuote) {
      shape += std::to_string(reinterpret_cast<std::uintptr_t>(formula.quoted));
      const std::span<const int> counters = formula.instance.counters().values;
      numbers.insert(numbers.end(), counters.begin(), counters.end());
      loops = std::max(loops, static_cast<int>(counters.size()));
    }
    for (const Formula& argument : formula.arguments) add(argument);
    shape += '}';
  }
};

/// A program with the text of the names that were made for it.
struct Extended {
  bugs::Program program;
  std::set<std::string> names;

  std::string_view name(std::string text) { return *names.insert(std::move(text)).first; }
};

/// Writes formulas as expressions that read their numbers from a table, in the order of `Row::add`.
class Writer {
 public:
  Writer(Extended& extended, std::string_view table, const text::Span& span, bool in_loop)
      : extended_(extended), table_(table), span_(span), in_loop_(in_loop) {}

  Expression write(const Formula& formula) {
    if (formula.is_empty()) return {};
    if (formula.kind == Formula::Kind::kNumber) return cell(columns_++);
    if (formula.kind == Formula::Kind::kQuote) {
      Expression copy = *formula.quoted;
      const std::vector<std::string_view>& counters = formula.instance.unrolled->counter_names;
      replace_counters(copy, counters);
      columns_ += static_cast<int>(counters.size());
      if (!formula.name.empty()) copy.name = extended_.name(formula.name);
      return copy;
    }
    Expression result{formula.kind == Formula::Kind::kCall ? Expression::Kind::kCall : Expression::Kind::kVariable,
                      span_,
                      extended_.name(formula.name),
                      0,
                      {}};
    for (const Formula& argument : formula.arguments) result.arguments.push_back(write(argument));
    return result;
  }

  [[nodiscard]] int columns() const { return columns_; }
  [[nodiscard]] Expression literal(double x) const { return {Expression::Kind::kNumber, span_, {}, x, {}}; }

  [[nodiscard]] bugs::Statement loop(std::string_view counter, int passes, bugs::Statement body) const {
    const Expression range{Expression::Kind::kCall, span_, ":", 0, {literal(1), literal(passes)}};
    return {{}, bugs::Loop{counter, range, {std::move(body)}}};
  }

 private:
  [[nodiscard]] Expression cell(int column) const {
    const Expression row = in_loop_ ? Expression{Expression::Kind::kVariable, span_, kRow, 0, {}} : literal(1);
    return {Expression::Kind::kVariable, span_, table_, 0, {literal(column + 1), row}};
  }

  void replace_counters(Expression& expression, const std::vector<std::string_view>& counters) const {
    for (Expression& argument : expression.arguments) replace_counters(argument, counters);
    const auto innermost = std::find(counters.rbegin(), counters.rend(), expression.name);
    if (expression.kind == Expression::Kind::kVariable && innermost != counters.rend())
      expression = cell(columns_ + static_cast<int>(counters.rend() - innermost) - 1);
  }

  Extended& extended_;
  std::string_view table_;
  text::Span span_;
  bool in_loop_;
  int columns_ = 0;
};

}  // namespace

bool Instance::is_discrete() const {
  if (const bugs::Definition* defined = unrolled->distribution)
    return defined->support && defined->support->is_discrete;
  const catalog::Distribution* scalar = catalog::find_distribution(relation().value.name);
  return scalar != nullptr && scalar->is_discrete();
}

Formula number(double x) { return {.kind = Formula::Kind::kNumber, .number = x}; }

Formula call(std::string function, std::vector<Formula> arguments) {
  return {Formula::Kind::kCall, std::move(function), std::move(arguments)};
}

Formula quote(const Expression& expression, Instance instance) {
  if (expression.kind == Expression::Kind::kEmpty) return {};
  return {.kind = Formula::Kind::kQuote, .quoted = &expression, .instance = instance};
}

Formula target_in(std::string variable, Instance instance) {
  Formula target = quote(instance.relation().target, instance);
  target.name = std::move(variable);
  return target;
}

Formula range(int first, int last) { return call(":", {number(first), number(last)}); }

Formula subset(std::string variable, std::vector<Formula> indices) {
  return {Formula::Kind::kVariable, std::move(variable), std::move(indices)};
}

Formula element_of(std::string variable, const data::Extents& extents, int offset) {
  Formula element = subset(std::move(variable), {});
  for (const int extent : extents) {
    element.arguments.push_back(number(offset % extent + 1));
    offset /= extent;
  }
  return element;
}

Formula Kept::formula() const {
  return subset(std::string(Additions::kKept), {first == last ? number(first) : range(first, last)});
}

void Additions::define(Formula target, Formula value) {
  std::vector<Formula> parts;
  parts.push_back(std::move(target));
  parts.push_back(std::move(value));
  add(std::move(parts));
}

void Additions::draw(Formula target, Formula distribution, Formula lower, Formula upper) {
  add({std::move(target), std::move(distribution), std::move(lower), std::move(upper)});
}

Kept Additions::keep(Formula value, int size) {
  const Kept kept{kept_ + 1, kept_ + size};
  kept_ += size;
  define(kept.formula(), std::move(value));
  return kept;
}

Formula Additions::list(std::span<const double> numbers) {
  const auto before = static_cast<int>(lists_.size());
  lists_.insert(lists_.end(), numbers.begin(), numbers.end());
  return subset(std::string(kLists), {range(before + 1, static_cast<int>(lists_.size()))});
}

void Additions::add(std::vector<Formula> parts) {
  Row row;
  for (const Formula& part : parts) row.add(part);
  const auto [entry, is_new] = by_shape_.try_emplace(std::move(row.shape), batches_.size());
  if (is_new) batches_.push_back({std::move(parts), span_, row.loops});
  Batch& batch = batches_[entry->second];
  batch.table.insert(batch.table.end(), row.numbers.begin(), row.numbers.end());
  ++batch.rows;
}

std::shared_ptr<const bugs::Program> Additions::finish(const bugs::Program& model, data::Arrays& data) {
  const auto extended = std::make_shared<Extended>();
  bugs::Program& program = extended->program = {model.source, model.declarations, {}, {}};
  const text::Span start{model.source.get(), 0, 0};
  const auto add_data = [&](std::string_view name, data::Extents extents, std::vector<double> values) {
    data.emplace(name, data::Array{std::move(extents), std::move(values), true, start, model.source});
  };
  for (std::size_t i = 0; i < batches_.size(); ++i) {
    Batch& batch = batches_[i];
    const std::string_view table = extended->name(fmt::format("(table {})", i));
    const bool in_loop = batch.rows > 1 || batch.loops > 0;
    Writer writer(*extended, table, batch.span, in_loop);
    std::array<Expression, 4> parts;
    for (std::size_t k = 0; k < batch.parts.size(); ++k) parts.at(k) = writer.write(batch.parts[k]);
    bugs::Statement statement{
        bugs::Relation{batch.span, parts[0], parts[1], batch.parts.size() > 2, parts[2], parts[3]}, {}};
    // The depth of its loops decides which nodes a relation computes for itself, so it is that of the original.
    for (int depth = 1; depth < batch.loops; ++depth)
      statement = writer.loop(extended->name(fmt::format("(once {})", depth)), 1, std::move(statement));
    program.model_block.push_back(in_loop ? writer.loop(kRow, batch.rows, std::move(statement)) : statement);
    add_data(table, {writer.columns(), batch.rows}, std::move(batch.table));
  }
  const auto listed = static_cast<int>(lists_.size());
  add_data(kLists, {listed}, std::move(lists_));
  for (const auto& [name, extents] : declared_) {
    Expression declaration{Expression::Kind::kVariable, start, extended->name(name), 0, {}};
    for (const int extent : extents)
      declaration.arguments.push_back({Expression::Kind::kNumber, start, {}, static_cast<double>(extent), {}});
    program.declarations.push_back(std::move(declaration));
  }
  return {extended, &program};
}

}  // namespace manychain::checks
