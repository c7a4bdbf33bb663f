#pragma once

#include "host/cli/commands.hpp"
#include "host/cli/progress.hpp"

namespace manychain::cli {

/// Shows the messages and the progress of a run for as long as it lives.
class Watch {
 public:
  explicit Watch(const Request& request)
      : bar_(request.always_show_progress, !request.output.checkpoint.empty()), options_(request.options) {
    options_.on_progress = [this](const Progress& progress) { return bar_.report(progress); };
    options_.on_message = [this](const std::string& line) {
      bar_.erase();
      tell(line);
    };
  }

  /// The request's, with the callbacks.
  [[nodiscard]] const RunOptions& options() const { return options_; }
  /// For other output.
  void make_room() { bar_.erase(); }

 private:
  ProgressBar bar_;
  RunOptions options_;
};

}  // namespace manychain::cli
