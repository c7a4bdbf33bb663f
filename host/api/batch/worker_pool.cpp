#include "host/api/batch/worker_pool.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include "host/engine/backend/shared_device.hpp"
#include "host/system/machine.hpp"
#include "manychain/detail/ranks.hpp"
#include "manychain/errors.hpp"

namespace manychain::api::batch {

WorkerPool::WorkerPool(std::size_t count, const RunOptions& options, run::Devices::Pointer gpu) : count_(count) {
  std::optional<int> turn;
  if (options.ranks != nullptr) turn = options.ranks->place().rank_on_machine;
  RunOptions own = options;
  own.ranks = nullptr;
  own.on_progress = [this](const Progress&) { return !is_stopped_; };
  own.on_message = [this](const std::string& line) { post(line); };

  if (options.backend == Backend::kCuda) {
    // Each population is a block of threads, and its thread on the host mostly waits.
    constexpr std::size_t kFewest = 32;
    constexpr std::size_t kMost = 256;
    gpu_ = shared(gpu ? std::move(gpu) : backend::open_device(own, nullptr, turn));
    if (options.method != Method::kSmc) own.chains = options.chains.value_or(kernels::kThreadsPerBlock);
    own.threads = 1;
    const std::size_t blocks = std::size_t{2} * gpu_->card().multiprocessors;
    slots_.assign(std::min(count, std::clamp(blocks, kFewest, kMost)), Slot{0, own, gpu_, nullptr});
  } else {
    const int cores = options.threads ? *options.threads : system::usable_cores();
    const auto slots = static_cast<int>(std::min<std::size_t>(cores, count));
    run::Devices::Pointer cpu;
    slots_.reserve(slots);
    for (int i = 0; i < slots; ++i) {
      own.threads = (cores + i) / slots;
      RunOptions on_cpu = own;
      on_cpu.backend = Backend::kCpu;
      // Those with one thread come first, and have one device.
      if (!cpu || own.threads != 1) cpu = shared(backend::open_device(on_cpu));
      const auto open_gpu = [this, turn] { return optional_gpu(turn); };
      slots_.push_back(
          {0, own, options.backend == Backend::kCpu ? cpu : run::Devices(cpu, open_gpu, own.on_message), nullptr});
    }
  }
  const int processes = options.ranks != nullptr ? options.ranks->place().count_on_machine : 1;
  allowed_bytes_ = slots_[0].devices.usual()->free_bytes() / 4 * 3 / processes;
}

run::Devices::Pointer WorkerPool::shared(run::Devices::Pointer device) {
  return backend::share(std::move(device), [this] {
    return std::max(0.0, static_cast<double>(count_) / static_cast<double>(std::max<std::size_t>(begun_, 1)) - 1);
  });
}

run::Devices::Pointer WorkerPool::optional_gpu(std::optional<int> turn) {
  std::call_once(opens_gpu_, [&] {
    try {
      gpu_ = shared(backend::open_cuda([this](const std::string& line) { post(line); }, turn, true));
    } catch (const MachineError&) {
      no_gpu_ = std::current_exception();
    }
  });
  if (no_gpu_) std::rethrow_exception(no_gpu_);
  return gpu_;
}

void WorkerPool::start(std::function<bool(Slot&)> next) {
  next_ = std::move(next);
  threads_.reserve(slots_.size());
  try {
    for (const Slot& slot : slots_) threads_.emplace_back([this, &slot] { work(slot); });
  } catch (const std::system_error& error) {
    // Fewer threads give the same result.
    if (threads_.empty()) throw MachineError(std::string("cannot start a thread: ") + error.what());
  }
}

void WorkerPool::work(const Slot& own) {
  for (bool goes_on = true; goes_on && !is_stopped_;) {
    std::size_t held = 0;
    try {
      Slot slot = own;
      slot.reserve = [&](std::size_t bytes) { reserve(held, bytes); };
      ++begun_;
      goes_on = next_(slot);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!is_stopped_) failure_ = std::current_exception();
      stop();
    }
    reserve(held, 0);
  }
}

/// One population alone may always try.
void WorkerPool::reserve(std::size_t& held, std::size_t bytes) {
  std::unique_lock lock(mutex_);
  reserved_bytes_ -= std::exchange(held, 0);
  has_memory_.notify_all();
  if (bytes == 0) return;
  has_memory_.wait(lock, [&] { return reserved_bytes_ == 0 || reserved_bytes_ + bytes <= allowed_bytes_; });
  reserved_bytes_ += held = bytes;
}

std::exception_ptr WorkerPool::failure() const {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

void WorkerPool::post(const std::string& message) {
  constexpr std::size_t kMostRemembered = 1000;
  const std::scoped_lock lock(mutex_);
  if (said_.contains(message)) return;
  if (said_.size() < kMostRemembered) said_.insert(message);
  messages_.push_back(message);
}

std::vector<std::string> WorkerPool::take_messages() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(messages_, {});
}

}  // namespace manychain::api::batch
