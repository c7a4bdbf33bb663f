#include <dlfcn.h>
#include <link.h>

#include "host/system/posix/extensions.hpp"
#include "host/system/shared_library.hpp"

namespace manychain::system {

std::vector<std::string> library_files(const std::string& stem, const std::vector<int>& versions) {
  std::vector<std::string> files(versions.size() + 1, "lib" + stem + ".so");
  for (std::size_t i = 0; i < versions.size(); ++i) files[i] += "." + std::to_string(versions[i]);
  return files;
}

std::filesystem::path loaded_file(void* handle, const std::filesystem::path& name) {
  link_map* loaded = nullptr;
  return dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) == 0 ? loaded->l_name : name;
}

}  // namespace manychain::system
