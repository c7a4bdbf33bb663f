// Values to try for one node, given its law.
#pragma once

#include <cstdint>

#include "host/compiler/graph/values.hpp"

namespace manychain::start {

using graph::Law;

/// The unconstrained scale of a continuous law.
class Line {
 public:
  explicit Line(const Law& law);

  [[nodiscard]] double coordinate(double x) const;
  [[nodiscard]] double value(double y) const;
  [[nodiscard]] bool is_linear() const { return !lower_ && !upper_; }

 private:
  std::optional<double> lower_;
  std::optional<double> upper_;
};

[[nodiscard]] inline double to_line(const Law& law, double x) { return Line(law).coordinate(x); }
[[nodiscard]] inline double from_line(const Law& law, double y) { return Line(law).value(y); }

class Proposals {
 public:
  Proposals(std::uint64_t seed, int number) : stream_{static_cast<kernels::Word>(number), seed, kIteration, 0} {}

  /// On (-1, 1).
  [[nodiscard]] double signed_uniform() { return 2 * next().uniform() - 1; }
  /// On (0, 1).
  [[nodiscard]] double uniform() { return (signed_uniform() + 1) / 2; }

  /// NaN if the parameters are not valid or the draw misses the bounds.
  [[nodiscard]] double draw(const Law& law);
  /// The origin of the unconstrained scale if the prior tolerates it, which vague priors do, or else about the median.
  [[nodiscard]] double typical(const Law& law);
  /// About the prior's median, or with `quarter` from 0 to 3 a draw from about that quarter of it. A vague prior on a
  /// scale is followed for a few powers of ten only.
  [[nodiscard]] double from_prior(const Law& law, std::optional<int> quarter = std::nullopt);

  /// The least and the greatest of some dozen draws, or NaN.
  [[nodiscard]] std::pair<double, double> range(const Law& law);

  /// A continuous value, moved in its last digits. A density may be positive at one special value alone, as that of a
  /// time of 0 is at a shape of 1, and such a value must not pass for a start.
  [[nodiscard]] double nudged(const Law& law, double x);

  /// A random step from x of up to `reach` on the unconstrained scale, or of up to exp(reach) whole numbers.
  [[nodiscard]] double near(const Law& law, double x, double reach);

 private:
  static constexpr kernels::Word kIteration = ~0U;  // no sweep has this number

  /// A level has no variates, so this stands in with values of all sizes up to about a thousand.
  double draw_for_level(const Law& law);
  /// Ascending. It may find fewer.
  std::vector<double> draws(const Law& law, std::size_t count);

  kernels::Stream<double> next() {
    ++stream_.site;
    return stream_;
  }

  kernels::Stream<double> stream_;
};

}  // namespace manychain::start
