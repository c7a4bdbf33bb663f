// Quantiles of a stream of draws in a fixed amount of memory.
#pragma once

#include <vector>

namespace manychain::run {

/// A t-digest (Dunning and Ertl): the means of runs of neighbouring draws, which are shortest in the tails. Its own
/// error is about 0.005 standard deviations at 2.5% of a normal.
class QuantileSketch {
 public:
  /// None may be NaN.
  void add(std::vector<double> draws);
  /// It needs a draw.
  [[nodiscard]] double quantile(double level) const;

 private:
  struct Centroid {
    double mean = 0;
    double count = 0;
  };

  std::vector<Centroid> centroids_;
  double count_ = 0;
  bool are_whole_ = true;
};

}  // namespace manychain::run
