#include "host/system/process.hpp"

#include "host/system/windows/win32.hpp"

namespace manychain::system {

int process_id() { return static_cast<int>(GetCurrentProcessId()); }

std::optional<std::string> environment_variable(const char* name) {
  const std::wstring value = filled_by(
      [&](wchar_t* buffer, DWORD size) { return GetEnvironmentVariableW(to_wide(name).c_str(), buffer, size); });
  return value.empty() ? std::nullopt : std::optional(to_utf8(value));
}

}  // namespace manychain::system
