#include "host/system/shared_library.hpp"

#include <dlfcn.h>

#include "host/system/posix/extensions.hpp"

namespace manychain::system {

std::optional<std::string> why_no_libraries() { return std::nullopt; }

SharedLibrary::SharedLibrary(const std::filesystem::path& file, Unload unload) {
  void* handle = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL | (unload == Unload::kNever ? RTLD_NODELETE : 0));
  if (handle == nullptr) throw MachineError(std::string("cannot load ") + dlerror());
  handle_.reset(handle, dlclose);
  file_ = loaded_file(handle, file);
}

void* SharedLibrary::symbol(const char* name) const {
  void* address = dlsym(handle_.get(), name);
  if (address == nullptr) throw MachineError(file_.string() + " has no function " + name);
  return address;
}

}  // namespace manychain::system
