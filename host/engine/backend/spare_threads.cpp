#include "host/engine/backend/spare_threads.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <map>
#include <utility>

#include "host/engine/backend/sharing_choice.hpp"
#include "host/system/thread_pool.hpp"

namespace manychain::backend {

class SpareThreads::Group : public kernels::Helpers {
 public:
  explicit Group(int threads)
      : Helpers{threads, nullptr, run_each, enlarge_page, choose_way, observe_way},
        pool_(threads),
        pages_(static_cast<std::size_t>(threads) * threads),
        rooms_(pages_.size()) {
    pages = pages_.data();
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Way = SharingChoice::Way;

  struct Running {
    SharingChoice* choice;
    Way way;
    int passes;
    Clock::time_point start;
    std::size_t most_bytes = 0;
  };

  static int choose_way(Helpers& helpers, const void* loop, int passes) {
    auto& group = static_cast<Group&>(helpers);
    SharingChoice& choice = group.choices_[{loop, std::bit_width(static_cast<unsigned>(passes))}];
    const Way way = choice.next();
    group.running_.push_back({&choice, way, passes, Clock::now()});
    return way == Way::kAlone ? 0 : way == Way::kShared ? passes : std::min(passes, kernels::kPassesInChunk);
  }

  static void observe_way(Helpers& helpers) {
    auto& group = static_cast<Group&>(helpers);
    const auto [choice, way, passes, start, most_bytes] = group.running_.back();
    group.running_.pop_back();
    choice->observe(way, std::chrono::duration<double>(Clock::now() - start).count() / passes, most_bytes);
    if (most_bytes <= SharingChoice::kMostBytesOfChunk || way != Way::kProbed) return;
    std::ranges::fill(group.pages_, kernels::Page{});
    group.rooms_ = std::vector<std::vector<char>>(group.pages_.size());
  }

  static void run_each(Helpers& helpers, void (*task)(const void*, int), const void* context) {
    auto& group = static_cast<Group&>(helpers);
    group.pool_.run(helpers.count, [&](std::size_t helper) { task(context, static_cast<int>(helper)); });
    std::size_t bytes = 0;
    for (const kernels::Page& page : group.pages_) bytes += page.end - page.begin;
    group.running_.back().most_bytes = std::max(group.running_.back().most_bytes, bytes);
  }

  static void enlarge_page(Helpers& helpers, kernels::Page& page) {
    constexpr std::size_t kFirstRoom = 4096;
    std::vector<char>& room = static_cast<Group&>(helpers).rooms_[&page - helpers.pages];
    const std::ptrdiff_t used = page.end - page.begin;
    room.resize(std::max(kFirstRoom, 2 * room.size()));
    page = {room.data(), room.data() + used, room.data() + room.size()};
  }

  system::ThreadPool pool_;
  std::vector<kernels::Page> pages_;
  std::vector<std::vector<char>> rooms_;                          // by page
  std::map<std::pair<const void*, int>, SharingChoice> choices_;  // by loop and rough length
  std::vector<Running> running_;                                  // a loop that runs alone may hold one that is shared
};

SpareThreads::SpareThreads() = default;
SpareThreads::~SpareThreads() = default;

void SpareThreads::lend(int threads, kernels::Launch launch,
                        const std::function<void(const kernels::Launch&)>& advance) {
  constexpr int kMostHelpers = 32;  // each pair of them has a page
  if (threads <= 1) return advance(launch);
  threads = std::min(threads, kMostHelpers);
  std::unique_lock lock(mutex_);
  std::erase_if(idle_, [&](const auto& group) { return group->count != threads; });
  if (idle_.empty()) idle_.push_back(std::make_unique<Group>(threads));
  std::unique_ptr<Group> group = std::move(idle_.back());
  idle_.pop_back();
  lock.unlock();
  launch.helpers = group.get();
  advance(launch);
  lock.lock();
  idle_.push_back(std::move(group));
}

}  // namespace manychain::backend
