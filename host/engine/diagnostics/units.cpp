#include "host/engine/diagnostics/units.hpp"

#include <algorithm>
#include <cmath>

namespace manychain::run {
namespace {

using kernels::SuperchainMoments;

void rescale(const Ensemble& chains, int quantity, std::vector<SuperchainMoments>& superchains) {
  const backend::Shape& shape = chains.shape();
  const std::vector<double> means = chains.read_of_all(std::array{shape.rows.first_mean() + quantity});
  const int places = chains.filled_places();
  const std::vector<double> kept = chains.kept(quantity, places);
  const auto draws = static_cast<double>(chains.draws());
  const int each = shape.chains / shape.superchains;
  for (int k = 0; k < shape.superchains; ++k) {
    const double mean = superchains[k].mean;
    const double unit = unit_of(mean);
    if (unit == 1) continue;
    std::vector<double> rows;
    for (int chain = k * each; chain < (k + 1) * each; ++chain) {
      double squares = 0;
      for (std::size_t i = chain; i < kept.size(); i += shape.chains)
        squares += kernels::square((kept[i] - means[chain]) / unit);
      rows.insert(rows.end(), {means[chain] / unit, squares * draws / places});
    }
    const std::array cuts{0, each};
    superchains[k] = kernels::ReduceMoments{{rows.data(), {.watched = 1}, 1}, {cuts.data(), 1}, 0, draws}(0);
    superchains[k].mean = mean;
  }
}

}  // namespace

double unit_of(double mean) {
  constexpr int kLargestOrdinary = 200;  // the tests need fourth powers
  if (mean == 0 || !std::isfinite(mean) || std::abs(std::ilogb(mean)) <= kLargestOrdinary) return 1;
  return std::ldexp(1.0, std::ilogb(mean));
}

Moments moments_in_units(const Ensemble& chains, int first, int count) {
  Moments moments = chains.moments(first, count);
  for (int i = 0; i < count; ++i) {
    if (std::ranges::any_of(moments[i], [](const SuperchainMoments& each) { return unit_of(each.mean) != 1; }))
      rescale(chains, first + i, moments[i]);
  }
  return moments;
}

kernels::WeightedMoments weighted_moments_in_unit(const Ensemble& chains, int quantity, int places, double unit) {
  const backend::Shape& shape = chains.shape();
  const int last = shape.rows.watched - 1;
  const std::vector<double> rows = chains.read_of_all(std::array{
      shape.rows.first_mean() + last, shape.rows.first_squares() + last, shape.rows.first_mean() + quantity});
  const std::vector<double> kept = chains.kept(quantity, places);
  const std::vector<double> log_weights = chains.kept(last, places);
  const auto count = static_cast<std::size_t>(shape.chains);
  kernels::WeightedMoments total;
  for (std::size_t chain = 0; chain < count; ++chain) {
    kernels::WeightedMoments own{rows[3 * chain], rows[3 * chain + 1], rows[3 * chain + 2] / unit, 0, 1};
    for (std::size_t i = chain; i < kept.size(); i += count) {
      const double share = std::exp(log_weights[i] - own.log_weight);
      if (share > 0) own.variance += kernels::square(std::sqrt(share) * (kept[i] / unit - own.mean));
    }
    total.add(own);
  }
  return total;
}

std::vector<SuperchainMoments> in_unit(std::vector<SuperchainMoments> superchains, double unit) {
  for (SuperchainMoments& moments : superchains) {
    const double ratio = unit_of(moments.mean) / unit;
    // By steps, since a power of the ratio could leave the range where the product does not.
    const auto scaled = [&](double x, int power) {
      for (int i = 0; i < power; ++i) x *= ratio;
      return x;
    };
    moments = {moments.mean / unit, scaled(moments.mean_squares, 2), scaled(moments.spread_of_means, 2),
               scaled(moments.spread_of_v, 4), scaled(moments.cross, 3)};
  }
  return superchains;
}

}  // namespace manychain::run
