#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "manychain/options.hpp"

namespace manychain {

inline constexpr std::array<double, 5> kQuantileLevels{0.025, 0.25, 0.5, 0.75, 0.975};

/// The posterior of one scalar. A figure that is undefined, such as the ESS of a constant, is NaN.
struct Parameter {
  std::string name;
  double mean = 0;
  double sd = 0;
  double mcse = 0;  ///< The Monte Carlo standard error of `mean`.
  double ess = 0;   ///< (sd / mcse)^2
  double rhat = 0;  ///< Nested R-hat.
  std::array<double, kQuantileLevels.size()> quantiles{};
};

struct Seconds {
  double compile = 0;
  double warmup = 0;
  double sampling = 0;
  double total = 0;
};

struct Summary {
  std::vector<Parameter> parameters;
  bool converged = false;
  std::vector<std::string> problems;  ///< Why the run has not converged, and what to try.
  Backend backend = Backend::kCpu;
  int chains = 0;
  std::int64_t warmup = 0;  ///< Per chain.
  std::int64_t draws = 0;   ///< Per chain.
  std::uint64_t seed = 0;
  Seconds seconds;
};

/// A table for people. Its layout may change between releases.
[[nodiscard]] std::string to_table(const Summary& summary);

/// One JSON object, with `null` for undefined figures. Its keys stay.
[[nodiscard]] std::string to_json(const Summary& summary);

}  // namespace manychain
