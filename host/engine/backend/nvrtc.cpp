#include "host/engine/backend/nvrtc.hpp"

#include <cuda_runtime_api.h>
#include <fmt/core.h>
#include <nvrtc.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "host/engine/backend/embedded_headers.hpp"
#include "host/engine/backend/files.hpp"
#include "host/engine/backend/machine.hpp"
#include "host/engine/backend/shared_library.hpp"
#include "manychain/errors.hpp"

// The function of that name in a library, with the type that nvrtc.h declares.
#define MC_NVRTC(library, name) (library).function<decltype(name)>(#name)

namespace manychain::backend {
namespace {

namespace fs = std::filesystem;

constexpr int kCudaMajor = CUDART_VERSION / 1000;
constexpr const char* kPhiloxHeader = "curand_philox4x32_x.h";
constexpr auto kKeepLoaded = SharedLibrary::Unload::kNever;  // it is large, and slow to start

bool is_file(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored);
}

std::vector<fs::path> toolkit_roots() {
  std::vector<fs::path> roots;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const std::optional<std::string> root = environment_variable(variable)) roots.emplace_back(*root);
  }
  roots.insert(roots.end(), {MANYCHAIN_CUDA_ROOT, "/usr/local/cuda"});
  return roots;
}

SharedLibrary open_library() {
  const std::string name = fmt::format("libnvrtc.so.{}", kCudaMajor);
  for (const fs::path& root : toolkit_roots()) {
    for (const char* folder : {"lib64", "lib"}) {
      if (is_file(root / folder / name)) return SharedLibrary(root / folder / name, kKeepLoaded);
    }
  }
  try {
    return SharedLibrary(name, kKeepLoaded);
  } catch (const MachineError&) {
    throw MachineError(
        fmt::format("NVRTC ({}) was not found; install the CUDA {} Toolkit, or set CUDA_HOME", name, kCudaMajor));
  }
}

// Its own toolkit's headers are preferred. A distribution's packages put them in /usr/include.
fs::path find_include_folder(const SharedLibrary& library) {
  std::vector<fs::path> roots = toolkit_roots();
  roots.insert(roots.begin(), library.file().parent_path().parent_path());
  roots.emplace_back("/usr");
  for (const fs::path& root : roots) {
    if (is_file(root / "include" / kPhiloxHeader) && is_file(root / "include/nv/target")) return root / "include";
  }
  throw MachineError(fmt::format("cuRAND's header {} was not found; install the CUDA {} Toolkit, or set CUDA_HOME",
                                 kPhiloxHeader, kCudaMajor));
}

class Nvrtc {
 public:
  Nvrtc() : library_(open_library()), include_folder_(find_include_folder(library_)) {
    check(MC_NVRTC(library_, nvrtcVersion)(&major_, &minor_));
    // NVRTC asks for this library by its bare name, which finds it off the loader's path only if it is loaded already.
    const fs::path builtins =
        library_.file().replace_filename(fmt::format("libnvrtc-builtins.so.{}.{}", major_, minor_));
    if (is_file(builtins)) builtins_.emplace(builtins, kKeepLoaded);
  }

  [[nodiscard]] std::string toolchain(int architecture) const {
    std::string text = fingerprint(library_.file()) + " " + fingerprint(include_folder_ / kPhiloxHeader);
    for (const std::string& option : options_for(target_for(architecture), false)) text += " " + option;
    return text;
  }

  [[nodiscard]] GpuCode compile(const std::string& source, int architecture, bool with_report) const {
    const std::string target = target_for(architecture);
    const std::vector<std::string> options = options_for(target, with_report);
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

 private:
  using Program = std::shared_ptr<std::remove_pointer_t<nvrtcProgram>>;

  void check(nvrtcResult result, const std::string& log = "") const {
    if (result == NVRTC_SUCCESS) return;
    throw MachineError(fmt::format("NVRTC failed with {}{}{}", MC_NVRTC(library_, nvrtcGetErrorString)(result),
                                   log.empty() ? "" : "\n", log));
  }

  // A cubin also runs on later minor versions of its architecture. Beyond those, the driver must compile PTX.
  [[nodiscard]] std::string target_for(int architecture) const {
    int count = 0;
    check(MC_NVRTC(library_, nvrtcGetNumSupportedArchs)(&count));
    std::vector<int> known(count);
    check(MC_NVRTC(library_, nvrtcGetSupportedArchs)(known.data()));
    std::erase_if(known, [&](int candidate) { return candidate > architecture; });
    if (known.empty()) throw MachineError(fmt::format("the GPU (sm_{}) is too old for CUDA {}", architecture, major_));
    const int nearest = std::ranges::max(known);
    return fmt::format("{}_{}", nearest / 10 == architecture / 10 ? "sm" : "compute", nearest);
  }

  [[nodiscard]] std::vector<std::string> options_for(const std::string& target, bool with_report) const {
    std::vector<std::string> options{"-std=c++20", "-arch=" + target, "-I" + include_folder_.string()};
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

  SharedLibrary library_;
  std::optional<SharedLibrary> builtins_;
  fs::path include_folder_;
  int major_ = 0;
  int minor_ = 0;
};

}  // namespace

std::optional<std::string> why_no_nvrtc() {
  try {
    const Nvrtc opened;
    return std::nullopt;
  } catch (const MachineError& error) {
    return error.what();
  }
}

GpuCode compile_for_gpu(const std::string& source, int architecture, bool with_report) {
  return Nvrtc().compile(source, architecture, with_report);
}

std::string gpu_toolchain(int architecture) { return Nvrtc().toolchain(architecture); }

}  // namespace manychain::backend
