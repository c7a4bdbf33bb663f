#include "host/engine/run/partition.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace manychain::run {
namespace {

/// A pack counts its work as a whole, so no block may split one.
int block_size(int chains) {
  constexpr unsigned kWidestPack = 8;
  return static_cast<int>(std::max(kWidestPack, std::bit_floor(static_cast<unsigned>(std::sqrt(chains)))));
}

}  // namespace

int first_chain_of(int chains, int rank, int ranks) {
  const int size = block_size(chains);
  const std::int64_t blocks = (chains + size - 1) / size;
  return std::min(chains, static_cast<int>((blocks * rank + ranks - 1) / ranks) * size);
}

std::vector<int> cuts_of(const backend::Shape& shape, int rank, int ranks) {
  const int size = block_size(shape.chains);
  const int each = shape.chains / shape.superchains;
  const int end = first_chain_of(shape.chains, rank + 1, ranks);
  std::vector<int> cuts{first_chain_of(shape.chains, rank, ranks)};
  while (cuts.back() < end) cuts.push_back(std::min((cuts.back() / size + 1) * size, (cuts.back() / each + 1) * each));
  return cuts;
}

kernels::SuperchainMoments merge(std::span<const kernels::SuperchainMoments> pieces, std::span<const int> cuts,
                                 double draws) {
  const double chains = cuts.back() - cuts.front();
  const auto count = [&](std::size_t i) -> double { return cuts[i + 1] - cuts[i]; };
  kernels::SuperchainMoments all;
  for (std::size_t i = 0; i < pieces.size(); ++i) all.mean += count(i) * (pieces[i].mean - pieces[0].mean);
  all.mean = pieces[0].mean + all.mean / chains;

  double mean_v = 0;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const kernels::SuperchainMoments& piece = pieces[i];
    const double shift = piece.mean - all.mean;
    const double v = piece.mean_squares / draws + piece.spread_of_means / count(i) + shift * shift;
    const double step = v - mean_v;
    mean_v += step * count(i) / (cuts[i + 1] - cuts.front());
    all.mean_squares += piece.mean_squares * count(i) / chains;
    all.spread_of_means += piece.spread_of_means + count(i) * shift * shift;
    all.spread_of_v +=
        piece.spread_of_v + 4 * shift * (piece.cross + shift * piece.spread_of_means) + count(i) * step * (v - mean_v);
    all.cross += piece.cross + shift * (2 * piece.spread_of_means + count(i) * v);
  }
  return all;
}

std::vector<int> counting(int first, int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

}  // namespace manychain::run
