// Where the parts of a CUDA Toolkit lie. Failures are thrown as MachineError.
#pragma once

#include <filesystem>
#include <string>

#include "host/system/shared_library.hpp"

namespace manychain::backend {

constexpr const char* kPhiloxHeader = "curand_philox4x32_x.h";

/// `stem` is "nvrtc" for libnvrtc.so.13. It stays loaded, since it is large and slow to start.
[[nodiscard]] system::SharedLibrary open_toolkit_library(const std::string& stem, int major);

/// The folder with cuRAND's header. That of the `library`'s own toolkit is preferred.
[[nodiscard]] std::filesystem::path find_toolkit_headers(const std::filesystem::path& library);

}  // namespace manychain::backend
