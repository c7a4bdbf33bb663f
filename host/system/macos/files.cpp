#include <fcntl.h>
#include <sys/acl.h>
#include <sys/types.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "host/system/paths.hpp"
#include "host/system/posix/extensions.hpp"

namespace manychain::system {
namespace {

namespace fs = std::filesystem;

using Acl = std::unique_ptr<std::remove_pointer_t<acl_t>, int (*)(void*)>;

}  // namespace

/// Only the case of ASCII letters is folded.
std::string comparable_name(const fs::path& real) {
  std::string name = real;
  if (pathconf(real.parent_path().c_str(), _PC_CASE_SENSITIVE) == 1) return name;
  std::ranges::transform(name, name.begin(),
                         [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; });
  return name;
}

std::string read_acl(const fs::path& file) {
  const Acl acl(acl_get_file(file.c_str(), ACL_TYPE_EXTENDED), acl_free);
  std::string bytes(acl ? std::max<ssize_t>(0, acl_size(acl.get())) : 0, '\0');
  return acl && acl_copy_ext(bytes.data(), acl.get(), std::ssize(bytes)) > 0 ? bytes : "";
}

bool write_acl(const fs::path& file, const std::string& acl) {
  const Acl entries(acl.empty() ? acl_init(0) : acl_copy_int(acl.data()), acl_free);
  return (entries && acl_set_file(file.c_str(), ACL_TYPE_EXTENDED, entries.get()) == 0) || acl.empty();
}

bool is_mounted_file(const fs::path& /*real*/) { return false; }

/// fsync leaves the data in the drive's cache, but is all that some file systems have.
int sync_to_disk(int descriptor) { return fcntl(descriptor, F_FULLFSYNC) != -1 || fsync(descriptor) == 0 ? 0 : errno; }

int preallocate(int descriptor, std::uint64_t bytes) {
  fstore_t request{F_ALLOCATEALL, F_PEOFPOSMODE, 0, static_cast<off_t>(bytes), 0};
  return fcntl(descriptor, F_PREALLOCATE, &request) == -1 && errno == ENOSPC ? ENOSPC : 0;
}

fs::path caches_in(const fs::path& home) { return home / "Library/Caches"; }

/// Without the developer tools, the compilers in /usr/bin only open a dialog that offers them.
bool is_placeholder(const fs::path& program) {
  if (program.parent_path() != "/usr/bin" || !program.native().ends_with("++")) return false;
  const auto tools = {"/var/db/xcode_select_link", "/Library/Developer/CommandLineTools/usr/bin/clang++",
                      "/Applications/Xcode.app"};
  return std::ranges::none_of(tools, [](const char* file) { return access(file, F_OK) == 0; });
}

}  // namespace manychain::system
