// All that a run needs of MPI. Rank 0 drives the run, and the others serve it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace manychain::detail {

/// No function throws. If one cannot do its part, it ends the job, since the other ranks would wait for ever.
class Ranks {
 public:
  struct Place {
    int rank = 0;
    int count = 1;
    int rank_on_machine = 0;
    int count_on_machine = 1;
  };

  struct Reply {
    std::vector<double> numbers;
    std::string error;
  };

  virtual ~Ranks() = default;

  [[nodiscard]] virtual Place place() const = 0;
  /// From rank 0, into as many bytes on each of the others.
  virtual void broadcast(void* bytes, std::size_t count) = 0;
  /// Every rank's reply on rank 0, and nothing on the others.
  [[nodiscard]] virtual std::vector<Reply> gather(Reply own) = 0;
};

/// What every rank but 0 does, until it is dismissed. A failure to obey is reported to rank 0. It throws only if it
/// cannot receive an order.
void serve(Ranks& ranks);
void dismiss(Ranks& ranks);

}  // namespace manychain::detail
