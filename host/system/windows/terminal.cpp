#include "host/system/terminal.hpp"

#include <fcntl.h>
#include <io.h>

#include <algorithm>
#include <cstdio>
#include <iostream>
#include <sstream>

#include "host/system/windows/win32.hpp"

// The C runtime's own reading of the command line, which MinGW declares in no public header.
extern "C" int __wgetmainargs(int* argc, wchar_t*** argv, wchar_t*** environment, int expands, int* start_mode);

namespace manychain::system {
namespace {

bool is_console(HANDLE stream) {
  DWORD mode = 0;
  return GetConsoleMode(stream, &mode) != 0;
}

/// Shows UTF-8 whatever the console's code page is, and leaves that as it is for other programs.
class ConsoleBuffer final : public std::stringbuf {
 public:
  explicit ConsoleBuffer(HANDLE console) : console_(console) {}

 private:
  int sync() override {
    constexpr std::size_t kMostCharacters = 8192;  // old consoles refuse much more
    const std::wstring text = to_wide(str());
    str("");
    DWORD written = 0;
    for (std::wstring_view rest = text; !rest.empty(); rest.remove_prefix(written)) {
      const auto count = static_cast<DWORD>(std::min(rest.size(), kMostCharacters));
      if (WriteConsoleW(console_, rest.data(), count, &written, nullptr) == 0) return -1;
    }
    return 0;
  }

  HANDLE console_;
};

void prepare_stream(std::ostream& stream, std::FILE* file, DWORD number) {
  _setmode(_fileno(file), _O_BINARY);
  // The buffer is never freed, since the stream is flushed after all destructors.
  if (const HANDLE handle = GetStdHandle(number); is_console(handle)) stream.rdbuf(new ConsoleBuffer(handle));
}

}  // namespace

void prepare_process() {
  prepare_stream(std::cout, stdout, STD_OUTPUT_HANDLE);
  prepare_stream(std::cerr, stderr, STD_ERROR_HANDLE);
}

/// Those of `main` have lost what the code page lacks.
std::vector<std::string> arguments_of(int argc, char** argv) {
  int count = 0;
  wchar_t** words = nullptr;
  wchar_t** environment = nullptr;
  int start_mode = 0;
  if (__wgetmainargs(&count, &words, &environment, /*expands=*/1, &start_mode) < 0) return {argv, argv + argc};
  std::vector<std::string> arguments(count);
  std::transform(words, words + count, arguments.begin(), to_utf8);
  return arguments;
}

/// isatty would take NUL for one.
bool error_stream_is_terminal() { return is_console(GetStdHandle(STD_ERROR_HANDLE)); }

/// By spaces, since a console need not know escape sequences.
std::string line_eraser() {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &screen);
  return "\r" + std::string(screen.dwCursorPosition.X, ' ') + "\r";
}

}  // namespace manychain::system
