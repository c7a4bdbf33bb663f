#include "host/text/arrays.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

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

void Array::spoil(Fault reason) {
  numeric = false;
  values = std::vector<double>();
  extents = {0};
  fault = std::make_shared<const Fault>(std::move(reason));
}

void Array::raise_fault() const {
  if (!fault) return;
  text::Advice advice = fault->advice;
  if (fault->other_source) advice.note = "it is also set at " + fault->other.place();
  text::fail(fault->span, fault->message, advice);
}

void make_column_major(Array& array) {
  Extents extents = array.extents;
  extents.erase(std::remove(extents.begin(), extents.end(), 1), extents.end());
  if (extents.size() < 2) return;
  std::vector<double> values(array.values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::size_t rest = i;
    std::size_t row_major = 0;
    for (const int extent : extents) {
      row_major = row_major * extent + rest % extent;
      rest /= extent;
    }
    values[i] = array.values[row_major];
  }
  array.values = std::move(values);
}

void insert(Arrays& arrays, const std::string& name, Array array) {
  const auto [entry, is_new] = arrays.try_emplace(name);
  Array& held = entry->second;
  if (!is_new) array.spoil({array.origin, fmt::format("`{:.40}` is given twice", name), {}, held.origin, held.source});
  held = std::move(array);
}

void merge(Arrays& arrays, Arrays more) {
  arrays.merge(more);  // it leaves the names that are taken
  for (auto& [name, array] : more) insert(arrays, name, std::move(array));
}

void replace(Arrays& arrays, Arrays more) {
  more.merge(arrays);
  arrays = std::move(more);
}

void warn_of_unused(const Arrays& arrays, const std::set<std::string_view>& used, std::vector<std::string>& warnings) {
  constexpr std::size_t kMostWarnings = 20;
  std::size_t count = 0;
  std::map<std::string_view, std::vector<std::string>> columns;  // by file
  for (const auto& [name, array] : arrays) {
    if (used.contains(name)) continue;
    if (array.is_column) {
      if (array.numeric) columns[array.source->name].push_back(fmt::format("`{:.40}`", name));
    } else if (++count <= kMostWarnings) {
      warnings.push_back(text::warning(array.origin, fmt::format("the model does not use `{}`", name)));
    }
  }
  if (count > kMostWarnings) {
    warnings.push_back(
        fmt::format("warning: the model does not use {} more of the data's names", count - kMostWarnings));
  }
  for (const auto& [file, names] : columns) {
    warnings.push_back(fmt::format("{}: warning: the model does not use the {} {}", file,
                                   names.size() == 1 ? "column" : "columns", text::listed(names)));
  }
}

}  // namespace manychain::data
