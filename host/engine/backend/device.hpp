// All that differs between a GPU and a CPU: allocate, copy, compile and load, launch, reduce.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "host/engine/interpret/bytecode.hpp"
#include "kernels/chain/launch.hpp"
#include "kernels/reduce/superchain.hpp"
#include "kernels/reduce/weighted.hpp"
#include "manychain/detail/run.hpp"
#include "manychain/options.hpp"

namespace manychain::backend {

using Messages = std::function<void(const std::string&)>;

/// Memory of a device, which frees itself. The host may not dereference it.
using Memory = std::shared_ptr<void>;

/// Runs one launch for all its chains, and returns when it is done.
using Kernel = std::function<void(const kernels::Launch&)>;

/// The same for the launches of several populations, which have teams of one size.
using JointKernel = std::function<void(std::span<const kernels::Launch>)>;

/// A part of a program that a GPU's compiler takes by itself.
struct Unit {
  std::string name;
  std::string source;
  kernels::Word sampler = 0;  // that alone needs it, if any
  bool stands_in = false;     // for the unit of that name, until its sampler is wanted
  /// The bytes up to which it may spill to keep to few registers, where its time goes into loops that do not spill.
  int harmless_spills = 0;
};

/// All forms give the same bits on one device.
struct Program {
  std::string source;                 // it includes kernels/chain/program.hpp and ends in MC_ENTRY_POINT
  interpret::Bytecode bytecode = {};  // empty if it can only be compiled
  std::function<std::vector<Unit>()> units = nullptr;  // null if it can only be compiled whole
  bool has_teams = false;                              // whether a GPU is to give each chain a block
  int chains = 1 << 24;                                // at the start; few leave a CPU threads to spare
  bool is_joint = false;                               // whether a GPU's entry point takes an array of launches
};

/// What a GPU says of itself. A CPU has zeros.
struct Card {
  int multiprocessors = 0;
  int cost_of_doubles = 0;  // against floats: 2 in a data centre's card, and 32 or 64 in others
  std::array<std::uint32_t, 4> uuid = {};
};

using Reduction = std::variant<kernels::ReduceMoments, kernels::ReduceWeighted, kernels::SumRows, kernels::PickValues,
                               kernels::CopyChains>;

/// Every function throws MachineError if the machine fails.
class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual Backend backend() const = 0;
  /// For people: "NVIDIA H100 (sm_90)", "2 threads with AVX-512".
  [[nodiscard]] virtual std::string description() const = 0;
  [[nodiscard]] virtual int tile_width() const = 0;
  [[nodiscard]] virtual Card card() const { return {}; }
  [[nodiscard]] virtual std::size_t free_bytes() const = 0;

  /// Must precede its use by any thread but the one that opened it.
  virtual void bind_thread() const {}

  /// Filled with zeros, and aligned for the widest pack.
  [[nodiscard]] virtual Memory allocate(std::size_t bytes) = 0;
  virtual void copy_in(void* to_device, const void* from_host, std::size_t bytes) = 0;
  virtual void copy_out(void* to_host, const void* from_device, std::size_t bytes) = 0;

  /// Compiled code comes from the cache if it can.
  [[nodiscard]] virtual Kernel load(const Program& program) = 0;
  /// Unless the device knows better, the launches run in turn. The device must outlive it.
  [[nodiscard]] virtual JointKernel load_joint(const Program& program);
  /// The same for a program that was compiled with the user's code, and must outlive the result.
  [[nodiscard]] virtual Kernel adopt(const detail::Entry& entry) = 0;

  /// The results 0 .. count - 1 of a reduction, each as the doubles that it consists of.
  [[nodiscard]] virtual std::vector<double> map(const Reduction& reduction, std::size_t count) = 0;
  /// The values that would stand at `ranks`, which ascend, if `values` were sorted. It may reorder them. NaNs among
  /// them make the result meaningless, but are safe.
  [[nodiscard]] virtual std::vector<double> order_statistics(double* values, std::size_t count,
                                                             const std::vector<std::size_t>& ranks) = 0;
};

/// kScalar is the form that a GPU thread runs, compiled for the host. It is for tests.
enum class CpuTarget { kAvx512, kAvx2, kPortable, kScalar };

/// Those that this processor can run, fastest first.
[[nodiscard]] std::vector<CpuTarget> cpu_targets();
[[nodiscard]] std::string name_of(CpuTarget target);

/// With no `threads`, it uses every core that the process may.
[[nodiscard]] std::shared_ptr<Device> open_cpu(CpuTarget target, std::optional<int> threads, Messages messages,
                                               Execution execution = Execution::kAuto);

/// Throws MachineError saying what is missing: CUDA in this build, the driver, a GPU that can run a kernel or, if it
/// `compiles`, a toolkit that knows that GPU. Processes that share a machine take its GPUs in `turn`.
[[nodiscard]] std::shared_ptr<Device> open_cuda(Messages messages, std::optional<int> turn = std::nullopt,
                                                bool compiles = false);

/// The device that the options ask for. Backend::kAuto takes a GPU that is usable, and says through `on_message` which
/// it took and why. It can adopt `entry` if that is given, and otherwise load sources.
[[nodiscard]] std::shared_ptr<Device> open_device(const RunOptions& options, const detail::Entry* entry = nullptr,
                                                  std::optional<int> turn = std::nullopt);

}  // namespace manychain::backend
