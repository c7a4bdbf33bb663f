// What a loop needs that a CPU runs in stages: see codegen/stages.hpp.
#pragma once

#include "kernels/lanes/team.hpp"
#include "kernels/math/special.hpp"

#if !MC_TEAMS && !defined(__CUDACC__)
#define MC_STAGES

namespace manychain::kernels {

constexpr int kPassesInStrip = 16;

class Strip {
 public:
  MC_FN Strip(int begin, int end, int independent)
      : last(begin), end_(end), length_(independent != 0 ? kPassesInStrip : 1) {}

  MC_FN bool next() {
    first = last;
    last = end_ - first > length_ ? first + length_ : end_;
    return first < end_;
  }

  int first = 0;
  int last;

 private:
  int end_;
  int length_;
};

/// The second half of `logistic_tail`, for one lane.
MC_FN double log1p_of_share(double t) { return log1p(t); }

/// A value of each pass, for a later stage. As a member of a union, it is not cleared first.
template <class T>
union Kept {
  MC_FN Kept() {}        // NOLINT(modernize-use-equals-default): that would be deleted
  T at[kPassesInStrip];  // NOLINT(modernize-avoid-c-arrays)
};

}  // namespace manychain::kernels

#endif
