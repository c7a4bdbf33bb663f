// What the files of this folder share. They call the wide functions alone, which no code page can spoil.
#pragma once

#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace manychain::system {

[[nodiscard]] std::string to_utf8(std::wstring_view text);
/// Text that is not UTF-8 is taken to be in the system's code page.
[[nodiscard]] std::wstring to_wide(std::string_view text);

[[nodiscard]] std::string cause_of(DWORD error);
/// Throws MachineError with the bare cause.
[[noreturn]] void fail_with(DWORD error = GetLastError());

constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;
/// Of a file or a folder. It is null on failure.
[[nodiscard]] Handle open_existing(const std::filesystem::path& file, DWORD access);

/// Calls `fill(buffer, size)`, which returns the length of its text, or else the size that it needs. Failure gives "".
template <class Fill>
[[nodiscard]] std::wstring filled_by(const Fill& fill) {
  for (std::wstring text(MAX_PATH, L'\0');;) {
    const std::size_t room = text.size();
    text.resize(fill(text.data(), static_cast<DWORD>(room)));
    if (text.size() < room) return text;
    text += L'\0';
  }
}

/// A name in `folder` that is most likely free.
[[nodiscard]] std::filesystem::path random_name(const std::filesystem::path& folder, const std::string& prefix);

}  // namespace manychain::system
