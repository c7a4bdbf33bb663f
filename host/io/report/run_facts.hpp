// What the reports of every kind of run share. `Run` is a Summary, or has its members on the run as a whole.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "manychain/summary.hpp"

namespace manychain::report {

using Json = nlohmann::ordered_json;  // it writes NaN and infinities as null
using Row = std::vector<std::string>;

/// Names need not be valid UTF-8, so bytes that are not are replaced.
inline std::string printed(const Json& object, int indent = 2) {
  return object.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

/// The first column is aligned left, and the others right.
inline std::string aligned(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows[0].size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    text += fmt::format("{:<{}}", row[0], widths[0]);
    for (std::size_t i = 1; i < row.size(); ++i) text += fmt::format("  {:>{}}", row[i], widths[i]);
    text += '\n';
  }
  return text;
}

template <class Run>
Json run_facts(const Run& run) {
  const Seconds& seconds = run.seconds;
  return {{"converged", run.converged},
          {"problems", run.problems},
          {"backend", run.backend == Backend::kCuda ? "cuda" : "cpu"},
          {"chains", run.chains},
          {"warmup", run.warmup},
          {"draws", run.draws},
          {"seed", run.seed},
          {"seconds",
           {{"compile", seconds.compile},
            {"warmup", seconds.warmup},
            {"sampling", seconds.sampling},
            {"total", seconds.total}}}};
}

}  // namespace manychain::report
