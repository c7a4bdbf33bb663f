#include "host/engine/backend/cpu_target.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "host/system/process.hpp"
#include "manychain/errors.hpp"

namespace manychain::backend {
namespace {

// Every 64-bit Arm processor has NEON, so it is what two lanes are made of there.
#if defined(__aarch64__)
constexpr std::string_view kPortableVectors = "NEON";
#else
constexpr std::string_view kPortableVectors = "portable vectors";
#endif

// In the order of CpuTarget.
constexpr std::array<TargetTraits, 4> kTraits{{
    {"avx512", "AVX-512", 8, "-mavx512f -mavx512dq -mavx512vl -mfma"},
    {"avx2", "AVX2", 4, "-mavx2 -mfma"},
    {"portable", kPortableVectors, 2, ""},
    {"scalar", "scalar code", 1, ""},
}};

}  // namespace

const TargetTraits& traits_of(CpuTarget target) { return kTraits.at(static_cast<std::size_t>(target)); }

std::string name_of(CpuTarget target) { return std::string(traits_of(target).name); }

CpuTarget cpu_target_with(int lanes) {
  return static_cast<CpuTarget>(std::ranges::find(kTraits, lanes, &TargetTraits::lanes) - kTraits.begin());
}

std::vector<CpuTarget> cpu_targets() {
  std::vector<CpuTarget> targets;
#if defined(MANYCHAIN_WIDE_VECTORS)
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const bool avx512 =
      __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  if (avx2 && avx512) targets.push_back(CpuTarget::kAvx512);
  if (avx2) targets.push_back(CpuTarget::kAvx2);
#endif
  targets.push_back(CpuTarget::kPortable);
  targets.push_back(CpuTarget::kScalar);
  return targets;
}

CpuTarget preferred_cpu_target() {
  const std::optional<std::string> wanted = system::environment_variable("MANYCHAIN_CPU_TARGET");
  if (!wanted) return cpu_targets().front();
  for (std::size_t i = 0; i < kTraits.size(); ++i) {
    if (kTraits[i].name == *wanted) return static_cast<CpuTarget>(i);
  }
  throw InputError(fmt::format("MANYCHAIN_CPU_TARGET is `{}`, but must be avx512, avx2, portable or scalar", *wanted));
}

}  // namespace manychain::backend
