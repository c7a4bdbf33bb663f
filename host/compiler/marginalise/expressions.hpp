// Partial evaluation: formulas in which hidden nodes can be given values. Equal ones are one, and whatever a value
// decides is folded, so two assignments that leave the same formulas can be told to be one state.
#pragma once

#include <limits>
#include <optional>
#include <string_view>

#include "host/compiler/graph/graph.hpp"
#include "host/compiler/marginalise/interner.hpp"

namespace manychain::marginalise {

using graph::Graph;
using graph::kNone;
using graph::Vertex;
using Expression = int;

/// Thrown where summing some nodes out would take too much. They then keep their own updates.
struct OverBudget {};

class Expressions {
 public:
  enum class Kind {
    kLiteral,
    kConstant,
    kDecided,  // a constant that follows from hidden nodes. Only these simplify, lest data multiply the formulas
    kVertex,   // a node or a list that depends on no hidden node
    kHidden,
    kCall,
    kList,
    kKept,    // its argument, in a node of its own
    kLaw,     // a log density, of the value and then the parameters and bounds
    kCounts,  // the likelihood of a tree of counts, of its parameters
  };

  struct Law {  // NOLINT(bugprone-exception-escape): of small_vector's moves
    const catalog::Distribution* distribution = nullptr;
    Expression value = kNone;  // none for a node that is to be drawn
    Words parameters = {};
    Expression from = kNone;
    Expression to = kNone;
  };

  static constexpr int kNoHidden = std::numeric_limits<int>::max();

  /// Expressions for equal vertices are equal.
  Expressions(const Graph& graph, const std::vector<bool>& active);

  [[nodiscard]] Expression number(double x, Kind kind = Kind::kConstant);
  [[nodiscard]] Expression literal(double x) { return number(x, Kind::kLiteral); }
  [[nodiscard]] Expression operand(graph::Operand operand);
  [[nodiscard]] Expression hidden(int position) { return make(Kind::kHidden, position, {}); }
  [[nodiscard]] Expression call(const catalog::Function& function, const Words& arguments);
  [[nodiscard]] Expression call(std::string_view function, const Words& arguments);
  [[nodiscard]] Expression list(const Words& elements) { return make(Kind::kList, 0, elements); }
  [[nodiscard]] Expression kept(Expression x);
  [[nodiscard]] Expression law(Law law);
  [[nodiscard]] Expression law(std::string_view distribution, Expression value, const Words& parameters);
  [[nodiscard]] Expression potential(Expression log_density);
  [[nodiscard]] Expression counts(int shape, const Words& parameters) { return make(Kind::kCounts, shape, parameters); }

  /// The same kind of thing, of other arguments.
  [[nodiscard]] Expression remake(Expression x, const Words& arguments);

  /// With that value for its first hidden node.
  [[nodiscard]] Expression decide(Expression x, int value);

  [[nodiscard]] Kind kind(Expression x) const { return static_cast<Kind>(items_[x][0]); }
  [[nodiscard]] bool is_number(Expression x) const { return kind(x) <= Kind::kDecided; }
  [[nodiscard]] double value(Expression number) const { return number_at(items_[number].subspan(1)); }

  /// The vertex, the hidden node's position, or the shape of the counts.
  [[nodiscard]] int id(Expression x) const { return items_[x][1]; }
  [[nodiscard]] Words arguments(Expression x) const;
  [[nodiscard]] const catalog::Function& function(Expression call) const { return catalog::functions()[id(call)]; }
  [[nodiscard]] bool calls(Expression x, std::string_view name) const;
  [[nodiscard]] Law parts(Expression law) const;
  [[nodiscard]] std::optional<double> known_log_density(Expression law) const;

  /// Of either kind of list.
  [[nodiscard]] int length(Expression list) const;
  [[nodiscard]] Expression element(Expression list, int position);

  [[nodiscard]] int first_hidden(Expression x) const { return facts_[x].first_hidden; }
  [[nodiscard]] bool has_hidden(Expression x) const { return first_hidden(x) != kNoHidden; }

  /// The positions of its hidden nodes, ascending.
  [[nodiscard]] std::vector<int> scope(Expression x);

  /// How many have been made.
  [[nodiscard]] int size() const { return items_.size(); }

  /// The terms of its formula, if nothing else were stored.
  [[nodiscard]] int terms(Expression x) const { return facts_[x].terms; }

 private:
  struct Facts {
    int first_hidden = kNoHidden;
    int terms = 1;
    int visit = 0;
    short depth = 0;  // as far as hidden nodes lie
    bool reads_vertex = false;
  };

  Expression make(Kind kind, int id, const Words& arguments);
  [[nodiscard]] bool is_decided(Expression x, double number) const;
  std::optional<Expression> evaluate(const catalog::Function& function, const Words& arguments);
  std::optional<Expression> simplify(const catalog::Function& function, const Words& arguments);
  std::optional<Expression> simplify(const Law& law);
  Expression pick(Expression list, double position);

  /// Nothing unless all are numbers, or lists of them. Those are put in `lists`.
  std::optional<std::vector<catalog::Numeric::Argument>> numbers_of(const Words& arguments,
                                                                    std::vector<std::vector<double>>& lists);

  const Graph& graph_;
  std::vector<Vertex> first_equal_;  // by vertex
  Interner items_;
  std::vector<Facts> facts_;
  Interner decisions_;
  std::vector<Expression> decided_;
  int visit_ = 0;
};

}  // namespace manychain::marginalise
