#include "host/system/signals.hpp"

#include <pthread.h>

#include <atomic>
#include <csignal>

namespace manychain::system {
namespace {

std::atomic<bool> interrupted = false;

void handle(Interrupts which, void (*handler)(int)) {
  static_cast<void>(std::signal(SIGINT, handler));
  if (which == Interrupts::kAlsoTermination) static_cast<void>(std::signal(SIGTERM, handler));
}

/// Returns whether it was blocked before.
bool mask_ctrl_c(int how) {
  sigset_t ctrl_c;
  sigset_t before;
  sigemptyset(&ctrl_c);
  sigaddset(&ctrl_c, SIGINT);
  pthread_sigmask(how, &ctrl_c, &before);
  return sigismember(&before, SIGINT) == 1;
}

}  // namespace

void catch_interrupts(Interrupts which) {
  handle(which, [](int /*signal*/) { interrupted = true; });
}

void release_interrupts(Interrupts which) { handle(which, SIG_DFL); }

bool was_interrupted() { return interrupted; }

DeferredInterrupt::DeferredInterrupt() : was_blocked_(mask_ctrl_c(SIG_BLOCK)) {}

DeferredInterrupt::~DeferredInterrupt() {
  if (!was_blocked_) mask_ctrl_c(SIG_UNBLOCK);
}

bool DeferredInterrupt::is_pending() {
  sigset_t pending;
  struct sigaction action {};
  sigaction(SIGINT, nullptr, &action);
  return action.sa_handler != SIG_IGN && sigpending(&pending) == 0 && sigismember(&pending, SIGINT) == 1;
}

}  // namespace manychain::system
