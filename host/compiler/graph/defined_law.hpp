// A distribution that is written in the model language, with its arguments.
#pragma once

#include "host/compiler/graph/arithmetic.hpp"
#include "host/compiler/graph/frame.hpp"

namespace manychain::graph {

/// It applies the support and the condition, so that the body and the p, q and r functions need not. Where the
/// condition fails, every result is NaN.
class DefinedLaw {
 public:
  DefinedLaw(Evaluator& caller, const bugs::Definition& definition, const text::Span& call, Arguments arguments);

  [[nodiscard]] const std::optional<Scalar>& lower() const { return lower_; }
  [[nodiscard]] const std::optional<Scalar>& upper() const { return upper_; }
  [[nodiscard]] bool is_known_to_be_invalid() const { return condition_.is_known() && !(condition_.number != 0); }

  /// Whether all elements that are not missing lie in the support.
  [[nodiscard]] Scalar contains(const Shaped& x);
  /// For a value in the support.
  [[nodiscard]] Scalar log_density_within(Shaped x);
  [[nodiscard]] Scalar log_density(Shaped x);

  // These throw InputError if the function that they need is not defined.
  [[nodiscard]] Scalar log_tail(Scalar x, bool is_upper);
  [[nodiscard]] Scalar quantile(Scalar p);
  [[nodiscard]] Shaped draw(const data::Extents& extents);

 private:
  Shaped run(const bugs::Definition* function, char letter, Shaped first);
  Scalar run_on_scalar(const bugs::Definition* function, char letter, Scalar first);
  Scalar if_valid(Scalar value);

  Evaluator& caller_;
  const bugs::Definition& definition_;
  text::Span call_;
  Arithmetic math_;
  Arguments parameters_;
  std::optional<Scalar> lower_;
  std::optional<Scalar> upper_;
  Scalar condition_ = Scalar::literal(1);
};

/// A call of a function that the model or the library defines, or of one that such a distribution gives. Nothing if
/// there is none of that name.
[[nodiscard]] std::optional<Shaped> call_defined(Evaluator& evaluator, const Expression& call);

/// Null unless the relation draws from a defined distribution.
[[nodiscard]] const bugs::Definition* defined_distribution(const bugs::Definitions* own,
                                                           const bugs::Relation& relation);

}  // namespace manychain::graph
