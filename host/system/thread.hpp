#pragma once

#include <functional>
#include <memory>

namespace manychain::system {

/// A thread with a main thread's stack and arithmetic, which leaves Ctrl-C to others. Destroying it waits for its end.
class Thread {
 public:
  /// Throws std::system_error if it cannot start.
  explicit Thread(std::function<void()> work);

 private:
  struct Running;

  std::shared_ptr<Running> running_;
};

void keep_until_thread_ends(std::shared_ptr<void> object);

/// In place of a `thread_local` with a destructor, which MinGW runs after it has freed the object. Each thread has one
/// object for each `Tag`.
template <class T, class Tag = T>
[[nodiscard]] T& per_thread() {
  thread_local T* own = nullptr;
  if (own == nullptr) {
    const auto made = std::make_shared<T>();
    keep_until_thread_ends(made);
    own = made.get();
  }
  return *own;
}

}  // namespace manychain::system
