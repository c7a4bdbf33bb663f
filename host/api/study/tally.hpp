// The figures of one parameter in a study, in memory that does not grow with the fits.
#pragma once

#include "manychain/study.hpp"

namespace manychain::study {

class Tally {
 public:
  /// `uniform` breaks the ties of the rank, which is taken only if `has_ranks`. Returns false, and adds nothing, if
  /// the truth or the estimate is no finite number.
  bool add(const Parameter& fit, double truth, bool has_ranks, double uniform);

  [[nodiscard]] Study::Row row(std::string name, bool tests_ranks) const;
  /// Whether some posterior had a lump of mass at the truth.
  [[nodiscard]] bool has_ties() const { return has_ties_; }

 private:
  /// By Welford's updates.
  struct Mean {
    double count = 0;
    double value = 0;
    double squares = 0;

    void add(double x);
    [[nodiscard]] double mean() const;
    [[nodiscard]] double error() const;
  };

  void add_rank(const Parameter& fit, double truth, double uniform);

  Mean truth_;
  Mean error_;
  Mean squared_error_;
  Mean sd_;
  Mean width_;
  Mean covers50_;
  Mean covers95_;
  std::array<std::size_t, Study::kRankBins> ranks_{};
  bool has_ties_ = false;
};

}  // namespace manychain::study
