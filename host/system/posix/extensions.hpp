// What POSIX leaves open, and the folders `linux` and `macos` each settle.
#pragma once

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <string>
#include <system_error>

#include "manychain/errors.hpp"

namespace manychain::system {

[[nodiscard]] inline std::string cause_of(int error) { return std::generic_category().message(error); }
[[noreturn]] inline void fail_with(int error) { throw MachineError(cause_of(error)); }

/// Empty if it has none beyond its mode.
[[nodiscard]] std::string read_acl(const std::filesystem::path& file);
/// In place of any that it has from its folder. False if that fails.
[[nodiscard]] bool write_acl(const std::filesystem::path& file, const std::string& acl);

/// Nothing can be renamed onto one.
[[nodiscard]] bool is_mounted_file(const std::filesystem::path& real);

/// Both return 0 or the error.
[[nodiscard]] int sync_to_disk(int descriptor);
[[nodiscard]] int preallocate(int descriptor, std::uint64_t bytes);

[[nodiscard]] std::filesystem::path caches_in(const std::filesystem::path& home);

/// The file of a library that dlopen has opened by that name.
[[nodiscard]] std::filesystem::path loaded_file(void* handle, const std::filesystem::path& name);

/// Whether it only stands in for a program that is not installed.
[[nodiscard]] bool is_placeholder(const std::filesystem::path& program);

[[nodiscard]] char** environment_block();

struct Spawned {
  int error = 0;
  int process = 0;    // which leads a group of its own
  int lifeline = -1;  // a descriptor whose closing ends that group, if there is one
};
/// Both of its outputs go to `log`.
[[nodiscard]] Spawned spawn(char* const* arguments, char* const* variables, const char* log);

}  // namespace manychain::system
