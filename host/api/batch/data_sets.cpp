// The ready-made sources of data sets.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/api/inputs.hpp"
#include "host/io/data/cells.hpp"
#include "host/io/data/columns.hpp"
#include "host/io/data/formats.hpp"
#include "host/io/data/levels.hpp"
#include "manychain/batch.hpp"
#include "manychain/errors.hpp"

namespace manychain {
namespace {

using LevelsByColumn = std::map<std::string, std::vector<std::string>>;

/// The whole table decides which columns are text, and which levels each has.
LevelsByColumn text_columns_of(const text::SourcePtr& source, const data::Usage& usage, const ModelFiles& shared) {
  LevelsByColumn columns;
  for (const auto& [heading, labels] : data::read_text_columns(source, usage)) {
    const std::string name(data::variable_of(heading));
    if (!usage.names.contains(name)) continue;
    std::vector<std::string>& levels = columns[name];
    levels.insert(levels.end(), labels.begin(), labels.end());
    levels = data::sorted_levels(levels);
  }
  std::erase_if(columns, [&](const auto& column) {
    return !shared.levels.contains(column.first) && data::are_like_numbers(column.second);
  });
  return columns;
}

/// Without text of its own, a part has only missing values, or numbers that are stated as levels.
std::vector<std::string> labels_in_part(const data::SplitTable& table, std::size_t part, const std::string& name,
                                        const data::Array& array) {
  if (array.as_text) return array.as_text->elements;
  if (array.extents.size() == 1) return table.labels(part, name);
  std::vector<std::string> labels(array.values.size());
  std::ranges::transform(array.values, labels.begin(), [](double x) { return std::isnan(x) ? "" : fmt::to_string(x); });
  return labels;
}

/// A column that the model does not use stays, since it may be a response under another name.
DataSet part_of(const data::SplitTable& table, std::size_t part, const data::Names& used,
                const LevelsByColumn& factors) {
  DataSet set{table.name(part)};
  try {
    for (auto& [name, array] : table.read(part)) {
      if (const auto factor = factors.find(name); factor != factors.end() && (array.as_text || array.numeric)) {
        const data::Extents& extents = array.as_text ? array.as_text->extents : array.extents;
        set.arrays[name] = {.values = {},
                            .extents = {extents.begin(), extents.end()},
                            .levels = factor->second,
                            .text = labels_in_part(table, part, name, array)};
        continue;
      }
      if (used.contains(name)) array.raise_fault();
      set.arrays[name] = array.numeric ? Array{std::move(array.values), {array.extents.begin(), array.extents.end()}}
                                       : Array{.values = {}, .fault = "is not all numbers"};
    }
  } catch (const InputError& error) {
    set.error = error.what();
  }
  return set;
}

}  // namespace

DataSets data_sets_of(std::vector<DataSet> sets) {
  const auto kept = std::make_shared<const std::vector<DataSet>>(std::move(sets));
  return {kept->size(), [kept](std::size_t i) { return kept->at(i); }};
}

DataSets data_sets_in(const std::vector<std::filesystem::path>& files, const std::string& rows) {
  const auto kept = std::make_shared<std::vector<std::string>>(files.size());  // paths take several times the memory
  std::ranges::transform(files, kept->begin(), [](const std::filesystem::path& file) { return file.string(); });
  return {kept->size(),
          [kept, rows](std::size_t i) { return DataSet{.name = kept->at(i), .files = {kept->at(i)}, .rows = rows}; }};
}

DataSets split_table(const ModelFiles& shared, const std::filesystem::path& file, const std::string& column,
                     const std::string& rows) {
  ModelFiles model = shared;
  model.data.clear();
  model.inits.clear();
  const data::Usage usage = api::usage_in(api::read_sources(model));
  const text::SourcePtr source = text::read_source(file);
  if (!data::is_table(*source))
    text::fail(fmt::format("{} is not a table, and so cannot be split", file.string()), {.help = "save it as CSV"});
  DataSets sets{.source = file};
  const auto table = std::make_shared<const data::SplitTable>(source, column, usage, sets.warnings);
  sets.count = table->size();
  sets.at = [table, used = usage.names, name = file.string(), rows, groups = shared.refits.leave_out,
             factors = text_columns_of(source, usage, shared)](std::size_t part) {
    DataSet set = part_of(*table, part, used, factors);
    set.table = name;
    set.rows = rows;
    if (const auto found = groups ? set.arrays.find(*groups) : set.arrays.end();
        found != set.arrays.end() && found->second.fault)
      set.groups = table->labels(part, found->first);
    return set;
  };
  return sets;
}

}  // namespace manychain
