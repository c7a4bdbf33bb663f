// A GPU links a sampler only when a launch asks for it, so a launch must ask for those of every rung.
#include <gtest/gtest.h>

#include <memory>
#include <vector>

#include "host/engine/run/ensemble.hpp"
#include "tests/run/forwarding_device.hpp"

namespace manychain::test::rung_samplers {
namespace {

/// It runs no program, and notes what the latest launch asked for.
class IdleDevice final : public ForwardingDevice {
 public:
  IdleDevice() : ForwardingDevice(backend::open_device({.backend = Backend::kCpu})) {}

  backend::Kernel load(const backend::Program& /*program*/) override {
    return [this](const kernels::Launch& launch) { samplers = launch.samplers; };
  }

  kernels::Word samplers = 0;
};

TEST(RungSamplersTest, AHotRungAloneAsksForHmc) {
  const std::vector<double> reals{0};
  const std::vector<int> indices{0, 2, 0};
  run::Job job;
  job.reals = reals;
  job.indices = indices;
  const kernels::HmcLayout layout{1, 1};
  job.hmc = run::Hmc{layout};
  job.rows = {.values = 1, .tallies = layout.width(), .watched = 1};
  const auto device = std::make_shared<IdleDevice>();
  run::Ensemble chains({device, {}}, job, {job.rows, 16, 16, 2}, 1);

  job.rungs = 2;
  job.rows = {.values = 2, .tallies = 2 * layout.width(), .watched = 1};
  chains.reshape(job, {job.rows, 16, 16, 2}, {{0, 0}});
  std::vector<double> settings(job.rows.tallies);
  const auto asked_for = [&] {
    chains.tune(settings);
    chains.advance(1, false);
    return device->samplers;
  };
  EXPECT_EQ(asked_for(), 0U);
  settings[layout.width() + kernels::HmcLayout::kMoving] = 1;
  EXPECT_EQ(asked_for(), kernels::kHmcSampler);
}

}  // namespace
}  // namespace manychain::test::rung_samplers
