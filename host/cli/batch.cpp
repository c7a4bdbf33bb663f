#include "host/cli/batch.hpp"

#include <cerrno>
#include <fstream>
#include <iostream>
#include <map>
#include <system_error>

#include "host/cli/commands.hpp"
#include "host/cli/watch.hpp"
#include "host/system/paths.hpp"

namespace manychain::cli {
namespace {

void add_listed(const std::filesystem::path& list, std::vector<std::filesystem::path>& files) {
  std::ifstream file;
  if (list != "-") file.open(list);
  std::istream& stream = list != "-" ? file : std::cin;
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
    if (line.ends_with('\r')) line.pop_back();
    if (line.find('\0') != std::string::npos)
      throw InputError("error: " + list.string() + " is not a text with one name of a file on each line");
    if (line.find_first_not_of(" \t") != std::string::npos) files.push_back(system::path_from(line));
  }
  if (!stream.eof())
    throw InputError("error: cannot read " + list.string() + ": " + std::generic_category().message(errno));
}

/// Splitting a table reads the model too, and a pipe gives it only once.
Request with_model_text(Request request) {
  std::error_code ignored;
  if (!request.batch.column.empty() && std::filesystem::is_fifo(request.files.model, ignored)) {
    std::ifstream pipe(request.files.model);
    request.files.text.emplace(std::istreambuf_iterator<char>(pipe), std::istreambuf_iterator<char>());
  }
  return request;
}

DataSets data_sets_for(const Request& request) {
  const BatchRequest& batch = request.batch;
  std::vector<std::filesystem::path> files = request.paths;
  if (!batch.list.empty()) add_listed(batch.list, files);
  if (!batch.column.empty()) {
    if (files.size() != 1)
      throw InputError("error: --split takes one table\nhelp: name it after the model, and shared data with --data");
    return split_table(request.files, files[0], batch.column, batch.rows);
  }
  if (files.empty())
    throw InputError("error: there is no data set\nhelp: name a file for each after the model, or use --files-from");
  DataSets sets = data_sets_in(files, batch.rows);
  sets.source = batch.list;
  return sets;
}

/// Tells on standard error what is amiss with each fit, but nothing in full twice.
class Remarks {
 public:
  void tell_of(const BatchFit& fit) {
    for (const std::string& warning : fit.warnings) {
      // Files of one kind get the same warnings.
      std::string gist = warning.substr(0, warning.find('\n'));
      if (gist.starts_with(fit.name + ":")) gist.erase(0, fit.name.size());
      if (first_with(gist, fit.name)) {
        ++repeats_;
      } else {
        tell(warning);
      }
    }
    if (fit.error) {
      const std::optional<std::string> first = first_with(*fit.error, fit.name);
      tell(first ? "error: " + fit.name + " is refused as " + *first + " is"
                 : *fit.error + "\nnote: " + fit.name + " is refused");
    } else if (fit.summary && !fit.summary->converged) {
      tell("warning: the fit of " + fit.name + " has not converged, so do not rely on its figures");
      for (const std::string& problem : fit.summary->problems) tell("  " + problem);
    }
  }

  void conclude() const {
    if (repeats_ > 0) tell("note: repeats of those messages, which are not shown: " + std::to_string(repeats_));
  }

 private:
  /// The earlier fit that had this text, if any.
  std::optional<std::string> first_with(const std::string& text, const std::string& name) {
    constexpr std::size_t kMostRemembered = 1000;
    if (const auto found = firsts_.find(text); found != firsts_.end()) return found->second;
    if (firsts_.size() < kMostRemembered) firsts_.emplace(text, name);
    return std::nullopt;
  }

  std::map<std::string, std::string> firsts_;
  std::size_t repeats_ = 0;
};

BatchTotals fit_and_show(const Request& request, const DataSets& sets) {
  BatchOutput output{request.batch.table, request.output.checkpoint, request.output.resume, request.output};
  output.each.checkpoint.clear();
  output.each.resume = false;
  Watch shown(request);
  const bool prints = request.json || output.table.empty();
  Remarks remarks;
  BatchTotals totals = run_batch(request.files, sets, shown.options(), output, [&](const BatchFit& fit) {
    if (prints || !fit.warnings.empty() || !fit.summary || !fit.summary->converged) shown.make_room();
    if (prints) print(request.json ? to_json(fit) : to_table(fit));
    remarks.tell_of(fit);
  });
  shown.make_room();
  remarks.conclude();
  return totals;
}

}  // namespace

ExitStatus serve_batch(const Request& request) {
  if (request.files.predict == Predict::kPosterior && !request.json && !request.batch.table.empty())
    throw InputError("error: --table has no predictions\nhelp: add --json, whose lines have them");
  const Request rereadable = with_model_text(request);
  const DataSets sets = data_sets_for(rereadable);
  const BatchTotals totals = fit_and_show(rereadable, sets);
  if (!request.json) {
    print("Data sets: " + std::to_string(totals.converged) + " converged, " + std::to_string(totals.unconverged) +
          " not converged, " + std::to_string(totals.refused) + " refused.\n");
  }
  if (totals.interrupted) {
    const std::size_t left = sets.count - totals.converged - totals.unconverged - totals.refused;
    tell("warning: the batch was interrupted, and its output lacks the last " + std::to_string(left) + " of " +
         std::to_string(sets.count) + " data sets");
    if (const std::filesystem::path& file = request.output.checkpoint; !file.empty())
      tell("  It goes on from " + file.string() + " with --resume.");
  }
  for (const std::string& failure : totals.unsaved) tell("error: " + failure);
  if (!totals.unsaved.empty()) return kMachineFailure;
  return totals.refused > 0 ? kBadInput : totals.unconverged > 0 || totals.interrupted ? kNotConverged : kDone;
}

}  // namespace manychain::cli
