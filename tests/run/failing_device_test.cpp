// A device can fail in any call, as when a GPU runs out of memory or is lost.
#include <gmock/gmock.h>

#include <cstdlib>
#include <iostream>

#include "host/api/compiled.hpp"
#include "host/engine/run/runner.hpp"
#include "tests/backend/devices.hpp"
#include "tests/run/forwarding_device.hpp"
#include "tests/run/schools.hpp"

namespace manychain::test::failing {
namespace {

/// After some calls, all fail, as they do after a fault in a CUDA kernel.
class FailingDevice final : public ForwardingDevice {
 public:
  FailingDevice(std::shared_ptr<Device> real, int sound_calls)
      : ForwardingDevice(std::move(real)), left_(sound_calls) {}

  [[nodiscard]] bool has_failed() const { return left_ < 0; }

 private:
  void before_call() const override {
    if (--left_ < 0) throw MachineError("the device is lost");
  }

  mutable int left_;
};

class FailureTest : public DeviceTest {
 protected:
  api::Problem problem_ = api::read_problem({.model = text::make_source("model", schools().text.value_or("")),
                                             .monitors = schools().monitors,
                                             .arrays = schools().arrays});
  api::Compiled compiled_ = api::compile(problem_, {});
  run::Job job_ = api::make_job(problem_, compiled_);
};
INSTANTIATE_TEST_SUITE_P(Devices, FailureTest, testing::Values("portable", "cuda"), device_suffix);

TEST_P(FailureTest, AnyCallThatFailsEndsTheRunWithItsMessage) {
  for (int sound_calls = 0;; ++sound_calls) {
    const auto failing = std::make_shared<FailingDevice>(device(), sound_calls);
    try {
      static_cast<void>(run::drive(job_, {.draws = 4, .warmup = 8, .chains = 16}, failing));
    } catch (const MachineError& error) {
      ASSERT_STREQ(error.what(), "the device is lost");
      continue;
    }
    EXPECT_FALSE(failing->has_failed()) << "a failure went unnoticed";
    EXPECT_GT(sound_calls, 20);
    return;
  }
}

TEST_P(FailureTest, ChainsThatCannotFitAreRefusedWithANumberThatWould) {
  job_.rows.values = 1 << 20;
  EXPECT_THAT(
      [&] { return run::drive(job_, {.chains = 1 << 24}, device()); },
      testing::ThrowsMessage<MachineError>(testing::ContainsRegex("MiB are free\nhelp: --chains [0-9]+ would fit")));
}

// No later CUDA call of a process works after this, so it has one of its own.
TEST_P(FailureTest, AFaultInAKernelIsReported) {
  if (device()->backend() != Backend::kCuda) GTEST_SKIP() << "a fault in a kernel on the CPU would end the process";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  job_.program.source = R"(#include "kernels/chain/launch.hpp"
      extern "C" __global__ void manychain_advance(manychain::kernels::Launch launch) {
        if (launch.first_iteration > 5) __trap();
      })";
  const auto run_and_exit = [&] {
    try {
      static_cast<void>(run::drive(job_, {.chains = 64}, device()));
    } catch (const MachineError& error) {
      std::cerr << error.what();
      std::_Exit(1);
    }
  };
  EXPECT_EXIT(run_and_exit(), testing::ExitedWithCode(1), "cannot advance the chains: CUDA reports");
}

}  // namespace
}  // namespace manychain::test::failing
