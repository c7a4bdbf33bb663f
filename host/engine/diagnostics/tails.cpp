#include "host/engine/diagnostics/tails.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/engine/run/recorder.hpp"

namespace manychain::run {
namespace {

/// Of the upper tail, from the spread of the chains' own shares in it. It is infinite for a value that has no such
/// tail.
double tail_ess(const std::vector<double>& draws, int chains) {
  constexpr double kLevel = 0.975;
  constexpr double kLeastShare = 0.005;
  constexpr int kDrawsForLevel = 1 << 16;  // the share beyond it is counted, so it need not be exact
  std::vector<double> sample = sample_of(draws, kDrawsForLevel);
  const auto quantile = sample.begin() + static_cast<std::ptrdiff_t>(kLevel * static_cast<double>(sample.size()));
  std::ranges::nth_element(sample, quantile);
  const double each = chains / static_cast<double>(draws.size());
  const double level = *quantile;
  std::vector<double> shares(chains);
  for (std::size_t first = 0; first < draws.size(); first += chains) {
    for (int chain = 0; chain < chains; ++chain) shares[chain] += draws[first + chain] > level ? each : 0;
  }
  const double share = std::reduce(shares.begin(), shares.end()) / chains;
  if (share < kLeastShare) return kernels::kInfinity;
  double squares = 0;
  for (const double own : shares) squares += kernels::square(own - share);
  return share * (1 - share) / (squares / (chains - 1) / chains);
}

}  // namespace

std::vector<std::string> find_unmixed_tails(const Job& job, const Ensemble& chains, double ess) {
  std::vector<std::string> names;
  for (int i = 0; i < std::ssize(job.names); ++i) {
    std::vector<double> draws = chains.kept(i, chains.filled_places());
    if (std::ranges::any_of(draws, [](double x) { return std::isnan(x); })) continue;
    const double upper = tail_ess(draws, chains.shape().chains);
    for (double& x : draws) x = -x;
    if (std::min(upper, tail_ess(draws, chains.shape().chains)) < std::min(ess, static_cast<double>(draws.size()) / 4))
      names.push_back(job.names[i]);
  }
  return names;
}

}  // namespace manychain::run
