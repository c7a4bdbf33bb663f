#include "host/api/folds/density.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "kernels/config.hpp"

namespace manychain::folds {

double Density::mcse() const {
  return std::sqrt(std::inner_product(errors.begin(), errors.end(), errors.begin(), 0.0));
}

void Density::multiply(const Density& other) {
  logarithm += other.logarithm;
  ess = std::min(ess, other.ess);
  std::ranges::transform(errors, other.errors, errors.begin(), std::plus{});
}

void MeanLikelihood::add(const std::vector<double>& logarithms, std::size_t chains) {
  const std::size_t stretches = (Density::kBatches - 1) / chains + 1;
  const std::size_t places = logarithms.size() / chains;
  const double highest = std::ranges::max(logarithms);
  is_finite_ = is_finite_ && std::ranges::all_of(logarithms, [](double x) { return x < kernels::kInfinity; });
  std::array<double, Density::kBatches> sums{};
  double squares = 0;
  for (std::size_t i = 0; i < logarithms.size(); ++i) {
    const std::size_t batch = (i % chains * stretches + i / chains * stretches / places) % Density::kBatches;
    const double term = std::isfinite(highest) ? std::exp(logarithms[i] - highest) : 0;
    sums.at(batch) += term;
    squares += term * term;
    ++counts_.at(batch);
  }
  if (!is_finite_ || squares == 0) return;
  for (std::size_t i = 0; i < sums.size(); ++i) sums_.at(i).add(highest + std::log(sums.at(i)));
  total_.add(highest + std::log(checks::sum(sums)));
  squares_.add(2 * highest + std::log(squares));
}

Density MeanLikelihood::density() const {
  const double total = total_.logarithm();
  if (!is_finite_ || !std::isfinite(total)) return {kernels::kNaN};
  const double count = checks::sum(counts_);
  const auto batches = static_cast<double>(std::ranges::count_if(counts_, [](double n) { return n > 0; }));
  Density result{total - std::log(count), std::exp(2 * total - squares_.logarithm())};
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    result.errors.at(i) =
        (std::exp(sums_.at(i).logarithm() - total) - counts_.at(i) / count) * std::sqrt(batches / (batches - 1));
  }
  return result;
}

}  // namespace manychain::folds
