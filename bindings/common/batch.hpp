// A whole batch as a plain value.
#pragma once

#include <string>
#include <vector>

#include "bindings/common/request.hpp"
#include "manychain/batch.hpp"

namespace manychain::bindings {

struct Batch {
  // By data set. After an interruption the last ones are missing.
  std::vector<std::string> verdicts;
  std::vector<std::string> messages;  // reworded
  std::vector<std::string> json;

  // By row of the tidy table.
  std::vector<int> positions;  // of its data set
  std::vector<std::string> variables;
  std::vector<std::string> labels;
  std::vector<std::vector<double>> figures;  // as [column][row]
  std::vector<std::string> figure_names;

  std::vector<std::string> warnings;  // reworded, and each once
  bool interrupted = false;
};

/// `table` names a CSV file to write, unless it is empty. The callbacks are as for `fit`.
[[nodiscard]] Batch batch(const Request& request, std::vector<DataSet> sets, const std::string& table);

}  // namespace manychain::bindings
