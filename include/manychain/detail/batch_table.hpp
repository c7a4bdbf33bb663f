// The tidy table of a batch, which the CSV file and the data frames of R and Python share.
#pragma once

#include <string>
#include <vector>

#include "manychain/batch.hpp"

namespace manychain::detail {

/// Its columns are `data`, `variable`, `label`, the figures, `verdict` and `message`.
class BatchTable {
 public:
  struct Row {
    std::string variable;  // empty for a refused data set
    std::string label;     // its indices with the levels of factors, or empty
    std::vector<double> figures;
  };

  BatchTable(const ModelFiles& files, const RunOptions& options);

  [[nodiscard]] const std::vector<std::string>& figure_names() const { return names_; }
  [[nodiscard]] std::vector<Row> rows_of(const BatchFit& fit) const;
  /// The error, or the problems.
  [[nodiscard]] static std::string message_of(const BatchFit& fit);

 private:
  bool has_criteria_;
  bool has_folds_;
  bool has_evidence_;
  std::vector<double> probabilities_;
  std::vector<std::string> names_;
};

}  // namespace manychain::detail
