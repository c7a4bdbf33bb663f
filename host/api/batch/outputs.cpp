#include "host/api/batch/outputs.hpp"

#include <fmt/format.h>

#include "host/api/batch/task.hpp"
#include "host/io/output/claims.hpp"
#include "host/io/report/markup.hpp"

namespace manychain::api::batch {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> files_of(const Output& each) {
  std::vector<fs::path> files = each.summaries;
  files.insert(files.end(), {each.draws, each.report});
  std::erase(files, fs::path());
  return files;
}

void check_each(const Output& each) {
  if (!each.coda.empty())
    text::fail("a batch does not write CODA files", {.help = "use --output, with a name such as draws/{}.csv"});
  if (has_checkpoint(each) || each.resume || each.checkpoint_seconds)
    text::fail("a batch saves each fit when it ends, and so takes no --checkpoint-every and no checkpoint for each");
  if (each.in_memory || each.pointwise)
    text::fail("a batch keeps no draws in memory", {.help = "use --output, with a name such as draws/{}.csv"});
  for (const fs::path& file : files_of(each)) {
    if (file.filename().string().find("{}") != std::string::npos) continue;
    text::fail(fmt::format("every fit would write {}", file.string()),
               {.help = fmt::format("put {{}} in the file's name for the data set, as in {}",
                                    (file.parent_path() / ("{}" + file.extension().string())).string())});
  }
  check_output({}, with_stem(each, "NAME"));
}

}  // namespace

void check_outputs(const BatchOutput& output, const Sources& shared, const DataSets& sets) {
  if (output.resume && output.checkpoint.empty())
    text::fail("--resume needs a checkpoint", {.help = "add --checkpoint FILE"});
  check_each(output.each);
  std::vector<fs::path> files;
  output::Claims writable;
  for (const fs::path& file : {output.table, output.checkpoint}) {
    if (!file.empty()) writable.write(files.emplace_back(file));
  }
  const bool writes_each = !files_of(output.each).empty();
  if (!writes_each && std::ranges::none_of(files, [](const fs::path& file) { return fs::exists(file); })) return;

  output::Claims claims;
  claims.read(shared.model->name);
  claims.read(sets.source);
  for (const auto* sources : {&shared.data, &shared.inits}) {
    for (const text::SourcePtr& source : *sources) claims.read(source->name);
  }
  for (std::size_t position = 0; position < sets.count; ++position) {
    try {
      const DataSet set = sets.at(position);
      for (const fs::path& file : set.files) claims.read(file);
      std::ranges::copy(files_of(with_stem(output.each, stem_of(set))), std::back_inserter(files));
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): its fit will say so
    }
  }
  for (const fs::path& file : files) {
    if (claims.is_input(file))
      text::fail(fmt::format("{} is an input of this batch, and would be overwritten", file.string()));
    if (!claims.add_output(file)) {
      text::fail(fmt::format("{} would be written twice", file.string()),
                 {.help = "give each output, and each data set or its file, a name of its own"});
    }
  }
}

TableFile::TableFile(fs::path file, detail::BatchTable table) : file_(std::move(file)), table_(std::move(table)) {
  output::remove_leftovers(file_);
  stream_.open(files_.stage(file_), std::ios::binary);
  stream_ << fmt::format("data,variable,label,{},verdict,message\n", fmt::join(table_.figure_names(), ","));
}

void TableFile::add(const BatchFit& fit) {
  const std::string end = fmt::format(",{},{}", verdict_of(fit), report::csv_text(detail::BatchTable::message_of(fit)));
  for (const detail::BatchTable::Row& row : table_.rows_of(fit)) {
    std::string line = fmt::format("{},{},{}", report::csv_text(fit.name), report::csv_text(row.variable),
                                   report::csv_text(row.label));
    for (const double figure : row.figures) line += "," + report::csv_number(figure);
    if (!(stream_ << line << end << '\n') && error_ == 0) error_ = errno;
  }
}

std::optional<std::string> TableFile::finish() {
  try {
    stream_.close();
    if (!stream_) throw output::write_error(file_, std::generic_category().message(error_ != 0 ? error_ : errno));
    files_.commit();
    return std::nullopt;
  } catch (const MachineError& error) {
    return fmt::format("{} is not saved: {}", file_.string(), error.what());
  }
}

}  // namespace manychain::api::batch
