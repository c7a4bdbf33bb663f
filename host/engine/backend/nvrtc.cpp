#include "host/engine/backend/nvrtc.hpp"

#include <cuda_runtime_api.h>
#include <fmt/core.h>
#include <nvrtc.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "host/engine/backend/digest.hpp"
#include "host/engine/backend/embedded_headers.hpp"
#include "host/engine/backend/files.hpp"
#include "host/engine/backend/toolkit.hpp"
#include "manychain/errors.hpp"

// The function of that name in a library, with the type that nvrtc.h declares.
#define MC_NVRTC(library, name) (library).function<decltype(name)>(#name)

namespace manychain::backend {
namespace {

namespace fs = std::filesystem;

constexpr int kCudaMajor = CUDART_VERSION / 1000;

/// A cubin also runs on later minor versions of its architecture.
bool cubin_runs_on(int compiled_for, int later) { return compiled_for / 10 == later / 10; }

class Nvrtc {
 public:
  Nvrtc()
      : library_(open_toolkit_library("nvrtc", kCudaMajor)), include_folder_(find_toolkit_headers(library_.file())) {
    check(MC_NVRTC(library_, nvrtcVersion)(&major_, &minor_));
    // NVRTC asks for this library by its bare name, which finds it off the loader's path only if it is loaded already.
    const fs::path builtins =
        library_.file().replace_filename(fmt::format("libnvrtc-builtins.so.{}.{}", major_, minor_));
    if (std::error_code absent; fs::exists(builtins, absent))
      builtins_.emplace(builtins, system::SharedLibrary::Unload::kNever);
  }

  [[nodiscard]] std::string toolchain(int architecture, Linkage linkage) const {
    // It names no path or time, so that a cache serves every machine that has the same toolkit.
    std::error_code unknown;
    std::string text = fmt::format("NVRTC {}.{} {} {}", major_, minor_, fs::file_size(library_.file(), unknown),
                                   digest(read_file(include_folder_ / kPhiloxHeader).value_or("")));
    for (const std::string& option : options_for(target_for(architecture), false, linkage)) text += " " + option;
    return text;
  }

  [[nodiscard]] GpuCode compile(const std::string& source, int architecture, bool with_report, Linkage linkage) const {
    const std::string target = target_for(architecture);
    std::vector<std::string> options = options_for(target, with_report, linkage);
    options.push_back("-I" + include_folder_.string());
    std::vector<const char*> words(options.size());
    std::ranges::transform(options, words.begin(), [](const std::string& option) { return option.c_str(); });

    const Program program = create_program(source);
    const nvrtcResult result =
        MC_NVRTC(library_, nvrtcCompileProgram)(program.get(), static_cast<int>(words.size()), words.data());
    std::string log =
        fetch(program, MC_NVRTC(library_, nvrtcGetProgramLogSize), MC_NVRTC(library_, nvrtcGetProgramLog));
    std::erase(log, '\0');
    if (result == NVRTC_ERROR_COMPILATION) {
      throw MachineError(fmt::format("NVRTC could not compile the generated code. This is a bug in manychain. {}",
                                     report_failed_source(source, log)));
    }
    check(result, log);
    // PTX keeps its final NUL, which the loader needs.
    return {target.starts_with("sm_")
                ? fetch(program, MC_NVRTC(library_, nvrtcGetCUBINSize), MC_NVRTC(library_, nvrtcGetCUBIN))
                : fetch(program, MC_NVRTC(library_, nvrtcGetPTXSize), MC_NVRTC(library_, nvrtcGetPTX)),
            log};
  }

  [[nodiscard]] int nearest_known(int architecture) const {
    int count = 0;
    check(MC_NVRTC(library_, nvrtcGetNumSupportedArchs)(&count));
    std::vector<int> known(count);
    check(MC_NVRTC(library_, nvrtcGetSupportedArchs)(known.data()));
    constexpr int kOldest = 60;  // that adds doubles atomically
    std::erase_if(known, [&](int candidate) { return candidate > architecture || candidate < kOldest; });
    if (known.empty())
      throw MachineError(fmt::format("the GPU (sm_{}) is too old for manychain with CUDA {}", architecture, major_));
    return std::ranges::max(known);
  }

 private:
  using Program = std::shared_ptr<std::remove_pointer_t<nvrtcProgram>>;

  void check(nvrtcResult result, const std::string& log = "") const {
    if (result == NVRTC_SUCCESS) return;
    throw MachineError(fmt::format("NVRTC failed with {}{}{}", MC_NVRTC(library_, nvrtcGetErrorString)(result),
                                   log.empty() ? "" : "\n", log));
  }

  [[nodiscard]] std::string target_for(int architecture) const {
    const int nearest = nearest_known(architecture);
    return fmt::format("{}_{}", cubin_runs_on(nearest, architecture) ? "sm" : "compute", nearest);
  }

  // Only multiply_add fuses, so that the bits do not depend on what is inlined where.
  [[nodiscard]] std::vector<std::string> options_for(const std::string& target, bool with_report,
                                                     Linkage linkage) const {
    std::vector<std::string> options{"-std=c++20", "-fmad=false", "-arch=" + target};
    if (linkage != Linkage::kWhole) options.emplace_back("-rdc=true");
    if (linkage == Linkage::kLeanUnit) options.emplace_back("-maxrregcount=128");
    if (with_report) options.emplace_back("--ptxas-options=-v");
    // From 12.9 on NVRTC has a cache of its own, and a hit there prints no report.
    if (with_report && std::pair(major_, minor_) >= std::pair(12, 9)) options.emplace_back("-no-cache");
    return options;
  }

  [[nodiscard]] Program create_program(const std::string& source) const {
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const EmbeddedHeader& header : embedded_headers()) {
      names.push_back(header.name);
      texts.push_back(header.text);
    }
    auto* const destroy = MC_NVRTC(library_, nvrtcDestroyProgram);
    nvrtcProgram program = nullptr;
    check(MC_NVRTC(library_, nvrtcCreateProgram)(&program, source.c_str(), "model.cu", static_cast<int>(names.size()),
                                                 texts.data(), names.data()));
    return {program, [destroy](nvrtcProgram finished) { destroy(&finished); }};
  }

  [[nodiscard]] std::string fetch(const Program& program, decltype(nvrtcGetPTXSize)* get_size,
                                  decltype(nvrtcGetPTX)* get_bytes) const {
    std::size_t size = 0;
    check(get_size(program.get(), &size));
    std::string bytes(size, '\0');
    check(get_bytes(program.get(), bytes.data()));
    return bytes;
  }

  system::SharedLibrary library_;
  std::optional<system::SharedLibrary> builtins_;
  fs::path include_folder_;
  int major_ = 0;
  int minor_ = 0;
};

}  // namespace

std::optional<std::string> why_no_nvrtc(std::optional<int> architecture) {
  try {
    const Nvrtc opened;
    if (architecture) static_cast<void>(opened.nearest_known(*architecture));
    require_linker();
    return std::nullopt;
  } catch (const MachineError& error) {
    return error.what();
  }
}

GpuCode compile_for_gpu(const std::string& source, int architecture, bool with_report, Linkage linkage) {
  return Nvrtc().compile(source, architecture, with_report, linkage);
}

std::optional<int> cubin_architecture(int architecture) {
  const int nearest = Nvrtc().nearest_known(architecture);
  return cubin_runs_on(nearest, architecture) ? std::optional(nearest) : std::nullopt;
}

std::string gpu_toolchain(int architecture, Linkage linkage) { return Nvrtc().toolchain(architecture, linkage); }

}  // namespace manychain::backend
