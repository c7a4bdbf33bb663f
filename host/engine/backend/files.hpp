// The file handling that compiling and caching share. Failures are thrown as MachineError.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "host/system/folders.hpp"

namespace manychain::backend {

/// Nothing if the file cannot be read.
[[nodiscard]] std::optional<std::string> read_file(const std::filesystem::path& file);

/// Creates the folders above the file too.
void write_file(const std::filesystem::path& file, std::string_view bytes);

/// Changes when the file is replaced or edited, and costs no reading: its resolved path, size and time.
[[nodiscard]] std::string fingerprint(const std::filesystem::path& file);

/// Keeps a source that did not compile. Returns a sentence that says where, then the start of the compiler's log.
[[nodiscard]] std::string report_failed_source(std::string_view source, std::string_view log);

}  // namespace manychain::backend
