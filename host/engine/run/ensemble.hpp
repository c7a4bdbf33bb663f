// All the chains of a run, on however many ranks. No answer depends on their number.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "host/engine/run/communicator.hpp"
#include "host/engine/run/job.hpp"

namespace manychain::run {

/// Moments of several quantities, as [quantity][superchain].
using Moments = std::vector<std::vector<kernels::SuperchainMoments>>;

/// Some consecutive chains.
struct Slab {
  int first = 0;
  int count = 0;
};

/// Moments, tallies and quantiles need at least one draw. A call that breaks a contract throws std::logic_error.
class Ensemble {
 public:
  /// Loads the job's program and tables on every rank.
  Ensemble(Communicator communicator, const Job& job, const backend::Shape& shape, std::uint64_t seed);

  [[nodiscard]] const backend::Shape& shape() const { return shape_; }
  [[nodiscard]] const Communicator& communicator() const { return communicator_; }
  /// Sweeps since the start, and since the last `forget`.
  [[nodiscard]] std::int64_t sweeps() const { return clock_.sweeps; }
  [[nodiscard]] std::int64_t draws() const { return clock_.draws; }

  /// Gives each chain its `rows.values` values. The chains fall into `starts.size()` equal runs, and each run takes
  /// one start. Sweeps, draws and moments carry on.
  void start(std::vector<std::vector<double>> starts);
  /// Replaces the chains by those of another shape, which take these starts and have no draws or settings yet. Sweeps
  /// carry on. The job must have the program that was loaded, unless `move_to` has come between.
  void reshape(const Job& job, const backend::Shape& shape, std::vector<std::vector<double>> starts);
  /// Drops the chains, and turns to another device, where the team may differ. `reshape` must follow.
  void move_to(std::shared_ptr<backend::Device> device, int team);
  /// That many chains, from as many starts as can be. The first starts take the kinds and the initial values in turn.
  [[nodiscard]] std::vector<int> spread(int count) const;
  /// The value rows of each of some chains, which ascend.
  [[nodiscard]] std::vector<std::vector<double>> values(std::span<const int> chains) const;
  /// Some rows of some chains, which ascend, as [chain][row]. A negative row gives 0.
  [[nodiscard]] std::vector<double> read(std::span<const int> chains, std::span<const int> rows) const;
  /// Likewise, of every chain.
  [[nodiscard]] std::vector<double> read_of_all(std::span<const int> rows) const;

  /// Each pair is a chain, and one that is not replaced itself, whose first `rows` it takes. There must be one rank.
  void copy(std::span<const int> pairs, int rows);

  /// One setting for each tally, and any number after those.
  void tune(std::span<const double> settings);

  /// Drops the tallies, moments and thinned draws so far.
  void forget() { clock_.draws = 0; }
  /// One launch. How a run is split into launches does not change it. Throws InputError past 2^32 - 1 sweeps.
  void advance(int sweeps, bool with_log_density, std::int64_t sweeps_ahead = 0);

  /// Of `count` watched quantities since the last `forget`.
  [[nodiscard]] Moments moments(int first, int count) const;
  /// The chains' own means of one: all of them, or else some thousands with the least and the greatest.
  [[nodiscard]] std::vector<double> chain_means(int quantity) const;
  /// Moments for a program that weighs its draws, over all chains.
  [[nodiscard]] std::vector<kernels::WeightedMoments> weighted_moments() const;
  /// Each tally's mean per sweep since the last `forget`, over all chains; or those of only the first `count`.
  [[nodiscard]] std::vector<double> mean_tallies(std::optional<int> count = std::nullopt) const;

  /// How many places hold a kept draw or a mark, if draws are not weighted.
  [[nodiscard]] int filled_places(backend::Series series = backend::Series::kDraws) const;
  /// The first places of one watched quantity's kept draws, as [place][chain].
  [[nodiscard]] std::vector<double> kept(int quantity, int places) const;
  /// The running means of `count` watched quantities in the filled places, as [quantity][place][chain].
  [[nodiscard]] std::vector<double> marks(int first, int count) const;
  /// Interpolated at position (count - 1) * level of the sorted draws. The device sorts a copy.
  [[nodiscard]] std::vector<double> quantiles(std::span<const double> draws, std::span<const double> levels) const;

  // For checkpoints.

  /// All chains in order, in parts of some megabytes.
  [[nodiscard]] std::vector<Slab> slabs() const;
  /// Every row, as [chain][row].
  [[nodiscard]] std::vector<double> read(Slab slab) const;
  void write(Slab slab, std::span<const double> rows);
  void write_kept(int quantity, std::span<const double> kept, backend::Series series = backend::Series::kDraws);
  void set_clock(backend::Clock clock) { clock_ = clock; }

 private:
  /// Calls `use(row, results)` with the results of all pieces, for each row of a reduction.
  template <class Result, class Use>
  void reduce(const Command& command, int rows, const Use& use) const;
  void load(const Job& job);

  mutable Communicator communicator_;
  backend::Shape shape_;
  std::vector<int> cuts_;
  std::vector<std::pair<int, kernels::Word>> switches_;  // settings, each with the sampler that it turns on
  std::uint64_t seed_;
  backend::Clock clock_;
};

}  // namespace manychain::run
