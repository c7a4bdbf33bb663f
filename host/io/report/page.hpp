// A run as one HTML page, with no script and nothing to fetch.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "host/engine/run/recorder.hpp"
#include "host/text/source.hpp"
#include "manychain/summary.hpp"

namespace manychain::report {

constexpr int kMostSampled = 200;
constexpr int kSampleSize = 4096;

struct Material {
  std::vector<std::vector<double>> samples;  // joint draws of the first monitors
  run::Traces traces;
  std::string plan;
  std::vector<std::pair<std::string, double>> rates;  // of acceptance
  text::SourcePtr model;
};

[[nodiscard]] std::string page(const Summary& summary, const Material& material);

}  // namespace manychain::report
