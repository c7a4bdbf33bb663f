#include "host/system/paths.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

namespace manychain::system {
namespace {

namespace fs = std::filesystem;

/// The path in its real folder, and then each that a link leads on to.
std::vector<fs::path> links_from(const fs::path& file) {
  constexpr std::size_t kMostLinks = 40;
  std::vector<fs::path> steps;
  for (fs::path next = fs::absolute(file); steps.size() < kMostLinks;) {
    steps.push_back(real_parent(next) / next.filename());
    if (!fs::is_symlink(steps.back())) return steps;
    next = steps.back().parent_path() / fs::read_symlink(steps.back());
  }
  throw fs::filesystem_error("", file, std::make_error_code(std::errc::too_many_symbolic_link_levels));
}

bool is_open_as(const fs::path& file, int descriptor) {
  struct stat opened {};
  return fstat(descriptor, &opened) == 0 && id_of(file) == FileId(opened.st_dev, opened.st_ino);
}

bool names_descriptor(const fs::path& real) {
  return real.parent_path() == "/dev/fd" ||
         (real.native().starts_with("/proc/") && real.parent_path().filename() == "fd");
}

}  // namespace

fs::path path_from(std::string_view text) { return text; }

bool is_reserved_in_names(char character) {
  return static_cast<unsigned char>(character) < ' ' || character == '/' || character == '\\';
}

fs::path real_parent(const fs::path& file) { return fs::weakly_canonical(fs::absolute(file).parent_path()); }

fs::path target_of(const fs::path& file) { return links_from(file).back(); }

std::optional<FileId> id_of(const fs::path& file) {
  struct stat status {};
  return stat(file.c_str(), &status) == 0 ? std::optional(FileId(status.st_dev, status.st_ino)) : std::nullopt;
}

bool is_own_stream(const fs::path& file) {
  return is_open_as(file, STDOUT_FILENO) || is_open_as(file, STDERR_FILENO) ||
         std::ranges::any_of(links_from(file), names_descriptor);
}

}  // namespace manychain::system
