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

class Child {
 public:
  Child(std::vector<std::string> arguments, const std::filesystem::path& out, const std::filesystem::path& err) {
    // Found from this program's own place, so that the build folder can be moved.
    arguments.insert(arguments.begin(),
                     std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() / "manychain");
    std::vector<char*> argv(arguments.size() + 1);
    for (std::size_t i = 0; i < arguments.size(); ++i) argv[i] = arguments[i].data();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    constexpr int kFlags = O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY;
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), kFlags, S_IRUSR | S_IWUSR);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), kFlags, S_IRUSR | S_IWUSR);
    const int error = posix_spawn(&id_, argv[0], &actions, nullptr, argv.data(), environ);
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

  void interrupt() const { kill(id_, SIGINT); }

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
