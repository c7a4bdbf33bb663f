// The chains that live on one device: all of a run's, or a share of them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "host/engine/backend/device.hpp"

namespace manychain::backend {

/// Of a whole run.
struct Shape {
  kernels::Rows rows;
  int chains = 0;
  int superchains = 0;  // divides `chains`; a superchain is a run of consecutive chains
  int kept_places = 0;  // thinned draws per chain and watched quantity; even, and at least 2
  int team = 1;         // the threads that share a chain, on a GPU
  int mark_places = 0;  // running means per chain and watched quantity; even, or 0 if the chains are many
};

/// What chains keep of each watched quantity at even intervals.
enum class Series { kDraws, kMarks };

[[nodiscard]] inline int places_of(const Shape& shape, Series series) {
  return series == Series::kDraws ? shape.kept_places : shape.mark_places;
}

/// Sweeps since the start, and since the running moments were last cleared.
struct Clock {
  std::int64_t sweeps = 0;
  std::int64_t draws = 0;
};

/// The memory that so many chains of this shape take, apart from the tables.
[[nodiscard]] std::size_t bytes_needed(const Shape& shape, int chains, int tile_width);

/// Chains are numbered among all of the run, and those outside this share are passed over. Reductions give the
/// doubles of their results, as [row][piece].
class Chains {
 public:
  using Numbers = std::vector<double>;

  /// It holds the chains from the first of the `cuts` to the last. Those between divide them into pieces.
  Chains(std::shared_ptr<Device> device, Kernel kernel, std::span<const double> reals, std::span<const int> indices,
         const Shape& shape, std::span<const int> cuts, std::uint64_t seed);

  /// The run's chains fall into `count` equal runs, and each takes its value rows from one of the `starts`.
  void start(std::span<const double> starts, int count);
  /// Sets every row of `count` chains, from [chain][row]. They must fill whole tiles, or end the share.
  void write(int first, int count, std::span<const double> rows);
  /// As [chain][row]. A negative row gives 0.
  [[nodiscard]] Numbers read(std::span<const int> chains, std::span<const int> rows) const;

  /// Each pair is a chain and the one whose first `rows` it takes. It must hold all chains of the run.
  void copy(std::span<const int> pairs, int rows);

  /// `samplers` are those that the settings turn on.
  void tune(std::span<const double> settings, kernels::Word samplers = kernels::kAllSamplers);
  /// One launch. How a run is split into launches does not change it.
  void advance(Clock clock, int sweeps, bool with_log_density, std::int64_t sweeps_ahead = 0);

  [[nodiscard]] Numbers moments(int first_quantity, int count, std::int64_t draws) const;
  [[nodiscard]] Numbers weighted_moments() const;
  [[nodiscard]] Numbers tally_sums(int count) const;

  /// The first places of `count` watched quantities, as [quantity][place][chain].
  [[nodiscard]] Numbers kept(Series series, int first, int count, int places) const;
  /// Takes its own from those of the whole run.
  void write_kept(Series series, int quantity, std::span<const double> all);

 private:
  void write_tiles(int first, int end, int rows, const std::function<const double*(int chain)>& rows_of);
  [[nodiscard]] kernels::StateView view() const;
  [[nodiscard]] kernels::Pieces pieces() const;
  [[nodiscard]] double* kept_of(Series series, int quantity) const;

  std::shared_ptr<Device> device_;
  Kernel kernel_;
  Shape shape_;
  int first_;
  int count_;
  int tile_width_;
  std::size_t pieces_;
  std::uint64_t seed_;
  std::size_t setting_count_;
  kernels::Word samplers_ = 0;
  Memory state_;
  Memory adjoint_copies_;
  Memory kept_;
  Memory marks_;
  Memory reals_;
  Memory indices_;
  Memory settings_;
  Memory cuts_;
};

}  // namespace manychain::backend
