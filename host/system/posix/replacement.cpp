#include "host/system/replacement.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "host/system/file.hpp"
#include "host/system/paths.hpp"
#include "host/system/posix/extensions.hpp"

namespace manychain::system {

namespace fs = std::filesystem;

struct Replacement::Permissions {
  struct stat status;
  std::string acl;

  /// Only root can give a file away, and only a member to its group. The rights of a group never pass to another.
  void pass_to(const fs::path& file) const {
    const bool keeps_group = chown(file.c_str(), status.st_uid, status.st_gid) == 0 ||
                             chown(file.c_str(), static_cast<uid_t>(-1), status.st_gid) == 0;
    const bool keeps_acl = write_acl(file, acl);
    const mode_t mode = status.st_mode & (S_IRWXU | (keeps_group && keeps_acl ? S_IRWXG : 0) | S_IRWXO);
    struct stat now {};
    // A file system with one mode for all refuses a change that it does not need.
    if (stat(file.c_str(), &now) == 0 && now.st_mode == status.st_mode && (now.st_mode & ~S_IFMT) == mode) return;
    if (chmod(file.c_str(), mode) != 0) fail_with(errno);
  }
};

std::optional<std::string> why_not_replaceable(const fs::path& file) {
  if (!fs::exists(file)) return std::nullopt;
  if (!fs::is_regular_file(file)) return "it is not a regular file";
  if (access(file.c_str(), W_OK) != 0) return "it is read-only";
  if (is_mounted_file(target_of(file)))
    return "it is mounted by itself, and so cannot be replaced; mount its folder instead";
  return std::nullopt;
}

Replacement::Replacement(fs::path target, const std::string& prefix)
    : target_(std::move(target)), folder_(target_.parent_path(), prefix) {
  if (struct stat status{}; stat(target_.c_str(), &status) == 0)
    old_ = std::make_shared<const Permissions>(Permissions{status, read_acl(target_)});
}

void Replacement::prepare() const {
  if (access(staged().c_str(), F_OK) != 0) fail_with(errno);
  File::open(staged()).sync();
  if (old_) old_->pass_to(staged());
}

void Replacement::commit() const {
  if (std::rename(staged().c_str(), target_.c_str()) != 0) fail_with(errno);
}

}  // namespace manychain::system
