// What the host and the chain code agree on.
#pragma once

#include "kernels/config.hpp"

namespace manychain::kernels {

/// The rows of one chain, in order: the model's values, the tuning tallies, then a running mean and a running sum of
/// squares for each watched quantity. Memory is laid out as [tile][row][lane].
struct Rows {
  int values = 0;
  int tallies = 0;
  int watched = 0;
  int first_adjoint = 0;  // among the values; a sampled row has its adjoint so many rows on
  int adjoints = 0;

  [[nodiscard]] MC_FN constexpr int first_tally() const { return values; }
  [[nodiscard]] MC_FN constexpr int first_mean() const { return values + tallies; }
  [[nodiscard]] MC_FN constexpr int first_squares() const { return first_mean() + watched; }
  [[nodiscard]] MC_FN constexpr int count() const { return first_squares() + watched; }

  [[nodiscard]] MC_FN constexpr Offset position(int tile_width, Offset chain, int row) const {
    return (chain / tile_width * count() + row) * tile_width + chain % tile_width;
  }
};

/// Small blocks spread a few thousand chains over all multiprocessors, and leave each thread 255 registers.
constexpr int kThreadsPerBlock = 64;
constexpr int kWarpSize = 32;
/// A larger block would leave each thread fewer registers.
constexpr int kLargestTeam = 256;

/// The samplers that a GPU compiles only when they are first wanted.
constexpr Word kHmcSampler = 1;
constexpr Word kJumpSampler = 2;
constexpr Word kAllSamplers = kHmcSampler | kJumpSampler;

/// In a large model, a long loop adds up its terms in chunks, so that a CPU's threads can take some each.
constexpr int kPassesInChunk = 512;

/// Additions that one thread has put off, and another is to make. Each is an amount for every lane, and then an
/// address.
struct alignas(64) Page {
  char* begin = nullptr;
  char* end = nullptr;
  char* limit = nullptr;  // of its room
};

/// The threads of a CPU that share the long loops of some chains.
struct Helpers {
  int count = 0;
  Page* pages = nullptr;  // as [the one that notes][the one that adds]
  /// Calls `task(context, helper)` for each, at once.
  void (*run)(Helpers& helpers, void (*task)(const void* context, int helper), const void* context) = nullptr;
  /// Makes room for at least one more addition.
  void (*enlarge)(Helpers& helpers, Page& page) = nullptr;
  /// How many of its first passes to share this time: none, a chunk or all. `end_loop` must follow the last of the
  /// rest.
  int (*begin_loop)(Helpers& helpers, const void* loop, int passes) = nullptr;
  void (*end_loop)(Helpers& helpers) = nullptr;
};

/// The arguments of one launch, which advances every chain by some sweeps.
struct Launch {
  double* state = nullptr;
  double* kept = nullptr;            // the thinned draws, as [quantity][place][chain]
  double* marks = nullptr;           // the running means, thinned and laid out alike, which give batch means
  double* adjoint_copies = nullptr;  // for teams of several warps, as [chain][warp][adjoint]
  const double* reals = nullptr;     // tables of data
  const int* indices = nullptr;      // tables of indices, after a directory of all tables
  const double* settings = nullptr;  // one for each tally, and perhaps more
  Rows rows;
  int chains = 0;
  int chains_before = 0;  // on other devices; a chain's random numbers follow its number among all
  int team = 1;           // the threads that share a chain
  int kept_places = 0;    // even
  int mark_places = 0;    // likewise, or 0
  Wide seed = 0;
  Word first_iteration = 0;
  Word recorded = 0;  // draws already in the running moments; 0 clears them and the tallies
  int sweeps = 0;
  bool with_log_density = false;  // in every sweep, which only warm-up needs
  Word samplers = kAllSamplers;   // that the settings turn on
  double sweeps_ahead = 0;        // that are likely to follow, by which the host decides whether to compile
  Helpers* helpers = nullptr;
};

/// Tables that every program has, by their place in the directory.
enum FixedTable {
  kConstantsTable,  // reals: what negative operands stand for
  kWatchedTable,    // indices: the operand of each watched quantity
  kFixedTableCount,
};

}  // namespace manychain::kernels
