// Philox4x32-10: cuRAND's own function on a GPU, and the same bits for any lane type on a CPU.
#pragma once

#include "kernels/math/special.hpp"

#if defined(__CUDA_ARCH__)
#include <curand_philox4x32_x.h>
#endif

namespace manychain::kernels {

template <class Words>
struct Block {
  Words x;
  Words y;
  Words z;
  Words w;
};

#if defined(__CUDA_ARCH__)

MC_FN Block<Word> philox(Block<Word> counter, Wide seed) {
  const uint4 bits = curand_Philox4x32_10(uint4{counter.x, counter.y, counter.z, counter.w},
                                          uint2{static_cast<Word>(seed), static_cast<Word>(seed >> 32)});
  return {bits.x, bits.y, bits.z, bits.w};
}

#else

MC_FN Pair<Word> multiply_wide(Word factor, Word x) {
  const Wide result = static_cast<Wide>(factor) * x;
  return {static_cast<Word>(result >> 32), static_cast<Word>(result)};
}

template <class Words>
MC_FN Block<Words> philox(Block<Words> counter, Wide seed) {
  auto key_low = static_cast<Word>(seed);
  auto key_high = static_cast<Word>(seed >> 32);
  MC_UNROLL
  for (int round = 0; round < 10; ++round) {
    const Pair<Words> left = multiply_wide(0xD2511F53U, counter.x);
    const Pair<Words> right = multiply_wide(0xCD9E8D57U, counter.z);
    counter = {right.first ^ counter.y ^ key_low, right.second, left.first ^ counter.w ^ key_high, left.second};
    key_low += 0x9E3779B9U;
    key_high += 0xBB67AE85U;
  }
  return counter;
}

#endif

}  // namespace manychain::kernels
