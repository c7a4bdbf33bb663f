#include "host/io/output/names.hpp"

#include <cstdlib>
#include <unordered_map>

namespace manychain::output {

std::vector<Family> families_of(const std::vector<std::string>& names) {
  std::vector<Family> families;
  std::unordered_map<std::string, std::size_t> positions;
  for (std::size_t value = 0; value < names.size(); ++value) {
    const std::string& name = names[value];
    const auto [entry, is_new] = positions.try_emplace(name.substr(0, name.find('[')), families.size());
    if (is_new) families.push_back({entry->first, {}, {}});
    Family& family = families[entry->second];
    family.values.push_back(value);
    family.indices.emplace_back();
    for (std::size_t at = name.find('['); at != std::string::npos; at = name.find(',', at + 1))
      family.indices.back().push_back(std::strtoul(&name[at + 1], nullptr, 10));
  }
  return families;
}

}  // namespace manychain::output
