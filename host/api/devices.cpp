#include <fmt/format.h>

#include "host/engine/backend/cache.hpp"
#include "host/engine/backend/cpu_compiler.hpp"
#include "host/engine/backend/nvrtc.hpp"
#include "host/io/output/draws.hpp"
#include "host/text/source.hpp"
#include "manychain/errors.hpp"
#include "manychain/tools.hpp"

namespace manychain {

std::string describe_devices() {
  std::string text;
  const auto line = [&](std::string_view label, const auto& describe) {
    try {
      text += fmt::format("{:10}{}\n", label, describe());
    } catch (const MachineError& missing) {
      const std::string_view cause = missing.what();
      text += fmt::format("{:10}missing: {}\n", label, cause.substr(0, cause.find('\n')));
    }
  };
  line("Build", [] {
    return fmt::format("manychain {}, {} CUDA", MANYCHAIN_VERSION, MANYCHAIN_BUILT_WITH_CUDA ? "with" : "without");
  });
  line("MPI", [] {
    return MANYCHAIN_BUILT_WITH_MPI ? "built, as manychain-mpi" : "missing: this build has no manychain-mpi";
  });
  line("GPU", [] { return backend::open_cuda(nullptr)->description(); });
  line("NVRTC", [] { return backend::why_no_nvrtc() ? "missing: " + backend::why_no_nvrtc().value_or("") : "found"; });
  line("CPU", [] { return backend::open_device({.backend = Backend::kCpu})->description(); });
  line("Compiler", [] { return backend::find_compiler().string(); });
  line("NetCDF", [] {
    if (const std::optional<std::string> cause = output::why_no_netcdf()) throw MachineError(*cause);
    return "found";
  });
  line("Cache", [] {
    return fmt::format("{}, with {}", backend::open_cache_folder().string(),
                       text::counted(backend::cache_entries().size(), "compiled model"));
  });
  return text;
}

int clear_kernel_cache() {
  int removed = 0;
  for (const std::filesystem::path& entry : backend::cache_entries()) {
    std::error_code error;
    removed += std::filesystem::remove(entry, error) ? 1 : 0;
    if (error) throw MachineError(fmt::format("cannot remove {}: {}", entry.string(), error.message()));
  }
  return removed;
}

}  // namespace manychain
