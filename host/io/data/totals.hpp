// Rows of totals and means, which spreadsheets put among the observations.
#pragma once

#include <optional>

#include "host/io/data/table.hpp"

namespace manychain::data {

/// The first row that seems to sum up others. Only its owner can be sure, so it is a fault and is not left out.
/// Any column may label it, but only the figures of the `used` ones count against it.
[[nodiscard]] std::optional<Fault> find_totals(const Table& table, const std::vector<bool>& used);

}  // namespace manychain::data
