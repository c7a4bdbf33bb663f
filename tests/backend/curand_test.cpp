#include <cuda_runtime.h>
#define QUALIFIERS static inline  // makes cuRAND's device functions run on the host
#include <curand_kernel.h>

#include <cmath>

#include "tests/backend/devices.hpp"
#include "tests/backend/toy_model.hpp"

namespace manychain::test {
namespace {

double unit_from(std::uint64_t high, std::uint64_t low) {
  return std::ldexp(static_cast<double>((high << 32 | low) >> 12) + 0.5, -52);
}

using CurandTest = DeviceTest;
INSTANTIATE_TEST_SUITE_P(Devices, CurandTest, testing::ValuesIn(device_names()), device_suffix);

TEST_P(CurandTest, UniformsHaveCurandsBits) {
  run::Ensemble chains = toy::make_chains(device(), {.chains = 135});
  for (std::uint64_t iteration = 0; iteration < 3; ++iteration) {
    chains.advance(1, false);
    const auto values = values_of(chains);
    for (std::uint64_t chain = 0; chain < values.size(); ++chain) {
      const std::uint64_t block = std::uint64_t{toy::kUniformSite} << 32 | toy::kUniformAttempt;
      curandStatePhilox4_32_10_t state;
      curand_init(toy::kSeed, /*subsequence=*/chain << 32 | iteration, /*offset=*/4 * block, &state);
      const uint4 bits = curand4(&state);
      ASSERT_EQ(values[chain][toy::kFirstUniform], unit_from(bits.x, bits.y)) << "chain " << chain;
      ASSERT_EQ(values[chain][toy::kSecondUniform], unit_from(bits.z, bits.w)) << "chain " << chain;
    }
  }
}

}  // namespace
}  // namespace manychain::test
