// manychain-mpi: rank 0 is the usual command line, and the other ranks advance their shares of its chains.
#include <omp.h>

#include <algorithm>
#include <csignal>
#include <new>

#include "host/backend/machine.hpp"
#include "host/cli/commands.hpp"
#include "host/mpi/world.hpp"
#include "host/run/crew.hpp"

namespace manychain::mpi {
namespace {

void take_share_of_cores(const World& world) {
  if (backend::environment_variable("OMP_NUM_THREADS")) return;
  omp_set_num_threads(std::max(1, backend::usable_cores() / world.sharing_cores()));
}

/// A scheduler signals every rank, and these must live until rank 0 has saved their chains.
void serve(World& world) {
  for (const int signal : {SIGINT, SIGTERM}) static_cast<void>(std::signal(signal, SIG_IGN));
  try {
    run::serve(world);
  } catch (const std::bad_alloc&) {
    world.abort("out of memory");
  }
}

}  // namespace
}  // namespace manychain::mpi

int main(int argc, char** argv) {
  manychain::cli::prepare_process();
  manychain::mpi::World world;
  manychain::mpi::take_share_of_cores(world);
  if (world.place().rank > 0) {
    manychain::mpi::serve(world);
    return 0;
  }
  const int status = manychain::cli::execute(argc, argv, &world);
  manychain::run::dismiss(world);
  return status;
}
