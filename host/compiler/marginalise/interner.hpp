#pragma once

#include <array>
#include <bit>
#include <boost/container/small_vector.hpp>
#include <span>
#include <utility>
#include <vector>

namespace manychain::marginalise {

using Words = boost::container::small_vector<int, 12>;

inline void append_number(Words& words, double number) {
  const auto halves = std::bit_cast<std::array<int, 2>>(number);
  words.insert(words.end(), halves.begin(), halves.end());
}

[[nodiscard]] inline double number_at(std::span<const int> words) {
  return std::bit_cast<double>(std::array{words[0], words[1]});
}

/// Numbers sequences of words from 0 as they come, and gives equal ones the same number.
class Interner {
 public:
  /// With whether it is new.
  std::pair<int, bool> add(const Words& words);

  /// It lasts until the next `add`.
  [[nodiscard]] std::span<const int> operator[](int id) const {
    return std::span(words_).subspan(begins_[id], begins_[id + 1] - begins_[id]);
  }

  [[nodiscard]] int size() const { return static_cast<int>(begins_.size()) - 1; }

 private:
  struct Slot {
    unsigned hash = 0;
    int id = -1;
  };

  std::vector<int> words_;
  std::vector<std::size_t> begins_{0};
  std::vector<Slot> slots_;  // open addressing, since a model has millions of these
};

}  // namespace manychain::marginalise
