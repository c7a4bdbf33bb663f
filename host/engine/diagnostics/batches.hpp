// The error of a mean from the series along each chain, for chains that are too few to show it by their spread.
#pragma once

#include <span>

namespace manychain::run {

struct MeanError {
  double variance = 0;
  double freedom = 0;  // of that estimate
};

/// Of the mean of all numbers, which are as [place][chain]. Autocovariances are taken about that mean, and summed as
/// far as Geyer's initial monotone sequence goes. Chains that keep apart so give the spread of their own means.
[[nodiscard]] MeanError error_of_mean(std::span<const double> series, int chains);

/// What the batch means of one quantity show. All are standard deviations in its own unit, but for `freedom`, which is
/// 0 if they show nothing.
struct Batches {
  double mcse = 0;  // of the mean of the draws in whole batches
  double freedom = 0;
  double of_halves = 0;  // between the means of the chains' halves
  double of_chain = 0;   // of one chain's mean as its own batches give it, in the median over chains
};

/// `marks` are running means at even intervals, as [place][chain].
[[nodiscard]] Batches batches_of(std::span<const double> marks, int chains);

/// The R-hat of split chains, for the distances of draws from their mean. They are as [place][chain].
[[nodiscard]] double folded_split_rhat(std::span<const double> draws, int chains);

constexpr int kPartsOfChain = 8;

/// The variance between chains over that between the parts of each, for the draws or else for their distances from the
/// mean, whichever is larger. They are as [place][chain].
[[nodiscard]] double f_ratio(std::span<const double> draws, int chains);

}  // namespace manychain::run
