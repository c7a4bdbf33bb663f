#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "manychain/model.hpp"

namespace manychain {

/// What one fit of a batch adds to the data that all share.
struct DataSet {
  std::string name;
  std::vector<std::filesystem::path> files = {};
  Arrays arrays = {};
  /// If the arrays are the columns of a table, what messages call it. A model need not use all of them.
  std::optional<std::string> table = {};
  /// A name, such as "N", under which the model gets the number of rows of that table, or of one among the files.
  std::string rows = {};                  // NOLINT(readability-redundant-string-init): lets callers leave it out
  std::optional<std::string> error = {};  ///< The message with which it is refused, if it could not be made.
  /// If the array that `Refits::leave_out` names is text, and so has a `fault`: its labels, with "" for none.
  std::vector<std::string> groups = {};
};

/// Data sets that are made when they are wanted, so that memory holds only a few. Threads may call `at` at once.
struct DataSets {
  std::size_t count = 0;
  std::function<DataSet(std::size_t position)> at = nullptr;
  std::vector<std::string> warnings = {};  ///< On their source as a whole.
  std::filesystem::path source = {};       ///< A file that they were all read from, and that no output may replace.
};

/// The outcome for one data set: its summary, or else the message with which it was refused.
struct BatchFit {
  std::size_t position = 0;
  std::string name;
  std::optional<Summary> summary = {};
  std::optional<std::string> error = {};
  std::vector<std::string> warnings = {};
};

/// The files that a batch writes. An empty path asks for none. Later releases may add members, so set them by name.
struct BatchOutput {
  std::filesystem::path table = {};       ///< A CSV file with a row for each data set and monitored value.
  std::filesystem::path checkpoint = {};  ///< Where each outcome is noted as soon as it is known.
  bool resume = false;                    ///< Whether to take the outcomes that the checkpoint has, if it exists.
  /// The draws, the report and the summaries of each fit. In their paths, `{}` stands for the name of the data set.
  Output each = {};
};

struct BatchTotals {
  std::size_t converged = 0;
  std::size_t unconverged = 0;
  std::size_t refused = 0;
  bool interrupted = false;               ///< By `RunOptions::on_progress`, so that the last data sets have no outcome.
  std::vector<std::string> unsaved = {};  ///< A sentence on each file that could not be written.
};

/// Fits one model to each data set, and calls `take` with the outcomes in their order. It calls that and the
/// callbacks of `options` on the calling thread. A fit's seed comes from `options.seed` and its own data, so its result
/// depends on no other.
///
/// Throws InputError for a fault that the model's text, the shared data or the options show by themselves, and
/// MachineError for a fault of the machine.
BatchTotals run_batch(const ModelFiles& shared, const DataSets& sets, const RunOptions& options = {},
                      const BatchOutput& output = {}, const std::function<void(const BatchFit&)>& take = nullptr);

[[nodiscard]] DataSets data_sets_of(std::vector<DataSet> sets);
/// One for each file, under its path. `rows` is as in DataSet.
[[nodiscard]] DataSets data_sets_in(const std::vector<std::filesystem::path>& files, const std::string& rows = "");
/// One for each text in a column of a table, of the rows that have it, in the order in which they first occur. It is
/// read for the model in `shared`. Throws InputError if it is no table with that column.
[[nodiscard]] DataSets split_table(const ModelFiles& shared, const std::filesystem::path& file,
                                   const std::string& column, const std::string& rows = "");

/// "converged", "not converged" or "refused".
[[nodiscard]] std::string verdict_of(const BatchFit& fit);
/// One line: the object of its summary with `data`, or `data` and `error`.
[[nodiscard]] std::string to_json(const BatchFit& fit);
/// For people.
[[nodiscard]] std::string to_table(const BatchFit& fit);

}  // namespace manychain
