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

/// Uniform on (-2, 2), mapped into the bounds. A coordinate that this puts far from 0 starts near it instead, if the
/// target much prefers that.
template <class Target>
auto usual_start(const Program<Target>& program, Random<HostReal>& random) {
  constexpr double kFar = 1000;
  constexpr double kClearGain = 100;
  typename Program<Target>::template Point<HostReal> x;
  auto near = x;
  for (int i = 0; i < x.size(); ++i) {
    const double t = 4 * random.uniform().value - 2;
    const auto [lower, upper] = program.bounds(i);
    x[i] = Line({lower, upper}).value_at_odds(t);
    const Bounds close{lower < -kFar ? -kInfinity : lower, upper > kFar ? kInfinity : upper};
    near[i] = lower <= kFar && upper >= -kFar ? Line(close).value_at_odds(t) : x[i];
  }
  if constexpr (Program<Target>::kHasDensity) {
    const double log_target = program.density(near).value;
    for (int i = 0; i < x.size() && kernels::is_finite(log_target); ++i) {
      if (near[i].value == x[i].value) continue;
      auto trial = near;
      trial[i] = x[i];
      if (!(program.density(trial).value > log_target - kClearGain)) x[i] = near[i];
    }
  }
  return x;
}

/// The rows of one try at a start, or none if it is not possible.
template <class Target>
std::vector<double> try_start(const Program<Target>& program, const Request& request, Random<HostReal>& random) {
  using Shared = Program<Target>;
  typename Shared::template Point<HostReal> x;
  if constexpr (HasStart<Target>) {
    x = as_vector(program.target.start(random));
  } else {
    x = usual_start(program, random);
  }
  for (int i = 0; i < Shared::kSize; ++i) {
    if (!any_lane(is_within(x[i], program.bounds(i)))) return {};
  }
  std::vector<double> rows(Shared::kLineRow + Shared::kSize);
  for (const int i : request.on_line) {
    const Line line(program.bounds(i));
    // No point of the line stands for a bound, so such a start moves in, by any amount that the target may need.
    if (const auto [lower, upper] = program.bounds(i); x[i].value == lower || x[i].value == upper)
      x[i] = line.value_at_odds((x[i].value == lower ? -36 : 36) * square(random.uniform().value));
    rows[Shared::kLineRow + i] = line.position(x[i].value);
  }
  for (int i = 0; i < Shared::kSize; ++i) rows[i] = x[i].value;
  if constexpr (Shared::kHasDensity) rows[Shared::kDensityRow] = program.density(x).value;
  const bool needs_density = request.algorithm != Algorithm::kGibbs || !request.on_line.empty();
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
    request.bounds.emplace_back(program.bounds(i).lower, program.bounds(i).upper);
    if (algorithm == Algorithm::kMetropolis || algorithm == Algorithm::kHamiltonian || is_tempered(algorithm))
      request.on_line.push_back(i);
    if (!(program.bounds(i).lower < program.bounds(i).upper)) {
      throw InputError("error: the lower bound of coordinate " + std::to_string(i) + " is not below its upper bound");
    }
  }
  return request;
}

template <class Chains>
Summary run_chains(Request request, const Chains& program, const RunOptions& options) {
  request.start = [&program, &request](int number, int attempt, std::uint64_t seed) {
    // No sweep has such a number.
    Random<HostReal> random({static_cast<kernels::Word>(number), seed, ~static_cast<kernels::Word>(attempt), 0});
    return try_start(program, request, random);
  };
  return run(request, options);
}

}  // namespace manychain::detail
