#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "host/compiler/ir/value.hpp"

namespace manychain::lower {

/// A table of kernels/marginal/tables.hpp.
class TableWithHeader {
 public:
  explicit TableWithHeader(int header_size) : words_(header_size) {}

  /// An estimate of work is held within an int.
  void set(int place, double number) { words_[place] = static_cast<int>(std::min(number, kLargestWord)); }

  void add_part(int place, const std::vector<int>& part) {
    words_[place] = static_cast<int>(words_.size());
    words_.insert(words_.end(), part.begin(), part.end());
  }

  [[nodiscard]] ir::Value finish() { return ir::table(std::move(words_)); }

 private:
  static constexpr double kLargestWord = 2e9;

  std::vector<int> words_;
};

}  // namespace manychain::lower
