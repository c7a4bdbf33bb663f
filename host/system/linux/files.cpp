#include <fcntl.h>
#include <mntent.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <memory>

#include "host/system/paths.hpp"
#include "host/system/posix/extensions.hpp"

namespace manychain::system {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAcl = "system.posix_acl_access";

}  // namespace

std::string comparable_name(const fs::path& real) { return real; }

std::string read_acl(const fs::path& file) {
  std::string acl(std::max<ssize_t>(0, getxattr(file.c_str(), kAcl, nullptr, 0)), '\0');
  acl.resize(std::max<ssize_t>(0, getxattr(file.c_str(), kAcl, acl.data(), acl.size())));
  return acl;
}

bool write_acl(const fs::path& file, const std::string& acl) {
  removexattr(file.c_str(), kAcl);
  return acl.empty() || setxattr(file.c_str(), kAcl, acl.data(), acl.size(), 0) == 0;
}

bool is_mounted_file(const fs::path& real) {
  const std::unique_ptr<FILE, int (*)(FILE*)> mounts(setmntent("/proc/self/mounts", "re"), endmntent);
  std::array<char, 2 * PATH_MAX> line{};
  for (mntent mount{}; mounts && getmntent_r(mounts.get(), &mount, line.data(), line.size()) != nullptr;) {
    if (real == mount.mnt_dir) return true;
  }
  return false;
}

int sync_to_disk(int descriptor) { return fsync(descriptor) == 0 ? 0 : errno; }

/// Where the file system cannot, glibc writes to each block, which it refuses to do in a file that is appended to.
int preallocate(int descriptor, std::uint64_t bytes) {
  const int flags = fcntl(descriptor, F_GETFL);
  fcntl(descriptor, F_SETFL, flags & ~O_APPEND);
  const int error = posix_fallocate(descriptor, 0, static_cast<off_t>(bytes));
  fcntl(descriptor, F_SETFL, flags);
  return error;
}

fs::path caches_in(const fs::path& home) { return home / ".cache"; }

bool is_placeholder(const fs::path& /*program*/) { return false; }

}  // namespace manychain::system
