#include "host/output/staged.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "host/text/source.hpp"
#include "manychain/errors.hpp"

namespace manychain::output {

namespace fs = std::filesystem;

fs::path folder_of(const fs::path& file) { return fs::weakly_canonical(fs::absolute(file)).parent_path(); }

void require_writable(const fs::path& file) {
  const auto refuse = [&](const std::string& cause) {
    text::fail(fmt::format("cannot write {}: {}", file.string(), cause));
  };
  try {
    if (fs::exists(file) && !fs::is_regular_file(file)) refuse("it is not a regular file");
    if (fs::exists(file) && access(file.c_str(), W_OK) != 0) refuse("it is read-only");
    const backend::TemporaryFolder trial(folder_of(file));
  } catch (const fs::filesystem_error& error) {
    refuse(error.code().message());
  } catch (const MachineError& error) {
    refuse(error.what());
  }
}

fs::path StagedFiles::stage(const fs::path& file) { return entries_.emplace_back(file).folder.path() / "file"; }

void StagedFiles::write(const fs::path& file, const std::function<void(std::ostream&)>& fill) {
  std::ofstream stream(stage(file), std::ios::binary);
  fill(stream);
  stream.close();
  if (!stream)
    throw MachineError(fmt::format("cannot write {}: {}", file.string(), std::generic_category().message(errno)));
}

void StagedFiles::commit() {
  for (const Entry& entry : entries_) {
    std::error_code error;
    fs::rename(entry.folder.path() / "file", entry.file, error);
    if (error) throw MachineError(fmt::format("cannot write {}: {}", entry.file.string(), error.message()));
  }
  entries_.clear();
}

}  // namespace manychain::output
