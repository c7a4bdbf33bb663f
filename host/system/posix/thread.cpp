#include "host/system/thread.hpp"

#include <pthread.h>

#include <algorithm>
#include <system_error>
#include <vector>

#include "host/system/signals.hpp"

namespace manychain::system {

struct Thread::Running {
  explicit Running(std::function<void()> task) : work(std::move(task)) {
    constexpr std::size_t kLeastStack = 8 << 20;  // macOS would give 512 KiB, and the compiler's passes recurse
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    std::size_t usual = 0;
    pthread_attr_getstacksize(&attributes, &usual);
    pthread_attr_setstacksize(&attributes, std::max(usual, kLeastStack));
    const DeferredInterrupt inherited;
    const int error = pthread_create(&thread, &attributes, run, this);
    pthread_attr_destroy(&attributes);
    if (error != 0) throw std::system_error(error, std::generic_category());
  }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() { pthread_join(thread, nullptr); }

  static void* run(void* self) {
    static_cast<Running*>(self)->work();
    return nullptr;
  }

  std::function<void()> work;
  pthread_t thread{};
};

Thread::Thread(std::function<void()> work) : running_(std::make_shared<Running>(std::move(work))) {}

void keep_until_thread_ends(std::shared_ptr<void> object) {
  thread_local std::vector<std::shared_ptr<void>> kept;
  kept.push_back(std::move(object));
}

}  // namespace manychain::system
