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

}  // namespace manychain
