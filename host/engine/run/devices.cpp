#include "host/engine/run/devices.hpp"

#include <fmt/core.h>

#include <utility>

#include "host/engine/run/gpu_policy.hpp"
#include "manychain/detail/ranks.hpp"
#include "manychain/errors.hpp"

namespace manychain::run {

Devices::Pointer Devices::gpu_if(const std::function<bool(const backend::Card&)>& suits) const {
  Shared& own = *shared_;
  if (!own.open_gpu || !own.why_no_gpu.empty() || !suits(kBestCard)) return nullptr;
  try {
    if (!own.gpu) own.gpu = own.open_gpu();
  } catch (const MachineError& missing) {
    own.why_no_gpu = missing.what();
  }
  return own.gpu && suits(own.gpu->card()) ? own.gpu : nullptr;
}

void Devices::announce(const backend::Device& taken) const {
  Shared& own = *shared_;
  if (!own.open_gpu || !own.messages) return;
  const std::string why = !own.why_no_gpu.empty() ? own.why_no_gpu
                          : own.gpu               ? own.gpu->description() + " would be no quicker"
                                                  : "no GPU would repay its set-up yet";
  const bool is_gpu = taken.backend() == Backend::kCuda;
  const std::string news = is_gpu ? taken.description() : why;
  const std::string last = std::exchange(own.announced, news);
  if (last == news) return;
  if (is_gpu) return own.messages("note: using the GPU, " + news);
  own.messages(last.empty() ? fmt::format("note: using the CPU ({}), because {}", taken.description(), why)
                            : "note: staying on the CPU, because " + why);
}

Devices open_devices(const RunOptions& options) {
  std::optional<int> turn;
  if (options.ranks != nullptr) turn = options.ranks->place().rank_on_machine;
  if (options.backend != Backend::kAuto) return backend::open_device(options, nullptr, turn);
  RunOptions on_cpu = options;
  on_cpu.backend = Backend::kCpu;
  return {backend::open_device(on_cpu),
          [messages = options.on_message, turn] { return backend::open_cuda(messages, turn, true); },
          options.on_message};
}

}  // namespace manychain::run
