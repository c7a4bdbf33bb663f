// Turns the expressions of single instances into vertices, and sorts them into forms.
#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "host/compiler/graph/bounds.hpp"
#include "host/compiler/graph/graph.hpp"
#include "host/compiler/graph/known_law.hpp"

namespace manychain::graph {

using catalog::dropped, catalog::is_square, catalog::rows_of_square, catalog::Scalar, catalog::Scalars, catalog::Shaped,
    catalog::without_round_off;

/// The relation whose instance is being built.
struct Origin {
  const bugs::Relation* relation = nullptr;
  int loops = 0;           // around it
  bool recursive = false;  // its variable depends on itself through `<-`, so it is never inlined
  bool general = false;    // see FormBuilder::is_varied
  bool is_whole = false;   // the node is all that the relation defines
};

struct StochasticParts {
  const catalog::Distribution* distribution = nullptr;
  std::vector<Scalar> arguments = {};
  std::optional<Scalar> from = {};
  std::optional<Scalar> to = {};
  std::optional<Scalar> value = {};  // unless it is unknown
  bool part = false;
  bool eliminated = false;
  bool is_same_for_all = false;  // the datum, which code then takes as a literal
};

/// Arrays of which a stochastic index picks one.
struct Selection {
  std::vector<std::vector<Scalar>> candidates;
  Scalar position;
};

/// The same, as the list that each element is picked from.
struct Picks {
  std::vector<Vertex> lists;
  Scalar position;
};

class FormBuilder {
 public:
  struct Call {
    const catalog::Function* function = nullptr;
    std::array<Scalar, kMaxArguments> arguments{};
    int terms = 1;  // with those of the pending calls that it takes
  };

  explicit FormBuilder(Graph& graph) : graph_(graph) {}

  /// Whether the relation has so many forms that code would grow with the data. Its further instances are then
  /// general: nothing is inlined or folded, and constants are operands, so that they all share a formula.
  [[nodiscard]] bool is_varied(const bugs::Relation& relation) const;

  /// Folded if all arguments are known. It is pending until `release`.
  [[nodiscard]] Scalar call(const catalog::Function& function, std::span<const Scalar> arguments, const Origin& origin);
  [[nodiscard]] std::size_t pending_calls() const { return calls_.size(); }
  void release(std::size_t kept_calls) { calls_.resize(kept_calls); }

  /// The same value as a constant or a vertex, which outlives `release`.
  [[nodiscard]] Scalar store(Scalar value, const Origin& origin, Place place = {});
  [[nodiscard]] Operand operand(Scalar stored);
  [[nodiscard]] Scalar scalar(Operand operand) const;
  /// Equal lists are one vertex.
  [[nodiscard]] Scalar list(std::span<const Scalar> elements, const Origin& origin);
  Vertex add_stochastic(const StochasticParts& parts, const Origin& origin, Place place);

  [[nodiscard]] const Graph& graph() const { return graph_; }
  [[nodiscard]] std::vector<Scalar> elements(Vertex list) const;
  /// If every element is picked by the same stochastic index, as those of `M[, , z]` are.
  [[nodiscard]] std::optional<Selection> common_selection(std::span<const Scalar> elements) const;
  [[nodiscard]] std::optional<Picks> common_picks(std::span<const Scalar> elements) const;
  [[nodiscard]] std::vector<Scalars> candidates(const Picks& picks) const;
  /// The function whose result a pending call or a deterministic node is. Otherwise null.
  [[nodiscard]] const catalog::Function* last_call(Scalar value) const;
  /// That last call with its arguments, as pending calls.
  [[nodiscard]] std::optional<Call> open(Scalar value, const Origin& origin);
  /// Roughly how many it adds to a formula.
  [[nodiscard]] int terms(Scalar value) const { return value.kind == Term::Kind::kCall ? calls_[value.id].terms : 1; }

  /// The values that a stochastic index can take, where that is plain.
  [[nodiscard]] std::optional<WholeRange> range(Scalar index) const;
  /// Bounds on any value, which need not be tight.
  [[nodiscard]] Interval bounds(Scalar value) const;

 private:
  /// What scalar statements must have in common to share a form, whose code would otherwise lose what it knows of
  /// some operands.
  struct Shape {
    Formula formula;
    std::string distribution;  // as it is spelt
    bool recursive = false;
    std::vector<std::pair<const catalog::Distribution*, std::size_t>> operands = {};  // or else the hash of a formula

    bool operator==(const Shape&) const = default;
  };
  struct HashOfShape {
    std::size_t operator()(const Shape& shape) const;
  };
  struct Statements {
    int count = 0;
    int shared_form = kNone;
  };

  /// The fewest loops around a relation that may not inline the form, or 0 if none may.
  [[nodiscard]] static int inlining_limit(const Formula& formula, const Origin& origin);
  [[nodiscard]] Interval bounds(Scalar value, Bounds& known) const;
  int add_term(Scalar value, const Origin& origin);
  int add_leaf(Term::Kind kind, Operand operand, double number);
  int add_inlined(Vertex vertex);
  /// These three are for the draft.
  int form_for(const Origin& origin);
  int add_form(const Origin& origin);
  [[nodiscard]] Shape shape_for(const Origin& origin) const;
  Vertex finish(const Origin& origin, Place place);

  Graph& graph_;
  std::vector<Call> calls_;
  Form draft_;  // holds one instance
  std::vector<int> inlining_limits_;
  std::unordered_map<Operand, double> residuals_;
  std::unordered_map<const bugs::Relation*, std::vector<int>> forms_of_;
  std::unordered_map<Shape, Statements, HashOfShape> statements_;
  std::unordered_multimap<std::size_t, Vertex> lists_by_hash_;
};

}  // namespace manychain::graph
