// A chain program as a Request: its entry points for the compiler at hand, its names and its starts.
#pragma once

#include <string>
#include <vector>

#include "manychain/detail/programs.hpp"
#include "manychain/detail/run.hpp"
#include "manychain/errors.hpp"

namespace manychain::detail {

template <class Base, class Chains>
void advance_on_cpu(const kernels::Launch& launch, int first_chain, const void* program) {
  kernels::advance<Base>(launch, first_chain, *static_cast<const Chains*>(program));
}

#if defined(__CUDACC__)
/// The program as a kernel's argument. The library copies its bytes, so no constructor or destructor may run.
template <class Chains>
struct alignas(Chains) Bytes {
  unsigned char bytes[sizeof(Chains)];
};

template <class Chains>
__global__ void __launch_bounds__(kernels::kThreadsPerBlock, 1)
    advance_on_gpu(const kernels::Launch launch, const __grid_constant__ Bytes<Chains> program) {
  const int chain = blockIdx.x * blockDim.x + threadIdx.x;
  if (chain < launch.chains) kernels::advance<double>(launch, chain, reinterpret_cast<const Chains&>(program));
}
#endif

template <class Chains>
Entry entry_of(const Chains& program) {
#if defined(__CUDACC__)
  return {&program, 1, advance_on_cpu<double, Chains>, reinterpret_cast<const void*>(advance_on_gpu<Chains>)};
#elif MC_LANES > 1
  return {&program, MC_LANES, advance_on_cpu<kernels::Pack, Chains>};
#else
  return {&program, 1, advance_on_cpu<double, Chains>};
#endif
}

/// The rows of one try at a start, or none if it is not possible.
template <class Target>
std::vector<double> try_start(const Program<Target>& program, bool needs_density, Random<HostReal>& random) {
  using Shared = Program<Target>;
  typename Shared::template Point<HostReal> x;
  if constexpr (HasStart<Target>) {
    x = as_vector(program.target.start(random));
  } else {
    HostReal unused = 0;
    for (HostReal& y : x) y = 4 * random.uniform() - 2;
    x = program.constrained(x, unused);
  }
  std::vector<double> rows(Shared::kLineRow + Shared::kSize);
  for (int i = 0; i < Shared::kSize; ++i) {
    rows[i] = x[i].value;
    rows[Shared::kLineRow + i] = to_line(x[i].value, program.bounds(i));
    if (!kernels::is_finite(rows[Shared::kLineRow + i])) return {};
  }
  if constexpr (Shared::kHasDensity) rows[Shared::kDensityRow] = program.density(x).value;
  return !needs_density || kernels::is_finite(rows[Shared::kDensityRow]) ? rows : std::vector<double>{};
}

/// It refers to the program.
template <class Chains>
Request request_of(Algorithm algorithm, const Chains& program) {
  Request request;
  request.algorithm = algorithm;
  request.entry = entry_of(program);
  request.dimension = Chains::kSize;
  request.expectations = Chains::kExpectations;
  if constexpr (HasNames<decltype(program.target)>) {
    for (const auto& name : program.target.names()) request.names.emplace_back(name);
  }
  for (int i = 0; i < Chains::kSize; ++i) {
    if (!(program.bounds(i).lower < program.bounds(i).upper)) {
      throw InputError("error: the lower bound of coordinate " + std::to_string(i) + " is not below its upper bound");
    }
  }
  return request;
}

template <class Chains>
Summary run_chains(Request request, const Chains& program, const RunOptions& options) {
  const bool needs_density = request.algorithm != Algorithm::kGibbs || !request.walking.empty();
  request.start = [&program, needs_density](int number, int attempt, std::uint64_t seed) {
    // No sweep has such a number.
    Random<HostReal> random({static_cast<kernels::Word>(number), seed, ~static_cast<kernels::Word>(attempt), 0});
    return try_start(program, needs_density, random);
  };
  return run(request, options);
}

}  // namespace manychain::detail
