// Which of the data a model uses, and whether it has missed its observations.
#pragma once

#include <string>
#include <vector>

#include "host/compiler/graph/graph.hpp"

namespace manychain::api {

/// The names of variables, in the model and in the lists of monitors. A loop's counter is none.
[[nodiscard]] data::Usage usage_of(const bugs::Program& model, const std::vector<std::string>& monitors = {});

/// Throws InputError if a variable that could be a response has no data, while the files hold unused values that seem
/// meant for it, or if a table's empty row could be missing values to this model.
void check_data_use(const graph::Graph& graph, const data::Names& used, const std::vector<text::SourcePtr>& files,
                    std::vector<std::string>& warnings);

}  // namespace manychain::api
