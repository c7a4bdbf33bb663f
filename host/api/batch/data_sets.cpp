// The ready-made sources of data sets.
#include <fmt/format.h>

#include <algorithm>

#include "host/api/inputs.hpp"
#include "host/io/data/columns.hpp"
#include "host/io/data/formats.hpp"
#include "manychain/batch.hpp"
#include "manychain/errors.hpp"

namespace manychain {
namespace {

/// A column that the model does not use stays, since it may be a response under another name.
DataSet part_of(const data::SplitTable& table, std::size_t part, const data::Names& used) {
  DataSet set{table.name(part)};
  try {
    for (auto& [name, array] : table.read(part)) {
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
  sets.at = [table, used = usage.names, name = file.string(), rows,
             groups = shared.refits.leave_out](std::size_t part) {
    DataSet set = part_of(*table, part, used);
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
