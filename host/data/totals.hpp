// Rows of totals and means, which spreadsheets put among the observations.
#pragma once

#include <optional>

#include "host/data/table.hpp"

namespace manychain::data {

/// The first row that seems to sum up others. Only its owner can be sure, so it is a fault and is not left out.
[[nodiscard]] std::optional<Fault> find_totals(const Table& table);

}  // namespace manychain::data
