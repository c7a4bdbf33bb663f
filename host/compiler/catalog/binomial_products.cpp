#include "host/compiler/catalog/binomial_products.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "host/compiler/catalog/array_functions.hpp"

namespace manychain::catalog {

Shaped log_coefficients_of_binomial_product(Call& call) {
  constexpr double kLargestTotal = 20'000;
  std::vector<int> counts = call.whole_numbers(0, "a count");
  std::ranges::sort(counts, std::greater{});
  if (const double total = std::accumulate(counts.begin(), counts.end(), 0.0); total > kLargestTotal)
    call.refuse(0,
                fmt::format("the counts sum to {}, past the limit of {} for a sum with no Nmax", total, kLargestTotal));
  const int first = counts[0];
  std::vector<double> logs{0};
  for (const int count : std::span(counts).subspan(1)) {
    // C(N, k) (N - i) = (k + 1) C(N, k + 1) + (k - i) C(N, k), and k exceeds i.
    for (int i = 0; i < count; ++i) {
      logs.push_back(-kernels::kInfinity);
      for (int at = static_cast<int>(logs.size()) - 1; at >= 0; --at) {
        const double own = logs[at];
        const double below = at > 0 ? logs[at - 1] : -kernels::kInfinity;
        const double larger = std::max(own, below);
        const double k = first + at;
        logs[at] = larger + std::log(((k - i) * std::exp(own - larger) + k * std::exp(below - larger)) / (i + 1));
      }
    }
  }
  Shaped result;
  std::ranges::transform(logs, std::back_inserter(result.elements), Scalar::constant);
  return as_vector(std::move(result));
}

}  // namespace manychain::catalog
