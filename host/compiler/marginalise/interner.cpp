#include "host/compiler/marginalise/interner.hpp"

#include <algorithm>
#include <functional>
#include <string_view>
#include <utility>

namespace manychain::marginalise {

std::pair<int, bool> Interner::add(const Words& words) {
  const auto find = [&](unsigned hash, const auto& matches) -> Slot& {
    std::size_t place = hash;
    for (;; ++place) {
      Slot& slot = slots_[place & (slots_.size() - 1)];
      if (slot.id < 0 || (slot.hash == hash && matches(slot.id))) return slot;
    }
  };
  if (2 * begins_.size() > slots_.size()) {
    for (const Slot& old : std::exchange(slots_, std::vector<Slot>(std::max<std::size_t>(8, 2 * slots_.size())))) {
      if (old.id >= 0) find(old.hash, [](int) { return false; }) = old;
    }
  }
  const auto hash = static_cast<unsigned>(
      std::hash<std::string_view>{}({reinterpret_cast<const char*>(words.data()), words.size() * sizeof(int)}));
  Slot& slot = find(hash, [&](int id) { return std::ranges::equal((*this)[id], words); });
  if (slot.id >= 0) return {slot.id, false};
  slot = {hash, size()};
  words_.insert(words_.end(), words.begin(), words.end());
  begins_.push_back(words_.size());
  return {slot.id, true};
}

}  // namespace manychain::marginalise
