// The file handling that compiling and caching share. Failures are thrown as MachineError.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace manychain::backend {

constexpr const char* kTemporaryPrefix = "manychain-";

/// Nothing if the file cannot be read.
[[nodiscard]] std::optional<std::string> read_file(const std::filesystem::path& file);

/// Creates the folders above the file too.
void write_file(const std::filesystem::path& file, std::string_view bytes);

/// Changes when the file is replaced or edited, and costs no reading: its resolved path, size and time.
[[nodiscard]] std::string fingerprint(const std::filesystem::path& file);

[[nodiscard]] std::filesystem::path temporary_root();

/// Keeps a source that did not compile. Returns a sentence that says where, then the start of the compiler's log.
[[nodiscard]] std::string report_failed_source(std::string_view source, std::string_view log);

/// A new folder that only the user can enter, removed with its contents.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::filesystem::path& parent = temporary_root(),
                           const std::string& prefix = kTemporaryPrefix);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  pid_t owner_ = getpid();  // a fork of it leaves the folder alone
};

}  // namespace manychain::backend
