#include "host/api/categories/covariates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "host/io/data/columns.hpp"
#include "host/io/data/levels.hpp"

namespace manychain::categories {
namespace {

bool is_constant(const data::Array& array) {
  const auto differ = [](double a, double b) { return a != b && !(std::isnan(a) && std::isnan(b)); };
  return !array.as_text && std::ranges::adjacent_find(array.values, differ) == array.values.end();
}

const data::Extents& extents_of(const data::Array& array) {
  return array.as_text ? array.as_text->extents : array.extents;
}

class KeyFinder {
 public:
  KeyFinder(const Group& group, bool has_order, const data::Arrays& arrays, const data::Usage& usage)
      : group_(group), has_order_(has_order), arrays_(arrays), usage_(usage) {}

  [[nodiscard]] bool covers_levels(const Covariate::Key& key) const {
    const std::set<std::string_view> labels(key.labels.begin(), key.labels.end());
    return std::ranges::all_of(group_.levels, [&](const std::string& level) { return labels.contains(level); });
  }

  /// One that lacks a level is taken if there is no better, so that the slip is reported.
  [[nodiscard]] std::optional<Covariate::Key> key_beside(const data::Array& covariate, std::size_t rows) {
    const auto [place, is_new] = found_.try_emplace({covariate.source->name, rows});
    if (is_new) place->second = choose(candidates_beside(covariate, rows), covariate.origin);
    return place->second;
  }

  /// Whether its rows are those of the factor itself.
  [[nodiscard]] bool is_beside_member(const data::Array& array) const {
    return std::ranges::any_of(group_.members, [&](const std::string& name) {
      const data::Array& member = arrays_.find(name)->second;
      return member.source->name == array.source->name && !extents_of(member).empty() &&
             extents_of(member)[0] == extents_of(array)[0];
    });
  }

 private:
  /// In the same table, or among the other text in memory.
  [[nodiscard]] std::vector<Covariate::Key> candidates_beside(const data::Array& covariate, std::size_t rows) const {
    std::vector<std::pair<std::string, std::vector<std::string>>> columns;
    if (covariate.is_column && !covariate.is_from_memory) columns = data::read_text_columns(covariate.source, usage_);
    for (const auto& [name, array] : arrays_) {
      if (array.as_text && array.source->name == covariate.source->name &&
          std::ranges::count(group_.members, name) == 0)
        columns.emplace_back(name, array.as_text->elements);
    }
    std::vector<Covariate::Key> keys;
    for (auto& [name, labels] : columns) {
      if (labels.size() != rows || data::sorted_levels(labels).size() != rows ||
          !data::share_a_label(labels, group_.levels))
        continue;
      keys.push_back(
          {name.empty() ? "the row names of " + covariate.source->name : fmt::format("the rows of `{:.40}`", name),
           std::move(labels)});
    }
    return keys;
  }

  /// Another column may name other levels, such as each site's nearest neighbour.
  [[nodiscard]] std::optional<Covariate::Key> choose(std::vector<Covariate::Key> keys, const text::Span& place) const {
    if (keys.empty()) return std::nullopt;
    const auto partial =
        std::stable_partition(keys.begin(), keys.end(), [&](const auto& key) { return covers_levels(key); });
    for (auto key = keys.begin(); key != partial; ++key) {
      if (has_order_ && std::ranges::equal(group_.levels, std::span(key->labels).first(group_.levels.size())))
        return *key;
      if (has_order_ || key->labels == keys[0].labels) continue;
      text::fail(place,
                 fmt::format("{} and {} could each say which level of `{}` a row is about", keys[0].name, key->name,
                             group_.members[0]),
                 {.help = "state the levels in the order of these rows with --levels"});
    }
    return keys[0];
  }

  const Group& group_;
  bool has_order_;
  const data::Arrays& arrays_;
  const data::Usage& usage_;
  std::map<std::pair<std::string, std::size_t>, std::optional<Covariate::Key>> found_;  // by source and rows
};

}  // namespace

std::vector<Covariate> covariates_of(const Group& group, bool has_order, const Uses& uses, const data::Arrays& data,
                                     const data::Usage& usage) {
  std::set<Axis> axes;
  for (const std::string& name : group.members) axes.merge(uses.reached_by(name));
  KeyFinder finder(group, has_order, data, usage);
  std::vector<Covariate> covariates;
  for (const auto& [name, dimension] : axes) {
    const auto found = data.find(name);
    if (found == data.end()) continue;
    const data::Array& array = found->second;
    if (dimension >= extents_of(array).size() || is_constant(array)) continue;
    const auto extent = static_cast<std::size_t>(extents_of(array)[dimension]);
    covariates.push_back({std::string(name), extent, dimension == 0 ? finder.key_beside(array, extent) : std::nullopt});
  }
  // The links miss some ways of reading by level, so a table that names every level in a row of its own counts too.
  for (const auto& [name, array] : data) {
    if (!usage.names.contains(name) || axes.contains({name, 0}) || std::ranges::count(group.members, name) > 0 ||
        extents_of(array).empty() || is_constant(array) || finder.is_beside_member(array))
      continue;
    const auto extent = static_cast<std::size_t>(extents_of(array)[0]);
    if (extent < group.levels.size()) continue;
    if (std::optional<Covariate::Key> key = finder.key_beside(array, extent); key && finder.covers_levels(*key))
      covariates.push_back({name, extent, std::move(key)});
  }
  return covariates;
}

}  // namespace manychain::categories
