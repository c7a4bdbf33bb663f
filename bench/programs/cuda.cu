// The library's Metropolis on a GPU, against a hand-written kernel with cuRAND states.
#include <cuda_runtime.h>
#include <device_launch_parameters.h>
// After that one, or the linter sees two kinds of threadIdx.
#include <curand_kernel.h>

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>

#include "bench/programs/harness.hpp"

namespace manychain::bench {
namespace {

constexpr int kChains = 1 << 18;
constexpr int kThreadsPerBlock = 128;
constexpr int kSweepsPerLaunch = 100;  // short enough for a display's watchdog
static_assert(kChains % kThreadsPerBlock == 0 && kSize % 2 == 0);

struct CurandGenerator {
  curandStatePhilox4_32_10_t state;

  __device__ double uniform() { return curand_uniform_double(&state); }

  __device__ Vector<double, kSize> normals() {
    Vector<double, kSize> values;
    MC_UNROLL
    for (int i = 0; i < kSize; i += 2) {
      const double2 pair = curand_normal2_double(&state);
      values[i] = pair.x;
      values[i + 1] = pair.y;
    }
    return values;
  }
};

__global__ void start(Chain* chains, CurandGenerator* generators, std::uint64_t seed) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  chains[i] = {};
  curand_init(seed, i, 0, &generators[i].state);
}

__global__ void advance(Chain* chains, CurandGenerator* generators, Factor factor, int sweeps, bool records) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  // Copies, which stay in registers.
  Chain chain = chains[i];
  CurandGenerator generator = generators[i];
  walk(chain, generator, factor, sweeps, records);
  chains[i] = chain;
  generators[i] = generator;
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

template <class T>
std::shared_ptr<T> allocate(int count) {
  T* pointer = nullptr;
  check(cudaMalloc(&pointer, count * sizeof(T)));
  return {pointer, cudaFree};
}

/// In place of <<< >>>, which the linter cannot read.
template <class... Parameters>
void launch(void (*kernel)(Parameters...), int threads, std::type_identity_t<Parameters>... arguments) {
  std::array<void*, sizeof...(Parameters)> pointers{&arguments...};
  check(cudaLaunchKernel(kernel, threads / kThreadsPerBlock, kThreadsPerBlock, pointers.data()));
}

std::vector<Moment> by_kernel(const Job& job) {
  const auto chains = allocate<Chain>(job.chains);
  const auto generators = allocate<CurandGenerator>(job.chains);
  const Factor factor = ideal_proposal();
  const auto run = [&](int sweeps, bool records) {
    for (int left = sweeps; left > 0; left -= kSweepsPerLaunch) {
      launch(advance, job.chains, chains.get(), generators.get(), factor, std::min(left, kSweepsPerLaunch), records);
    }
  };
  launch(start, job.chains, chains.get(), generators.get(), job.seed);
  run(kWarmup, /*records=*/false);
  run(job.draws, /*records=*/true);

  std::vector<Chain> on_host(job.chains);
  check(cudaMemcpy(on_host.data(), chains.get(), on_host.size() * sizeof(Chain), cudaMemcpyDeviceToHost));
  return moments_of(on_host, job.draws);
}

}  // namespace
}  // namespace manychain::bench

int main(int argc, char** argv) {
  using namespace manychain;
  return bench::run_program({argv, argv + argc}, {Backend::kCuda, bench::kChains}, bench::by_kernel);
}
