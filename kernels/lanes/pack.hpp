// The lane operations for MC_LANES chains per thread, on the vector extensions of GCC and Clang. The few
// instructions that those lack are inline assembly, because <immintrin.h> takes longer to parse than a model.
#pragma once

#include "kernels/lanes/scalar.hpp"

#if MC_LANES == 8 && defined(__AVX512DQ__)
#define MC_AVX512 1
#elif MC_LANES == 4 && defined(__AVX2__)
#define MC_AVX2 1
#elif MC_LANES == 2 && defined(__aarch64__)
#define MC_NEON 1
#endif

namespace manychain::kernels {

using RealVector = double __attribute__((vector_size(8 * MC_LANES)));
using WideVector = Wide __attribute__((vector_size(8 * MC_LANES)));
using MaskVector = decltype(RealVector{} < RealVector{});

// The tag keeps apart the code of files that a user compiles for different widths.
#define MC_TEXT(number) #number
#define MC_WIDTH_TAG(lanes) __attribute__((abi_tag("lanes" MC_TEXT(lanes))))

struct MC_WIDTH_TAG(MC_LANES) PackMask {
  MaskVector bits;

  MC_FN explicit PackMask(bool value) : bits(MaskVector{} - (value ? 1 : 0)) {}
  MC_FN explicit PackMask(MaskVector value) : bits(value) {}

  friend MC_FN PackMask operator&&(PackMask a, PackMask b) { return PackMask(a.bits & b.bits); }
  friend MC_FN PackMask operator||(PackMask a, PackMask b) { return PackMask(a.bits | b.bits); }
  friend MC_FN PackMask operator!(PackMask a) { return PackMask(~a.bits); }
};

struct MC_WIDTH_TAG(MC_LANES) Pack {
  RealVector lanes;

  Pack() = default;
  MC_FN Pack(double value) : lanes(value - RealVector{}) {}  // NOLINT(google-explicit-constructor)
  MC_FN explicit Pack(RealVector value) : lanes(value) {}

  friend MC_FN Pack operator+(Pack a, Pack b) { return Pack(a.lanes + b.lanes); }
  friend MC_FN Pack operator-(Pack a, Pack b) { return Pack(a.lanes - b.lanes); }
  friend MC_FN Pack operator*(Pack a, Pack b) { return Pack(a.lanes * b.lanes); }
  friend MC_FN Pack operator/(Pack a, Pack b) { return Pack(a.lanes / b.lanes); }
  friend MC_FN Pack operator-(Pack a) { return Pack(-a.lanes); }
  friend MC_FN PackMask operator<(Pack a, Pack b) { return PackMask(a.lanes < b.lanes); }
  friend MC_FN PackMask operator>(Pack a, Pack b) { return PackMask(a.lanes > b.lanes); }
  friend MC_FN PackMask operator<=(Pack a, Pack b) { return PackMask(a.lanes <= b.lanes); }
  friend MC_FN PackMask operator>=(Pack a, Pack b) { return PackMask(a.lanes >= b.lanes); }
  friend MC_FN PackMask operator==(Pack a, Pack b) { return PackMask(a.lanes == b.lanes); }
  friend MC_FN PackMask operator!=(Pack a, Pack b) { return PackMask(a.lanes != b.lanes); }
};

/// One 32-bit word per chain, in the low half of a 64-bit lane. The high half may hold anything.
struct MC_WIDTH_TAG(MC_LANES) PackWords {
  WideVector lanes;

  MC_FN PackWords(Word value) : lanes(WideVector{} + value) {}  // NOLINT(google-explicit-constructor)
  MC_FN explicit PackWords(WideVector value) : lanes(value) {}

  friend MC_FN PackWords operator^(PackWords a, PackWords b) { return PackWords(a.lanes ^ b.lanes); }
};

template <>
struct Lanes<Pack> {
  static constexpr int kCount = MC_LANES;
  using Words = PackWords;
  using Unaligned __attribute__((aligned(8))) = RealVector;

  MC_FN static Pack load(const double* from) { return Pack(*reinterpret_cast<const Unaligned*>(from)); }
  MC_FN static void store(double* to, Pack value) { *reinterpret_cast<Unaligned*>(to) = value.lanes; }

  MC_FN static Words count_from(Word first, Word last) {
    WideVector lanes{};
    for (int lane = 0; lane < kCount; ++lane) lanes[lane] = first + lane < last ? first + lane : last;
    return Words(lanes);
  }

  template <class Function>
  MC_FN static Pack map(Pack x, const Function& function) {
    RealVector result{};
    for (int lane = 0; lane < kCount; ++lane) result[lane] = function(x.lanes[lane], lane);
    return Pack(result);
  }
};

MC_FN WideVector bits_of(Pack x) { return __builtin_bit_cast(WideVector, x.lanes); }
MC_FN Pack from_bits(WideVector bits) { return Pack(__builtin_bit_cast(RealVector, bits)); }

MC_FN Pack select(PackMask mask, Pack yes, Pack no) {
#if defined(MC_NEON)
  // This is one instruction, where `?:` would first compare a stored mask with zero.
  const auto bits = __builtin_bit_cast(WideVector, mask.bits);
  return from_bits(bits_of(no) ^ ((bits_of(no) ^ bits_of(yes)) & bits));
#else
  return Pack(mask.bits ? yes.lanes : no.lanes);
#endif
}

MC_FN bool any_lane(PackMask mask) {
#if defined(MC_AVX512)
  using Signed = long long __attribute__((vector_size(64)));
  return __builtin_ia32_cvtq2mask512(__builtin_bit_cast(Signed, mask.bits)) != 0;
#elif defined(MC_AVX2)
  return __builtin_ia32_movmskpd256(__builtin_bit_cast(RealVector, mask.bits)) != 0;
#elif defined(MC_NEON)
  asm("umaxp %0.4s, %0.4s, %0.4s" : "+w"(mask.bits));
  return mask.bits[0] != 0;
#else
  long long set = 0;
  for (int lane = 0; lane < MC_LANES; ++lane) set |= mask.bits[lane];
  return set != 0;
#endif
}

MC_FN Pack abs(Pack x) { return from_bits(bits_of(x) & 0x7fffffffffffffffULL); }

/// a b + c, with one rounding where the processor can. Nothing else is fused, so that compiled and interpreted code
/// round alike.
MC_FN Pack multiply_add(Pack a, Pack b, Pack c) {
#if !defined(__FMA__) && !defined(__ARM_FEATURE_FMA)
  return a * b + c;
#elif __has_builtin(__builtin_elementwise_fma)
  return Pack(__builtin_elementwise_fma(a.lanes, b.lanes, c.lanes));
#elif defined(MC_NEON)
  asm("fmla %0.2d, %1.2d, %2.2d" : "+w"(c.lanes) : "w"(a.lanes), "w"(b.lanes));
  return c;
#elif defined(MC_AVX512)
  return Pack(__builtin_ia32_vfmaddpd512_mask(a.lanes, b.lanes, c.lanes, -1, /*current rounding*/ 4));
#elif defined(MC_AVX2)
  return Pack(__builtin_ia32_vfmaddpd256(a.lanes, b.lanes, c.lanes));
#else
  return Lanes<Pack>::map(a, [&](double x, int lane) { return __builtin_fma(x, b.lanes[lane], c.lanes[lane]); });
#endif
}

MC_FN Pack sqrt(Pack x) {
#if defined(MC_AVX512) || defined(MC_AVX2)
  asm("vsqrtpd %1, %0" : "=v"(x.lanes) : "v"(x.lanes));
  return x;
#elif defined(MC_NEON)
  asm("fsqrt %0.2d, %1.2d" : "=w"(x.lanes) : "w"(x.lanes));
  return x;
#else
  return Lanes<Pack>::map(x, [](double value, int) { return __builtin_sqrt(value); });
#endif
}

MC_FN Pack floor(Pack x) {
#if defined(MC_AVX512)
  asm("vrndscalepd $9, %1, %0" : "=v"(x.lanes) : "v"(x.lanes));
  return x;
#elif defined(MC_AVX2)
  asm("vroundpd $9, %1, %0" : "=x"(x.lanes) : "x"(x.lanes));
  return x;
#elif defined(MC_NEON)
  asm("frintm %0.2d, %1.2d" : "=w"(x.lanes) : "w"(x.lanes));
  return x;
#else
  return Lanes<Pack>::map(x, [](double value, int) { return __builtin_floor(value); });
#endif
}

/// The high and the low word of a 64-bit product.
MC_FN Pair<PackWords> multiply_wide(Word factor, PackWords x) {
  WideVector product = PackWords(factor).lanes;
#if defined(MC_AVX512) || defined(MC_AVX2)
  asm("vpmuludq %2, %1, %0" : "=v"(product) : "v"(x.lanes), "v"(product));
#elif MC_LANES == 2 && defined(__SSE2__)
  asm("pmuludq %1, %0" : "+x"(product) : "x"(x.lanes));
#elif defined(MC_NEON)
  using WordVector = Word __attribute__((vector_size(8)));
  asm("umull %0.2d, %1.2s, %2.2s"
      : "=w"(product)
      : "w"(__builtin_convertvector(x.lanes, WordVector)), "w"(WordVector{} + factor));
#else
  product *= x.lanes & 0xffffffffULL;
#endif
  return {PackWords(product >> 32), PackWords(product)};
}

/// The same bits as the scalar form. The random bits fill the mantissa of a number in [1, 2).
MC_FN Pack open_unit(PackWords high, PackWords low) {
  const WideVector mantissa = ((high.lanes << 32) | (low.lanes & 0xffffffffULL)) >> 12;
  return from_bits(mantissa | kBitsOfOne) - (1 - 0x1p-53);
}

MC_FN Pack open_unit(PackWords bits) { return from_bits(((bits.lanes << 32) >> 12) | kBitsOfOne) - (1 - 0x1p-33); }

}  // namespace manychain::kernels
