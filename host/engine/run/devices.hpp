// The choice between the CPU and a GPU that is opened only once it is wanted.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "host/engine/backend/device.hpp"

namespace manychain::run {

/// Where rank 0 may run its chains. Copies share the devices.
class Devices {
 public:
  using Pointer = std::shared_ptr<backend::Device>;

  template <class Device>
  Devices(std::shared_ptr<Device> only)  // NOLINT(google-explicit-constructor)
      : shared_(std::make_shared<Shared>(Shared{std::move(only)})) {}
  /// `open_gpu` is called at most once, and throws MachineError if there is none.
  Devices(Pointer cpu, std::function<Pointer()> open_gpu, backend::Messages messages)
      : shared_(std::make_shared<Shared>(Shared{std::move(cpu), std::move(open_gpu), std::move(messages)})) {}

  /// The only one, or the CPU.
  [[nodiscard]] const Pointer& usual() const { return shared_->usual; }
  /// The GPU, if there is a choice and its card `suits`. Opening one takes time, so the best of all cards must suit
  /// first.
  [[nodiscard]] Pointer gpu_if(const std::function<bool(const backend::Card&)>& suits) const;
  /// If there is a choice, says which has been taken and why, unless it has said so before.
  void announce(const backend::Device& taken) const;

 private:
  struct Shared {
    Pointer usual;
    std::function<Pointer()> open_gpu = nullptr;
    backend::Messages messages = nullptr;
    Pointer gpu = nullptr;
    std::string why_no_gpu = {};
    std::string announced = {};  // the GPU, or the reason for the CPU, in the latest note
  };

  std::shared_ptr<Shared> shared_;
};

[[nodiscard]] Devices open_devices(const RunOptions& options);

}  // namespace manychain::run
