#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <span>

#include "host/backend/cpu_compiler.hpp"
#include "host/backend/cpu_target.hpp"
#include "host/backend/device.hpp"
#include "host/backend/machine.hpp"
#include "manychain/errors.hpp"

namespace manychain::backend {
namespace {

constexpr std::size_t kAlignment = 64;
constexpr int kMostThreads = 4096;  // OpenMP aborts the process when it cannot start a thread
// A smaller reduction takes less time than waking a thread.
constexpr std::size_t kResultsWorthAThread = 1 << 12;

/// Calls `task(0)` to `task(count - 1)`. Idle OpenMP threads spin for a while, so it wakes none that it cannot employ.
template <class Task>
void run_in_parallel(std::size_t count, int threads, const Task& task) {
  const auto employed = static_cast<int>(std::min<std::size_t>(threads, count));
  if (employed <= 1) {
    for (std::size_t i = 0; i < count; ++i) task(i);
    return;
  }
#pragma omp parallel for num_threads(employed) schedule(dynamic)
  for (std::size_t i = 0; i < count; ++i) task(i);
}

template <class Reduce>
std::vector<double> map_in_parallel(const Reduce& reduce, std::size_t count, int threads) {
  constexpr std::size_t kBytes = sizeof(reduce(0));
  constexpr std::size_t kWidth = kBytes / sizeof(double);
  std::vector<double> results(count * kWidth);
  run_in_parallel((count + kResultsWorthAThread - 1) / kResultsWorthAThread, threads, [&](std::size_t batch) {
    const std::size_t end = std::min(count, (batch + 1) * kResultsWorthAThread);
    for (std::size_t i = batch * kResultsWorthAThread; i < end; ++i) {
      const auto result = reduce(static_cast<kernels::Offset>(i));
      std::memcpy(&results[i * kWidth], &result, kBytes);
    }
  });
  return results;
}

/// Moves into `values[rank]` what sorting [first, last) would, for ascending ranks. Those outside it are passed over.
void select_ranks(double* values, std::size_t first, std::size_t last, std::span<const std::size_t> ranks) {
  ranks = {std::ranges::lower_bound(ranks, first), std::ranges::lower_bound(ranks, last)};
  if (ranks.empty()) return;
  const std::size_t middle = ranks[(ranks.size() - 1) / 2];
  if (middle == first) {
    std::iter_swap(values + first, std::min_element(values + first, values + last));
  } else {
    std::nth_element(values + first, values + middle, values + last);
  }
  select_ranks(values, first, middle, ranks);
  select_ranks(values, middle + 1, last, ranks);
}

class CpuDevice final : public Device {
 public:
  CpuDevice(CpuTarget target, int threads, Messages messages)
      : target_(target), threads_(threads), messages_(std::move(messages)) {}

  [[nodiscard]] Backend backend() const override { return Backend::kCpu; }
  [[nodiscard]] std::string description() const override {
    return fmt::format("{} thread{} with {}", threads_, threads_ == 1 ? "" : "s", traits_of(target_).description);
  }
  [[nodiscard]] int tile_width() const override { return kernels::tile_width(lanes()); }
  [[nodiscard]] int concurrent_chains() const override { return threads_ * lanes(); }
  [[nodiscard]] std::size_t free_bytes() const override { return available_memory(); }

  // calloc leaves a large block untouched until it is used, which aligned_alloc and memset would not.
  Memory allocate(std::size_t bytes) override {
    std::size_t space = bytes + kAlignment;
    const Memory block(space > bytes ? std::calloc(space, 1) : nullptr, std::free);
    if (!block) throw MachineError(fmt::format("out of memory: cannot allocate {} MiB", bytes >> 20));
    void* start = block.get();
    return {block, std::align(kAlignment, bytes, start, space)};
  }

  void copy_in(void* to_device, const void* from_host, std::size_t bytes) override {
    if (bytes > 0) std::memcpy(to_device, from_host, bytes);
  }
  void copy_out(void* to_host, const void* from_device, std::size_t bytes) override {
    if (bytes > 0) std::memcpy(to_host, from_device, bytes);
  }

  Kernel load(const std::string& source) override {
    const SharedLibrary library = load_for_cpu(source, target_, messages_);
    auto* const advance = library.function<void(const kernels::Launch*, int)>("manychain_advance");
    return over_tiles([library, advance](const kernels::Launch& launch, int chain) { advance(&launch, chain); });
  }

  Kernel adopt(const detail::Entry& entry) override {
    return over_tiles(
        [entry](const kernels::Launch& launch, int chain) { entry.on_cpu(launch, chain, entry.program); });
  }

  std::vector<double> map(const Reduction& reduction, std::size_t count) override {
    return std::visit([&](const auto& reduce) { return map_in_parallel(reduce, count, threads_); }, reduction);
  }

  std::vector<double> order_statistics(double* values, std::size_t count,
                                       const std::vector<std::size_t>& ranks) override {
    // NaNs have no order, and would let nth_element run out of bounds.
    const double* first_nan = std::partition(values, values + count, [](double x) { return !std::isnan(x); });
    select_ranks(values, 0, first_nan - values, ranks);
    std::vector<double> results(ranks.size());
    std::ranges::transform(ranks, results.begin(), [&](std::size_t rank) { return values[rank]; });
    return results;
  }

 private:
  [[nodiscard]] int lanes() const { return traits_of(target_).lanes; }

  /// `advance` takes the launch and the first chain of a pack.
  [[nodiscard]] Kernel over_tiles(std::function<void(const kernels::Launch&, int)> advance) const {
    return [advance = std::move(advance), threads = threads_, step = lanes(),
            width = tile_width()](const kernels::Launch& launch) {
      const std::size_t chains = launch.chains;
      run_in_parallel((chains + width - 1) / width, threads, [&](std::size_t tile) {
        const std::size_t end = std::min(chains, (tile + 1) * width);
        for (std::size_t chain = tile * width; chain < end; chain += step) advance(launch, static_cast<int>(chain));
      });
    };
  }

  CpuTarget target_;
  int threads_;
  Messages messages_;
};

}  // namespace

std::shared_ptr<Device> open_cpu(CpuTarget target, std::optional<int> threads, Messages messages) {
  if (threads && (*threads < 1 || *threads > kMostThreads)) {
    throw InputError(fmt::format("the number of threads must be from 1 to {}, not {}", kMostThreads, *threads));
  }
  if (std::ranges::count(cpu_targets(), target) == 0) {
    throw MachineError(fmt::format("this processor does not have {}", traits_of(target).description));
  }
  return std::make_shared<CpuDevice>(target, threads ? *threads : usable_cores(), std::move(messages));
}

}  // namespace manychain::backend
