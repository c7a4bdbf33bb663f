// The way in for data and initial values, whatever their format.
#pragma once

#include "host/data/arrays.hpp"
#include "manychain/model.hpp"

namespace manychain::data {

/// Tells the format from the content. Adds to `notes` whatever it assumes. Throws InputError at a fault.
[[nodiscard]] Arrays read_arrays(const text::SourcePtr& source, ArrayOrder order, std::vector<std::string>& notes);

}  // namespace manychain::data
