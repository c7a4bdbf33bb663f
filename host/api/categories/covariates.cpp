#include "host/api/categories/covariates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/io/data/columns.hpp"
#include "host/io/data/levels.hpp"

namespace manychain::categories {
namespace {

bool is_constant(const data::Array& array) {
  const auto differ = [](double a, double b) { return a != b && !(std::isnan(a) && std::isnan(b)); };
  return !array.as_text && std::ranges::adjacent_find(array.values, differ) == array.values.end();
}

/// In the same table, or among the other text in memory.
std::optional<Covariate::Key> key_beside(const data::Array& covariate, std::size_t rows, const Group& group,
                                         const data::Arrays& arrays, const data::Usage& usage) {
  std::vector<std::pair<std::string, std::vector<std::string>>> columns;
  if (covariate.is_column && !covariate.is_from_memory) columns = data::read_text_columns(covariate.source, usage);
  for (const auto& [name, array] : arrays) {
    if (array.as_text && array.source->name == covariate.source->name && std::ranges::count(group.members, name) == 0)
      columns.emplace_back(name, array.as_text->elements);
  }
  for (auto& [name, labels] : columns) {
    if (labels.size() != rows || data::sorted_levels(labels).size() != rows ||
        !data::share_a_label(labels, group.levels))
      continue;
    return Covariate::Key{
        name.empty() ? "the row names of " + covariate.source->name : fmt::format("the rows of `{:.40}`", name),
        std::move(labels)};
  }
  return std::nullopt;
}

}  // namespace

std::vector<Covariate> covariates_of(const Group& group, const Uses& uses, const data::Arrays& data,
                                     const data::Usage& usage) {
  std::set<Axis> axes;
  for (const std::string& name : group.members) axes.merge(uses.reached_by(name));
  std::vector<Covariate> covariates;
  for (const auto& [name, dimension] : axes) {
    const auto found = data.find(name);
    if (found == data.end()) continue;
    const data::Array& array = found->second;
    const data::Extents& extents = array.as_text ? array.as_text->extents : array.extents;
    if (dimension >= extents.size() || is_constant(array)) continue;
    const auto extent = static_cast<std::size_t>(extents[dimension]);
    covariates.push_back(
        {std::string(name), extent, dimension == 0 ? key_beside(array, extent, group, data, usage) : std::nullopt});
  }
  return covariates;
}

}  // namespace manychain::categories
