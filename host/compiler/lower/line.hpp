#pragma once

#include <vector>

#include "host/compiler/lower/scale.hpp"
#include "host/compiler/lower/target.hpp"

namespace manychain::lower {

/// A target's conditional on the real line, where slice, Metropolis and block updates move.
class Line {
 public:
  explicit Line(const Target& target);

  [[nodiscard]] const Scale& scale(int member) const { return scales_[member]; }
  /// The coordinates of the `point` are binders.
  [[nodiscard]] Value log_density(ir::Writer& writer, const std::vector<Value>& point) const;
  /// The members' values after a search, which takes `more` arguments after its start.
  [[nodiscard]] std::vector<Value> sample(ir::Writer& writer, Primitive search,
                                          const std::vector<Value>& more = {}) const;

 private:
  [[nodiscard]] std::vector<Value> values_at(const std::vector<Value>& point) const;

  const Target& target_;
  std::vector<Scale> scales_;
};

}  // namespace manychain::lower
