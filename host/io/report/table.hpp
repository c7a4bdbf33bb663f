// What the terminal's tables and the page's share. The first row of each is its header.
#pragma once

#include "host/io/report/run_facts.hpp"

namespace manychain::report {

[[nodiscard]] std::vector<Row> parameter_rows(const Summary& summary);
[[nodiscard]] std::vector<Row> criteria_rows(const Criteria& criteria);
/// A sentence on the chains, the seed and the time.
[[nodiscard]] std::string describe_evidence(const Summary& summary);
[[nodiscard]] std::string describe_run(const Summary& summary);

}  // namespace manychain::report
