// Scripts that make a shell complete the commands, flags, choices and files, from the flags' own definitions.
#pragma once

#include <string>

namespace CLI {
class App;
}

namespace manychain::cli {

enum class Shell { kBash, kZsh, kFish };

[[nodiscard]] std::string completion_script(const CLI::App& program, Shell shell);

}  // namespace manychain::cli
