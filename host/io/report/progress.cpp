#include <fmt/format.h>

#include <cmath>

#include "manychain/options.hpp"

namespace manychain {
namespace {

std::string time_to_go(const Progress& progress) {
  if (!progress.seconds_left) return "";
  const double seconds = std::ceil(*progress.seconds_left);
  const auto [unit, name] = seconds < 100    ? std::pair(1, "s")
                            : seconds < 6000 ? std::pair(60, "min")
                                             : std::pair(3600, "h");
  return fmt::format(", about {:.0f} {} {}to go", seconds / unit, name, progress.warming_up ? "or more " : "");
}

}  // namespace

std::string to_string(const Progress& progress) {
  constexpr int kWidth = 30;
  const std::string filled(static_cast<std::size_t>(progress.fraction * kWidth), '#');
  if (progress.fits > 0) {
    return fmt::format("fitting [{:{}}] {:.0f} of {}{}", filled, kWidth,
                       progress.fraction * static_cast<double>(progress.fits), progress.fits, time_to_go(progress));
  }
  return fmt::format("{} [{:{}}] {:3.0f}%  sweep {}{}", progress.warming_up ? "warming up" : "sampling  ", filled,
                     kWidth, 100 * progress.fraction, progress.sweeps, time_to_go(progress));
}

}  // namespace manychain
