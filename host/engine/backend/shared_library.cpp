#include "host/engine/backend/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include "manychain/errors.hpp"

namespace manychain::backend {

SharedLibrary::SharedLibrary(const std::filesystem::path& file, Unload unload) {
  void* handle = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL | (unload == Unload::kNever ? RTLD_NODELETE : 0));
  if (handle == nullptr) throw MachineError(fmt::format("cannot load {}", dlerror()));
  handle_.reset(handle, dlclose);
}

std::filesystem::path SharedLibrary::file() const {
  link_map* loaded = nullptr;
  if (dlinfo(handle_.get(), RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0) throw MachineError(dlerror());
  return loaded->l_name;
}

void* SharedLibrary::symbol(const char* name) const {
  void* address = dlsym(handle_.get(), name);
  if (address == nullptr) throw MachineError(fmt::format("{} has no function {}", file().string(), name));
  return address;
}

}  // namespace manychain::backend
