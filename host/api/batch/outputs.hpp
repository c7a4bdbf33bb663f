// The files that a batch writes, but for its checkpoint.
#pragma once

#include <fstream>

#include "host/api/compiled.hpp"
#include "host/io/output/staged.hpp"
#include "manychain/detail/batch_table.hpp"

namespace manychain::api::batch {

/// Throws InputError for what a batch cannot write, and for a file that is an input or would be written twice.
void check_outputs(const BatchOutput& output, const Sources& shared, const DataSets& sets);

/// The tidy table as CSV. It takes the place of an old file only at the end.
class TableFile {
 public:
  TableFile(std::filesystem::path file, detail::BatchTable table);

  void add(const BatchFit& fit);
  /// Says what has failed, if anything.
  [[nodiscard]] std::optional<std::string> finish();

 private:
  std::filesystem::path file_;
  detail::BatchTable table_;
  output::StagedFiles files_;
  std::ofstream stream_;
  int error_ = 0;  // the first
};

}  // namespace manychain::api::batch
