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
};

/// Data sets that are made when they are wanted, so that memory holds only a few. Threads may call `at` at once.
struct DataSets {
  std::size_t count = 0;
  std::function<DataSet(std::size_t position)> at = nullptr;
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
  /// The draws and the report of each fit. In their paths, `{}` stands for the name of the data set.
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
/// Throws InputError for a fault in the model, the shared data or the options, and MachineError for one of the machine.
BatchTotals run_batch(const ModelFiles& shared, const DataSets& sets, const RunOptions& options = {},
                      const BatchOutput& output = {}, const std::function<void(const BatchFit&)>& take = nullptr);

/// One for each file, under its path.
[[nodiscard]] DataSets data_sets_in(std::vector<std::filesystem::path> files);

/// One line: the object of its summary with `data`, or `data` and `error`.
[[nodiscard]] std::string to_json(const BatchFit& fit);
/// For people.
[[nodiscard]] std::string to_table(const BatchFit& fit);

}  // namespace manychain
