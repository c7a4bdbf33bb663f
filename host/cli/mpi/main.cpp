// manychain-mpi: rank 0 is the usual command line, and the other ranks advance their shares of its chains.
#include <csignal>
#include <new>

#include "host/cli/commands.hpp"
#include "host/cli/mpi/world.hpp"

namespace manychain::mpi {
namespace {

/// A scheduler signals every rank, and these must live until rank 0 has saved their chains.
void serve(World& world) {
  for (const int signal : {SIGINT, SIGTERM}) static_cast<void>(std::signal(signal, SIG_IGN));
  try {
    detail::serve(world);
  } catch (const std::bad_alloc&) {
    world.abort("out of memory");
  }
}

}  // namespace
}  // namespace manychain::mpi

int main(int argc, char** argv) {
  manychain::cli::prepare_process();
  manychain::mpi::World world;
  manychain::detail::share_cores(world.sharing_cores());
  if (world.place().rank > 0) {
    manychain::mpi::serve(world);
    return 0;
  }
  const int status = manychain::cli::execute(argc, argv, &world);
  manychain::detail::dismiss(world);
  return status;
}
