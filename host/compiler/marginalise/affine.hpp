// Expressions as linear functions of the variables of a Gaussian field.
#pragma once

#include <map>
#include <unordered_map>

#include "host/compiler/marginalise/expressions.hpp"

namespace manychain::marginalise {

/// No part has a hidden node.
struct Affine {
  Expression offset = kNone;
  std::map<int, Expression> slopes = {};  // by variable
};

/// The position of a hidden node is its vertex.
class AffineForms {
 public:
  explicit AffineForms(Expressions& expressions)
      : x_(expressions), zero_(expressions.number(0, Expressions::Kind::kDecided)) {}

  void define(Vertex hidden, Affine form) { forms_[hidden] = std::move(form); }
  void clear() { forms_.clear(); }
  [[nodiscard]] Affine variable(int number) { return {zero_, {{number, x_.number(1, Expressions::Kind::kDecided)}}}; }

  /// None if it is not linear, or has a hidden node with no form. Throws OverBudget once the forms have been too long.
  [[nodiscard]] std::optional<Affine> of(Expression x);

  /// `sum` plus or minus `term`.
  void add(Affine& sum, const Affine& term, std::string_view sign = "+");
  [[nodiscard]] Affine scaled(Affine form, std::string_view operation, Expression by);

  double effort_left = 0;

 private:
  std::optional<Affine> of_list(Expression x);

  Expressions& x_;
  Expression zero_;
  std::unordered_map<Vertex, Affine> forms_;
};

}  // namespace manychain::marginalise
