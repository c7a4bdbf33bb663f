// libstdc++ knows neither the links nor the network paths of Windows, so the system is asked.
#include "host/system/paths.hpp"

#include "host/system/windows/win32.hpp"

namespace manychain::system {
namespace {

namespace fs = std::filesystem;

fs::path full_path(const fs::path& file) {
  return filled_by([&](wchar_t* buffer, DWORD size) { return GetFullPathNameW(file.c_str(), size, buffer, nullptr); });
}

/// Empty if it cannot be told.
std::wstring final_path(HANDLE handle) {
  constexpr std::wstring_view kOnNetwork = LR"(\\?\UNC\)";
  constexpr std::wstring_view kOnDrive = LR"(\\?\)";
  std::wstring name =
      filled_by([&](wchar_t* buffer, DWORD size) { return GetFinalPathNameByHandleW(handle, buffer, size, 0); });
  if (name.starts_with(kOnNetwork)) return LR"(\\)" + name.substr(kOnNetwork.size());
  return name.starts_with(kOnDrive) ? name.substr(kOnDrive.size()) : name;
}

std::optional<FileId> id_of_open(HANDLE handle) {
  BY_HANDLE_FILE_INFORMATION about{};
  if (GetFileType(handle) != FILE_TYPE_DISK || GetFileInformationByHandle(handle, &about) == 0) return std::nullopt;
  const std::uint64_t index = std::uint64_t{about.nFileIndexHigh} << 32 | about.nFileIndexLow;
  // Some network drives number no files.
  const bool is_numbered = index != 0 && ~index != 0;
  return FileId(about.dwVolumeSerialNumber,
                is_numbered ? index : std::hash<std::string>{}(comparable_name(final_path(handle))));
}

}  // namespace

fs::path path_from(std::string_view text) { return to_wide(text); }

bool is_reserved_in_names(char character) {
  return static_cast<unsigned char>(character) < ' ' ||
         std::string_view(R"(/\:*?"<>|)").find(character) != std::string_view::npos;
}

fs::path real_parent(const fs::path& file) { return target_of(full_path(file).parent_path()); }

fs::path target_of(const fs::path& file) {
  const fs::path full = full_path(file);
  if (const Handle handle = open_existing(full, 0)) {
    const std::wstring real = final_path(handle.get());
    return real.empty() ? full : fs::path(real);
  }
  const bool has_parent = full.has_filename() && full.parent_path().has_relative_path();
  return has_parent ? target_of(full.parent_path()) / full.filename() : full;
}

std::string comparable_name(const fs::path& real) {
  std::wstring name = fs::path(real).make_preferred();
  const auto size = static_cast<int>(name.size());
  LCMapStringW(LOCALE_INVARIANT, LCMAP_UPPERCASE, name.data(), size, name.data(), size);
  return to_utf8(name);
}

std::optional<FileId> id_of(const fs::path& file) {
  const Handle handle = open_existing(file, 0);
  return handle ? id_of_open(handle.get()) : std::nullopt;
}

bool is_own_stream(const fs::path& file) {
  const std::optional<FileId> id = id_of(file);
  return id && (id == id_of_open(GetStdHandle(STD_OUTPUT_HANDLE)) || id == id_of_open(GetStdHandle(STD_ERROR_HANDLE)));
}

}  // namespace manychain::system
