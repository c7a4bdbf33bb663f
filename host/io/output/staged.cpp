#include "host/io/output/staged.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <utility>

#include "host/system/paths.hpp"
#include "host/text/source.hpp"

namespace manychain::output {

namespace fs = std::filesystem;

namespace {

/// A long name is cut between two characters, since some systems take only valid UTF-8.
std::string staging_prefix(const fs::path& target) {
  constexpr std::size_t kLongestName = 200;
  const std::string name = target.filename().string();
  std::size_t length = std::min(name.size(), kLongestName);
  while (length > 0 && (name[length] & 0xC0) == 0x80) --length;
  return fmt::format(".{}.partial-", name.substr(0, length));
}

}  // namespace

fs::path folder_of(const fs::path& file) { return system::target_of(file).parent_path(); }

void require_writable(const fs::path& file) {
  const auto refuse = [&](const std::string& cause) { text::fail(write_error(file, cause).what()); };
  try {
    if (const std::optional<std::string> cause = system::why_not_replaceable(file)) refuse(*cause);
    const fs::path target = system::target_of(file);
    const system::Replacement trial(target, staging_prefix(target));
  } catch (const fs::filesystem_error& error) {
    refuse(error.code().message());
  } catch (const MachineError& error) {
    refuse(error.what());
  }
}

void remove_leftovers(const fs::path& file) {
  const fs::path target = system::target_of(file);
  const fs::path prefix = staging_prefix(target);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(target.parent_path(), ignored)) {
    if (entry.path().filename().native().starts_with(prefix.native())) fs::remove_all(entry.path(), ignored);
  }
}

fs::path StagedFiles::stage(const fs::path& file) {
  return writing(file, [&] {
    const fs::path target = system::target_of(file);
    return replacements_.emplace_back(target, staging_prefix(target)).staged();
  });
}

void StagedFiles::write(const fs::path& file, const std::function<void(std::ostream&)>& fill) {
  std::ofstream stream(stage(file), std::ios::binary);
  fill(stream);
  stream.close();
  if (!stream) throw write_error(file, std::generic_category().message(errno));
}

void StagedFiles::commit() {
  for (const system::Replacement& each : replacements_) writing(each.target(), [&] { each.prepare(); });
  for (const system::Replacement& each : replacements_) writing(each.target(), [&] { each.commit(); });
  replacements_.clear();
  for (const fs::path& file : std::exchange(obsolete_, {})) {
    std::error_code error;
    fs::remove(file, error);
    if (error)
      throw MachineError(fmt::format("cannot remove {}, of an earlier run: {}", file.string(), error.message()));
  }
}

}  // namespace manychain::output
