#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "host/system/posix/extensions.hpp"

namespace manychain::system {
namespace {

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

}  // namespace

char** environment_block() { return environ; }

/// posix_spawn would leave a moment in which the child runs and is not yet tied to its input.
Spawned spawn(char* const* arguments, char* const* variables, const char* log) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {.error = errno};
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  volatile int error = 0;
  // NOLINTBEGIN(clang-analyzer-*vfork,clang-analyzer-unix.Vfork): fork would copy the page tables of all chains
  const pid_t started = vfork();
  if (started == 0) {
    become(arguments, variables, ends[0], log);
    error = errno;
    _exit(1);
  }
  // NOLINTEND(clang-analyzer-*vfork,clang-analyzer-unix.Vfork)
  if (started < 0) error = errno;
  if (started > 0 && error != 0) waitpid(started, nullptr, 0);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  close(ends[0]);
  if (error != 0) close(ends[1]);
  return {error, started, ends[1]};
}

}  // namespace manychain::system
