// Runs one test body on every device:
//
//   using SumTest = DeviceTest;
//   INSTANTIATE_TEST_SUITE_P(Devices, SumTest, testing::ValuesIn(device_names()), device_suffix);
//
// The GPU's instances have `cuda` in their names, so `ctest -R cuda` selects them.
#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/engine/backend/device.hpp"
#include "manychain/errors.hpp"
#include "tests/backend/environment.hpp"

namespace manychain::test {

/// The CPU targets that this processor can run, fastest first, then "cuda".
inline std::vector<std::string> device_names() {
  std::vector<std::string> names;
  for (const backend::CpuTarget target : backend::cpu_targets()) names.push_back(backend::name_of(target));
  names.emplace_back("cuda");
  return names;
}

inline std::string device_suffix(const testing::TestParamInfo<std::string>& info) { return info.param; }

struct OpenedDevice {
  std::shared_ptr<backend::Device> device;  // null if the test should be skipped
  std::string why_not;
};

/// With MANYCHAIN_REQUIRE_GPU=1 a missing GPU throws, which fails the test.
inline OpenedDevice open_named(const std::string& name, std::optional<int> threads = std::nullopt) {
  for (const backend::CpuTarget target : backend::cpu_targets()) {
    if (backend::name_of(target) == name) return {backend::open_cpu(target, threads, nullptr), ""};
  }
  if (name != "cuda") return {nullptr, "this processor cannot run " + name};
  try {
    return {backend::open_cuda(nullptr), ""};
  } catch (const MachineError& error) {
    if (system::environment_variable("MANYCHAIN_REQUIRE_GPU") == "1") throw;
    return {nullptr, error.what()};
  }
}

/// Skips the test if the device that its parameter names is missing.
class DeviceTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const OpenedDevice opened = open_named(GetParam());
    if (!opened.device) GTEST_SKIP() << opened.why_not;
    device_ = opened.device;
    if (device_->backend() == Backend::kCpu) target_.emplace("MANYCHAIN_CPU_TARGET", GetParam());
  }

  [[nodiscard]] const std::shared_ptr<backend::Device>& device() const { return device_; }

  /// Options with which the public API takes this device.
  [[nodiscard]] RunOptions options() const {
    RunOptions result;
    result.backend = device_->backend();
    return result;
  }

 private:
  std::shared_ptr<backend::Device> device_;
  std::optional<ScopedVariable> target_;
};

}  // namespace manychain::test
