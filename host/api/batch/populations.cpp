#include "host/api/batch/populations.hpp"

#include <algorithm>
#include <chrono>
#include <map>

#include "host/api/batch/worker_pool.hpp"
#include "host/engine/run/shape.hpp"
#include "manychain/detail/ranks.hpp"

namespace manychain::api::batch {
namespace {

using Clock = std::chrono::steady_clock;

/// Hands out positions to threads, and their outcomes to the calling thread in order.
class SideBySide final : public Queue {
 public:
  SideBySide(std::size_t count, const RunOptions& options, const Help& help)
      : count_(count),
        options_(options),
        help_(help),
        workers_(help.from_ranks ? share_of(count, options) : count, options, help.gpu) {}
  SideBySide(const SideBySide&) = delete;
  SideBySide& operator=(const SideBySide&) = delete;
  ~SideBySide() override { stop(); }

  bool run(const std::function<Delivery(Slot&)>& fit) {
    workers_.start([this, &fit](Slot& slot) {
      std::unique_lock lock(mutex_);
      has_room_.wait(lock, [&] { return workers_.is_stopped() || has_room(); });
      if (workers_.is_stopped() || begun_ == count_) return false;
      const std::size_t position = slot.position = begun_++;
      lock.unlock();
      Delivery delivery = fit(slot);
      end(position, std::move(delivery), slot.outcome_bytes);
      return true;
    });
    return deliver();
  }

  std::optional<std::size_t> claim() override {
    const std::scoped_lock lock(mutex_);
    return has_room() && begun_ < count_ ? std::optional(begun_++) : std::nullopt;
  }

  void end(std::size_t position, Delivery delivery, std::size_t bytes) override {
    const std::scoped_lock lock(mutex_);
    if (workers_.is_stopped()) return;
    waiting_.emplace(position, Waiting{std::move(delivery), bytes});
    waiting_bytes_ += bytes;
    ++ended_;
    has_news_.notify_one();
  }

  void post(const std::string& message) override { workers_.post(message); }

 private:
  struct Waiting {
    Delivery delivery;
    std::size_t bytes = 0;
  };

  [[nodiscard]] bool has_room() const {
    constexpr std::size_t kMostWaitingBytes = std::size_t{1} << 26;
    return waiting_bytes_ < kMostWaitingBytes;
  }

  void stop() {
    const std::scoped_lock lock(mutex_);
    workers_.stop();
    has_room_.notify_all();
  }

  bool deliver() {
    for (std::size_t next = 0; next < count_;) {
      std::unique_lock lock(mutex_);
      has_news_.wait_until(lock, next_look_, [&] { return workers_.is_stopped() || waiting_.contains(next); });
      const auto outcome = waiting_.extract(next);
      const std::size_t ended = ended_;
      if (outcome) {
        waiting_bytes_ -= outcome.mapped().bytes;
        has_room_.notify_all();
      }
      lock.unlock();
      for (const std::string& message : workers_.take_messages()) {
        if (options_.on_message) options_.on_message(message);
      }
      if (outcome) {
        outcome.mapped().delivery();
        ++next;
      } else if (workers_.is_stopped()) {
        if (const std::exception_ptr failure = workers_.failure()) std::rethrow_exception(failure);
        return false;
      }
      if (!workers_.is_stopped() && Clock::now() >= next_look_) look_around(ended);
    }
    return true;
  }

  void look_around(std::size_t ended) {
    if (help_.from_ranks) help_.from_ranks(*this);
    Progress progress{.warming_up = false,
                      .fraction = static_cast<double>(ended) / static_cast<double>(count_),
                      .fits = static_cast<std::int64_t>(count_)};
    if (ended > 0)
      progress.seconds_left =
          std::chrono::duration<double>(Clock::now() - start_).count() * (1 / progress.fraction - 1);
    if (options_.on_progress && !options_.on_progress(progress)) stop();
    next_look_ = Clock::now() + std::chrono::milliseconds(help_.from_ranks ? 5 : 50);
  }

  std::size_t count_;
  const RunOptions& options_;
  const Help& help_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_look_ = start_;

  std::mutex mutex_;  // for this group
  std::condition_variable has_room_;
  std::condition_variable has_news_;
  std::size_t begun_ = 0;
  std::size_t ended_ = 0;
  std::map<std::size_t, Waiting> waiting_;
  std::size_t waiting_bytes_ = 0;

  WorkerPool workers_;  // last, so that its threads end first
};

}  // namespace

std::size_t share_of(std::size_t count, const RunOptions& options) {
  const std::size_t ranks = options.ranks != nullptr ? options.ranks->place().count : 1;
  return (count + ranks - 1) / ranks;
}

bool run_side_by_side(std::size_t count, const RunOptions& options, const std::function<Delivery(Slot&)>& fit,
                      const Help& help) {
  run::check_options(options);
  return count == 0 || SideBySide(count, options, help).run(fit);
}

}  // namespace manychain::api::batch
