// A file that holds a model and, below it, its data and initial values, as people keep them for WinBUGS.
#pragma once

#include <vector>

#include "host/text/source.hpp"

namespace manychain::data {

struct Combined {
  /// A `list(...)` or a table that ends in END.
  struct Part {
    /// What the words above it say.
    enum class Label : char { kNone, kData, kInits };

    text::SourcePtr source;
    std::size_t line = 0;
    Label label = Label::kNone;
  };

  text::SourcePtr model;
  std::vector<Part> parts;
};

/// Each piece keeps the file's name and its line numbers. Titles and labels are dropped. Throws InputError for text
/// among the parts that could be a piece of the model or of the data.
[[nodiscard]] Combined split_combined(const text::SourcePtr& file);

}  // namespace manychain::data
