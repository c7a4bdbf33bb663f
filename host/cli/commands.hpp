#pragma once

#include "host/cli/flags.hpp"

namespace manychain::cli {

/// To standard output. Throws MachineError if that fails.
void print(const std::string& text);
/// To standard error.
void tell(const std::string& line);

/// Does what the arguments ask, and prints the results or the error.
[[nodiscard]] ExitStatus execute(int argc, const char* const* argv, detail::Ranks* ranks = nullptr);

}  // namespace manychain::cli
