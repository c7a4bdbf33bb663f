#include "host/output/staged.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "host/text/source.hpp"

namespace manychain::output {

namespace fs = std::filesystem;

namespace {

std::string staging_prefix(const fs::path& file) {
  constexpr std::size_t kLongestName = 200;
  return fmt::format(".{}.partial-", fs::weakly_canonical(file).filename().string().substr(0, kLongestName));
}

/// Without this, a power cut could leave the new name on a file that has no contents yet.
void flush_to_disk(const fs::path& staged, const fs::path& file) {
  const int descriptor = open(staged.c_str(), O_WRONLY | O_CLOEXEC);
  const int error = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  if (error != 0) throw WriteError(file, std::generic_category().message(error));
}

}  // namespace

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

void remove_leftovers(const fs::path& file) {
  const std::string prefix = staging_prefix(file);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_of(file), ignored)) {
    if (entry.path().filename().string().starts_with(prefix)) fs::remove_all(entry.path(), ignored);
  }
}

StagedFiles::Entry::Entry(const fs::path& target)
    : file(weakly_canonical(target)), folder(folder_of(target), staging_prefix(target)) {}

fs::path StagedFiles::stage(const fs::path& file) {
  try {
    return entries_.emplace_back(file).folder.path() / "file";
  } catch (const std::runtime_error& error) {
    throw WriteError(file, error.what());
  }
}

void StagedFiles::write(const fs::path& file, const std::function<void(std::ostream&)>& fill) {
  std::ofstream stream(stage(file), std::ios::binary);
  fill(stream);
  stream.close();
  if (!stream) throw WriteError(file, std::generic_category().message(errno));
}

void StagedFiles::commit() {
  for (const Entry& entry : entries_) flush_to_disk(entry.folder.path() / "file", entry.file);
  for (const Entry& entry : entries_) {
    std::error_code error;
    fs::rename(entry.folder.path() / "file", entry.file, error);
    if (error) throw WriteError(entry.file, error.message());
  }
  entries_.clear();
}

}  // namespace manychain::output
