#include "host/engine/diagnostics/tails.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/engine/run/recorder.hpp"

namespace manychain::run {
namespace {

/// Of the tail beyond a level, from the spread of the chains' own shares in it. `side` is 1 for the upper one and -1
/// for the lower. It is infinite for a value that has no such tail.
double tail_ess(const std::vector<double>& draws, int chains, double level, double side) {
  constexpr double kLeastShare = 0.005;
  std::vector<int> counts(chains);
  for (std::size_t first = 0; first < draws.size(); first += chains) {
    for (int chain = 0; chain < chains; ++chain)
      counts[chain] += static_cast<int>(side * draws[first + chain] > side * level);
  }
  const double places = static_cast<double>(draws.size()) / chains;
  const double share = std::reduce(counts.begin(), counts.end()) / places / chains;
  if (share < kLeastShare) return kernels::kInfinity;
  double squares = 0;
  for (const int count : counts) squares += kernels::square(count / places - share);
  return share * (1 - share) / (squares / (chains - 1) / chains);
}

double least_tail_ess(const std::vector<double>& draws, int chains) {
  constexpr double kShare = 0.025;
  constexpr int kDrawsForLevels = 1 << 16;  // the shares beyond them are counted, so they need not be exact
  std::vector<double> sample = sample_of(draws, chains, kDrawsForLevels);
  const auto level = [&](std::size_t rank) {
    std::ranges::nth_element(sample, sample.begin() + static_cast<std::ptrdiff_t>(rank));
    return sample[rank];
  };
  const auto high = static_cast<std::size_t>((1 - kShare) * static_cast<double>(sample.size()));
  return std::min(tail_ess(draws, chains, level(high), 1),
                  tail_ess(draws, chains, level(sample.size() - 1 - high), -1));
}

}  // namespace

std::vector<std::string> find_unmixed_tails(const Job& job, const Ensemble& chains, double ess) {
  std::vector<std::string> names;
  for (int i = 0; i < std::ssize(job.names); ++i) {
    const std::vector<double> draws = chains.kept(i, chains.filled_places());
    if (std::ranges::any_of(draws, [](double x) { return std::isnan(x); })) continue;
    if (least_tail_ess(draws, chains.shape().chains) < std::min(ess, static_cast<double>(draws.size()) / 4))
      names.push_back(job.names[i]);
  }
  return names;
}

}  // namespace manychain::run
