#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

#include "host/engine/backend/cuda_reduce.hpp"
#include "host/engine/backend/device.hpp"
#include "host/engine/backend/gpu_program.hpp"
#include "host/system/machine.hpp"
#include "manychain/errors.hpp"

namespace manychain::backend {
namespace {

// CUDA gives one code for a missing driver and an old one.
std::string explain_insufficient_driver() {
  int version = 0;
  if (cudaDriverGetVersion(&version) != cudaSuccess || version == 0) return "no NVIDIA driver is installed";
  return fmt::format("the NVIDIA driver supports only CUDA {}.{}, and this build needs CUDA {}", version / 1000,
                     version % 1000 / 10, CUDART_VERSION / 1000);
}

std::string explain(cudaError_t error) {
  switch (error) {
    case cudaErrorInsufficientDriver:
      return explain_insufficient_driver();
    case cudaErrorStubLibrary:
      return "the toolkit's stub of libcuda was loaded in place of a driver; take `stubs` out of LD_LIBRARY_PATH";
    case cudaErrorNoDevice:
      return "the NVIDIA driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES";
    case cudaErrorDevicesUnavailable:
      return "the GPU is busy, or reserved for another process";
    case cudaErrorSystemDriverMismatch:
      return "the NVIDIA driver's library and kernel module differ in version; a reboot usually cures that";
    case cudaErrorCompatNotSupportedOnDevice:
      return "this GPU cannot use CUDA's forward compatibility package; upgrade the NVIDIA driver itself";
    case cudaErrorUnsupportedPtxVersion:
      return "the NVIDIA driver is older than the CUDA Toolkit, and cannot compile for this GPU; upgrade the driver";
    case cudaErrorNoKernelImageForDevice:
      return "this build has no code for the GPU, which may be too old for its CUDA Toolkit";
    case cudaErrorMemoryAllocation:
      return "the GPU is out of memory";
    default:
      return fmt::format("CUDA reports {}: {}", cudaGetErrorName(error), cudaGetErrorString(error));
  }
}

void check(cudaError_t error, std::string_view action = {}) {
  if (error == cudaSuccess) return;
  cudaGetLastError();  // clears it, or Thrust would take it for its own later
  throw MachineError(action.empty() ? explain(error) : fmt::format("cannot {}: {}", action, explain(error)));
}

/// A row of blocks for each launch. CUDA only reads the arguments, of which a kernel may have one or two.
void run_kernel(const void* kernel, std::span<const kernels::Launch> launches, const void* first,
                const void* second = nullptr) {
  std::array<void*, 2> arguments{const_cast<void*>(first), const_cast<void*>(second)};
  const kernels::Launch& widest = *std::ranges::max_element(launches, {}, &kernels::Launch::chains);
  const int threads = widest.team > 1 ? widest.team : kernels::kThreadsPerBlock;
  const int blocks = widest.team > 1 ? widest.chains : (widest.chains - 1) / threads + 1;
  check(cudaLaunchKernel(kernel, dim3(blocks, launches.size()), dim3(threads), arguments.data(),
                         /*sharedMem=*/0, /*stream=*/nullptr),
        "launch the chains");
  check(cudaStreamSynchronize(nullptr), "advance the chains");
}

/// Links its code again whenever a launch wants a sampler that none has before.
class LinkedKernel {
 public:
  explicit LinkedKernel(GpuProgram program) : program_(std::move(program)), missing_(program_.optional_samplers()) {
    load();
  }

  void run(std::span<const kernels::Launch> launches, const void* argument) {
    kernels::Word wanted = 0;
    for (const kernels::Launch& launch : launches) wanted |= launch.samplers;
    if ((wanted & missing_) != 0) {
      missing_ &= ~wanted;
      load();
    }
    run_kernel(kernel_, launches, argument);
  }

 private:
  void load() {
    const auto code = std::make_shared<std::string>(program_.link(~missing_).cubin);
    cudaLibrary_t handle = nullptr;
    check(cudaLibraryLoadData(&handle, code->data(), nullptr, nullptr, 0, nullptr, nullptr, 0), "load the model");
    // Loading is lazy, so the code is kept for as long as the library.
    library_.reset(handle, [code](cudaLibrary_t loaded) { cudaLibraryUnload(loaded); });
    check(cudaLibraryGetKernel(&kernel_, handle, "manychain_advance"), "find the model's kernel");
  }

  GpuProgram program_;
  kernels::Word missing_;  // samplers
  std::shared_ptr<void> library_;
  cudaKernel_t kernel_ = nullptr;
};

// Everything goes through the default stream, so copies, launches and reductions happen in the order of the calls.
class CudaDevice final : public Device {
 public:
  CudaDevice(int number, std::string name, int architecture, Card card, Messages messages)
      : number_(number),
        name_(std::move(name)),
        architecture_(architecture),
        card_(card),
        messages_(std::move(messages)) {}

  [[nodiscard]] Backend backend() const override { return Backend::kCuda; }
  [[nodiscard]] std::string description() const override { return fmt::format("{} (sm_{})", name_, architecture_); }
  [[nodiscard]] int tile_width() const override { return kernels::tile_width(1); }
  [[nodiscard]] Card card() const override { return card_; }

  [[nodiscard]] std::size_t free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "ask for the GPU's free memory");
    return free;
  }

  void bind_thread() const override { check(cudaSetDevice(number_)); }

  Memory allocate(std::size_t bytes) override {
    bytes = std::max<std::size_t>(bytes, 1);
    void* address = nullptr;
    check(cudaMalloc(&address, bytes), fmt::format("allocate {} MiB", bytes >> 20));
    Memory memory(address, [](void* block) { cudaFree(block); });
    check(cudaMemset(address, 0, bytes), "clear the GPU's memory");
    return memory;
  }

  void copy_in(void* to_device, const void* from_host, std::size_t bytes) override {
    if (bytes > 0) check(cudaMemcpy(to_device, from_host, bytes, cudaMemcpyHostToDevice), "copy to the GPU");
  }
  void copy_out(void* to_host, const void* from_device, std::size_t bytes) override {
    if (bytes > 0) check(cudaMemcpy(to_host, from_device, bytes, cudaMemcpyDeviceToHost), "copy from the GPU");
  }

  Kernel load(const Program& program) override {
    const auto kernel =
        std::make_shared<LinkedKernel>(GpuProgram(program, architecture_, system::usable_cores(), messages_));
    return [kernel](const kernels::Launch& launch) { kernel->run({&launch, 1}, &launch); };
  }

  JointKernel load_joint(const Program& program) override {
    Program joint = program;
    joint.is_joint = true;
    const auto kernel =
        std::make_shared<LinkedKernel>(GpuProgram(joint, architecture_, system::usable_cores(), messages_));
    return [this, kernel, table = Memory(), room = std::size_t{0}](std::span<const kernels::Launch> launches) mutable {
      if (launches.size() > room) {
        table = allocate(2 * launches.size_bytes());
        room = 2 * launches.size();
      }
      void* const address = table.get();
      copy_in(address, launches.data(), launches.size_bytes());
      kernel->run(launches, static_cast<const void*>(&address));
    };
  }

  Kernel adopt(const detail::Entry& entry) override {
    return [entry](const kernels::Launch& launch) { run_kernel(entry.on_gpu, {&launch, 1}, &launch, entry.program); };
  }

  // Allocating and freeing take longer than most reductions, so their room is kept.
  std::vector<double> map(const Reduction& reduction, std::size_t count) override {
    const std::size_t bytes = count * std::visit([](const auto& reduce) { return sizeof(reduce(0)); }, reduction);
    if (bytes > results_bytes_) {
      results_ = allocate(bytes);
      results_bytes_ = bytes;
    }
    map_on_gpu(reduction, count, results_.get());
    std::vector<double> results(bytes / sizeof(double));
    copy_out(results.data(), results_.get(), bytes);
    return results;
  }

  std::vector<double> order_statistics(double* values, std::size_t count,
                                       const std::vector<std::size_t>& ranks) override {
    return order_statistics_on_gpu(values, count, ranks);
  }

 private:
  int number_;
  std::string name_;
  int architecture_;
  Card card_;
  Messages messages_;
  Memory results_;
  std::size_t results_bytes_ = 0;
};

}  // namespace

std::shared_ptr<Device> open_cuda(Messages messages, std::optional<int> turn, bool compiles) {
  int count = 0;
  check(cudaGetDeviceCount(&count));
  if (count == 0) check(cudaErrorNoDevice);
  int current = turn.value_or(0) % std::max(count, 1);
  if (!turn) check(cudaGetDevice(&current));
  check(cudaSetDevice(current));  // creates the context, so that a busy GPU is refused here and not in mid-run
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, current));
  const int architecture = 10 * properties.major + properties.minor;
  if (const auto cause = compiles ? why_no_nvrtc(architecture) : std::nullopt) throw MachineError(*cause);
  Card card{properties.multiProcessorCount};
  check(cudaDeviceGetAttribute(&card.cost_of_doubles, cudaDevAttrSingleToDoublePrecisionPerfRatio, current));
  std::memcpy(card.uuid.data(), &properties.uuid, sizeof properties.uuid);
  // A driver may list a GPU that it can run none of this build's code on.
  check(cudaLaunchKernel(empty_kernel(), dim3(1), dim3(1), nullptr, /*sharedMem=*/0, /*stream=*/nullptr));
  check(cudaStreamSynchronize(nullptr));
  return std::make_shared<CudaDevice>(current, properties.name, architecture, card, std::move(messages));
}

}  // namespace manychain::backend
