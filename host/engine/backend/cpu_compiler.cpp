#include "host/engine/backend/cpu_compiler.hpp"

#include <fmt/core.h>

#include <chrono>
#include <iterator>
#include <sstream>
#include <thread>
#include <vector>

#include "host/engine/backend/cache.hpp"
#include "host/engine/backend/cpu_target.hpp"
#include "host/engine/backend/embedded_headers.hpp"
#include "host/engine/backend/files.hpp"
#include "host/system/signals.hpp"
#include "manychain/errors.hpp"

namespace manychain::backend {
namespace {

namespace fs = std::filesystem;

// -O2 takes nearly twice as long for code that is no faster. Like the interpreter, it fuses nothing but multiply_add.
// Never -ffast-math: samplers rely on infinities and NaNs. Chain code needs only the C library, and linking nothing
// else saves much of a small model's compile time.
constexpr std::string_view kFlags =
    "-std=c++20 -O1 -pipe -w -fPIC -shared -fvisibility=hidden -fno-exceptions -fno-rtti "
    "-fno-threadsafe-statics "
    "-fno-stack-protector -fno-math-errno -ffp-contract=off -nostdlib -lm -lc";

constexpr const char* kCompilingPrefix = "manychain-compiling-";

system::SharedLibrary load_from_copy(const std::string& binary) {
  const system::TemporaryFolder folder;
  write_file(folder.path() / "model.so", binary);
  return system::SharedLibrary(folder.path() / "model.so");
}

/// The entry itself is preferred, since profilers and debuggers can read its symbols. But it may have been deleted just
/// now, or lie on a file system that forbids execution.
system::SharedLibrary load(const Binary& binary) {
  try {
    if (binary.file) return system::SharedLibrary(*binary.file);
  } catch (const MachineError&) {
    return load_from_copy(binary.bytes);
  }
  return load_from_copy(binary.bytes);
}

/// A process that is killed cannot remove its own.
void remove_abandoned_folders(const fs::path& root) {
  std::error_code error;
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours(1);
  for (fs::directory_iterator entry(root, error), end; !error && entry != end; entry.increment(error)) {
    if (!entry->path().filename().string().starts_with(kCompilingPrefix)) continue;
    std::error_code ignored;
    if (system::belongs_to_user(entry->path()) && entry->last_write_time(ignored) < long_ago)
      fs::remove_all(entry->path(), ignored);
  }
}

}  // namespace

fs::path find_compiler() {
  if (const std::optional<std::string> cause = system::why_no_libraries()) {
    throw MachineError(
        fmt::format("a model cannot be compiled, because {}\nhelp: without --execute compile it is interpreted, with "
                    "the same result",
                    *cause));
  }
  if (const std::optional<std::string> chosen = system::environment_variable("MANYCHAIN_CXX")) {
    if (const std::optional<fs::path> compiler = system::find_program(*chosen)) return *compiler;
    throw MachineError(fmt::format("MANYCHAIN_CXX is `{}`, but there is no such program", *chosen));
  }
  for (const char* name : {"c++", "g++", "clang++"}) {
    if (const std::optional<fs::path> compiler = system::find_program(name)) return *compiler;
  }
  throw MachineError(
      "compiling a model needs a C++20 compiler, and none of c++, g++ and clang++ is on PATH\n"
      "help: install g++, or name a compiler in MANYCHAIN_CXX. Without --execute compile, vector code needs none");
}

Compilation::Compilation(std::string source, CpuTarget target, const Messages& messages)
    : source_(std::move(source)),
      compiler_(find_compiler()),
      flags_(fmt::format("{} -DMC_LANES={} {}", kFlags, traits_of(target).lanes, traits_of(target).flags)),
      entry_(source_, fmt::format("{} {} {}", compiler_.string(), fingerprint(compiler_), flags_), messages) {}

std::optional<system::SharedLibrary> Compilation::from_cache() const {
  const std::optional<Binary> binary = entry_.read();
  return binary ? std::optional(load(*binary)) : std::nullopt;
}

void Compilation::start() {
  remove_abandoned_folders(system::temporary_root());
  const fs::path& folder = folder_.emplace(system::temporary_root(), kCompilingPrefix).path();
  for (const EmbeddedHeader& header : embedded_headers()) write_file(folder / header.name, header.text);
  write_file(folder / "model.cpp", source_);
  std::vector<std::string> command{
      compiler_.string(), (folder / "model.cpp").string(), "-I", folder.string(), "-o", (folder / "model.so").string()};
  std::istringstream words(flags_);
  command.insert(command.end(), std::istream_iterator<std::string>(words), {});
  child_.emplace(std::move(command), folder / "log");
}

std::optional<system::SharedLibrary> Compilation::poll(bool bug_report) {
  if (!child_) start();
  const std::optional<system::Exit> exit = child_ ? child_->poll() : std::nullopt;
  if (!exit || !folder_) return std::nullopt;
  if (exit->signal != 0) throw MachineError(fmt::format("{} was ended by signal {}", compiler_.string(), exit->signal));
  std::optional<std::string> binary = read_file(folder_->path() / "model.so");
  if (binary && exit->status == 0) return load(entry_.write(std::move(*binary)));
  throw MachineError(
      fmt::format("{} could not compile the generated code. If it supports C++20, this is a bug in manychain. {}",
                  compiler_.string(),
                  bug_report ? report_failed_source(source_, read_file(folder_->path() / "log").value_or("")) : ""));
}

system::SharedLibrary load_for_cpu(const std::string& source, CpuTarget target, const Messages& messages) {
  const system::DeferredInterrupt until_the_folder_is_removed;
  Compilation compilation(source, target, messages);
  std::optional<system::SharedLibrary> library = compilation.from_cache();
  while (!library) {
    if (system::DeferredInterrupt::is_pending()) throw MachineError("interrupted while compiling the model");
    library = compilation.poll(/*bug_report=*/true);
    if (!library) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return *library;
}

}  // namespace manychain::backend
