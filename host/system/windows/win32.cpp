#include "host/system/windows/win32.hpp"

#include <random>

#include "manychain/errors.hpp"

namespace manychain::system {

std::string to_utf8(std::wstring_view text) {
  std::string bytes(3 * text.size(), '\0');
  bytes.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), bytes.data(),
                                   static_cast<int>(bytes.size()), nullptr, nullptr));
  return bytes;
}

std::wstring to_wide(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const auto size = static_cast<int>(text.size());
  const int length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text.data(), size, wide.data(), size);
  wide.resize(length > 0 ? length : MultiByteToWideChar(CP_ACP, 0, text.data(), size, wide.data(), size));
  return wide;
}

std::string cause_of(DWORD error) {
  std::wstring text(512, L'\0');
  text.resize(FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, error, 0, text.data(),
                             static_cast<DWORD>(text.size()), nullptr));
  text.erase(text.find_last_not_of(L". \r\n") + 1);
  return text.empty() ? "Windows error " + std::to_string(error) : to_utf8(text);
}

void fail_with(DWORD error) { throw MachineError(cause_of(error)); }

Handle open_existing(const std::filesystem::path& file, DWORD access) {
  const HANDLE handle =
      CreateFileW(file.c_str(), access, kShareAll, nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  return {handle == INVALID_HANDLE_VALUE ? nullptr : handle, CloseHandle};
}

std::filesystem::path random_name(const std::filesystem::path& folder, const std::string& prefix) {
  constexpr std::wstring_view kLetters = L"0123456789abcdefghijklmnopqrstuvwxyz";
  std::random_device random;
  std::wstring name = to_wide(prefix);
  for (int i = 0; i < 8; ++i) name += kLetters[random() % kLetters.size()];
  return folder / name;
}

}  // namespace manychain::system
