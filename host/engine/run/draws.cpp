#include "host/engine/run/draws.hpp"

#include <numeric>
#include <span>

namespace manychain::run {

std::vector<double> read_watched(const Job& job, const Ensemble& chains, int count, int values) {
  const std::span<const int> operands = job.indices.subspan(job.indices[kernels::kWatchedTable], values);
  std::vector<double> frame = chains.read(chains.spread(count), operands);
  for (std::size_t i = 0; i < frame.size(); ++i) {
    if (const int operand = operands[i % values]; operand < 0)
      frame[i] = job.reals[job.indices[kernels::kConstantsTable] + ~operand];
  }
  return frame;
}

std::vector<double> sample_of(const Ensemble& chains, int quantity, int most) {
  return sample_of(chains.kept(quantity, chains.filled_places()), chains.shape().chains, most);
}

std::vector<double> sample_of(const std::vector<double>& all, int chains, int most) {
  if (std::ssize(all) <= most) return all;
  std::size_t stride = (all.size() - 1) / most + 1;
  while (std::gcd(stride, static_cast<std::size_t>(chains)) > 1) --stride;  // so that it visits every chain
  std::vector<double> sample;
  sample.reserve(all.size() / stride + 1);
  for (std::size_t i = 0; i < all.size(); i += stride) sample.push_back(all[i]);
  return sample;
}

std::vector<std::vector<double>> by_chain(const std::vector<double>& kept, int chains, int stride) {
  std::vector<std::vector<double>> draws(chains);
  for (std::size_t place = stride - 1; place < kept.size() / chains; place += stride) {
    for (int chain = 0; chain < chains; ++chain) draws[chain].push_back(kept[place * chains + chain]);
  }
  return draws;
}

}  // namespace manychain::run
