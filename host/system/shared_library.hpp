#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace manychain::system {

/// What keeps this build from loading any library or compiled model, if anything.
[[nodiscard]] std::optional<std::string> why_no_libraries();

/// The files to try for a library such as "netcdf", in any of those major versions or in none.
[[nodiscard]] std::vector<std::string> library_files(const std::string& stem, const std::vector<int>& versions);

/// A library opened at run time. It stays loaded while any copy lives. Failures are thrown as MachineError.
class SharedLibrary {
 public:
  enum class Unload { kWhenUnused, kNever };

  /// A bare file name is left to the loader's search.
  explicit SharedLibrary(const std::filesystem::path& file, Unload unload = Unload::kWhenUnused);

  /// On Linux, where the loader found it.
  [[nodiscard]] std::filesystem::path file() const { return file_; }

  template <class Function>
  [[nodiscard]] Function* function(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

 private:
  [[nodiscard]] void* symbol(const char* name) const;

  std::shared_ptr<void> handle_;
  std::filesystem::path file_;
};

}  // namespace manychain::system
