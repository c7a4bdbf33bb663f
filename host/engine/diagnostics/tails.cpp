#include "host/engine/diagnostics/tails.hpp"

#include <algorithm>
#include <cmath>

#include "host/engine/diagnostics/batches.hpp"
#include "host/engine/run/draws.hpp"

namespace manychain::run {
namespace {

/// `side` is 1 for the upper tail and -1 for the lower. Neighbours are pooled, to leave few numbers of each chain.
double ess_beyond(const std::vector<double>& draws, int chains, double level, double side) {
  constexpr double kLeastShare = 0.005;
  constexpr std::size_t kMostCounts = 2048;
  const std::size_t places = draws.size() / chains;
  const std::size_t length = std::min(places, (draws.size() - 1) / kMostCounts + 1);
  std::vector<double> counts(places / length * chains);
  double beyond = 0;
  for (std::size_t place = 0; place < places / length * length; ++place) {
    const double* const from = &draws[place * chains];
    double* const to = &counts[place / length * chains];
    for (int chain = 0; chain < chains; ++chain) to[chain] += side * from[chain] > side * level ? 1 : 0;
  }
  for (const double count : counts) beyond += count;
  const double share = beyond / static_cast<double>(counts.size() * length);
  if (share < kLeastShare) return kernels::kInfinity;
  return share * (1 - share) * static_cast<double>(length * length) / error_of_mean(counts, chains).variance;
}

double least_ess_beyond(const std::vector<double>& draws, int chains, double share) {
  constexpr int kDrawsForLevels = 1 << 12;  // the shares beyond them are counted, so they need not be exact
  std::vector<double> sample = sample_of(draws, chains, kDrawsForLevels);
  const auto level = [&](std::size_t rank) {
    std::ranges::nth_element(sample, sample.begin() + static_cast<std::ptrdiff_t>(rank));
    return sample[rank];
  };
  const auto high = static_cast<std::size_t>((1 - share) * static_cast<double>(sample.size()));
  return std::min(ess_beyond(draws, chains, level(high), 1),
                  ess_beyond(draws, chains, level(sample.size() - 1 - high), -1));
}

}  // namespace

std::vector<double> tail_ess(const Job& job, const Ensemble& chains, double share, double wanted) {
  std::vector<double> found(job.names.size(), kernels::kInfinity);
  const int places = chains.filled_places();
  for (int i = 0; i < std::ssize(found); ++i) {
    const std::vector<double> draws = chains.kept(i, places);
    if (std::ranges::any_of(draws, [](double x) { return std::isnan(x); })) continue;
    const double ess = least_ess_beyond(draws, chains.shape().chains, share);
    const double most = static_cast<double>(draws.size()) / 4;
    if (places == chains.draws() || most >= wanted || ess < most) found[i] = ess;
  }
  return found;
}

std::vector<std::string> find_unmixed_tails(const Job& job, const Ensemble& chains, double ess) {
  const std::vector<double> found = tail_ess(job, chains, kQuantileLevels.front(), ess);
  std::vector<std::string> names;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (found[i] < ess) names.push_back(job.names[i]);
  }
  return names;
}

}  // namespace manychain::run
