#include "host/cli/progress.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <iostream>
#include <utility>

namespace manychain::cli {
namespace {

constexpr std::chrono::milliseconds kPause(100);
constexpr const char* kEraseLine = "\r\033[K";

std::atomic<bool> interrupted = false;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables): for the handler

}  // namespace

ProgressBar::ProgressBar(bool always, bool stops_on_sigterm)
    : on_terminal_(isatty(STDERR_FILENO) != 0),
      always_(always),
      stops_on_sigterm_(stops_on_sigterm),
      next_drawing_(std::chrono::steady_clock::now() + kPause) {}

ProgressBar::~ProgressBar() {
  erase();
  // A signal may come twice, as it does under `timeout`, and must not cut off the results that it asked for.
  if (listening_ && !interrupted) handle_signals(SIG_DFL);
}

void ProgressBar::erase() {
  if (std::exchange(drawn_, false)) std::cerr << kEraseLine;
}

void ProgressBar::handle_signals(void (*handler)(int)) const {
  static_cast<void>(std::signal(SIGINT, handler));
  if (stops_on_sigterm_) static_cast<void>(std::signal(SIGTERM, handler));
}

bool ProgressBar::report(const Progress& progress) {
  if (!std::exchange(listening_, true)) handle_signals([](int /*signal*/) { interrupted = true; });
  const auto now = std::chrono::steady_clock::now();
  if ((on_terminal_ || always_) && now >= next_drawing_) {
    std::cerr << (on_terminal_ ? kEraseLine + to_string(progress) : "progress: " + to_string(progress) + "\n");
    drawn_ = on_terminal_;
    next_drawing_ = now + kPause;
  }
  return !interrupted;
}

}  // namespace manychain::cli
