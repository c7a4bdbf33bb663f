// Ctrl-C, and other requests to end.
#pragma once

namespace manychain::system {

/// kAlsoTermination adds SIGTERM, or on Windows the closing of the console.
enum class Interrupts { kCtrlC, kAlsoTermination };

/// From now on they do not end the process, and are only noted.
void catch_interrupts(Interrupts which);
/// They end it again.
void release_interrupts(Interrupts which);
[[nodiscard]] bool was_interrupted();

/// Holds back Ctrl-C from this thread, so that files can be cleaned up first. Windows cannot.
class DeferredInterrupt {
 public:
  DeferredInterrupt();
  DeferredInterrupt(const DeferredInterrupt&) = delete;
  DeferredInterrupt& operator=(const DeferredInterrupt&) = delete;
  ~DeferredInterrupt();

  [[nodiscard]] static bool is_pending();

 private:
  bool was_blocked_ = false;
};

}  // namespace manychain::system
