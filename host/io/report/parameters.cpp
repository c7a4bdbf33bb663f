#include "host/io/report/parameters.hpp"

#include <fmt/format.h>

#include "host/io/output/names.hpp"

namespace manychain::report {

std::string label_of(const std::string& name, const std::vector<std::string>& labels) {
  if (labels.empty()) return "";
  const std::vector<std::size_t> indices = output::families_of({name})[0].indices[0];
  std::vector<std::string> parts = labels;
  for (std::size_t i = 0; i < std::min(parts.size(), indices.size()); ++i) {
    if (parts[i].empty()) parts[i] = fmt::to_string(indices[i]);
  }
  return fmt::to_string(fmt::join(parts, ","));
}

std::string labelled(const std::string& name, const std::vector<std::string>& labels) {
  if (labels.empty()) return name;
  std::vector<std::string> shown = labels;
  for (std::string& label : shown) {
    std::ranges::replace_if(
        label, [](unsigned char c) { return c < ' ' || c == '\x7F'; }, ' ');
    if (!label.empty() && label.find_first_not_of("0123456789") == std::string::npos)
      label = fmt::format("\"{}\"", label);
  }
  return fmt::format("{}[{}]", name.substr(0, name.find('[')), label_of(name, shown));
}

std::string per_cent(double probability) { return fmt::format("{:.10g}", 100 * probability); }

std::vector<double> shown_probabilities(std::vector<double> chosen) {
  if (chosen.empty()) return {kQuantileLevels.begin(), kQuantileLevels.end()};
  std::ranges::sort(chosen);
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  return chosen;
}

}  // namespace manychain::report
