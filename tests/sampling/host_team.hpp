// A GPU's block on the host. Each thread is a coroutine that runs as far ahead of the others as the barriers let it.
#pragma once

namespace manychain::test {

/// It goes before a generated source, for the scalar target. The last thread runs first if TEAM_IN_REVERSE is set. It
/// aborts where a GPU would hang, and if the launch has no teams.
constexpr const char* kHostTeam = R"(
#define MC_TEAMS 1
#include <stdlib.h>
#include <ucontext.h>
#include "kernels/chain/program.hpp"

namespace manychain::kernels {
struct Values {
  Wide of[kWarpSize];
};
struct Warp {
  Word waiting;
  Word lanes[kWarpSize];  // for which each waits
  Values posted;
};
struct Thread {
  enum { kNew, kReady, kAtWarp, kAtBlock, kDone } state;
  void* place[5];
  Values seen;
  char stack[1 << 17];
};
struct Threads {
  Thread* all;
  Warp* warps;
  void* scheduler[5];
  double* sums;
  int running, at_block, chain;
  const Launch* launch;
};
thread_local Threads block __attribute__((tls_model("initial-exec")));  // or each use would be a call

// These switch without a system call, which swapcontext would make.
__attribute__((noinline)) void jump_to(void** place) { __builtin_longjmp(place, 1); }
__attribute__((noinline)) void pass_from(void** from, void** to) {
  if (__builtin_setjmp(from) == 0) jump_to(to);
}

int thread_in_block() { return block.running; }
int threads_in_block() { return block.launch->team; }
double* sums_of_warps() { return block.sums; }
void add_atomically(double* to, double amount) { *to += amount; }
int count_bits(Word bits) { return __builtin_popcount(bits); }
int highest_bit(Word bits) { return bits == 0 ? -1 : 31 - __builtin_clz(bits); }
Word lowest_bits(int count) { return count >= 32 ? ~0U : (1U << count) - 1; }

__attribute__((noinline)) void sync_block() {
  Thread& own = block.all[block.running];
  own.state = Thread::kAtBlock;
  if (++block.at_block == threads_in_block()) {
    for (; block.at_block > 0; --block.at_block) block.all[block.at_block - 1].state = Thread::kReady;
  }
  pass_from(own.place, block.scheduler);
}

// The lanes go on if they all wait for the same lanes.
void release(Warp& warp, Thread* threads, Word lanes) {
  Values seen;
  for (int i = 0; i < kWarpSize; ++i) {
    const bool takes_part = lanes >> i & 1;
    if (takes_part && warp.lanes[i] != lanes) return;
    seen.of[i] = takes_part ? warp.posted.of[i] : ~0ULL;
  }
  warp.waiting &= ~lanes;
  for (int i = 0; i < kWarpSize; ++i) {
    if ((lanes >> i & 1) == 0) continue;
    threads[i].state = Thread::kReady;
    threads[i].seen = seen;
  }
}

__attribute__((noinline)) const Wide* exchange(Word lanes, Wide value) {
  Thread& own = block.all[block.running];
  Warp& warp = block.warps[block.running / kWarpSize];
  if ((lanes >> lane() & 1) == 0) abort();
  own.state = Thread::kAtWarp;
  warp.waiting |= 1U << lane();
  warp.lanes[lane()] = lanes;
  warp.posted.of[lane()] = value;
  if ((warp.waiting & lanes) == lanes) release(warp, &own - lane(), lanes);
  pass_from(own.place, block.scheduler);
  return own.seen.of;
}

void sync_warp(Word lanes) { exchange(lanes, 0); }
double read_lane(Word lanes, double value, int lane) {
  return __builtin_bit_cast(double, exchange(lanes, __builtin_bit_cast(Wide, value))[lane & 31]);
}
Word lanes_with_value(const Wide* seen, Wide value) {
  Word found = 0;
  for (int i = 0; i < kWarpSize; ++i) found |= Word{seen[i] == value} << i;
  return found;
}
Word lanes_with(Word lanes, Word key) { return lanes_with_value(exchange(lanes, key), key); }
Word lanes_where(Word lanes, bool holds) { return lanes_with_value(exchange(lanes, holds), 1); }
bool in_any_lane(Word lanes, bool holds) { return lanes_where(lanes, holds) != 0; }

__attribute__((noinline)) void begin_thread(Thread& thread, void (*body)()) {
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {thread.stack, 0, sizeof thread.stack};
  makecontext(&context, body, 0);
  if (__builtin_setjmp(block.scheduler) == 0) setcontext(&context);
}

template <class Model>
void run_team(const Launch* launch, int chain) {
  if (launch->team < kWarpSize) abort();
  Warp warps[kLargestTeam / kWarpSize] = {};
  double sums[kLargestTeam / kWarpSize] = {};
  block = {static_cast<Thread*>(calloc(launch->team, sizeof(Thread))), warps};
  block.sums = sums;
  block.launch = launch;
  block.chain = chain;
  const bool reverses = getenv("TEAM_IN_REVERSE") != nullptr;
  for (bool has_run = true; has_run;) {
    has_run = false;
    for (int i = 0; i < launch->team; ++i) {
      Thread& thread = block.all[block.running = reverses ? launch->team - 1 - i : i];
      for (; thread.state <= Thread::kReady; has_run = true) {
        if (thread.state == Thread::kReady) pass_from(block.scheduler, thread.place);
        if (thread.state != Thread::kNew) continue;
        begin_thread(thread, [] {
          advance<double, Model>(*block.launch, block.chain);
          block.all[block.running].state = Thread::kDone;
          jump_to(block.scheduler);
        });
      }
    }
  }
  for (int i = 0; i < launch->team; ++i) {
    if (block.all[i].state != Thread::kDone) abort();
  }
  free(block.all);
}
}
#undef MC_ENTRY_POINT
#define MC_ENTRY_POINT(Model) extern "C" __attribute__((visibility("default"))) void manychain_advance( \
    const manychain::kernels::Launch* launch, int chain) { manychain::kernels::run_team<Model>(launch, chain); }
)";

}  // namespace manychain::test
