#include "host/cli/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <iostream>

namespace manychain::cli {
namespace {

constexpr std::chrono::milliseconds kPause(100);
constexpr const char* kEraseLine = "\r\033[K";

std::atomic<bool> interrupted = false;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables): for the handler

}  // namespace

ProgressBar::ProgressBar(bool always)
    : on_terminal_(isatty(STDERR_FILENO) != 0),
      always_(always),
      next_drawing_(std::chrono::steady_clock::now() + kPause) {}

ProgressBar::~ProgressBar() {
  if (drawn_) std::cerr << kEraseLine;
  // A signal may come twice, as it does under `timeout`, and must not cut off the results that it asked for.
  if (listening_ && !interrupted) static_cast<void>(std::signal(SIGINT, SIG_DFL));
}

bool ProgressBar::report(const Progress& progress) {
  if (!listening_) listening_ = std::signal(SIGINT, [](int /*signal*/) { interrupted = true; }) != SIG_ERR;
  const auto now = std::chrono::steady_clock::now();
  if ((on_terminal_ || always_) && now >= next_drawing_) {
    constexpr int kWidth = 30;
    const std::string filled(static_cast<std::size_t>(progress.fraction * kWidth), '#');
    std::cerr << fmt::format("{}{} [{:{}}] {:3.0f}%  sweep {}{}", on_terminal_ ? kEraseLine : "progress: ",
                             progress.warming_up ? "warming up" : "sampling  ", filled, kWidth, 100 * progress.fraction,
                             progress.sweeps, on_terminal_ ? "" : "\n");
    drawn_ = on_terminal_;
    next_drawing_ = now + kPause;
  }
  return !interrupted;
}

}  // namespace manychain::cli
