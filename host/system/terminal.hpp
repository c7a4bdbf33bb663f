// The arguments and standard streams of a command-line program.
#pragma once

#include <string>
#include <vector>

namespace manychain::system {

/// Call it before anything is opened. Closed streams and limits on files then fail a write, as a full disk does, and
/// std::cout and std::cerr take UTF-8 and end lines alike on every system.
void prepare_process();

/// Those of `main`, in the encoding of paths. On Windows, whose shells do not, it expands `*` and `?` outside quotes.
[[nodiscard]] std::vector<std::string> arguments_of(int argc, char** argv);

[[nodiscard]] bool error_stream_is_terminal();
/// What clears the line of that terminal, and goes to its start.
[[nodiscard]] std::string line_eraser();

}  // namespace manychain::system
