#pragma once

#include "kernels/random/philox.hpp"

namespace manychain::kernels {

/// A pseudo-random permutation of 0 .. size - 1 that needs no storage: a Feistel network on the next power of four,
/// repeated until the result is in range. So short a network leaves positions in place too often when the size is
/// small, so a random rotation follows it.
class Shuffle {
 public:
  MC_FN Shuffle(Block<Word> keys, int size) : keys_(keys), size_(size) {
    while ((1ULL << (2 * half_bits_)) < size_) ++half_bits_;
    const Wide fraction = scramble(scramble(keys.x ^ keys.y) + (keys.z ^ keys.w));
    rotation_ = static_cast<Word>((fraction * size_) >> 32);
  }

  MC_FN int operator()(int position) const {
    const Word mask = (1U << half_bits_) - 1;
    Word value = position;
    do {
      Word left = value >> half_bits_;
      Word right = value & mask;
      left ^= scramble(right + keys_.x) & mask;
      right ^= scramble(left + keys_.y) & mask;
      left ^= scramble(right + keys_.z) & mask;
      right ^= scramble(left + keys_.w) & mask;
      value = (left << half_bits_) | right;
    } while (value >= size_);
    value += rotation_;
    return static_cast<int>(value < size_ ? value : value - size_);
  }

 private:
  MC_FN static Word scramble(Word x) {
    x = (x ^ (x >> 16)) * 0xD2511F53U;
    x = (x ^ (x >> 15)) * 0xCD9E8D57U;
    return x ^ (x >> 16);
  }

  Block<Word> keys_;
  Word size_;
  Word rotation_ = 0;
  int half_bits_ = 2;  // a narrower network reaches too few of the permutations
};

}  // namespace manychain::kernels
