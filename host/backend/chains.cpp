#include "host/backend/chains.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <unordered_map>
#include <utility>

#include "kernels/reduce/record.hpp"
#include "manychain/errors.hpp"

namespace manychain::backend {
namespace {

// The sweep is one word of the random numbers' address. Wrapping it would repeat them.
constexpr std::int64_t kMostSweeps = std::numeric_limits<kernels::Word>::max();

void require(bool condition, const char* what) {
  if (!condition) throw std::logic_error(what);
}

std::size_t padded_chains(const Shape& shape, int tile_width) {
  return (static_cast<std::size_t>(shape.chains) + tile_width - 1) / tile_width * tile_width;
}

std::size_t state_bytes(const Shape& shape, int tile_width) {
  return padded_chains(shape, tile_width) * shape.rows.count() * sizeof(double);
}

std::size_t kept_per_quantity(const Shape& shape) { return static_cast<std::size_t>(shape.chains) * shape.kept_places; }

std::size_t kept_bytes(const Shape& shape) { return kept_per_quantity(shape) * shape.rows.watched * sizeof(double); }

const Shape& checked(const Shape& shape) {
  require(shape.chains > 0 && shape.superchains > 0 && shape.chains % shape.superchains == 0,
          "superchains must divide the chains");
  require(shape.kept_places >= 2 && shape.kept_places % 2 == 0, "the places for kept draws must be even");
  return shape;
}

template <class T>
Memory upload(Device& device, std::span<const T> values) {
  Memory memory = device.allocate(values.size_bytes());
  device.copy_in(memory.get(), values.data(), values.size_bytes());
  return memory;
}

double* doubles(const Memory& memory) { return static_cast<double*>(memory.get()); }

// Equal neighbours may be infinite, and their difference NaN.
double interpolate(double low, double high, double fraction) {
  return fraction == 0 || low == high ? low : (1 - fraction) * low + fraction * high;
}

}  // namespace

std::size_t bytes_needed(const Shape& shape, int tile_width) {
  return state_bytes(shape, tile_width) + kept_bytes(shape) + shape.rows.tallies * sizeof(double);
}

Chains::Chains(std::shared_ptr<Device> device, Kernel kernel, std::span<const double> reals,
               std::span<const int> indices, const Shape& shape, std::uint64_t seed)
    : device_(std::move(device)),
      kernel_(std::move(kernel)),
      shape_(checked(shape)),
      seed_(seed),
      state_(device_->allocate(state_bytes(shape, device_->tile_width()))),
      kept_(device_->allocate(kept_bytes(shape))),
      reals_(upload(*device_, reals)),
      indices_(upload(*device_, indices)),
      settings_(device_->allocate(shape.rows.tallies * sizeof(double))) {}

void Chains::start(const std::vector<std::vector<double>>& starts) {
  const std::size_t rows = shape_.rows.values;
  require(!starts.empty() && std::ranges::all_of(starts, [&](const auto& start) { return start.size() == rows; }),
          "every start needs one value for each row");
  const int width = device_->tile_width();
  const std::size_t chains = shape_.chains;
  std::vector<double> tile(rows * width);
  for (std::size_t first = 0; first < chains; first += width) {
    for (int lane = 0; lane < width; ++lane) {
      const std::vector<double>& start = starts[std::min(first + lane, chains - 1) * starts.size() / chains];
      for (std::size_t row = 0; row < rows; ++row) tile[row * width + lane] = start[row];
    }
    device_->copy_in(tile_of(first), tile.data(), tile.size() * sizeof(double));
  }
}

std::vector<std::vector<double>> Chains::values() const {
  const std::size_t rows = shape_.rows.values;
  const int width = device_->tile_width();
  std::vector<std::vector<double>> result(shape_.chains, std::vector<double>(rows));
  std::vector<double> tile(rows * width);
  for (std::size_t chain = 0; chain < result.size(); ++chain) {
    const std::size_t lane = chain % width;
    if (lane == 0) device_->copy_out(tile.data(), tile_of(chain), tile.size() * sizeof(double));
    for (std::size_t row = 0; row < rows; ++row) result[chain][row] = tile[row * width + lane];
  }
  return result;
}

/// Rows that lie near each other are fetched in one copy, once for each tile.
std::vector<double> Chains::read(std::span<const int> chains, std::span<const int> rows) const {
  constexpr int kPageRows = 128;
  const int width = device_->tile_width();
  std::vector<double> result;
  result.reserve(chains.size() * rows.size());
  std::unordered_map<int, std::vector<double>> pages;
  int tile = -1;
  for (const int chain : chains) {
    if (std::exchange(tile, chain / width) != chain / width) pages.clear();
    for (const int row : rows) {
      const int first = std::max(row, 0) / kPageRows * kPageRows;
      std::vector<double>& page = pages[first];
      if (page.empty()) {
        page.resize(static_cast<std::size_t>(std::min(kPageRows, shape_.rows.values - first)) * width);
        device_->copy_out(page.data(), doubles(state_) + shape_.rows.position(width, chain - chain % width, first),
                          page.size() * sizeof(double));
      }
      result.push_back(row < 0 ? 0 : page[(row - first) * width + chain % width]);
    }
  }
  return result;
}

void Chains::tune(std::span<const double> settings) {
  require(std::ssize(settings) == shape_.rows.tallies, "every tally needs one setting");
  device_->copy_in(settings_.get(), settings.data(), settings.size_bytes());
}

void Chains::advance(int sweeps, bool with_log_density) {
  require(sweeps >= 0, "chains cannot go backwards");
  if (sweeps > kMostSweeps - sweeps_) {
    throw InputError(fmt::format(
        "a chain can make at most {} sweeps, warm-up included\nhelp: run more chains with fewer draws", kMostSweeps));
  }
  kernel_({.state = doubles(state_),
           .kept = doubles(kept_),
           .reals = doubles(reals_),
           .indices = static_cast<const int*>(indices_.get()),
           .settings = doubles(settings_),
           .rows = shape_.rows,
           .chains = shape_.chains,
           .team = shape_.team,
           .kept_places = shape_.kept_places,
           .seed = seed_,
           .first_iteration = static_cast<kernels::Word>(sweeps_),
           .recorded = static_cast<kernels::Word>(draws_),
           .sweeps = sweeps,
           .with_log_density = with_log_density});
  sweeps_ += sweeps;
  draws_ += sweeps;
}

Moments Chains::moments() const {
  return reduce_rows(shape_.rows.watched, shape_.rows.first_mean(), shape_.rows.first_squares());
}

std::vector<double> Chains::chain_means(int quantity) const {
  require(draws_ > 0, "there are no draws yet");
  const kernels::ReduceSuperchain each_alone{doubles(state_), shape_.rows, device_->tile_width(),
                                             shape_.chains,   1,           shape_.rows.first_mean() + quantity};
  std::vector<double> means(shape_.chains);
  std::ranges::transform(device_->map(each_alone, means.size()), means.begin(), &kernels::SuperchainMoments::mean);
  return means;
}

std::vector<kernels::WeightedMoments> Chains::weighted_moments() const {
  require(draws_ > 0, "there are no draws yet");
  const kernels::ReduceWeighted reduce{doubles(state_), shape_.rows, device_->tile_width(), shape_.superchains,
                                       shape_.chains / shape_.superchains};
  const auto parts = device_->map(reduce, static_cast<std::size_t>(shape_.rows.watched) * shape_.superchains);
  std::vector<kernels::WeightedMoments> moments(shape_.rows.watched);
  for (std::size_t i = 0; i < parts.size(); ++i) moments[i / shape_.superchains].add(parts[i]);
  return moments;
}

std::vector<double> Chains::kept(int quantity, int places) const {
  require(quantity >= 0 && quantity < shape_.rows.watched && places <= shape_.kept_places, "no such draws are kept");
  std::vector<double> values(static_cast<std::size_t>(places) * shape_.chains);
  device_->copy_out(values.data(), doubles(kept_) + quantity * kept_per_quantity(shape_),
                    values.size() * sizeof(double));
  return values;
}

std::vector<double> Chains::mean_tallies(std::optional<int> count) const {
  std::vector<double> means;
  for (const auto& superchains :
       reduce_rows(count.value_or(shape_.rows.tallies), shape_.rows.first_tally(), /*first_squares=*/-1)) {
    double sum = 0;
    for (const kernels::SuperchainMoments& superchain : superchains) sum += superchain.mean;
    means.push_back(sum / shape_.superchains / static_cast<double>(draws_));
  }
  return means;
}

std::vector<double> Chains::quantiles(int quantity, std::span<const double> levels) {
  require(draws_ > 0, "there are no draws yet");
  require(quantity >= 0 && quantity < shape_.rows.watched, "no such quantity is watched");
  const std::size_t kept_each = draws_ / kernels::thinning(static_cast<kernels::Word>(draws_), shape_.kept_places);
  const std::size_t count = kept_each * shape_.chains;
  const auto position_of = [&](double level) { return static_cast<double>(count - 1) * level; };

  std::vector<std::size_t> ranks;
  for (const double level : levels) {
    require(level >= 0 && level <= 1, "a quantile's level lies from 0 to 1");
    ranks.push_back(static_cast<std::size_t>(std::floor(position_of(level))));
    ranks.push_back(static_cast<std::size_t>(std::ceil(position_of(level))));
  }
  std::ranges::sort(ranks);
  const std::vector<double> sorted =
      device_->order_statistics(doubles(kept_) + quantity * kept_per_quantity(shape_), count, ranks);
  const auto value_at = [&](double rank) {
    return sorted[std::ranges::lower_bound(ranks, static_cast<std::size_t>(rank)) - ranks.begin()];
  };

  std::vector<double> result;
  for (const double level : levels) {
    const double position = position_of(level);
    const double below = std::floor(position);
    result.push_back(interpolate(value_at(below), value_at(std::ceil(position)), position - below));
  }
  return result;
}

double* Chains::tile_of(std::size_t first_chain) const { return doubles(state_) + first_chain * shape_.rows.count(); }

Moments Chains::reduce_rows(int rows, int first_mean, int first_squares) const {
  require(draws_ > 0, "there are no draws yet");
  const kernels::ReduceSuperchain reduce{.state = doubles(state_),
                                         .rows = shape_.rows,
                                         .tile_width = device_->tile_width(),
                                         .superchains = shape_.superchains,
                                         .chains_each = shape_.chains / shape_.superchains,
                                         .first_mean = first_mean,
                                         .first_squares = first_squares,
                                         .draws = static_cast<double>(draws_)};
  const auto flat = device_->map(reduce, static_cast<std::size_t>(rows) * shape_.superchains);
  Moments result;
  for (auto row = flat.begin(); row != flat.end(); row += shape_.superchains) {
    result.emplace_back(row, row + shape_.superchains);
  }
  return result;
}

}  // namespace manychain::backend
