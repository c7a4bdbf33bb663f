// From generated source to code in this process, by way of the system's C++ compiler.
#pragma once

#include <string>

#include "host/backend/device.hpp"
#include "host/backend/shared_library.hpp"

namespace manychain::backend {

/// $MANYCHAIN_CXX, or else the first of c++, g++ and clang++ on PATH. Throws MachineError if there is none.
[[nodiscard]] std::filesystem::path find_compiler();

[[nodiscard]] SharedLibrary load_for_cpu(const std::string& source, CpuTarget target, const Messages& messages);

}  // namespace manychain::backend
