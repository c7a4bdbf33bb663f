#include "host/engine/backend/chains.hpp"

#include <algorithm>
#include <utility>

namespace manychain::backend {
namespace {

std::size_t state_bytes(const Shape& shape, std::size_t chains, int tile_width) {
  return (chains + tile_width - 1) / tile_width * tile_width * shape.rows.count() * sizeof(double);
}

std::size_t copies_bytes(const Shape& shape, std::size_t chains) {
  return shape.team > kernels::kWarpSize
             ? chains * (shape.team / kernels::kWarpSize) * shape.rows.adjoints * sizeof(double)
             : 0;
}

int width_for(const Shape& shape, int tile_width) { return shape.team > 1 ? 1 : tile_width; }

std::size_t kept_bytes(const Shape& shape, std::size_t chains, Series series) {
  return chains * places_of(shape, series) * shape.rows.watched * sizeof(double);
}

template <class T>
Memory upload(Device& device, std::span<const T> values) {
  Memory memory = device.allocate(values.size_bytes());
  device.copy_in(memory.get(), values.data(), values.size_bytes());
  return memory;
}

double* doubles(const Memory& memory) { return static_cast<double*>(memory.get()); }
const int* integers(const Memory& memory) { return static_cast<const int*>(memory.get()); }

/// Those from `first` to `last`, counted from `first`.
std::vector<int> counted_within(std::span<const int> numbers, int first, int last) {
  std::vector<int> within;
  for (const int number : numbers) {
    if (number >= first && number <= last) within.push_back(number - first);
  }
  return within;
}

}  // namespace

std::size_t bytes_needed(const Shape& shape, int chains, int tile_width) {
  return state_bytes(shape, chains, width_for(shape, tile_width)) + copies_bytes(shape, chains) +
         kept_bytes(shape, chains, Series::kDraws) + kept_bytes(shape, chains, Series::kMarks) +
         shape.rows.tallies * sizeof(double);
}

Chains::Chains(std::shared_ptr<Device> device, Kernel kernel, std::span<const double> reals,
               std::span<const int> indices, const Shape& shape, std::span<const int> cuts, std::uint64_t seed)
    : device_(std::move(device)),
      kernel_(std::move(kernel)),
      shape_(shape),
      first_(cuts.front()),
      count_(cuts.back() - first_),
      tile_width_(width_for(shape, device_->tile_width())),
      pieces_(cuts.size() - 1),
      seed_(seed),
      setting_count_(shape.rows.tallies),
      state_(device_->allocate(state_bytes(shape, count_, tile_width_))),
      adjoint_copies_(device_->allocate(copies_bytes(shape, count_))),
      kept_(device_->allocate(kept_bytes(shape, count_, Series::kDraws))),
      marks_(device_->allocate(kept_bytes(shape, count_, Series::kMarks))),
      reals_(upload(*device_, reals)),
      indices_(upload(*device_, indices)),
      settings_(device_->allocate(shape.rows.tallies * sizeof(double))),
      cuts_(upload<int>(*device_, counted_within(cuts, first_, cuts.back()))) {}

void Chains::start(std::span<const double> starts, int count) {
  const int rows = shape_.rows.values;
  write_tiles(first_, first_ + count_, rows,
              [&](std::int64_t chain) { return starts.data() + chain * count / shape_.chains * rows; });
}

void Chains::write(int first, int count, std::span<const double> rows) {
  write_tiles(std::max(first, first_), std::min(first + count, first_ + count_), shape_.rows.count(),
              [&](std::int64_t chain) { return rows.data() + (chain - first) * shape_.rows.count(); });
}

/// The lanes that pad the last tile copy the last chain.
void Chains::write_tiles(int first, int end, int rows, const std::function<const double*(int)>& rows_of) {
  const int width = tile_width_;
  std::vector<double> tile(static_cast<std::size_t>(rows) * width);
  for (int chain = first; chain < end; chain += width) {
    for (int lane = 0; lane < width; ++lane) {
      const double* values = rows_of(std::min(chain + lane, end - 1));
      for (std::ptrdiff_t row = 0; row < rows; ++row) tile[row * width + lane] = values[row];
    }
    device_->copy_in(doubles(state_) + shape_.rows.position(width, chain - first_, 0), tile.data(),
                     tile.size() * sizeof(double));
  }
}

Chains::Numbers Chains::read(std::span<const int> chains, std::span<const int> rows) const {
  std::vector<int> wanted = counted_within(chains, first_, first_ + count_ - 1);
  const std::size_t own = wanted.size();
  if (own == 0) return {};
  wanted.insert(wanted.end(), rows.begin(), rows.end());
  const Memory table = upload<int>(*device_, wanted);
  return device_->map(
      kernels::PickValues{view(), integers(table), integers(table) + own, static_cast<int>(rows.size())},
      own * rows.size());
}

void Chains::copy(std::span<const int> pairs, int rows) {
  if (pairs.empty()) return;
  const Memory table = upload(*device_, pairs);
  static_cast<void>(
      device_->map(kernels::CopyChains{doubles(state_), view(), integers(table), rows}, pairs.size() / 2));
}

void Chains::tune(std::span<const double> settings, kernels::Word samplers) {
  samplers_ = samplers;
  if (settings.size() > setting_count_) {
    settings_ = device_->allocate(settings.size_bytes());
    setting_count_ = settings.size();
  }
  device_->copy_in(settings_.get(), settings.data(), settings.size_bytes());
}

void Chains::advance(Clock clock, int sweeps, bool with_log_density, std::int64_t sweeps_ahead) {
  kernel_({.state = doubles(state_),
           .kept = doubles(kept_),
           .marks = doubles(marks_),
           .adjoint_copies = doubles(adjoint_copies_),
           .reals = doubles(reals_),
           .indices = integers(indices_),
           .settings = doubles(settings_),
           .rows = shape_.rows,
           .chains = count_,
           .chains_before = first_,
           .team = shape_.team,
           .kept_places = shape_.kept_places,
           .mark_places = shape_.mark_places,
           .seed = seed_,
           .first_iteration = static_cast<kernels::Word>(clock.sweeps),
           .recorded = static_cast<kernels::Word>(clock.draws),
           .sweeps = sweeps,
           .with_log_density = with_log_density,
           .samplers = samplers_,
           .sweeps_ahead = static_cast<double>(sweeps_ahead)});
}

Chains::Numbers Chains::moments(int first_quantity, int count, std::int64_t draws) const {
  return device_->map(kernels::ReduceMoments{view(), pieces(), first_quantity, static_cast<double>(draws)},
                      pieces_ * count);
}

Chains::Numbers Chains::weighted_moments() const {
  return device_->map(kernels::ReduceWeighted{view(), pieces()}, pieces_ * shape_.rows.watched);
}

Chains::Numbers Chains::tally_sums(int count) const {
  return device_->map(kernels::SumRows{view(), pieces(), shape_.rows.first_tally()}, pieces_ * count);
}

Chains::Numbers Chains::kept(Series series, int first, int count, int places) const {
  const std::size_t each = static_cast<std::size_t>(places) * count_;
  const std::size_t stride = static_cast<std::size_t>(places_of(shape_, series)) * count_;
  Numbers values((count - 1) * stride + each);
  device_->copy_out(values.data(), kept_of(series, first), values.size() * sizeof(double));
  for (int i = 1; i < count && each < stride; ++i)
    std::copy_n(values.data() + i * stride, each, values.data() + i * each);
  values.resize(count * each);
  return values;
}

void Chains::write_kept(Series series, int quantity, std::span<const double> all) {
  Numbers own;
  for (std::size_t start = first_; start < all.size(); start += shape_.chains)
    own.insert(own.end(), &all[start], &all[start] + count_);
  device_->copy_in(kept_of(series, quantity), own.data(), own.size() * sizeof(double));
}

kernels::StateView Chains::view() const { return {doubles(state_), shape_.rows, tile_width_}; }

kernels::Pieces Chains::pieces() const { return {integers(cuts_), static_cast<int>(pieces_)}; }

double* Chains::kept_of(Series series, int quantity) const {
  return doubles(series == Series::kDraws ? kept_ : marks_) +
         static_cast<std::size_t>(quantity) * places_of(shape_, series) * count_;
}

}  // namespace manychain::backend
