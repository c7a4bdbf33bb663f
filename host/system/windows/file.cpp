#include "host/system/file.hpp"

#include <algorithm>
#include <cerrno>

#include "host/system/folders.hpp"
#include "host/system/windows/win32.hpp"

namespace manychain::system {
namespace {

constexpr std::size_t kMostAtOnce = 1 << 24;

HANDLE native(std::intptr_t handle) { return reinterpret_cast<HANDLE>(handle); }

std::intptr_t create(const std::filesystem::path& file, DWORD disposition, DWORD flags) {
  const HANDLE handle =
      CreateFileW(file.c_str(), GENERIC_READ | GENERIC_WRITE, kShareAll, nullptr, disposition, flags, nullptr);
  if (handle == INVALID_HANDLE_VALUE) fail_with();
  return reinterpret_cast<std::intptr_t>(handle);
}

OVERLAPPED position(std::uint64_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return place;
}

}  // namespace

std::FILE* open_to_read(const std::filesystem::path& file) {
  std::FILE* const stream = _wfopen(file.c_str(), L"rb");
  const int error = errno;
  std::error_code ignored;
  if (stream == nullptr) errno = std::filesystem::is_directory(file, ignored) ? EISDIR : error;
  return stream;
}

File File::open(const std::filesystem::path& file) { return File(create(file, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL)); }

File File::temporary_in(const std::filesystem::path& folder) {
  return File(create(random_name(folder, std::string(".") + kTemporaryPrefix), CREATE_NEW,
                     FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE));
}

File::~File() {
  if (handle_ != kClosed) CloseHandle(native(handle_));
}

/// A lock keeps readers out too, so it is on a byte that no file reaches.
bool File::try_lock() const {
  OVERLAPPED place = position(std::uint64_t{1} << 62);
  return LockFileEx(native(handle_), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place) != 0 ||
         GetLastError() != ERROR_LOCK_VIOLATION;
}

std::string File::read(std::uint64_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  std::size_t done = 0;
  for (DWORD got = 1; done < count && got > 0; done += got) {
    OVERLAPPED place = position(offset + done);
    const auto wanted = static_cast<DWORD>(std::min(count - done, kMostAtOnce));
    if (ReadFile(native(handle_), bytes.data() + done, wanted, &got, &place) == 0) got = 0;
  }
  bytes.resize(done);
  return bytes;
}

std::shared_ptr<const void> File::map(std::size_t bytes) const {
  const Handle mapping(CreateFileMappingW(native(handle_), nullptr, PAGE_READONLY, 0, 0, nullptr), CloseHandle);
  const void* const start = mapping ? MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, bytes) : nullptr;
  if (start == nullptr) fail_with();
  return {start, UnmapViewOfFile};
}

void File::append(std::string_view bytes) const {
  for (DWORD written = 0; !bytes.empty(); bytes.remove_prefix(written)) {
    OVERLAPPED end = position(~std::uint64_t{0});
    const auto count = static_cast<DWORD>(std::min(bytes.size(), kMostAtOnce));
    if (WriteFile(native(handle_), bytes.data(), count, &written, &end) == 0) fail_with();
  }
}

void File::truncate(std::uint64_t bytes) const {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = static_cast<LONGLONG>(bytes);
  if (SetFileInformationByHandle(native(handle_), FileEndOfFileInfo, &end, sizeof(end)) == 0) fail_with();
}

/// Windows gives a file all of its blocks as it grows.
void File::reserve(std::uint64_t bytes) const { truncate(bytes); }

void File::sync() const {
  if (FlushFileBuffers(native(handle_)) == 0) fail_with();
}

}  // namespace manychain::system
