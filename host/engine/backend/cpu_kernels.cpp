#include "host/engine/backend/cpu_kernels.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>

#include "host/engine/backend/cpu_compiler.hpp"
#include "host/engine/backend/cpu_target.hpp"
#include "host/engine/interpret/interpreter.hpp"
#include "manychain/errors.hpp"

namespace manychain::backend {
namespace {

/// Calls `advance(launch, part)` for each part of the chains, with helpers if there are threads to spare.
template <class Advance>
void run_parts(const Cpu& cpu, const kernels::Launch& launch, int parts, const Advance& advance) {
  cpu.threads->run(parts, [&](std::size_t part) {
    const auto own = [&](const kernels::Launch& helped) { advance(helped, static_cast<int>(part)); };
    cpu.spare ? cpu.spare->lend(cpu.threads->size() / parts, launch, own) : own(launch);
  });
}

Kernel compiled(const Cpu& cpu, const system::SharedLibrary& library) {
  auto* const advance = library.function<void(const kernels::Launch*, int)>("manychain_advance");
  return over_tiles(cpu, [library, advance](const kernels::Launch& launch, int chain) { advance(&launch, chain); });
}

Kernel interpreted(const Cpu& cpu, const interpret::Bytecode& bytecode) {
  const auto interpreter = std::make_shared<interpret::Interpreter>(bytecode, traits_of(cpu.target).lanes);
  return [interpreter, cpu](const kernels::Launch& launch) {
    const int batches = interpreter->batches_for(launch, cpu.threads->size());
    run_parts(cpu, launch, batches,
              [&](const kernels::Launch& helped, int batch) { interpreter->advance(helped, batch, batches); });
  };
}

}  // namespace

/// The compiled form of one source. Threads may use it at once. Whatever goes wrong while it is awaited costs speed
/// alone.
class CompiledCode {
 public:
  /// It is at hand at once.
  CompiledCode(const Cpu& cpu, const system::SharedLibrary& library)
      : kernel_(compiled(cpu, library)), is_ready_(true) {}

  CompiledCode(const Cpu& cpu, const Program& program) : cpu_(cpu), instructions_(program.bytecode.size()) {
    switch_to([&] { return compilation_.emplace(program.source, cpu.target, nullptr).from_cache(); });
  }

  /// Null until it is at hand.
  [[nodiscard]] const Kernel* kernel() const { return is_ready_ ? &kernel_ : nullptr; }

  void note_interpreted(const kernels::Launch& launch, double seconds) {
    const std::scoped_lock lock(mutex_);
    if (!compilation_) return;
    seconds_ += seconds;
    sweeps_ += launch.sweeps;
    is_compiling_ = is_compiling_ || repays_compiling(instructions_, cpu_.threads->size(), seconds_,
                                                      launch.sweeps_ahead * seconds_ / sweeps_);
    if (is_compiling_)
      switch_to([&] { return compilation_ ? compilation_->poll(/*bug_report=*/false) : std::nullopt; });
  }

 private:
  template <class Find>
  void switch_to(const Find& find) {
    try {
      const std::optional<system::SharedLibrary> library = find();
      if (!library) return;
      kernel_ = compiled(cpu_, *library);
      is_ready_ = true;
      compilation_.reset();
    } catch (const MachineError&) {
      compilation_.reset();
    }
  }

  Cpu cpu_ = {};
  std::size_t instructions_ = 0;
  Kernel kernel_;
  std::atomic<bool> is_ready_ = false;
  std::mutex mutex_;                        // for all that follows
  std::optional<Compilation> compilation_;  // until it has succeeded or failed
  bool is_compiling_ = false;
  double seconds_ = 0;
  double sweeps_ = 0;
};

Kernel over_tiles(const Cpu& cpu, std::function<void(const kernels::Launch&, int)> advance) {
  const int lanes = traits_of(cpu.target).lanes;
  return [advance = std::move(advance), cpu, lanes](const kernels::Launch& launch) {
    const int width = kernels::tile_width(lanes);
    run_parts(cpu, launch, (launch.chains + width - 1) / width, [&](const kernels::Launch& helped, int tile) {
      const int end = std::min(launch.chains, (tile + 1) * width);
      for (int chain = tile * width; chain < end; chain += lanes) advance(helped, chain);
    });
  };
}

Kernel load_on_cpu(Cpu cpu, Program program, Execution execution, const Messages& messages, CodeInUse& in_use) {
  // Code that can share its rows takes longer to compile.
  const int lanes = traits_of(cpu.target).lanes;
  const bool is_large = std::ranges::count(program.bytecode, static_cast<short>(interpret::Opcode::kChunks),
                                           &interpret::Instruction::opcode) > 0;
  if (is_large && lanes > 1 && cpu.threads->size() >= 2 * ((program.chains + lanes - 1) / lanes)) {
    cpu.spare = std::make_shared<SpareThreads>();
    program.source.insert(0, "#define MC_SHARES_ROWS\n");
  }
  if (cpu.target == CpuTarget::kScalar && execution == Execution::kInterpret)
    throw InputError("error: MANYCHAIN_CPU_TARGET is `scalar`, which can only be compiled");
  const bool must_compile =
      execution == Execution::kCompile || cpu.target == CpuTarget::kScalar || program.bytecode.empty();
  if (execution == Execution::kInterpret && !must_compile) return interpreted(cpu, program.bytecode);

  // Bytecode has the sizes of its tables in it, so only compiled code serves other data too.
  std::erase_if(in_use, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<CompiledCode>& known = in_use[program.source];
  std::shared_ptr<CompiledCode> code = known.lock();
  if (!code || (must_compile && code->kernel() == nullptr)) {
    known = code = must_compile
                       ? std::make_shared<CompiledCode>(cpu, load_for_cpu(program.source, cpu.target, messages))
                       : std::make_shared<CompiledCode>(cpu, program);
  }
  Kernel meanwhile = code->kernel() == nullptr ? interpreted(cpu, program.bytecode) : nullptr;
  return [code, meanwhile = std::move(meanwhile)](const kernels::Launch& launch) {
    if (const Kernel* kernel = code->kernel()) return (*kernel)(launch);
    const auto start = std::chrono::steady_clock::now();
    meanwhile(launch);
    code->note_interpreted(launch, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  };
}

/// A run that has lasted long is likely to last twice that again. The compiler takes one thread's share of the
/// processor, and nothing is gained until it is done.
bool repays_compiling(std::size_t instructions, int threads, double seconds_so_far, double seconds_ahead) {
  constexpr double kSavedShare = 0.4;
  const double compiling = 0.7 + 0.001 * static_cast<double>(instructions);
  return kSavedShare * (std::max(2 * seconds_so_far, seconds_ahead) - compiling) > compiling / threads;
}

}  // namespace manychain::backend
