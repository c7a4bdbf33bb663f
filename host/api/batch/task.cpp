#include "host/api/batch/task.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "host/io/data/formats.hpp"
#include "host/system/paths.hpp"
#include "manychain/errors.hpp"

namespace manychain::api::batch {

std::string stem_of(const DataSet& set) {
  std::string stem = set.files.size() == 1 && set.files[0] == set.name ? set.files[0].stem().string() : set.name;
  std::ranges::replace_if(stem, system::is_reserved_in_names, '_');
  if (stem.empty() || stem[0] == '.') stem.insert(0, "_");
  return stem;
}

Output with_stem(Output each, const std::string& stem) {
  const auto fill_in = [&](std::filesystem::path& file) {
    file = boost::replace_all_copy(file.string(), "{}", system::path_from(stem).string());
  };
  fill_in(each.draws);
  fill_in(each.report);
  std::ranges::for_each(each.summaries, fill_in);
  return each;
}

Task read_task(const DataSets& sets, std::size_t position) {
  Task task{position, std::to_string(position + 1)};
  try {
    DataSet set = sets.at(position);
    task = {position,
            set.name,
            stem_of(set),
            {{}, std::move(set.arrays), set.table, set.rows, std::move(set.groups)},
            set.error};
    for (const std::filesystem::path& file : set.files) task.data.files.push_back(text::read_source(file));
  } catch (const InputError& error) {
    task.error = error.what();
  }
  return task;
}

BatchFit fit_task(const Common& common, Task task, const Slot& slot) {
  BatchFit fit{task.position, task.name, std::nullopt, task.error};
  if (fit.error) return fit;
  const OwnData& own = task.data;
  const bool may_lack_rows =
      own.rows.empty() &&
      (own.table || std::ranges::any_of(own.files, [](const auto& file) { return data::is_table(*file); }));
  try {
    Sources sources = common.sources;
    sources.own = std::move(task.data);
    const Problem problem = read_problem(sources);
    fit.warnings = problem.warnings;
    fit.summary = slot.open(problem, {with_stem(common.each, task.stem)})->finish();
  } catch (const InputError& error) {
    std::string& message = fit.error.emplace(error.what());
    if (may_lack_rows && message.find("` is not in the data") != std::string::npos)
      message += "\nhelp: if it is the number of rows of each table, name it with --rows";
  } catch (const MachineError& error) {
    throw MachineError(fmt::format("{}\nnote: this was in the fit of {}", error.what(), fit.name));
  } catch (const std::bad_alloc&) {
    throw MachineError(fmt::format("out of memory in the fit of {}", fit.name));
  } catch (const std::exception& error) {
    fit.error = std::string("error: a fault in manychain itself: ") + error.what();
  }
  return fit;
}

}  // namespace manychain::api::batch
