// Relations added to a model one element at a time. Those of the same shape become one loop over a table, so that the
// generated code does not grow with the data.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "host/compiler/graph/unroll.hpp"

namespace manychain::checks {

/// One pass of the loops around a relation of the model.
struct Instance {
  const graph::UnrolledRelation* unrolled = nullptr;
  int number = 0;  // among those of the relation

  [[nodiscard]] const bugs::Relation& relation() const { return *unrolled->relation; }
  [[nodiscard]] graph::Counters counters() const { return unrolled->counters(number); }
  [[nodiscard]] int id() const { return unrolled->first_instance + number; }
  /// Of a scalar `~` relation.
  [[nodiscard]] bool is_discrete() const;
};

/// An expression of an added relation.
struct Formula {
  enum class Kind { kEmpty, kNumber, kVariable, kCall, kQuote };

  Kind kind = Kind::kEmpty;
  std::string name = {};  // NOLINT(readability-redundant-string-init): lets callers name only some members
  std::vector<Formula> arguments = {};
  double number = 0;
  const bugs::Expression* quoted = nullptr;
  Instance instance = {};

  [[nodiscard]] bool is_empty() const { return kind == Kind::kEmpty; }
};

[[nodiscard]] Formula number(double x);
[[nodiscard]] Formula call(std::string function, std::vector<Formula> arguments);
/// An expression of the model, with the counters of that instance.
[[nodiscard]] Formula quote(const bugs::Expression& expression, Instance instance);
/// The instance's own elements, but of another variable with the same shape.
[[nodiscard]] Formula target_in(std::string variable, Instance instance);
[[nodiscard]] Formula range(int first, int last);
[[nodiscard]] Formula subset(std::string variable, std::vector<Formula> indices);
[[nodiscard]] Formula element_of(std::string variable, const data::Extents& extents, int offset);

/// Consecutive results of `Additions::keep`, from 1.
struct Kept {
  int first = 0;
  int last = 0;

  /// Takes in those that follow it.
  void extend(Kept next) { *this = {first == 0 ? next.first : first, next.last}; }
  [[nodiscard]] Formula formula() const;
};

class Additions {
 public:
  /// The vector of all that is kept. No model can spell the names that are made here.
  static constexpr std::string_view kKept = "(kept)";

  /// Faults in what is added from now on are shown there.
  void attribute_to(const bugs::Relation& relation) { span_ = relation.span; }

  void define(Formula target, Formula value);
  void draw(Formula target, Formula distribution, Formula lower, Formula upper);
  void declare(const std::string& variable, const data::Extents& extents) { declared_.emplace(variable, extents); }

  /// Stores a value with that many elements, right after the last one.
  Kept keep(Formula value, int size = 1);
  /// Fixed numbers as a vector.
  [[nodiscard]] Formula list(std::span<const double> numbers);

  /// The additions as a block with the model's declarations. Their tables join `data`.
  [[nodiscard]] std::shared_ptr<const bugs::Program> finish(const bugs::Program& model, data::Arrays& data);

 private:
  struct Batch {
    std::vector<Formula> parts;  // of the first row: its target and value, and for `~` its bounds
    text::Span span;
    int loops = 0;  // the most around any quote
    int rows = 0;
    std::vector<double> table = {};  // [row][column]
  };

  void add(std::vector<Formula> parts);

  text::Span span_;
  std::unordered_map<std::string, std::size_t> by_shape_;
  std::vector<Batch> batches_;
  std::map<std::string, data::Extents> declared_;
  std::vector<double> lists_;
  int kept_ = 0;
};

}  // namespace manychain::checks
