// Named arrays of numbers: what every data format is read into.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "host/text/source.hpp"

namespace manychain::data {

/// The most elements of one array, and the most relations after unrolling loops.
constexpr std::size_t kMaxElements = 50'000'000;

/// A scalar has the single extent 1.
using Extents = boost::container::small_vector<int, 4>;

/// The product of the extents, or kMaxElements + 1 if it is larger.
[[nodiscard]] std::size_t element_count(const Extents& extents);

/// "a scalar", "a vector of 5", "a 3 by 2 array"
[[nodiscard]] std::string describe(const Extents& extents);

struct Array {  // NOLINT(bugprone-exception-escape): moving a small_vector never allocates
  Extents extents;
  std::vector<double> values;  // column-major; NaN is missing
  bool numeric = true;         // text and lists may stand in a file as long as nothing uses them
  text::Span origin;
  text::SourcePtr source;
};

using Arrays = std::map<std::string, Array, std::less<>>;

/// Adds `more` to `arrays`. Throws InputError if a name is in both.
void merge(Arrays& arrays, Arrays more);

}  // namespace manychain::data
