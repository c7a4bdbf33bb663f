#include "host/io/output/claims.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/io/output/coda.hpp"
#include "host/io/output/staged.hpp"
#include "host/text/source.hpp"

namespace manychain::output {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_taken(const fs::path& file) {
  text::fail(fmt::format("{} is already an input or output of this run, and would be overwritten", file.string()));
}

}  // namespace

void Claims::read(const fs::path& file) {
  if (const std::optional<system::FileId> id = system::id_of(file)) inputs_.insert(*id);
}

bool Claims::is_input(const fs::path& file) const {
  const std::optional<system::FileId> id = system::id_of(file);
  return id && inputs_.contains(*id);
}

bool Claims::add_output(const fs::path& file) {
  if (const std::optional<system::FileId> id = system::id_of(file)) return old_outputs_.insert(*id).second;
  try {
    const fs::path real = system::target_of(file);
    const auto has_as_chain = [&](const fs::path& stem) { return chain_number(stem, real).has_value(); };
    return std::ranges::none_of(stems_, has_as_chain) &&
           new_outputs_.emplace(system::comparable_name(real), real).second;
  } catch (const fs::filesystem_error&) {
    return true;  // it cannot be written at all, and whoever tries will say so
  }
}

void Claims::write(const fs::path& file) {
  require_writable(file);
  if (system::is_own_stream(file)) {
    text::fail(fmt::format("{} is a stream that this run prints to, and what it holds would be lost", file.string()),
               {.help = "name a file of its own"});
  }
  if (is_input(file) || !add_output(file)) refuse_taken(file);
}

void Claims::write_coda(const fs::path& stem) {
  write(index_file(stem));
  write(about_file(stem));
  for (const auto& [number, file] : chain_files(stem)) write(file);
  const fs::path real = real_stem(stem);
  for (const auto& [name, file] : new_outputs_) {
    if (chain_number(real, file)) refuse_taken(file);
  }
  stems_.push_back(real);
}

}  // namespace manychain::output
