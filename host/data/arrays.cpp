#include "host/data/arrays.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace manychain::data {

std::size_t element_count(const Extents& extents) {
  std::size_t count = 1;
  for (const int extent : extents) count = std::min(count * extent, kMaxElements + 1);
  return count;
}

std::string describe(const Extents& extents) {
  if (extents.size() > 1) return fmt::format("a {} array", fmt::join(extents, " by "));
  return extents[0] == 1 ? "a scalar" : fmt::format("a vector of {}", extents[0]);
}

void merge(Arrays& arrays, Arrays more) {
  arrays.merge(more);
  if (more.empty()) return;
  const auto& [name, array] = *more.begin();
  text::fail(array.origin, fmt::format("`{}` is given twice", name),
             {.note = fmt::format("it is also set at {}", arrays.at(name).origin.place())});
}

}  // namespace manychain::data
