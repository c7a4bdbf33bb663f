// A team on the host, where each thread is a coroutine that runs as far ahead of the others as the barriers let it.
#pragma once

namespace manychain::test {

/// It goes before a generated source, for the scalar target.
constexpr const char* kHostTeam = R"(
#define MC_TEAM 4
#include <stdlib.h>
#include <ucontext.h>
#include "kernels/chain/program.hpp"

namespace manychain::kernels {
struct Warp {
  ucontext_t threads[MC_TEAM], caller;
  char stacks[MC_TEAM][1 << 17];
  Wide posted[MC_TEAM];
  int rank, barriers[MC_TEAM], chain;
  const Launch* launch;
};
thread_local Warp warp;
int team_rank() { return warp.rank; }
void team_sync() {
  const int own = warp.rank;
  ++warp.barriers[own];
  warp.rank = (own + 1) % MC_TEAM;
  swapcontext(&warp.threads[own], &warp.threads[warp.rank]);
}
Wide team_read(Wide bits, int rank) {
  warp.posted[warp.rank] = bits;
  team_sync();
  bits = warp.posted[rank];
  team_sync();
  return bits;
}
void team_count(double* to, double amount) { *to += amount; }

template <class Model>
void run_team(const Launch* launch, int chain) {
  warp.launch = launch;
  warp.chain = chain;
  for (int rank = 0; rank < MC_TEAM; ++rank) {
    getcontext(&warp.threads[rank]);
    warp.threads[rank].uc_stack = {warp.stacks[rank], 0, sizeof warp.stacks[rank]};
    warp.threads[rank].uc_link = rank + 1 < MC_TEAM ? &warp.threads[rank + 1] : &warp.caller;
    makecontext(&warp.threads[rank], [] {
      advance<double, Model>(*warp.launch, warp.chain);
      if (warp.barriers[warp.rank] != warp.barriers[0]) abort();  // a GPU would hang
      ++warp.rank;
    }, 0);
  }
  warp.rank = 0;
  swapcontext(&warp.caller, &warp.threads[0]);
}
}
#undef MC_ENTRY_POINT
#define MC_ENTRY_POINT(Model) extern "C" __attribute__((visibility("default"))) void manychain_advance( \
    const manychain::kernels::Launch* launch, int chain) { manychain::kernels::run_team<Model>(launch, chain); }
)";

}  // namespace manychain::test
