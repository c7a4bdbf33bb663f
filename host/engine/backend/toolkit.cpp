#include "host/engine/backend/toolkit.hpp"

#include <fmt/core.h>

#include <vector>

#include "host/system/process.hpp"
#include "manychain/errors.hpp"

namespace manychain::backend {
namespace {

namespace fs = std::filesystem;

// conda has a link to each library in lib/, but the headers only here.
#if defined(__aarch64__)
constexpr const char* kTargetFolder = "targets/sbsa-linux";
#else
constexpr const char* kTargetFolder = "targets/x86_64-linux";
#endif

bool is_toolkit_file(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored);
}

std::vector<fs::path> toolkit_roots() {
  std::vector<fs::path> roots;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const std::optional<std::string> root = system::environment_variable(variable)) roots.emplace_back(*root);
  }
  roots.emplace_back(MANYCHAIN_CUDA_ROOT);
  if (const std::optional<std::string> root = system::environment_variable("CONDA_PREFIX")) roots.emplace_back(*root);
  roots.emplace_back("/usr/local/cuda");
  return roots;
}

}  // namespace

system::SharedLibrary open_toolkit_library(const std::string& stem, int major) {
  constexpr auto kKeepLoaded = system::SharedLibrary::Unload::kNever;
  const std::string name = fmt::format("lib{}.so.{}", stem, major);
  for (const fs::path& root : toolkit_roots()) {
    for (const fs::path& folder : {root / "lib64", root / "lib", root / kTargetFolder / "lib"}) {
      if (is_toolkit_file(folder / name)) return system::SharedLibrary(folder / name, kKeepLoaded);
    }
  }
  try {
    return system::SharedLibrary(name, kKeepLoaded);
  } catch (const MachineError&) {
    throw MachineError(fmt::format("{} was not found; install the CUDA {} Toolkit, or set CUDA_HOME", name, major));
  }
}

// A distribution's packages put them in /usr/include.
fs::path find_toolkit_headers(const fs::path& library) {
  std::vector<fs::path> roots = toolkit_roots();
  roots.insert(roots.begin(), library.parent_path().parent_path());
  roots.emplace_back("/usr");
  for (const fs::path& root : roots) {
    for (const fs::path& folder : {root / "include", root / kTargetFolder / "include"}) {
      if (is_toolkit_file(folder / kPhiloxHeader) && is_toolkit_file(folder / "nv/target")) return folder;
    }
  }
  throw MachineError(
      fmt::format("cuRAND's header {} was not found; install the CUDA Toolkit, or set CUDA_HOME", kPhiloxHeader));
}

}  // namespace manychain::backend
