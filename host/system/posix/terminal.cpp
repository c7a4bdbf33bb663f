#include "host/system/terminal.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

namespace manychain::system {

void prepare_process() {
  for (const int signal : {SIGXFSZ, SIGPIPE}) static_cast<void>(std::signal(signal, SIG_IGN));
  // If it was inherited as ignored, the status of the compiler would be lost.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  // The next file to be opened would take a closed stream's number, and be printed into.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

std::vector<std::string> arguments_of(int argc, char** argv) { return {argv, argv + argc}; }

bool error_stream_is_terminal() { return isatty(STDERR_FILENO) != 0; }

std::string line_eraser() { return "\r\033[K"; }

}  // namespace manychain::system
