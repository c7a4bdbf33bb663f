// manychain-mpi: rank 0 is the usual command line, and the other ranks advance their shares of its chains.
#include <cstdint>
#include <iostream>
#include <new>

#include "host/cli/commands.hpp"
#include "host/cli/mpi/world.hpp"
#include "host/system/machine.hpp"
#include "host/system/process.hpp"
#include "host/system/signals.hpp"
#include "host/system/terminal.hpp"
#include "manychain/detail/numbers.hpp"

namespace manychain::mpi {
namespace {

/// That the launcher has started. mpirun's own count comes first, since it may run inside a step of Slurm.
std::uint64_t launched_tasks() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const auto count = system::environment_variable(variable)) return detail::read_whole(*count).value_or(1);
  }
  return 1;
}

/// A scheduler signals every rank, and these must live until rank 0 has saved their chains.
void serve(World& world) {
  system::catch_interrupts(system::Interrupts::kAlsoTermination);
  try {
    detail::serve(world);
  } catch (const std::bad_alloc&) {
    world.abort("out of memory");
  }
}

}  // namespace
}  // namespace manychain::mpi

int main(int argc, char** argv) {
  manychain::system::prepare_process();
  manychain::mpi::World world;
  if (const std::uint64_t tasks = manychain::mpi::launched_tasks(); tasks > 1 && world.place().count == 1) {
    std::cerr << "error: " << tasks
              << " tasks were started, but MPI has not joined them, so each would write the same files\n"
              << "help: give srun --mpi=pmix, or use the mpirun of the MPI that manychain was built with\n";
    return manychain::cli::kMachineFailure;
  }
  manychain::system::share_cores_among(world.sharing_cores());
  if (world.place().rank > 0) {
    manychain::mpi::serve(world);
    return 0;
  }
  const int status = manychain::cli::execute(argc, argv, &world);
  manychain::detail::dismiss(world);
  return status;
}
