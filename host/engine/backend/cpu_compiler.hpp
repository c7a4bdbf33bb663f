// From generated source to code in this process, by way of the system's C++ compiler.
#pragma once

#include <optional>
#include <string>

#include "host/engine/backend/cache.hpp"
#include "host/engine/backend/device.hpp"
#include "host/engine/backend/files.hpp"
#include "host/system/process.hpp"
#include "host/system/shared_library.hpp"

namespace manychain::backend {

/// $MANYCHAIN_CXX, or else the first of c++, g++ and clang++ on PATH. Throws MachineError if there is none.
[[nodiscard]] std::filesystem::path find_compiler();

/// One source on its way. Every function throws MachineError if the compiler is missing or fails.
class Compilation {
 public:
  Compilation(std::string source, CpuTarget target, const Messages& messages);

  [[nodiscard]] std::optional<system::SharedLibrary> from_cache() const;
  /// Starts the compiler if it has not started, and returns at once. The result comes only once. A source that fails
  /// is saved if there is to be a `bug_report`.
  [[nodiscard]] std::optional<system::SharedLibrary> poll(bool bug_report);

 private:
  void start();

  std::string source_;
  std::filesystem::path compiler_;
  std::string flags_;
  CacheEntry entry_;
  std::optional<system::TemporaryFolder> folder_;
  std::optional<system::Child> child_;
};

/// From the cache, or else it waits for the compiler.
[[nodiscard]] system::SharedLibrary load_for_cpu(const std::string& source, CpuTarget target, const Messages& messages);

}  // namespace manychain::backend
