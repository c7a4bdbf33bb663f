// One fit of a batch, from plain values that may have come from another rank.
#pragma once

#include "host/api/batch/slot.hpp"
#include "manychain/batch.hpp"

namespace manychain::api::batch {

/// What all fits have in common.
struct Common {
  Sources sources;
  RunOptions options;
  Output each;
  std::size_t count = 0;
};

/// A data set with its files read.
struct Task {
  std::size_t position = 0;
  std::string name;
  std::string stem = {};  // NOLINT(readability-redundant-string-init): for `{}` in the names of its files
  OwnData data = {};
  std::optional<std::string> error = {};
};

/// Without the folder and the ending if the data set is named after its file, and with `_` for what no name of a file
/// should hold.
[[nodiscard]] std::string stem_of(const DataSet& set);
[[nodiscard]] Output with_stem(Output each, const std::string& stem);

[[nodiscard]] Task read_task(const DataSets& sets, std::size_t position);

/// Only a failure of the machine is thrown.
[[nodiscard]] BatchFit fit_task(const Common& common, Task task, const Slot& slot);

}  // namespace manychain::api::batch
