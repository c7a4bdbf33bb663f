// Ranks that are threads of one process, so that sharding is tested without MPI.
#pragma once

#include <barrier>
#include <cstring>
#include <functional>
#include <thread>
#include <vector>

#include "host/engine/run/communicator.hpp"

namespace manychain::test {

/// Its own thread is rank 0, and the others serve while it lives.
class ThreadRanks {
 public:
  explicit ThreadRanks(int count) : barrier_(count), replies_(count) {
    ranks_.reserve(count);
    for (int rank = 0; rank < count; ++rank) ranks_.emplace_back(*this, detail::Ranks::Place{rank, count, rank, count});
    for (int rank = 1; rank < count; ++rank) threads_.emplace_back([this, rank] { detail::serve(ranks_[rank]); });
  }
  ThreadRanks(const ThreadRanks&) = delete;
  ThreadRanks& operator=(const ThreadRanks&) = delete;
  ~ThreadRanks() { detail::dismiss(ranks_[0]); }

  detail::Ranks* first() { return ranks_.data(); }

  /// Sees the replies of each exchange before rank 0 does.
  std::function<void(std::vector<detail::Ranks::Reply>&)> on_replies;

 private:
  class Rank final : public detail::Ranks {
   public:
    Rank(ThreadRanks& all, Place place) : all_(&all), place_(place) {}

    [[nodiscard]] Place place() const override { return place_; }

    void broadcast(void* bytes, std::size_t count) override {
      if (place_.rank == 0) all_->posted_ = bytes;
      all_->barrier_.arrive_and_wait();
      if (place_.rank != 0) std::memcpy(bytes, all_->posted_, count);
      all_->barrier_.arrive_and_wait();
    }

    std::vector<Reply> gather(Reply own) override {
      all_->replies_[place_.rank] = std::move(own);
      all_->barrier_.arrive_and_wait();
      if (place_.rank != 0) return {};
      if (all_->on_replies) all_->on_replies(all_->replies_);
      return all_->replies_;
    }

   private:
    ThreadRanks* all_;
    Place place_;
  };

  std::barrier<> barrier_;
  const void* posted_ = nullptr;
  std::vector<detail::Ranks::Reply> replies_;
  std::vector<Rank> ranks_;
  std::vector<std::jthread> threads_;
};

}  // namespace manychain::test
