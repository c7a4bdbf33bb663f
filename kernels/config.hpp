// Macros and constants for code that g++, clang, nvcc and NVRTC all compile. Nothing under kernels/ includes a
// standard header: NVRTC has none, and they would dominate the time of a run-time compile.
#pragma once

// A large function is called on a CPU. A heavy one is called in a GPU's generated code too, to compile sooner.
#if defined(__CUDACC_RTC__)
#define MC_FN __device__ __forceinline__
#define MC_LARGE_FN __device__ __forceinline__
#define MC_HEAVY_FN static __device__ __noinline__
#elif defined(__CUDACC__)
#define MC_FN __host__ __device__ __forceinline__
#define MC_LARGE_FN __host__ __device__ __forceinline__
#define MC_HEAVY_FN MC_LARGE_FN
#else
#define MC_FN inline __attribute__((always_inline))
#define MC_LARGE_FN inline __attribute__((noinline))  // compiled once, however many updates use it
#define MC_HEAVY_FN MC_LARGE_FN
#endif

#if defined(__CUDACC__) || defined(__clang__)
#define MC_UNROLL _Pragma("unroll 32")
#define MC_NO_UNROLL _Pragma("unroll 1")
#else
#define MC_UNROLL _Pragma("GCC unroll 16")
#define MC_NO_UNROLL _Pragma("GCC unroll 1")
#endif

#if defined(__CUDACC__)
#define MC_NO_GPU_UNROLL MC_NO_UNROLL
#else
#define MC_NO_GPU_UNROLL  // GCC warns of the pragma on a loop whose end is a call
#endif

// Chains that one thread advances at once. The CPU back end sets it; it is 1 under CUDA.
#ifndef MC_LANES
#define MC_LANES 1
#endif

namespace manychain::kernels {

using Word = unsigned int;
using Wide = unsigned long long;
using Offset = long long;

constexpr double kInfinity = __builtin_bit_cast(double, 0x7ff0000000000000ULL);
constexpr double kNaN = __builtin_bit_cast(double, 0x7ff8000000000000ULL);
constexpr double kSmallestNormal = 0x1p-1022;
/// How far a sum of probabilities may be from its exact value.
constexpr double kRoundOff = 0x1p-46;
constexpr double kPi = 3.14159265358979323846;
constexpr double kLog2 = 0.69314718055994530942;
constexpr double kHalfLog2Pi = 0.91893853320467274178;
constexpr double kSqrtHalf = 0.70710678118654752440;

constexpr Wide kMantissaBits = 0x000fffffffffffffULL;
constexpr Wide kBitsOfOne = 0x3ff0000000000000ULL;
constexpr Wide kBitsOfTwoTo52 = 0x4330000000000000ULL;

/// Chains whose values of one row lie side by side in memory: a SIMD pack, or a warp for the scalar form.
MC_FN constexpr int tile_width(int lanes) { return lanes == 1 ? 32 : lanes; }

template <class T>
struct Pair {
  T first;
  T second;
};

}  // namespace manychain::kernels
