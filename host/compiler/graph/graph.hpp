// A model unrolled over its data. Everything that depends on data alone has become a constant.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "host/compiler/bugs/syntax.hpp"
#include "host/compiler/catalog/contrasts.hpp"
#include "host/compiler/catalog/distributions.hpp"
#include "host/compiler/catalog/functions.hpp"
#include "host/compiler/catalog/scalar.hpp"

namespace manychain::graph {

/// A node or a list. Parents have smaller numbers than their children.
using Vertex = int;
/// A vertex from 0 up, or the constant ~operand.
using Operand = int;

constexpr int kNone = -1;
constexpr Operand kUndefined = std::numeric_limits<Operand>::min();
constexpr int kMaxArguments = 5;

struct Term {
  /// Constants, operands and lists come from a `column` of the form, and a call takes earlier terms.
  using Kind = catalog::TermKind;

  Kind kind = Kind::kLiteral;
  int column = 0;
  double number = 0;
  const catalog::Function* function = nullptr;
  std::array<int, kMaxArguments> arguments{};

  bool operator==(const Term&) const = default;
};

/// What the instances of a form share. Cheap deterministic parents have been inlined into it.
struct Formula {
  const catalog::Distribution* distribution = nullptr;  // null if it is deterministic
  std::vector<Term> terms;
  std::vector<int> roots;  // the terms that are the value, or the distribution's arguments
  int from = kNone;        // the terms that are the bounds of T(,)
  int to = kNone;
  int observed = kNone;     // the term that is the datum
  bool part = false;        // of a multivariate node
  bool eliminated = false;  // it is observed but no datum: the remainder of an observed sum, or a part of a prior
  int constant_columns = 0;
  int operand_columns = 0;

  /// Null unless it calls a function of a triangle.
  [[nodiscard]] const catalog::TriangleKernel* triangle() const {
    const catalog::Function* function = terms.empty() ? nullptr : terms.back().function;
    return function != nullptr && function->usage == catalog::Usage::kTriangle ? &function->triangle : nullptr;
  }
  [[nodiscard]] bool is_cell() const {
    return !terms.empty() && terms.back().function != nullptr && terms.back().function->usage == catalog::Usage::kCell;
  }

  /// A potential that counts as observed, though it is a part of the density of unknowns.
  [[nodiscard]] bool is_term_of_prior() const { return eliminated && distribution == &catalog::potential(); }

  bool operator==(const Formula&) const = default;
};

/// The instances of one relation that have the same formula, or many scalar statements that do. Code is generated per
/// form.
struct Form : Formula {
  std::vector<const bugs::Relation*> relations;  // one for all instances, or one for each
  std::vector<Vertex> vertices;                  // by instance
  std::vector<double> constants;                 // [instance][column]
  std::vector<Operand> operands;                 // likewise

  [[nodiscard]] bool is_shared() const { return relations.size() > 1; }
  [[nodiscard]] const bugs::Relation& relation(int instance) const { return *relations[is_shared() ? instance : 0]; }
  [[nodiscard]] bool is_truncated() const { return from != kNone || to != kNone; }
  /// Whether an end of its support is a parameter or a bound of T(,), and so could depend on other nodes.
  [[nodiscard]] bool has_free_ends() const {
    return is_truncated() || distribution->support == catalog::Support::kAbove ||
           distribution->support == catalog::Support::kBetween;
  }
  [[nodiscard]] double constant(int instance, int column) const {
    return constants[static_cast<std::size_t>(instance) * constant_columns + column];
  }
  [[nodiscard]] std::span<const Operand> operands_of(int instance) const {
    return std::span(operands).subspan(static_cast<std::size_t>(instance) * operand_columns, operand_columns);
  }
};

/// An element of a variable. A part of an expression that is stored by itself has no variable.
struct Place {
  int variable = kNone;
  int offset = 0;

  bool operator==(const Place&) const = default;
};

struct Node {
  int form = kNone;  // none for a list
  int instance = 0;  // for a list, its position in Graph::lists
  Place place;
};

struct Variable {  // NOLINT(bugprone-exception-escape): moving a small_vector never allocates
  std::string name;
  data::Extents extents;
  const data::Array* data = nullptr;
  const bugs::Relation* relation = nullptr;  // the first that defines a part of it
  std::vector<Operand> defined;              // by element, if it has a relation; kUndefined where the data count

  std::vector<bool> modelled = {};  // by element, if it has a relation: whether one defines it

  [[nodiscard]] bool is_modelled(std::size_t offset) const { return offset < modelled.size() && modelled[offset]; }
  [[nodiscard]] bool is_given(std::size_t offset) const { return data != nullptr && !std::isnan(data->values[offset]); }
};

/// Elements that a user sees as one stochastic node, but that are computed from other nodes.
struct Composite {
  std::vector<Place> places;
  std::vector<Vertex> unknowns = {};
  /// From values of the elements to those of the unknowns; none if they are not possible.
  std::function<std::vector<double>(const std::vector<double>&)> to_unknowns = nullptr;
  bool is_simplex = false;  // a Dirichlet, whose unknowns are the breaks of a stick
};

/// Unknowns whose sum a remainder makes up to a total: the terms of an observed sum, or the counts of a multinomial.
struct Balance {
  std::vector<Vertex> terms;
  Vertex total = kNone;  // if it is an unknown itself
};

/// One observed multivariate node. Its parts are among the vertices from `first` up to `end`.
struct Whole {
  Vertex first = kNone;
  Vertex end = kNone;
  Place front;  // its first and last element
  Place back;
};

struct Graph {
  std::shared_ptr<const bugs::Program> program;
  std::shared_ptr<const bugs::Program> additions;  // if it was extended
  std::shared_ptr<const data::Arrays> data;
  std::vector<Variable> variables;
  std::vector<Form> forms;
  std::vector<Node> nodes;  // by vertex
  std::vector<int> lists;   // for each, its size and then its operands
  std::vector<double> constants;
  std::vector<Composite> composites;
  std::vector<catalog::Contrasts> contrasts;  // in the order of their vertices
  std::vector<Balance> balances;
  std::vector<Whole> wholes;
  /// Eliminated terms whose density may be infinite at 0, with the totals of their sums.
  std::vector<std::pair<Vertex, double>> remainders_with_poles;

  [[nodiscard]] int size() const { return static_cast<int>(nodes.size()); }
  [[nodiscard]] const Form& form(Vertex vertex) const { return forms[nodes[vertex].form]; }
  [[nodiscard]] const bugs::Relation& relation(Vertex v) const { return form(v).relation(nodes[v].instance); }
  [[nodiscard]] bool is_list(Vertex vertex) const { return nodes[vertex].form == kNone; }
  [[nodiscard]] bool is_stochastic(Vertex v) const { return !is_list(v) && form(v).distribution != nullptr; }
  [[nodiscard]] bool is_deterministic(Vertex v) const { return !is_list(v) && form(v).distribution == nullptr; }
  [[nodiscard]] bool is_observed(Vertex v) const { return !is_list(v) && form(v).observed != kNone; }
  [[nodiscard]] bool is_unknown(Vertex vertex) const { return is_stochastic(vertex) && !is_observed(vertex); }

  /// A function of a triangle has a node for each cell. The first calls it and so computes all, and the others follow
  /// it.
  [[nodiscard]] bool is_cell(Vertex vertex) const { return !is_list(vertex) && form(vertex).is_cell(); }
  /// Whether it has a value or a draw to compute, which a list and such a further cell have not.
  [[nodiscard]] bool is_step(Vertex vertex) const { return !is_list(vertex) && !form(vertex).is_cell(); }

  /// A node's operands, or a list's elements. Constants are among them.
  [[nodiscard]] std::span<const Operand> parents(Vertex vertex) const;
  /// `marks` is by vertex.
  [[nodiscard]] bool has_marked_parent(Vertex vertex, const std::vector<bool>& marks) const {
    return std::ranges::any_of(parents(vertex), [&](Operand parent) { return parent >= 0 && marks[parent]; });
  }
  [[nodiscard]] bool has_constant_parents(Vertex vertex) const {
    return std::ranges::all_of(parents(vertex), [](Operand parent) { return parent < 0; });
  }
  /// kNone if there is none.
  [[nodiscard]] int find_variable(std::string_view name) const;

  /// "y[3,1]"
  [[nodiscard]] std::string name(Place place) const;
  [[nodiscard]] bool is_given(Place place) const { return variables[place.variable].is_given(place.offset); }
  [[nodiscard]] double datum(Place place) const { return variables[place.variable].data->values[place.offset]; }
  [[nodiscard]] std::string name(Vertex vertex) const;

  /// Adds an instance of that form, with the constants and operands of `draft`.
  Vertex add_node(int form_id, const Form& draft, Place place = {});
  Vertex add_list(std::span<const Operand> elements);
  Operand add_constant(double number);
};

/// "y[3,1]", or "y" if it has one element.
[[nodiscard]] std::string element_name(std::string_view variable, const data::Extents& extents, std::size_t offset);

}  // namespace manychain::graph
