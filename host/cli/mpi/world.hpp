// The ranks of MPI_COMM_WORLD. No other part of manychain knows MPI.
#pragma once

#include "manychain/detail/ranks.hpp"

namespace manychain::mpi {

/// Initialises MPI while it lives. A failed call ends the job, which is MPI's default.
class World final : public detail::Ranks {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World() override;

  [[nodiscard]] Place place() const override { return place_; }
  void broadcast(void* bytes, std::size_t count) override;
  [[nodiscard]] std::vector<Reply> gather(Reply own) override;

  /// How many ranks, this one among them, may run on some of this one's cores.
  [[nodiscard]] int sharing_cores() const { return sharing_cores_; }

  /// Ends the job with the message, for a failure that the other ranks cannot be told of.
  [[noreturn]] void abort(const char* cause) const;

 private:
  Place place_;
  int sharing_cores_ = 0;
};

}  // namespace manychain::mpi
