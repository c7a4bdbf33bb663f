// Open files. Failures are thrown as MachineError with the bare cause, for the caller to say which file it was.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace manychain::system {

/// Like fopen with "rb": null and `errno` on failure. It takes pipes too.
[[nodiscard]] std::FILE* open_to_read(const std::filesystem::path& file);

/// A file that is read anywhere and written at its end, with no buffer. Threads may read while one writes.
class File {
 public:
  /// Creates it if need be.
  [[nodiscard]] static File open(const std::filesystem::path& file);
  /// A new one that goes when it is closed, however the process ends.
  [[nodiscard]] static File temporary_in(const std::filesystem::path& folder);

  File(File&& other) noexcept : handle_(std::exchange(other.handle_, kClosed)) {}
  File& operator=(File&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~File();

  /// False if another process has locked it and not closed it. It is true on a file system that has no locks.
  [[nodiscard]] bool try_lock() const;

  /// Fewer bytes if the file ends or fails.
  [[nodiscard]] std::string read(std::uint64_t offset, std::size_t count) const;
  /// Its first bytes, which must be there, to read.
  [[nodiscard]] std::shared_ptr<const void> map(std::size_t bytes) const;

  void append(std::string_view bytes) const;
  void truncate(std::uint64_t bytes) const;
  /// Takes room on the disk for an empty file to grow to that size.
  void reserve(std::uint64_t bytes) const;
  /// Returns when the disk has the contents.
  void sync() const;

 private:
  static constexpr std::intptr_t kClosed = -1;

  explicit File(std::intptr_t handle) : handle_(handle) {}

  std::intptr_t handle_;
};

}  // namespace manychain::system
