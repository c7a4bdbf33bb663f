#include "host/io/output/claims.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "host/io/output/coda.hpp"
#include "host/io/output/staged.hpp"
#include "host/text/source.hpp"

namespace manychain::output {
namespace {

namespace fs = std::filesystem;

bool is_open_as(const fs::path& file, int descriptor) {
  struct stat named {};
  struct stat opened {};
  return stat(file.c_str(), &named) == 0 && fstat(descriptor, &opened) == 0 && named.st_dev == opened.st_dev &&
         named.st_ino == opened.st_ino;
}

[[noreturn]] void refuse_taken(const fs::path& file) {
  text::fail(fmt::format("{} is already an input or output of this run, and would be overwritten", file.string()));
}

}  // namespace

void Claims::read(const fs::path& file) {
  std::error_code error;
  if (fs::path real = fs::canonical(file, error); !error) files_.push_back(std::move(real));  // a pipe has no path
}

void Claims::write(const fs::path& file) {
  require_writable(file);
  if (is_open_as(file, STDOUT_FILENO) || is_open_as(file, STDERR_FILENO) || names_open_file(file)) {
    text::fail(fmt::format("{} is a stream that this run prints to, and what it holds would be lost", file.string()),
               {.help = "name a file of its own"});
  }
  const fs::path real = target_of(file);
  const auto is_same = [&](const fs::path& other) {
    std::error_code absent;
    return other == real || fs::equivalent(other, real, absent);
  };
  const auto has_as_chain = [&](const fs::path& stem) { return chain_number(stem, real).has_value(); };
  if (std::ranges::any_of(files_, is_same) || std::ranges::any_of(stems_, has_as_chain)) refuse_taken(file);
  files_.push_back(real);
}

void Claims::write_coda(const fs::path& stem) {
  write(index_file(stem));
  write(about_file(stem));
  for (const auto& [number, file] : chain_files(stem)) write(file);
  const fs::path real = real_stem(stem);
  for (const fs::path& file : files_) {
    if (chain_number(real, file) && !fs::exists(file)) refuse_taken(file);  // those that exist were compared above
  }
  stems_.push_back(real);
}

}  // namespace manychain::output
