// What the terminal's tables and the page's share. The first row of each is its header.
#pragma once

#include "host/io/report/run_facts.hpp"
#include "manychain/output.hpp"

namespace manychain::report {

/// `x` down to the third significant digit of `scale`.
[[nodiscard]] std::string rounded(double x, double scale);

[[nodiscard]] std::vector<Row> parameter_rows(const Summary& summary);
[[nodiscard]] std::vector<Row> parameter_rows(const DrawsSummary& summary);
[[nodiscard]] std::vector<Row> criteria_rows(const Criteria& criteria);
/// Lines on the fits that left out observations, if there were any.
[[nodiscard]] std::string describe_refits(const Summary& summary);
[[nodiscard]] std::string describe_evidence(const Summary& summary);
/// A sentence on the chains, the seed and the time.
[[nodiscard]] std::string describe_run(const Summary& summary);

}  // namespace manychain::report
