// The syntax tree of a BUGS model. Its names and spans point into the source.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "host/text/source.hpp"

namespace manychain::bugs {

struct Expression {
  enum class Kind {
    kNumber,
    kVariable,  // `arguments` are its indices, if it has brackets
    kCall,      // of a function, or of an operator under its symbol; prefix minus is kNegate
    kEmpty,     // an index or a bound that was left out
  };
  static constexpr std::string_view kNegate = "prefix -";

  Kind kind = Kind::kEmpty;
  text::Span span;
  std::string_view name;
  double number = 0;
  std::vector<Expression> arguments;
  int height = 1;
};

/// `target <- value`, or `target ~ value` where the value is a call of a distribution. A link function has become
/// a call of its inverse.
struct Relation {
  text::Span span;
  Expression target;
  Expression value;
  bool stochastic = false;
  Expression lower;  // of T(,) or I(,)
  Expression upper;
  bool interval_notation = false;  // I(,)
};

struct Statement;

struct Loop {
  std::string_view counter;
  Expression range;
  std::vector<Statement> body;
};

/// Exactly one member is set.
struct Statement {
  std::optional<Relation> relation;
  std::optional<Loop> loop;
};

struct Program {
  text::SourcePtr source;
  std::vector<Expression> declarations;  // variables whose indices are their sizes
  std::vector<Statement> data_block;
  std::vector<Statement> model_block;
};

}  // namespace manychain::bugs
