// Reads the report in the log of `compile_for_gpu`, which tells how code will fare on a GPU without needing one.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>

namespace manychain::test {

/// Each figure is the largest over the functions in the report.
struct PtxasReport {
  int stack_frame_bytes = 0;
  int spill_bytes = 0;  // stores and loads
  int registers = 0;
};

/// Throws if the log has no report, so that a missing one cannot pass for a clean one.
inline PtxasReport parse_ptxas(const std::string& log) {
  const auto largest_before = [&](std::string_view label) {
    int largest = -1;
    for (std::size_t end = log.find(label); end != std::string::npos; end = log.find(label, end + 1)) {
      const std::size_t start = log.find_last_not_of("0123456789", end - 1) + 1;
      if (start < end) largest = std::max(largest, std::stoi(log.substr(start, end - start)));
    }
    if (largest < 0) throw std::runtime_error("ptxas did not report" + std::string(label) + ":\n" + log);
    return largest;
  };
  return {.stack_frame_bytes = largest_before(" bytes stack frame"),
          .spill_bytes = largest_before(" bytes spill stores") + largest_before(" bytes spill loads"),
          .registers = largest_before(" registers")};
}

}  // namespace manychain::test
