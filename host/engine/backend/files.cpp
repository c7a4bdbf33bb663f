#include "host/engine/backend/files.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "host/text/source.hpp"
#include "manychain/errors.hpp"

namespace manychain::backend {
namespace {

namespace fs = std::filesystem;

std::string last_error() { return std::generic_category().message(errno); }

fs::path make_private_folder(const fs::path& parent, const std::string& prefix = kTemporaryPrefix) {
  std::string name = parent / (prefix + "XXXXXX");
  if (mkdtemp(name.data()) == nullptr) {
    throw MachineError(fmt::format("cannot create a temporary folder in {}: {}", parent.string(), last_error()));
  }
  return name;
}

}  // namespace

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
  if (!out) throw MachineError(fmt::format("cannot write {}: {}", file.string(), last_error()));
}

std::string fingerprint(const fs::path& file) {
  try {
    return fmt::format("{} {} {}", fs::canonical(file).string(), fs::file_size(file),
                       fs::last_write_time(file).time_since_epoch().count());
  } catch (const fs::filesystem_error& error) {
    throw MachineError(fmt::format("cannot examine {}: {}", file.string(), error.code().message()));
  }
}

fs::path temporary_root() {
  std::error_code error;
  fs::path root = fs::temp_directory_path(error);
  if (error) throw MachineError(fmt::format("cannot use the temporary folder that TMPDIR names: {}", error.message()));
  return root;
}

std::string report_failed_source(std::string_view source, std::string_view log) {
  constexpr std::size_t kLongestExcerpt = 2000;
  const std::string_view excerpt = log.substr(0, kLongestExcerpt);
  try {
    const fs::path file = make_private_folder(temporary_root()) / "model.cpp";
    write_file(file, source);
    return fmt::format("The source is saved as {}\n{}", file.string(), excerpt);
  } catch (const MachineError& error) {
    return fmt::format("The source was not saved: {}\n{}", error.what(), excerpt);
  }
}

TemporaryFolder::TemporaryFolder(const fs::path& parent, const std::string& prefix)
    : path_(make_private_folder(parent, prefix)) {}

TemporaryFolder::~TemporaryFolder() {
  if (owner_ != getpid()) return;
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace manychain::backend
