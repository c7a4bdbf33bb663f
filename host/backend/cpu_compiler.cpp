#include "host/backend/cpu_compiler.hpp"

#include <fmt/core.h>

#include <iterator>
#include <sstream>
#include <vector>

#include "host/backend/cache.hpp"
#include "host/backend/cpu_target.hpp"
#include "host/backend/embedded_headers.hpp"
#include "host/backend/files.hpp"
#include "host/backend/machine.hpp"
#include "host/backend/process.hpp"
#include "manychain/errors.hpp"

namespace manychain::backend {
namespace {

namespace fs = std::filesystem;

// -O2 takes nearly twice as long for code that is no faster, but GCC fuses multiplications only with the second flag.
// Never -ffast-math: samplers rely on infinities and NaNs. Chain code needs only the C library, and linking nothing
// else saves much of a small model's compile time.
constexpr std::string_view kFlags =
    "-std=c++20 -O1 -fexpensive-optimizations -pipe -w -fPIC -shared -fvisibility=hidden -fno-exceptions -fno-rtti "
    "-fno-threadsafe-statics "
    "-fno-stack-protector -fno-math-errno -ffp-contract=fast -nostdlib -lm -lc";

std::string compile(const std::string& source, const fs::path& compiler, const std::string& flags) {
  const DeferredInterrupt until_the_folder_is_removed;
  const TemporaryFolder folder;
  const fs::path input = folder.path() / "model.cpp";
  const fs::path output = folder.path() / "model.so";
  const fs::path log = folder.path() / "log";
  for (const EmbeddedHeader& header : embedded_headers()) write_file(folder.path() / header.name, header.text);
  write_file(input, source);

  std::vector<std::string> command{compiler, input, "-I", folder.path(), "-o", output};
  std::istringstream words(flags);
  command.insert(command.end(), std::istream_iterator<std::string>(words), {});
  const Exit exit = run_program(std::move(command), log);

  if (exit.signal == SIGINT) throw MachineError("interrupted while compiling the model");
  if (exit.signal != 0) throw MachineError(fmt::format("{} was ended by signal {}", compiler.string(), exit.signal));
  if (std::optional<std::string> binary = read_file(output); binary && exit.status == 0) return std::move(*binary);
  throw MachineError(
      fmt::format("{} could not compile the generated code. If it supports C++20, this is a bug in manychain. {}",
                  compiler.string(), report_failed_source(source, read_file(log).value_or(""))));
}

SharedLibrary load_from_copy(const std::string& binary) {
  const TemporaryFolder folder;
  write_file(folder.path() / "model.so", binary);
  return SharedLibrary(folder.path() / "model.so");
}

}  // namespace

fs::path find_compiler() {
  if (const std::optional<std::string> chosen = environment_variable("MANYCHAIN_CXX")) {
    if (const std::optional<fs::path> compiler = find_program(*chosen)) return *compiler;
    throw MachineError(fmt::format("MANYCHAIN_CXX is `{}`, but there is no such program", *chosen));
  }
  for (const char* name : {"c++", "g++", "clang++"}) {
    if (const std::optional<fs::path> compiler = find_program(name)) return *compiler;
  }
  throw MachineError(
      "running on the CPU needs a C++20 compiler, and none of c++, g++ and clang++ is on PATH\n"
      "help: install g++, or name a compiler in MANYCHAIN_CXX");
}

SharedLibrary load_for_cpu(const std::string& source, CpuTarget target, const Messages& messages) {
  const fs::path compiler = find_compiler();
  const std::string flags =
      fmt::format("{} -DMC_LANES={} {}", kFlags, traits_of(target).lanes, traits_of(target).flags);
  const std::string toolchain = fmt::format("{} {} {}", compiler.string(), fingerprint(compiler), flags);
  const Binary binary = compile_through_cache(
      source, toolchain, [&] { return compile(source, compiler, flags); }, messages);

  // The entry itself is preferred, since profilers and debuggers can read its symbols. But it may have been deleted
  // just now, or lie on a file system that forbids execution.
  try {
    if (binary.file) return SharedLibrary(*binary.file);
  } catch (const MachineError&) {
    return load_from_copy(binary.bytes);
  }
  return load_from_copy(binary.bytes);
}

}  // namespace manychain::backend
