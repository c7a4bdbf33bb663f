// The right side of a `~` as functions of a value, whatever kind of distribution it names.
#pragma once

#include "host/compiler/graph/arithmetic.hpp"
#include "host/compiler/graph/frame.hpp"

namespace manychain::graph {

class NamedLaw {
 public:
  /// The evaluator has the relation's counters.
  NamedLaw(Evaluator& evaluator, const bugs::Relation& relation);

  [[nodiscard]] const Arguments& arguments() const { return arguments_; }
  [[nodiscard]] const std::optional<Scalar>& from() const { return from_; }
  [[nodiscard]] const std::optional<Scalar>& to() const { return to_; }

  /// Whether it lies within the bounds of T(,).
  [[nodiscard]] Scalar contains(Scalar x);
  /// The logarithm of the divisor of T(,).
  [[nodiscard]] Scalar log_mass() { return log_mass(before(), to_); }

  // All three are of the truncated distribution.
  [[nodiscard]] Scalar log_density(Shaped x);
  [[nodiscard]] Scalar log_tail(Scalar x, bool is_upper);
  [[nodiscard]] Scalar quantile(Scalar p);

 private:
  Scalar function(std::string_view prefix, Shaped x);
  /// The greatest value that the lower bound leaves out.
  std::optional<Scalar> before();
  Scalar log_mass(const std::optional<Scalar>& above, const std::optional<Scalar>& to);

  Evaluator& evaluator_;
  const bugs::Relation& relation_;
  Arithmetic math_;
  std::string_view stem_;
  bool is_discrete_ = false;
  Arguments arguments_;
  std::optional<Scalar> from_;
  std::optional<Scalar> to_;
};

/// Whether `draw_anew` can draw from a relation with that distribution.
[[nodiscard]] bool can_draw_anew(const bugs::Definition& distribution, const bugs::Relation& relation);

/// New nodes with no names, which must have no observed descendant. Throws InputError if it cannot be drawn.
[[nodiscard]] Shaped draw_anew(Evaluator& evaluator, const bugs::Relation& relation, const data::Extents& extents);

}  // namespace manychain::graph
