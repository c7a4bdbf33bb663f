// The Windows build is one file that loads no library, and so starts no compiler. This is what it answers when asked
// to.
#include "host/system/folders.hpp"
#include "host/system/process.hpp"
#include "host/system/shared_library.hpp"
#include "host/system/signals.hpp"
#include "manychain/errors.hpp"

namespace manychain::system {
namespace {

constexpr const char* kNoLibraries = "manychain for Windows loads no libraries";

}  // namespace

std::optional<std::string> why_no_libraries() { return kNoLibraries; }

std::vector<std::string> library_files(const std::string& /*stem*/, const std::vector<int>& /*versions*/) { return {}; }

SharedLibrary::SharedLibrary(const std::filesystem::path& /*file*/, Unload /*unload*/) {
  throw MachineError(kNoLibraries);
}
void* SharedLibrary::symbol(const char* /*name*/) const { throw MachineError(kNoLibraries); }

std::optional<std::filesystem::path> find_program(const std::string& /*name*/) { return std::nullopt; }

Child::Child(std::vector<std::string> /*command*/, const std::filesystem::path& /*log*/) {
  throw MachineError(kNoLibraries);
}
Child::~Child() = default;
std::optional<Exit> Child::poll() { throw MachineError(kNoLibraries); }

// These serve to clean up after a compiler.
bool belongs_to_user(const std::filesystem::path& /*file*/) { return false; }
DeferredInterrupt::DeferredInterrupt() = default;
DeferredInterrupt::~DeferredInterrupt() = default;
bool DeferredInterrupt::is_pending() { return false; }

}  // namespace manychain::system
