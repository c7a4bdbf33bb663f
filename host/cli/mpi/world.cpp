#include "host/cli/mpi/world.hpp"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <thread>

#include "host/system/machine.hpp"

namespace manychain::mpi {
namespace {

/// Transfers under way.
class Transfers {
 public:
  /// Calls `begin(bytes, count, request)` for each part, since MPI counts in an int.
  template <class Begin>
  void add(void* bytes, std::size_t count, const Begin& begin) {
    constexpr std::size_t kPart = 1 << 30;
    for (std::size_t done = 0; done < count; done += kPart)
      begin(static_cast<char*>(bytes) + done, static_cast<int>(std::min(kPart, count - done)),
            &requests_.emplace_back());
  }

  /// MPI's own waits spin, which would take cores from rank 0 while it compiles the model or writes a file. Naps
  /// grow with the wait, so they add little to it.
  void wait() {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = Clock::now();
    for (int done = 0; done == 0;) {
      const Clock::duration nap = std::min<Clock::duration>((Clock::now() - start) / 64, std::chrono::milliseconds(1));
      if (nap > std::chrono::microseconds(50)) std::this_thread::sleep_for(nap);
      MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE);
    }
    requests_.clear();
  }

 private:
  std::vector<MPI_Request> requests_;
};

template <class Begin>
void add_reply(Transfers& transfers, detail::Ranks::Reply& reply, const Begin& begin) {
  transfers.add(reply.numbers.data(), reply.numbers.size() * sizeof(double), begin);
  transfers.add(reply.error.data(), reply.error.size(), begin);
}

}  // namespace

World::World() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &place_.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &place_.count);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, place_.rank, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &place_.rank_on_machine);
  MPI_Comm_size(machine, &place_.count_on_machine);

  const system::CoreSet own = system::allowed_cores();
  std::vector<system::CoreSet> all(place_.count_on_machine);
  MPI_Allgather(&own, sizeof(own), MPI_BYTE, all.data(), sizeof(own), MPI_BYTE, machine);
  MPI_Comm_free(&machine);
  for (const system::CoreSet& cores : all) sharing_cores_ += (cores & own).any() ? 1 : 0;
}

World::~World() { MPI_Finalize(); }

void World::broadcast(void* bytes, std::size_t count) try {
  Transfers transfers;
  transfers.add(bytes, count, [](void* part, int size, MPI_Request* request) {
    MPI_Ibcast(part, size, MPI_BYTE, 0, MPI_COMM_WORLD, request);
  });
  transfers.wait();
} catch (const std::bad_alloc&) {
  abort("out of memory");
}

std::vector<World::Reply> World::gather(Reply own) try {
  using Sizes = std::array<std::uint64_t, 2>;
  Sizes own_sizes{own.numbers.size(), own.error.size()};
  std::vector<Sizes> sizes(place_.rank == 0 ? place_.count : 0);
  Transfers transfers;
  transfers.add(&own_sizes, sizeof(Sizes), [&](void* part, int size, MPI_Request* request) {
    MPI_Igather(part, size, MPI_BYTE, sizes.data(), size, MPI_BYTE, 0, MPI_COMM_WORLD, request);
  });
  transfers.wait();

  std::vector<Reply> replies(sizes.size());
  if (place_.rank == 0) {
    replies[0] = std::move(own);
  } else {
    add_reply(transfers, own, [](void* part, int size, MPI_Request* request) {
      MPI_Isend(part, size, MPI_BYTE, 0, 0, MPI_COMM_WORLD, request);
    });
  }
  for (int rank = 1; rank < std::ssize(replies); ++rank) {
    replies[rank] = {std::vector<double>(sizes[rank][0]), std::string(sizes[rank][1], '\0')};
    add_reply(transfers, replies[rank], [&](void* part, int size, MPI_Request* request) {
      MPI_Irecv(part, size, MPI_BYTE, rank, 0, MPI_COMM_WORLD, request);
    });
  }
  transfers.wait();
  return replies;
} catch (const std::bad_alloc&) {
  abort("out of memory");
}

void World::abort(const char* cause) const {
  std::cerr << "error: rank " << place_.rank << ": " << cause << '\n';
  MPI_Abort(MPI_COMM_WORLD, 1);
  std::abort();
}

}  // namespace manychain::mpi
