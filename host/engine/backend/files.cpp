#include "host/engine/backend/files.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "host/text/source.hpp"
#include "manychain/errors.hpp"

namespace manychain::backend {

namespace fs = std::filesystem;

std::optional<std::string> read_file(const fs::path& file) {
  try {
    return text::read_bytes(file);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void write_file(const fs::path& file, std::string_view bytes) {
  std::error_code reported_by_the_write;
  fs::create_directories(file.parent_path(), reported_by_the_write);
  std::ofstream out(file, std::ios::binary);
  out << bytes;
  out.close();
  if (!out)
    throw MachineError(fmt::format("cannot write {}: {}", file.string(), std::generic_category().message(errno)));
}

std::string fingerprint(const fs::path& file) {
  try {
    return fmt::format("{} {} {}", fs::canonical(file).string(), fs::file_size(file),
                       fs::last_write_time(file).time_since_epoch().count());
  } catch (const fs::filesystem_error& error) {
    throw MachineError(fmt::format("cannot examine {}: {}", file.string(), error.code().message()));
  }
}

std::string report_failed_source(std::string_view source, std::string_view log) {
  constexpr std::size_t kLongestExcerpt = 2000;
  const std::string_view excerpt = log.substr(0, kLongestExcerpt);
  try {
    const fs::path file = system::make_unique_folder(system::temporary_root(), system::kTemporaryPrefix) / "model.cpp";
    write_file(file, source);
    return fmt::format("The source is saved as {}\n{}", file.string(), excerpt);
  } catch (const MachineError& error) {
    return fmt::format("The source was not saved: {}\n{}", error.what(), excerpt);
  }
}

}  // namespace manychain::backend
