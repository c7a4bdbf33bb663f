// A batch over ranks. In rounds, rank 0 sends tasks to those that have room and collects what has ended, while the
// threads of all go on. An error is just another answer.
#pragma once

#include "host/api/batch/populations.hpp"
#include "host/api/batch/task.hpp"
#include "manychain/detail/ranks.hpp"

namespace manychain::api::batch {

/// The other ranks, as rank 0 sees them. They work on the batch for as long as this lives.
class OtherRanks {
 public:
  OtherRanks(detail::Ranks& ranks, const Common& common);
  OtherRanks(const OtherRanks&) = delete;
  OtherRanks& operator=(const OtherRanks&) = delete;
  ~OtherRanks();

  /// `next` gives none if there is no task for now. Throws MachineError for a failure on any rank.
  void exchange(const std::function<std::optional<Task>()>& next, const std::function<void(BatchFit)>& take,
                const backend::Messages& tell);

 private:
  struct Load {
    std::size_t slots = 0;
    std::size_t tasks = 0;  // that have not come back
    double pace = 0;        // in tasks a round, of late
  };

  detail::Ranks& ranks_;
  std::vector<Load> loads_;  // by rank
};

}  // namespace manychain::api::batch
