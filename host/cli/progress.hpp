#pragma once

#include <chrono>

#include "host/system/signals.hpp"
#include "manychain/options.hpp"

namespace manychain::cli {

/// Draws a bar on stderr if that is a terminal, and turns Ctrl-C into a request to stop. It takes the signal only
/// from its first report on: before that there is nothing to print, and Ctrl-C ends the program as usual.
class ProgressBar {
 public:
  /// Without a terminal, it prints lines if `always` is set, and otherwise nothing.
  ProgressBar(bool always, bool stops_on_sigterm);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  /// Erases the bar.
  ~ProgressBar();

  /// False once a signal has come.
  bool report(const Progress& progress);
  /// Makes room for other output, until the next report.
  void erase();

 private:
  bool on_terminal_;
  bool always_;
  system::Interrupts interrupts_;
  bool listening_ = false;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point next_drawing_;
};

}  // namespace manychain::cli
