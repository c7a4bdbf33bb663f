// The seam between a run and its ranks. A plain run is a communicator of one, and sends nothing.
#pragma once

#include <vector>

#include "host/engine/run/worker.hpp"

namespace manychain::run {

class Communicator {
 public:
  /// Has the other ranks open devices of the same back end.
  Communicator(std::shared_ptr<backend::Device> device, const RunOptions& options);

  /// Drops the chains, and has every rank take a device of that one's back end.
  void move_to(std::shared_ptr<backend::Device> device);

  [[nodiscard]] int size() const { return ranks_ != nullptr ? ranks_->place().count : 1; }
  [[nodiscard]] const Worker& own() const { return own_; }
  /// On the rank that had the least when the devices were opened. Ranks that share one divide its memory.
  [[nodiscard]] std::size_t free_bytes() const { return free_bytes_; }

  /// Every rank's answer. If some fail, it throws the first one's error once all have answered.
  std::vector<std::vector<double>> ask(const Order& order);

 private:
  detail::Ranks* ranks_;
  Worker own_;
  Command opening_;
  backend::Messages trace_;  // null unless MANYCHAIN_TRACE_RANKS is set
  std::size_t free_bytes_ = 0;
};

/// Throws the error of a rank as MachineError.
[[noreturn]] void fail_on(std::size_t rank, std::string_view error);

/// Obeys rank 0 until it dismisses the ranks, or calls them to a batch. Returns whether it did the latter.
[[nodiscard]] bool serve_chains(detail::Ranks& ranks);
void call_to_batch(detail::Ranks& ranks);

}  // namespace manychain::run
