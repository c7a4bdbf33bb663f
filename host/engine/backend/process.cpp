#include "host/engine/backend/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <sstream>
#include <system_error>

#include "host/engine/backend/machine.hpp"
#include "manychain/errors.hpp"

namespace manychain::backend {
namespace {

namespace fs = std::filesystem;

bool is_program(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0;
}

[[noreturn]] void fail_to_run(const std::string& program, int error) {
  throw MachineError(fmt::format("cannot run {}: {}", program, std::generic_category().message(error)));
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::string& name, const std::string& value) {
  std::vector<std::string> variables{name + "=" + value};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with(name + "=")) variables.emplace_back(*variable);
  }
  return variables;
}

/// Starts it in a group of its own, and returns 0 or the error.
int spawn(pid_t& child, std::vector<std::string>& command, int input, const fs::path& log) {
  std::vector<std::string> environment = environment_with("TMPDIR", log.parent_path());
  const std::vector<char*> arguments = pointers_to(command);
  const std::vector<char*> variables = pointers_to(environment);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);

  sigset_t signals;
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGCHLD);
  sigaddset(&signals, SIGIO);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

  const int error = posix_spawn(&child, arguments.front(), &files, &attributes, arguments.data(), variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

}  // namespace

std::optional<fs::path> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return is_program(name) ? std::optional<fs::path>(name) : std::nullopt;
  std::istringstream folders(environment_variable("PATH").value_or("/usr/bin:/bin"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (fs::path file = fs::path(folder) / name; !folder.empty() && is_program(file)) return file;
  }
  return std::nullopt;
}

// Its input is a pipe that nothing is written to. When the other end closes, as it does even if this process is killed,
// the kernel sends SIGIO to the whole group, which ends it.
Child::Child(std::vector<std::string> command, const fs::path& log) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_to_run(command.front(), errno);
  const int error = spawn(process_, command, ends[0], log);
  if (error == 0) {
    fcntl(ends[0], F_SETOWN, -process_);
    fcntl(ends[0], F_SETFL, O_ASYNC | O_NONBLOCK);
  }
  close(ends[0]);
  lifeline_ = ends[1];
  if (error == 0) return;
  close(lifeline_);
  fail_to_run(command.front(), error);
}

Child::~Child() {
  if (process_ != 0) {
    kill(-process_, SIGKILL);
    while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }
  close(lifeline_);
}

std::optional<Exit> Child::poll() {
  int status = 0;
  const pid_t ended = waitpid(process_, &status, WNOHANG);
  if (ended == 0) return std::nullopt;
  process_ = 0;
  if (ended < 0) throw MachineError("cannot tell how the compiler ended, because this process ignores SIGCHLD");
  return WIFSIGNALED(status) ? Exit{.signal = WTERMSIG(status)} : Exit{.status = WEXITSTATUS(status)};
}

DeferredInterrupt::DeferredInterrupt() {
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  pthread_sigmask(SIG_BLOCK, &interrupt, &blocked_before_);
}

bool DeferredInterrupt::is_pending() {
  sigset_t pending;
  struct sigaction action {};
  sigaction(SIGINT, nullptr, &action);
  return action.sa_handler != SIG_IGN && sigpending(&pending) == 0 && sigismember(&pending, SIGINT) == 1;
}

DeferredInterrupt::~DeferredInterrupt() { pthread_sigmask(SIG_SETMASK, &blocked_before_, nullptr); }

}  // namespace manychain::backend
