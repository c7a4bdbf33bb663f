#pragma once

#include <filesystem>
#include <memory>

namespace manychain::backend {

/// A library opened at run time. It stays loaded while any copy lives. Failures are thrown as MachineError.
class SharedLibrary {
 public:
  enum class Unload { kWhenUnused, kNever };

  /// A bare file name is left to the loader's search.
  explicit SharedLibrary(const std::filesystem::path& file, Unload unload = Unload::kWhenUnused);

  /// Where the loader found it.
  [[nodiscard]] std::filesystem::path file() const;

  template <class Function>
  [[nodiscard]] Function* function(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

 private:
  [[nodiscard]] void* symbol(const char* name) const;

  std::shared_ptr<void> handle_;
};

}  // namespace manychain::backend
