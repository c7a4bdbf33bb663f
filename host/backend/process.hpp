// Running another program. No shell is involved, so no argument needs quoting.
#pragma once

#include <csignal>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace manychain::backend {

/// A name with a slash stands for itself; any other is looked up on PATH. Links are not resolved, since compilers
/// behave according to the name that they are called by.
[[nodiscard]] std::optional<std::filesystem::path> find_program(const std::string& name);

struct Exit {
  int status = 0;
  int signal = 0;  // that ended the program, or 0
};

/// Runs `command`, whose first element is a path, with both of its outputs going to the file `log`.
[[nodiscard]] Exit run_program(std::vector<std::string> command, const std::filesystem::path& log);

/// Holds back Ctrl-C from this thread, so that files can be cleaned up first. Programs that it runs still get it.
class DeferredInterrupt {
 public:
  DeferredInterrupt();
  DeferredInterrupt(const DeferredInterrupt&) = delete;
  DeferredInterrupt& operator=(const DeferredInterrupt&) = delete;
  ~DeferredInterrupt();

 private:
  sigset_t blocked_before_{};
};

}  // namespace manychain::backend
