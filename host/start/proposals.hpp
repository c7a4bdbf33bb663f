// Values to try for one node, given its law.
#pragma once

#include <cstdint>

#include "host/start/state.hpp"

namespace manychain::start {

/// The coordinate of a continuous value on the unconstrained scale, and back.
[[nodiscard]] double to_line(const Law& law, double x);
[[nodiscard]] double from_line(const Law& law, double y);

class Proposals {
 public:
  explicit Proposals(std::uint64_t seed) : stream_{0, seed, kIteration, 0} {}

  /// On (-1, 1).
  [[nodiscard]] double signed_uniform() { return 2 * next().uniform() - 1; }
  /// NaN if the parameters are not valid or the draw misses the bounds.
  [[nodiscard]] double draw(const Law& law);
  /// The origin of the unconstrained scale if the prior tolerates it, which vague priors do, or else about the median.
  [[nodiscard]] double typical(const Law& law);
  /// A random step from x of up to `reach` on the unconstrained scale, or of up to exp(reach) whole numbers.
  [[nodiscard]] double near(const Law& law, double x, double reach);

 private:
  static constexpr kernels::Word kIteration = ~0U;  // no sweep has this number

  kernels::Stream<double> next() {
    ++stream_.site;
    return stream_;
  }

  kernels::Stream<double> stream_;
};

}  // namespace manychain::start
