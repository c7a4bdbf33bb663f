#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <mutex>

#include "host/engine/backend/cpu_kernels.hpp"
#include "host/engine/backend/cpu_target.hpp"
#include "host/engine/backend/device.hpp"
#include "host/engine/backend/order_statistics.hpp"
#include "host/system/machine.hpp"
#include "host/system/thread_pool.hpp"
#include "manychain/errors.hpp"

namespace manychain::backend {
namespace {

constexpr std::size_t kAlignment = 64;
constexpr int kMostThreads = 4096;
// A smaller reduction takes less time than waking a thread.
constexpr std::size_t kResultsWorthAThread = 1 << 12;

template <class Reduce>
std::vector<double> map_in_parallel(const Reduce& reduce, std::size_t count, system::ThreadPool& threads) {
  constexpr std::size_t kBytes = sizeof(reduce(0));
  constexpr std::size_t kWidth = kBytes / sizeof(double);
  std::vector<double> results(count * kWidth);
  threads.run((count + kResultsWorthAThread - 1) / kResultsWorthAThread, [&](std::size_t batch) {
    const std::size_t end = std::min(count, (batch + 1) * kResultsWorthAThread);
    for (std::size_t i = batch * kResultsWorthAThread; i < end; ++i) {
      const auto result = reduce(static_cast<kernels::Offset>(i));
      std::memcpy(&results[i * kWidth], &result, kBytes);
    }
  });
  return results;
}

class CpuDevice final : public Device {
 public:
  CpuDevice(CpuTarget target, int threads, Messages messages, Execution execution)
      : target_(target),
        threads_(std::make_shared<system::ThreadPool>(threads)),
        execution_(execution),
        messages_(std::move(messages)) {}

  [[nodiscard]] Backend backend() const override { return Backend::kCpu; }
  [[nodiscard]] std::string description() const override {
    return fmt::format("{} thread{} with {}", threads_->size(), threads_->size() == 1 ? "" : "s",
                       traits_of(target_).description);
  }
  [[nodiscard]] int tile_width() const override { return kernels::tile_width(lanes()); }
  [[nodiscard]] std::size_t free_bytes() const override { return system::available_memory(); }

  // calloc leaves a large block untouched until it is used, which aligned_alloc and memset would not.
  Memory allocate(std::size_t bytes) override {
    std::size_t space = bytes + kAlignment;
    Memory block(space > bytes ? std::calloc(space, 1) : nullptr, std::free);
    if (!block) throw MachineError(fmt::format("out of memory: cannot allocate {} MiB", bytes >> 20));
    void* start = block.get();
    return {std::move(block), std::align(kAlignment, bytes, start, space)};
  }

  void copy_in(void* to_device, const void* from_host, std::size_t bytes) override {
    if (bytes > 0) std::memcpy(to_device, from_host, bytes);
  }
  void copy_out(void* to_host, const void* from_device, std::size_t bytes) override {
    if (bytes > 0) std::memcpy(to_host, from_device, bytes);
  }

  Kernel load(const Program& program) override {
    const std::scoped_lock lock(loading_);
    return load_on_cpu({target_, threads_}, program, execution_, messages_, code_in_use_);
  }

  Kernel adopt(const detail::Entry& entry) override {
    return over_tiles({target_, threads_}, [entry](const kernels::Launch& launch, int chain) {
      entry.on_cpu(launch, chain, entry.program);
    });
  }

  std::vector<double> map(const Reduction& reduction, std::size_t count) override {
    return std::visit([&](const auto& reduce) { return map_in_parallel(reduce, count, *threads_); }, reduction);
  }

  std::vector<double> order_statistics(double* values, std::size_t count,
                                       const std::vector<std::size_t>& ranks) override {
    return select_order_statistics({values, count}, ranks);
  }

 private:
  [[nodiscard]] int lanes() const { return traits_of(target_).lanes; }

  CpuTarget target_;
  std::shared_ptr<system::ThreadPool> threads_;
  Execution execution_;
  Messages messages_;
  std::mutex loading_;
  CodeInUse code_in_use_;
};

}  // namespace

std::shared_ptr<Device> open_cpu(CpuTarget target, std::optional<int> threads, Messages messages, Execution execution) {
  if (threads && (*threads < 1 || *threads > kMostThreads)) {
    throw InputError(fmt::format("the number of threads must be from 1 to {}, not {}", kMostThreads, *threads));
  }
  if (std::ranges::count(cpu_targets(), target) == 0) {
    throw MachineError(fmt::format("this processor does not have {}", traits_of(target).description));
  }
  return std::make_shared<CpuDevice>(target, threads ? *threads : system::usable_cores(), std::move(messages),
                                     execution);
}

}  // namespace manychain::backend
