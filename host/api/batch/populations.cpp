#include "host/api/batch/populations.hpp"

#include <fmt/format.h>

#include <atomic>
#include <charconv>
#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "host/engine/backend/digest.hpp"
#include "host/engine/backend/machine.hpp"
#include "host/engine/run/shape.hpp"

namespace manychain::api::batch {
namespace {

using Clock = std::chrono::steady_clock;

/// Hands out positions to threads, and their outcomes to the calling thread in order.
class SideBySide {
 public:
  SideBySide(std::size_t count, const RunOptions& options, const std::function<Delivery(Seat&)>& fit)
      : count_(count), options_(options), fit_(fit) {}
  SideBySide(const SideBySide&) = delete;
  SideBySide& operator=(const SideBySide&) = delete;
  ~SideBySide() {
    stop();
    for (std::thread& thread : threads_) thread.join();
  }

  bool run() {
    const int cores = options_.threads ? *options_.threads : backend::usable_cores();
    const auto seats = static_cast<int>(std::min<std::size_t>(cores, count_));
    for (int i = 0; i < seats; ++i) {
      RunOptions own = options_;
      own.threads = (cores + i) / seats;
      own.ranks = nullptr;
      own.on_progress = [this](const Progress&) { return !is_stopped_; };
      own.on_message = [this](const std::string& line) { post(line); };
      threads_.emplace_back([this, seat = Seat{0, own, run::open_devices(own)}] { work(seat); });
    }
    return deliver();
  }

 private:
  struct Waiting {
    Delivery delivery;
    std::size_t bytes = 0;
  };

  void stop() {
    const std::scoped_lock lock(mutex_);
    is_stopped_ = true;
    has_room_.notify_all();
  }

  void post(const std::string& line) {
    const std::scoped_lock lock(mutex_);
    if (said_.insert(line).second) messages_.push_back(line);
  }

  void work(const Seat& own) {
    constexpr std::size_t kMostWaitingBytes = std::size_t{1} << 26;
    std::unique_lock lock(mutex_);
    while (true) {
      has_room_.wait(lock, [&] { return is_stopped_ || waiting_bytes_ < kMostWaitingBytes; });
      if (is_stopped_ || begun_ == count_) return;
      const std::size_t position = begun_++;
      lock.unlock();
      try {
        Seat seat = own;
        seat.position = position;
        Delivery delivery = fit_(seat);
        lock.lock();
        if (is_stopped_) return;
        waiting_.emplace(position, Waiting{std::move(delivery), seat.outcome_bytes});
        waiting_bytes_ += seat.outcome_bytes;
        ++ended_;
      } catch (...) {
        if (!lock) lock.lock();
        if (!is_stopped_) failure_ = std::current_exception();
        is_stopped_ = true;
      }
      has_news_.notify_one();
    }
  }

  bool deliver() {
    constexpr std::chrono::milliseconds kBetweenReports(50);
    const Clock::time_point start = Clock::now();
    Clock::time_point next_report = start;
    for (std::size_t next = 0; next < count_;) {
      std::unique_lock lock(mutex_);
      has_news_.wait_until(lock, next_report, [&] { return is_stopped_ || waiting_.contains(next); });
      const std::vector<std::string> messages = std::exchange(messages_, {});
      const auto outcome = waiting_.extract(next);
      const std::size_t ended = ended_;
      const bool was_stopped = is_stopped_;
      if (outcome) {
        waiting_bytes_ -= outcome.mapped().bytes;
        has_room_.notify_all();
      }
      lock.unlock();
      if (options_.on_message) std::ranges::for_each(messages, options_.on_message);
      if (outcome) {
        outcome.mapped().delivery();
        ++next;
      } else if (was_stopped) {
        if (failure_) std::rethrow_exception(failure_);
        return false;
      }
      if (was_stopped || Clock::now() < next_report) continue;
      next_report = Clock::now() + kBetweenReports;
      if (options_.on_progress && !options_.on_progress(progress_after(ended, Clock::now() - start))) stop();
    }
    return true;
  }

  [[nodiscard]] Progress progress_after(std::size_t ended, std::chrono::duration<double> time) const {
    Progress progress{.warming_up = false,
                      .fraction = static_cast<double>(ended) / static_cast<double>(count_),
                      .fits = static_cast<std::int64_t>(count_)};
    if (ended > 0) progress.seconds_left = time.count() * (1 / progress.fraction - 1);
    return progress;
  }

  std::size_t count_;
  const RunOptions& options_;
  const std::function<Delivery(Seat&)>& fit_;
  std::vector<std::thread> threads_;
  std::mutex mutex_;  // for changes to all that follows
  std::condition_variable has_room_;
  std::condition_variable has_news_;
  std::atomic<bool> is_stopped_ = false;
  std::size_t begun_ = 0;
  std::size_t ended_ = 0;
  std::map<std::size_t, Waiting> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::set<std::string> said_;
  std::vector<std::string> messages_;
  std::exception_ptr failure_;
};

}  // namespace

std::uint64_t seed_for(std::uint64_t seed, std::string_view data_digest) {
  const std::string mixed = backend::digest(fmt::format("{} {}", seed, data_digest));
  std::uint64_t bits = 0;
  std::from_chars(mixed.data(), mixed.data() + 16, bits, 16);
  return bits >> 11;
}

std::unique_ptr<Session> Seat::open(const Problem& problem, Keeping keeping) const {
  RunOptions own = options;
  own.seed = seed_for(options.seed, problem.data_digest);
  keeping.devices = devices;
  return std::make_unique<Session>(problem, std::move(own), std::move(keeping));
}

bool run_side_by_side(std::size_t count, const RunOptions& options, const std::function<Delivery(Seat&)>& fit) {
  run::check_options(options);
  return SideBySide(count, options, fit).run();
}

}  // namespace manychain::api::batch
