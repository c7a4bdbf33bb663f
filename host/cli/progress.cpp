#include "host/cli/progress.hpp"

#include <iostream>
#include <utility>

#include "host/system/terminal.hpp"

namespace manychain::cli {
namespace {

constexpr std::chrono::milliseconds kPause(100);

}  // namespace

ProgressBar::ProgressBar(bool always, bool stops_on_sigterm)
    : on_terminal_(system::error_stream_is_terminal()),
      always_(always),
      interrupts_(stops_on_sigterm ? system::Interrupts::kAlsoTermination : system::Interrupts::kCtrlC),
      next_drawing_(std::chrono::steady_clock::now() + kPause) {}

ProgressBar::~ProgressBar() {
  erase();
  // A signal may come twice, as it does under `timeout`, and must not cut off the results that it asked for.
  if (listening_ && !system::was_interrupted()) system::release_interrupts(interrupts_);
}

void ProgressBar::erase() {
  if (std::exchange(drawn_, false)) std::cerr << system::line_eraser();
}

bool ProgressBar::report(const Progress& progress) {
  if (!std::exchange(listening_, true)) system::catch_interrupts(interrupts_);
  const auto now = std::chrono::steady_clock::now();
  if ((on_terminal_ || always_) && now >= next_drawing_) {
    std::cerr << (on_terminal_ ? system::line_eraser() + to_string(progress)
                               : "progress: " + to_string(progress) + "\n");
    drawn_ = on_terminal_;
    next_drawing_ = now + kPause;
  }
  return !system::was_interrupted();
}

}  // namespace manychain::cli
