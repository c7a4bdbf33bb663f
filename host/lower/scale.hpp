// The map between a node's support and the real line on which slice and Metropolis updates and flows move.
#pragma once

#include <optional>

#include "host/lower/columns.hpp"

namespace manychain::lower {

class Scale {
 public:
  /// `logarithms` is how many the node carries. The law's bounds may not depend on what is being updated.
  Scale(const catalog::Law<catalog::Symbolic>& law, int logarithms);

  /// A whole number is spread over [x, x + 1) by a uniform from `site`.
  [[nodiscard]] Value to_line(const Value& x, const Value& site) const;
  [[nodiscard]] Value from_line(const Value& y) const;
  [[nodiscard]] Value log_jacobian(const Value& y) const;
  /// What `log_jacobian` leaves out, since it does not depend on y.
  [[nodiscard]] Value log_width() const { return lower_ && upper_ ? log(*upper_ - *lower_) : 0; }

 private:
  bool discrete_;
  int logarithms_;
  std::optional<Value> lower_;
  std::optional<Value> upper_;
};

}  // namespace manychain::lower
