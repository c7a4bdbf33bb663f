#include "host/engine/backend/shared_device.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <list>
#include <mutex>

#include "host/engine/backend/launch_coalescer.hpp"

namespace manychain::backend {
namespace {

class SharedDevice final : public Device {
 public:
  SharedDevice(std::shared_ptr<Device> device, std::function<double()> work_ahead)
      : device_(std::move(device)), work_ahead_(std::move(work_ahead)), is_gpu_(device_->backend() == Backend::kCuda) {}

  [[nodiscard]] Backend backend() const override { return device_->backend(); }
  [[nodiscard]] std::string description() const override {
    return device_->description() + (is_gpu_ ? "" : " for each fit");
  }
  [[nodiscard]] int tile_width() const override { return device_->tile_width(); }
  [[nodiscard]] Card card() const override { return device_->card(); }

  /// Asking takes longer than a small fit.
  [[nodiscard]] std::size_t free_bytes() const override {
    const std::scoped_lock lock(asking_);
    if (const auto now = std::chrono::steady_clock::now(); now >= next_asking_) {
      free_bytes_ = bound().free_bytes();
      next_asking_ = now + std::chrono::seconds(1);
    }
    return free_bytes_;
  }

  Memory allocate(std::size_t bytes) override { return bound().allocate(bytes); }
  void copy_in(void* to, const void* from, std::size_t bytes) override { bound().copy_in(to, from, bytes); }
  void copy_out(void* to, const void* from, std::size_t bytes) override { bound().copy_out(to, from, bytes); }

  Kernel load(const Program& program) override {
    constexpr std::size_t kMostPrograms = 64;
    const std::scoped_lock lock(loading_);
    const auto found = std::ranges::find_if(loaded_, [&](const Loaded& other) {
      return other.source == program.source && other.has_teams == program.has_teams;
    });
    if (found != loaded_.end()) {
      loaded_.splice(loaded_.begin(), loaded_, found);
    } else {
      loaded_.push_front({program.source, program.has_teams, is_gpu_ ? coalesced(program) : with_outlook()});
      if (loaded_.size() > kMostPrograms) loaded_.pop_back();
    }
    return loaded_.front().make_kernel(program);
  }

  Kernel adopt(const detail::Entry& entry) override { return bound().adopt(entry); }

  std::vector<double> map(const Reduction& reduction, std::size_t count) override {
    // A GPU has one buffer for the results.
    const auto lock = is_gpu_ ? std::unique_lock(mapping_) : std::unique_lock<std::mutex>();
    return bound().map(reduction, count);
  }

  std::vector<double> order_statistics(double* values, std::size_t count,
                                       const std::vector<std::size_t>& ranks) override {
    return bound().order_statistics(values, count, ranks);
  }

 private:
  using Maker = std::function<Kernel(const Program&)>;

  struct Loaded {
    std::string source;
    bool has_teams = false;
    Maker make_kernel;
  };

  [[nodiscard]] Device& bound() const {
    device_->bind_thread();
    return *device_;
  }

  [[nodiscard]] Maker coalesced(const Program& program) const {
    const auto coalescer = std::make_shared<LaunchCoalescer>(
        [device = device_, kernel = bound().load_joint(program)](std::span<const kernels::Launch> launches) {
          device->bind_thread();
          kernel(launches);
        });
    return [coalescer](const Program&) { return coalescer->join(); };
  }

  /// It keeps a kernel alive, and with that the compiled code, between one population and the next.
  [[nodiscard]] Maker with_outlook() const {
    return [this, sweeps = std::make_shared<std::atomic<std::int64_t>>(0),
            latest = Kernel()](const Program& program) mutable -> Kernel {
      latest = device_->load(program);
      return [kernel = latest, ahead = work_ahead_, sweeps](kernels::Launch launch) {
        // The first launches are too few to tell what the others will need.
        constexpr std::int64_t kTellingSweeps = 2000;
        const std::int64_t so_far = *sweeps += launch.sweeps;
        if (so_far >= kTellingSweeps) launch.sweeps_ahead += ahead() * static_cast<double>(so_far);
        kernel(launch);
      };
    };
  }

  std::shared_ptr<Device> device_;
  std::function<double()> work_ahead_;
  bool is_gpu_;
  mutable std::mutex asking_;
  mutable std::size_t free_bytes_ = 0;
  mutable std::chrono::steady_clock::time_point next_asking_;
  std::mutex mapping_;
  std::mutex loading_;
  std::list<Loaded> loaded_;  // the latest used comes first
};

}  // namespace

std::shared_ptr<Device> share(std::shared_ptr<Device> device, std::function<double()> work_ahead) {
  return std::make_shared<SharedDevice>(std::move(device), std::move(work_ahead));
}

}  // namespace manychain::backend
