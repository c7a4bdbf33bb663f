#include "host/system/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "host/system/folders.hpp"
#include "host/system/posix/extensions.hpp"

namespace manychain::system {

std::FILE* open_to_read(const std::filesystem::path& file) { return std::fopen(file.c_str(), "rb"); }

File File::open(const std::filesystem::path& file) {
  const int descriptor = ::open(file.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (descriptor < 0) fail_with(errno);
  return File(descriptor);
}

/// NFS keeps a name for an unlinked file until it is closed, so a folder of its own could not be removed.
File File::temporary_in(const std::filesystem::path& folder) {
  std::string name = folder / (std::string(".") + kTemporaryPrefix + "XXXXXX");
  const int descriptor = mkostemp(name.data(), O_APPEND | O_CLOEXEC);
  if (descriptor < 0) fail_with(errno);
  unlink(name.c_str());
  return File(descriptor);
}

File::~File() {
  if (handle_ != kClosed) close(static_cast<int>(handle_));
}

bool File::try_lock() const { return flock(static_cast<int>(handle_), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

std::string File::read(std::uint64_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  const ssize_t got = pread(static_cast<int>(handle_), bytes.data(), count, static_cast<off_t>(offset));
  bytes.resize(got < 0 ? 0 : got);
  return bytes;
}

std::shared_ptr<const void> File::map(std::size_t bytes) const {
  void* const start = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, static_cast<int>(handle_), 0);
  if (start == MAP_FAILED) fail_with(errno);
  return {start, [bytes](void* mapped) { munmap(mapped, bytes); }};
}

void File::append(std::string_view bytes) const {
  constexpr std::size_t kMostAtOnce = 1 << 30;  // macOS refuses what an int cannot count
  while (!bytes.empty()) {
    const ssize_t written = write(static_cast<int>(handle_), bytes.data(), std::min(bytes.size(), kMostAtOnce));
    if (written < 0 && errno != EINTR) fail_with(errno);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void File::truncate(std::uint64_t bytes) const {
  if (ftruncate(static_cast<int>(handle_), static_cast<off_t>(bytes)) != 0) fail_with(errno);
}

void File::reserve(std::uint64_t bytes) const {
  if (const int error = preallocate(static_cast<int>(handle_), bytes); error != 0) fail_with(error);
}

void File::sync() const {
  if (const int error = sync_to_disk(static_cast<int>(handle_)); error != 0) fail_with(error);
}

}  // namespace manychain::system
