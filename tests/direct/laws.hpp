// The distributions as docs/language.md defines them, in wide arithmetic. They share no formula with kernels/.
#pragma once

#include <string_view>

#include "tests/direct/wide.hpp"

namespace manychain::test {

struct WideDensity {
  Wide log = 0;
  /// The sum of the sizes of its terms, which sets the rounding error of a double. A term is one of the textbook's, but
  /// what tends to a proper limit counts as one: the mass of a truncation, and the ratio of two gamma functions in
  /// dnegbin, dt and df.
  double size = 0;
};

struct WideLaw {
  std::string_view name;
  Wides parameters;  // with the elements of a list in its place
  Wide from = -kInf;
  Wide to = kInf;

  [[nodiscard]] bool is_discrete() const;
  [[nodiscard]] bool is_valid() const;
  /// Whether doubles can hold the parameters, apart from those in which the law has a limit.
  [[nodiscard]] bool is_in_range() const;

  /// The ends of the truncated support.
  [[nodiscard]] Wide lower() const;
  [[nodiscard]] Wide upper() const;

  /// Its logarithm is -infinity outside the support, and for parameters that are not valid.
  [[nodiscard]] WideDensity density(const Wide& x) const;
  /// log P(from <= X <= to), for valid parameters.
  [[nodiscard]] Wide log_mass() const;
};

/// The same name in storage that lasts, or an empty one if there is no such distribution.
[[nodiscard]] std::string_view find_wide_law(std::string_view name);

}  // namespace manychain::test
