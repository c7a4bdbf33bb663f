// The one header of a generated program: everything it may call, its lane type and its entry point.
#pragma once

#include "kernels/chain/advance.hpp"
#include "kernels/chain/chunks.hpp"
#include "kernels/chain/matrices.hpp"
#include "kernels/chain/primitives.hpp"
#include "kernels/chain/strips.hpp"
#include "kernels/distributions/all.hpp"
#include "kernels/distributions/quantile_slope.hpp"
#include "kernels/marginal/circuit.hpp"
#include "kernels/marginal/field.hpp"
#include "kernels/math/list_slopes.hpp"
#include "kernels/math/operators.hpp"
#include "kernels/samplers/enumerate.hpp"
#include "kernels/samplers/hmc.hpp"
#include "kernels/samplers/metropolis.hpp"
#include "kernels/samplers/slice.hpp"

namespace manychain::kernels {

#if MC_LANES > 1
using Real = Pack;
#else
using Real = double;
#endif

}  // namespace manychain::kernels

#if defined(__CUDACC__)

namespace manychain::kernels {

/// What a procedure in another unit hands back. It gets a copy of the chain, which can so stay in registers.
struct Outcome {
  double common_work;
  double work;
  int result;

  MC_FN int merge_into(Chain<Real>& chain) const {
    chain.add_work(common_work, work);
    return result;
  }
};

}  // namespace manychain::kernels

// In a joint launch, each row of blocks is a population with arguments of its own.
#ifdef MC_JOINT
#define MC_LAUNCH_PARAMETER const manychain::kernels::Launch* __restrict__ launches
#define MC_OWN_LAUNCH launches[blockIdx.y]
#else
#define MC_LAUNCH_PARAMETER const manychain::kernels::Launch only
#define MC_OWN_LAUNCH only
#endif

// Unless it is told that one block per multiprocessor will do, ptxas spills registers to fit more.
#define MC_ENTRY_POINT(Model)                                                                               \
  extern "C" __global__ void __launch_bounds__(                                                             \
      MC_TEAMS ? manychain::kernels::kLargestTeam : manychain::kernels::kThreadsPerBlock, 1)                \
      manychain_advance(MC_LAUNCH_PARAMETER) {                                                              \
    const manychain::kernels::Launch& launch = MC_OWN_LAUNCH;                                               \
    const int chain = MC_TEAMS ? blockIdx.x : blockIdx.x * blockDim.x + threadIdx.x;                        \
    if (chain < launch.chains) manychain::kernels::advance<manychain::kernels::Real, Model>(launch, chain); \
  }
#else
#define MC_ENTRY_POINT(Model)                                                                                        \
  extern "C" __attribute__((visibility("default"))) void manychain_advance(const manychain::kernels::Launch* launch, \
                                                                           int first_chain) {                        \
    manychain::kernels::advance<manychain::kernels::Real, Model>(*launch, first_chain);                              \
  }
#endif
