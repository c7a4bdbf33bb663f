#include "host/system/replacement.hpp"

#include <vector>

#include "host/system/file.hpp"
#include "host/system/windows/win32.hpp"
#include "manychain/errors.hpp"

namespace manychain::system {
namespace {

namespace fs = std::filesystem;

/// Empty if the file is not there, or its file system has no permissions.
std::vector<char> security_of(const fs::path& file) {
  DWORD size = 0;
  GetFileSecurityW(file.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  std::vector<char> descriptor(size);
  if (GetFileSecurityW(file.c_str(), DACL_SECURITY_INFORMATION, descriptor.data(), size, &size) == 0) return {};
  return descriptor;
}

/// NUL, CON and their like, in any folder.
bool is_device(const fs::path& file) {
  return filled_by([&](wchar_t* buffer, DWORD size) { return GetFullPathNameW(file.c_str(), size, buffer, nullptr); })
      .starts_with(LR"(\\.\)");
}

bool is_open_elsewhere(const fs::path& file) {
  return !open_existing(file, DELETE) && GetLastError() == ERROR_SHARING_VIOLATION;
}

constexpr const char* kOpenElsewhere = "a program has it open";

}  // namespace

std::optional<std::string> why_not_replaceable(const fs::path& file) {
  if (is_device(file)) return "it is not a regular file";
  if (file.filename().native().find_first_of(LR"(:*?"<>|)") != std::wstring::npos)
    return R"(on Windows a name cannot hold any of : * ? " < > |)";
  const DWORD attributes = GetFileAttributesW(file.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES) return std::nullopt;
  if ((attributes & FILE_ATTRIBUTE_DIRECTORY) != 0) return "it is not a regular file";
  if ((attributes & FILE_ATTRIBUTE_READONLY) != 0) return "it is read-only";
  if (is_open_elsewhere(file)) return kOpenElsewhere;
  return std::nullopt;
}

/// The folder is not private, so the file has the old permissions from its first moment. Writing it keeps them.
Replacement::Replacement(fs::path target, const std::string& prefix)
    : target_(std::move(target)), folder_(target_.parent_path(), prefix) {
  std::vector<char> descriptor = security_of(target_);
  SECURITY_ATTRIBUTES security{sizeof(security), descriptor.empty() ? nullptr : descriptor.data(), FALSE};
  const HANDLE handle =
      CreateFileW(staged().c_str(), GENERIC_WRITE, kShareAll, &security, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, nullptr);
  if (handle == INVALID_HANDLE_VALUE) fail_with();
  CloseHandle(handle);
}

void Replacement::prepare() const { File::open(staged()).sync(); }

/// An open file cannot be replaced, and virus scanners and indexers open each new one for a moment.
void Replacement::commit() const {
  constexpr DWORD kLongestPause = 512;  // in milliseconds
  const fs::path file = staged();
  for (DWORD pause = 1;; pause *= 2) {
    if (MoveFileExW(file.c_str(), target_.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) != 0) return;
    const DWORD error = GetLastError();
    if (pause > kLongestPause || (error != ERROR_ACCESS_DENIED && error != ERROR_SHARING_VIOLATION))
      throw MachineError(is_open_elsewhere(target_) ? kOpenElsewhere : cause_of(error));
    Sleep(pause);
  }
}

}  // namespace manychain::system
