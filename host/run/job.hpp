// What a front end hands to the driver.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "host/backend/device.hpp"

namespace manychain::run {

/// An update with settings to tune.
struct Tunable {
  enum class Kind { kSlice, kMetropolis, kBlock };

  Kind kind = Kind::kSlice;
  int first = 0;  // of its settings and tallies
  int size = 1;   // the nodes that it moves
  int label = 0;  // for Job::name_of
};

struct Job {
  kernels::Rows rows;
  std::span<const double> reals;
  std::span<const int> indices;
  std::vector<std::string> names;  // of the watched quantities but the last, which is the log density
  std::vector<Tunable> tunables;
  double cost = 0;  // roughly the arithmetic operations of one sweep

  std::function<std::string(int label)> name_of;
  std::function<backend::Kernel(backend::Device&)> load;
  /// The value rows of that many dispersed starts.
  std::function<std::vector<std::vector<double>>(int count, std::uint64_t seed)> starts;
};

}  // namespace manychain::run
