#include "host/engine/backend/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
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

/// In a child that still shares its parent's memory, so it makes system calls alone. It returns only on failure.
///
/// Its input is a pipe that nothing is written to. When the other end closes, as it does even if the parent is killed,
/// the kernel sends SIGIO to the whole group, which ends it.
void become(char* const* arguments, char* const* variables, int input, const char* log) {
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action {};
    const bool is_ignored = sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
    if (!is_ignored || number == SIGCHLD || number == SIGIO) std::signal(number, SIG_DFL);
  }
  if (setpgid(0, 0) != 0 || dup2(input, STDIN_FILENO) < 0) return;
  fcntl(STDIN_FILENO, F_SETFD, 0);
  fcntl(STDIN_FILENO, F_SETOWN, -getpid());
  fcntl(STDIN_FILENO, F_SETFL, O_ASYNC | O_NONBLOCK);
  close(STDOUT_FILENO);
  if (open(log, O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR) < 0 || dup2(STDOUT_FILENO, STDERR_FILENO) < 0) return;
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  execve(arguments[0], arguments, variables);
}

/// Returns 0 or the error. posix_spawn would leave a moment in which the child runs and is not yet tied to its input.
int spawn(pid_t& child, std::vector<std::string>& command, int input, const fs::path& log) {
  std::vector<std::string> environment = environment_with("TMPDIR", log.parent_path());
  const std::vector<char*> arguments = pointers_to(command);
  const std::vector<char*> variables = pointers_to(environment);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  volatile int error = 0;
  // NOLINTBEGIN(clang-analyzer-*vfork,clang-analyzer-unix.Vfork): fork would copy the page tables of all chains
  const pid_t started = vfork();
  if (started == 0) {
    become(arguments.data(), variables.data(), input, log.c_str());
    error = errno;
    _exit(1);
  }
  // NOLINTEND(clang-analyzer-*vfork,clang-analyzer-unix.Vfork)
  if (started < 0) error = errno;
  if (started > 0 && error != 0) waitpid(started, nullptr, 0);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  child = started;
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

Child::Child(std::vector<std::string> command, const fs::path& log) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_to_run(command.front(), errno);
  const int error = spawn(process_, command, ends[0], log);
  close(ends[0]);
  lifeline_ = ends[1];
  if (error == 0) return;
  close(lifeline_);
  fail_to_run(command.front(), error);
}

Child::~Child() {
  if (process_ != 0 && parent_ == getpid()) {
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
