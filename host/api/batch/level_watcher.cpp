#include "host/api/batch/level_watcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace manychain::api::batch {

std::vector<std::string> LevelWatcher::compare(const std::string& data_set, const std::vector<Factor>& factors) {
  std::vector<std::string> warnings;
  for (const auto& [name, levels] : factors) {
    Known& known = known_[name];
    const auto [here, there] = std::ranges::mismatch(levels, known.levels);
    if (here == levels.end()) continue;
    if (there == known.levels.end()) {
      known = {data_set, levels, known.is_told};
    } else if (!std::exchange(known.is_told, true)) {
      warnings.push_back(
          fmt::format("warning: the code {} of `{}` is `{:.40}` in {}, but `{:.40}` in {}\n"
                      "help: compare the fits by their labels, or give all the same codes with --levels",
                      here - levels.begin() + 1, name, *here, data_set, *there, known.data_set));
    }
  }
  return warnings;
}

}  // namespace manychain::api::batch
