#include "host/system/thread.hpp"

#include <pthread.h>

#include <cfenv>
#include <thread>
#include <vector>

namespace manychain::system {

/// Its stack is as large as the main thread's, which mingw.cmake sets.
struct Thread::Running {
  std::jthread thread;
};

/// MinGW computes exp, log and others in the x87 unit, which it sets to full precision in the main thread alone.
Thread::Thread(std::function<void()> work) : running_(std::make_shared<Running>()) {
  std::fenv_t arithmetic;
  std::fegetenv(&arithmetic);
  running_->thread = std::jthread([arithmetic, task = std::move(work)] {
    std::fesetenv(&arithmetic);
    task();
  });
}

void keep_until_thread_ends(std::shared_ptr<void> object) {
  using Kept = std::vector<std::shared_ptr<void>>;
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void* kept) { delete static_cast<Kept*>(kept); });
    return made;
  }();
  if (pthread_getspecific(key) == nullptr) pthread_setspecific(key, new Kept);
  static_cast<Kept*>(pthread_getspecific(key))->push_back(std::move(object));
}

}  // namespace manychain::system
