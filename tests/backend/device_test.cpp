#include <gmock/gmock.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>

#include "tests/backend/devices.hpp"

namespace manychain::test {
namespace {

using testing::AllOf;
using testing::AnyOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

std::vector<double> order_statistics_of(backend::Device& device, const std::vector<double>& values,
                                        const std::vector<std::size_t>& ranks) {
  const backend::Memory memory = device.allocate(values.size() * sizeof(double));
  device.copy_in(memory.get(), values.data(), values.size() * sizeof(double));
  return device.order_statistics(static_cast<double*>(memory.get()), values.size(), ranks);
}

/// 0, 0, 1, 1, 2, 2 and so on, in a random order.
std::vector<double> shuffled_pairs(std::size_t count) {
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<double>(i >> 1);
  std::ranges::shuffle(values, std::mt19937(1));
  return values;
}

// These do not depend on the CPU's target.
INSTANTIATE_TEST_SUITE_P(Devices, DeviceTest, testing::Values("portable", "cuda"), device_suffix);

TEST_P(DeviceTest, MemoryIsAlignedAndZeroEvenWhenReused) {
  for (const std::size_t bytes : {0, 1, 1000, 1000, 1 << 20, 1 << 20}) {
    const backend::Memory memory = device()->allocate(bytes);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(memory.get()) % 64, 0);
    const std::string dirt(bytes, 'x');
    std::string seen = dirt;
    device()->copy_out(seen.data(), memory.get(), bytes);
    EXPECT_EQ(seen.find_first_not_of('\0'), std::string::npos);
    device()->copy_in(memory.get(), dirt.data(), bytes);
  }
}

TEST_P(DeviceTest, CarriesOnAfterRefusingTooMuchMemory) {
  EXPECT_GT(device()->free_bytes(), 0);
  EXPECT_THAT([&] { return device()->allocate(SIZE_MAX - 8); }, ThrowsMessage<MachineError>(HasSubstr("allocate")));
  EXPECT_THAT(order_statistics_of(*device(), {3, -1, 2}, {0, 2}), ElementsAre(-1, 3));
}

TEST_P(DeviceTest, OrderStatisticsMatchASort) {
  EXPECT_THAT(order_statistics_of(*device(), {7}, {0, 0}), ElementsAre(7, 7));
  EXPECT_THAT(order_statistics_of(*device(), shuffled_pairs(100'003), {0, 1, 2, 2, 777, 778, 50'000, 100'002}),
              ElementsAre(0, 0, 1, 1, 388, 389, 25'000, 50'001));
}

TEST_P(DeviceTest, OrderStatisticsPutNaNsLast) {
  std::vector<double> values = shuffled_pairs(1000);
  std::ranges::replace_if(
      values, [](double x) { return x >= 300; }, kernels::kNaN);
  EXPECT_THAT(order_statistics_of(*device(), values, {10, 599, 600}), ElementsAre(5, 299, testing::IsNan()));
}

TEST(OpenDevice, AutoSaysWhichItTookAndWhy) {
  const ScopedVariable target("MANYCHAIN_CPU_TARGET", "portable");
  std::vector<std::string> messages;
  RunOptions options;
  options.threads = 3;
  options.on_message = [&](const std::string& message) { messages.push_back(message); };
  const auto device = backend::open_device(options);

  const OpenedDevice gpu = open_named("cuda");
  EXPECT_EQ(device->backend(), gpu.device ? Backend::kCuda : Backend::kCpu);
  EXPECT_THAT(messages, ElementsAre(gpu.device ? "note: using the GPU, " + gpu.device->description()
                                               : "note: using the CPU (3 threads with portable vectors), because " +
                                                     gpu.why_not));
}

TEST(OpenDevice, SaysWhatIsMissingForTheGpu) {
  if (open_named("cuda").device) GTEST_SKIP() << "this machine has a GPU";
  RunOptions options;
  options.backend = Backend::kCuda;
  EXPECT_THAT([&] { return backend::open_device(options); },
              ThrowsMessage<MachineError>(
                  AllOf(AnyOf(HasSubstr("driver"), HasSubstr("GPU"), HasSubstr("Toolkit"), HasSubstr("no CUDA")),
                        testing::Not(StartsWith("CUDA reports")))));
}

TEST(OpenDevice, TakesTheFastestCpuTargetUnlessTold) {
  RunOptions options;
  options.backend = Backend::kCpu;
  options.threads = 1;
  const auto description_with = [&](const std::optional<std::string>& name) {
    const ScopedVariable target("MANYCHAIN_CPU_TARGET", name);
    return backend::open_device(options)->description();
  };
  EXPECT_EQ(description_with(std::nullopt), description_with(device_names().front()));
  EXPECT_EQ(description_with("scalar"), "1 thread with scalar code");
  EXPECT_THAT([&] { description_with("avx3"); }, ThrowsMessage<InputError>(HasSubstr("`avx3`")));
}

TEST(OpenDevice, RefusesAnAbsurdThreadCount) {
  for (const int threads : {0, -1, 1'000'000}) EXPECT_THROW(open_named("portable", threads), InputError);
}

}  // namespace
}  // namespace manychain::test
