#include "host/system/posix/extensions.hpp"
#include "host/system/shared_library.hpp"

namespace manychain::system {

/// The loader does not look where Homebrew and MacPorts install.
std::vector<std::string> library_files(const std::string& stem, const std::vector<int>& versions) {
  std::vector<std::string> files;
  for (const char* folder : {"@rpath/", "/opt/homebrew/lib/", "/usr/local/lib/", "/opt/local/lib/"}) {
    const std::string start = folder + ("lib" + stem);
    for (const int version : versions) files.push_back(start + "." + std::to_string(version) + ".dylib");
    files.push_back(start + ".dylib");
  }
  return files;
}

std::filesystem::path loaded_file(void* /*handle*/, const std::filesystem::path& name) { return name; }

}  // namespace manychain::system
