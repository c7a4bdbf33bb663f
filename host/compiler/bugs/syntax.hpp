// The syntax tree of a BUGS model. Its names and spans point into the source.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "host/text/source.hpp"
#include "manychain/model.hpp"

namespace manychain::bugs {

struct Expression {
  enum class Kind {
    kNumber,
    kVariable,  // `arguments` are its indices, if it has brackets
    kCall,      // of a function, or of an operator under its symbol
    kEmpty,     // an index, a bound or an argument that was left out
  };
  static constexpr std::string_view kNegate = "prefix -";
  /// Takes an expression, and then its indices.
  static constexpr std::string_view kSubset = "(subset)";

  Kind kind = Kind::kEmpty;
  text::Span span;
  std::string_view name;
  double number = 0;
  std::vector<Expression> arguments;
  int height = 1;
  std::string_view label = {};  // of a named argument, until it has been given its position

  [[nodiscard]] bool is_empty() const { return kind == Kind::kEmpty; }
  [[nodiscard]] bool calls(std::string_view function) const { return kind == Kind::kCall && name == function; }
};

/// These throw InputError past the limit of nesting.
[[nodiscard]] Expression make_node(Expression::Kind kind, text::Span span, std::string_view name,
                                   std::vector<Expression> arguments = {});
template <class... Arguments>
[[nodiscard]] Expression make_call(text::Span span, std::string_view name, Arguments... each) {
  std::vector<Expression> arguments;
  (arguments.push_back(std::move(each)), ...);
  return make_node(Expression::Kind::kCall, span, name, std::move(arguments));
}
[[nodiscard]] inline Expression make_number(text::Span span, double number) {
  return {Expression::Kind::kNumber, span, "", number, {}};
}

/// Calls `visit` with the name of every variable in the expression.
void for_each_name(const Expression& expression, const std::function<void(std::string_view)>& visit);
/// The first call of the function in the expression, or null.
[[nodiscard]] const Expression* find_call(const Expression& expression, std::string_view function);

/// `target <- value`, or `target ~ value` where the value is a call of a distribution. A link function has become
/// a call of its inverse.
struct Relation {
  enum class Bounds : char { kTruncation, kInterval, kCensoring };  // T(,), I(,) and C(,)

  text::Span span;
  Expression target;
  Expression value = {};
  bool stochastic = false;
  Expression lower = {};
  Expression upper = {};
  Bounds bounds = Bounds::kTruncation;
  bool is_constraint = false;  // its datum is no observation, but a part of the prior

  [[nodiscard]] bool has_bounds() const { return !lower.is_empty() || !upper.is_empty(); }
  /// Calls `visit` with the name of every variable on the right.
  void for_each_parent(const std::function<void(std::string_view)>& visit) const;
};

struct Statement;

/// One with no counter is an `if`, whose range is its condition.
struct Loop {
  /// An `else` is a second `if`, whose condition is a call of this on that of the first.
  static constexpr std::string_view kOtherwise = "(otherwise)";

  std::string_view counter;
  Expression range;
  std::vector<Statement> body;

  [[nodiscard]] bool is_conditional() const { return counter.empty(); }
};

/// Exactly one member is set.
struct Statement {
  std::optional<Relation> relation;
  std::optional<Loop> loop;
};

/// Adds `if (condition) { yes } else { no }`.
void add_choice(std::vector<Statement>& block, const Expression& condition, std::vector<Statement> yes,
                std::vector<Statement> no);

void for_each_relation(const std::vector<Statement>& block, const std::function<void(const Relation&)>& visit);

/// A function, or a distribution whose body gives its log density at the first parameter.
struct Definition {
  /// The target of the relation that `return(value)` becomes.
  static constexpr std::string_view kResult = "(result)";

  struct Parameter {
    std::string_view name;
    int rank = 0;  // 1 for `p[]` and 2 for `M[,]`; with 0, a function takes any shape and a distribution a scalar
    Expression otherwise = {};
  };

  struct Support {
    bool is_discrete = false;
    Expression lower = {};
    Expression upper = {};
    Expression condition = {};  // on the parameters
  };

  text::Span span;  // of its name
  std::string_view name;
  std::vector<Parameter> parameters = {};
  std::optional<Support> support = {};  // of a distribution
  std::vector<Statement> body = {};
  bool is_built_in = false;

  /// The functions pfoo, qfoo and rfoo of a distribution dfoo, where they are defined.
  const Definition* cdf = nullptr;
  const Definition* quantile = nullptr;
  const Definition* draw = nullptr;

  [[nodiscard]] bool is_scalar() const { return parameters[0].rank == 0; }
  [[nodiscard]] bool can_be_drawn() const { return draw != nullptr || quantile != nullptr; }
  /// "dfoo(rate, weights)", without the value if it is `as_law`.
  [[nodiscard]] std::string signature(bool as_law) const;
};

using Definitions = std::map<std::string_view, Definition>;

/// A set of the dialects other than that of JAGS.
using Dialects = unsigned;
constexpr Dialects kWinbugs = 1;
constexpr Dialects kNimble = 2;

/// What a text shows of its dialect.
struct Evidence {
  /// Something that JAGS does not have, and these do.
  struct Sign {
    text::Span span;
    Dialects dialects = 0;
  };

  /// Something that was read as JAGS reads it, and that these read otherwise.
  struct Difference {
    enum class Weight : char {
      kSlight,      // it matters only at some values
      kGrave,       // it is another model
      kSuspicious,  // and the reading of JAGS is seldom meant
    };

    text::Span span;
    Dialects dialects = 0;
    Weight weight = Weight::kGrave;
    std::string_view readings;
  };

  std::vector<Sign> signs;  // the first for each set of dialects
  std::vector<Difference> differences;

  void add_sign(const text::Span& span, Dialects dialects);
};

struct Program {
  text::SourcePtr source;
  std::vector<Expression> declarations;  // variables whose indices are their sizes
  std::vector<Statement> data_block;
  std::vector<Statement> model_block;
  std::shared_ptr<Definitions> definitions = std::make_shared<Definitions>();  // copies share them
  Dialect dialect = Dialect::kUnstated;
  Evidence evidence = {};

  /// Keeps the text of a name that is not in the source, for as long as any copy of the program lives.
  [[nodiscard]] std::string_view keep(std::string name) const { return *made_names->insert(std::move(name)).first; }
  std::shared_ptr<std::set<std::string>> made_names = std::make_shared<std::set<std::string>>();
};

}  // namespace manychain::bugs
