// A set of chains on a device. This is all that run/ sees of a program, whichever front end made it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "host/backend/device.hpp"

namespace manychain::backend {

struct Shape {
  kernels::Rows rows;
  int chains = 0;
  int superchains = 0;  // divides `chains`; a superchain is a run of consecutive chains
  int kept_places = 0;  // thinned draws per chain and watched quantity; even, and at least 2
  int team = 1;         // the threads that share a chain, as the kernel was compiled
};

/// Moments of several quantities, as [quantity][superchain].
using Moments = std::vector<std::vector<kernels::SuperchainMoments>>;

/// The memory that chains of this shape take, apart from the tables.
[[nodiscard]] std::size_t bytes_needed(const Shape& shape, int tile_width);

/// Moments, tallies and quantiles need at least one draw. A call that breaks a contract throws std::logic_error.
class Chains {
 public:
  Chains(std::shared_ptr<Device> device, Kernel kernel, std::span<const double> reals, std::span<const int> indices,
         const Shape& shape, std::uint64_t seed);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  /// Sweeps since the start, and since the last `forget`.
  [[nodiscard]] std::int64_t sweeps() const { return sweeps_; }
  [[nodiscard]] std::int64_t draws() const { return draws_; }

  /// Gives each chain its `rows.values` values. The chains fall into `starts.size()` equal runs, and each run takes
  /// one start. The lanes that pad the last tile copy the last chain. Sweeps, draws and moments carry on.
  void start(const std::vector<std::vector<double>>& starts);
  /// The values of every chain, as [chain][row].
  [[nodiscard]] std::vector<std::vector<double>> values() const;

  /// Some values of some chains, as [chain][row]. A negative row gives 0.
  [[nodiscard]] std::vector<double> read(std::span<const int> chains, std::span<const int> rows) const;

  /// One setting for each tally.
  void tune(std::span<const double> settings);

  /// Drops the tallies, moments and thinned draws so far.
  void forget() { draws_ = 0; }
  /// One launch. How a run is split into launches does not change it. Throws InputError past 2^32 - 1 sweeps.
  void advance(int sweeps, bool with_log_density);

  /// Of the watched quantities since the last `forget`.
  [[nodiscard]] Moments moments() const;
  /// Each chain's own mean of one of them.
  [[nodiscard]] std::vector<double> chain_means(int quantity) const;
  /// Moments for a program that weighs its draws, over all chains.
  [[nodiscard]] std::vector<kernels::WeightedMoments> weighted_moments() const;
  /// The first places of one watched quantity's kept draws, as [place][chain].
  [[nodiscard]] std::vector<double> kept(int quantity, int places) const;
  /// Each tally's mean per sweep since the last `forget`, over all chains; or those of only the first `count`.
  [[nodiscard]] std::vector<double> mean_tallies(std::optional<int> count = std::nullopt) const;
  /// Interpolated at position (count - 1) * level of the sorted thinned draws of one watched quantity. Reorders
  /// those draws, so the chains must `forget` before they advance again.
  [[nodiscard]] std::vector<double> quantiles(int quantity, std::span<const double> levels);

 private:
  [[nodiscard]] double* tile_of(std::size_t first_chain) const;
  [[nodiscard]] Moments reduce_rows(int rows, int first_mean, int first_squares) const;

  std::shared_ptr<Device> device_;
  Kernel kernel_;
  Shape shape_;
  std::uint64_t seed_;
  std::int64_t sweeps_ = 0;
  std::int64_t draws_ = 0;
  Memory state_;
  Memory kept_;
  Memory reals_;
  Memory indices_;
  Memory settings_;
};

}  // namespace manychain::backend
