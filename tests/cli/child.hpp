// Starts the built program, with no shell between.
#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

namespace manychain::test {

struct Ending {
  int status = 0;  // or minus the signal that ended it
  long peak_kilobytes = 0;
};

/// Found from this program's own place, so that the build folder can be moved.
inline std::string built(const char* program) {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() / program;
}

class Child {
 public:
  /// With no `out`, its standard output is closed. The `program` may have arguments of its own.
  Child(std::vector<std::string> arguments, const std::filesystem::path& out, const std::filesystem::path& err,
        const std::vector<std::string>& program = {built("manychain")}) {
    arguments.insert(arguments.begin(), program.begin(), program.end());
    std::vector<char*> argv(arguments.size() + 1);
    for (std::size_t i = 0; i < arguments.size(); ++i) argv[i] = arguments[i].data();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    constexpr int kFlags = O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY;
    if (out.empty()) {
      posix_spawn_file_actions_addclose(&actions, STDOUT_FILENO);
    } else {
      posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), kFlags, S_IRUSR | S_IWUSR);
    }
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), kFlags, S_IRUSR | S_IWUSR);
    const int error = posix_spawnp(&id_, argv[0], &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::runtime_error("cannot start " + arguments[0]);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (id_ == 0) return;
    kill(id_, SIGKILL);
    wait();
  }

  void interrupt(int signal = SIGINT) const { kill(id_, signal); }

  Ending wait() {
    int status = 0;
    rusage usage{};
    wait4(id_, &status, 0, &usage);
    id_ = 0;
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), usage.ru_maxrss};
  }

 private:
  pid_t id_ = 0;
};

}  // namespace manychain::test
