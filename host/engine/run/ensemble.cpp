#include "host/engine/run/ensemble.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <stdexcept>

#include "host/engine/run/partition.hpp"
#include "kernels/reduce/record.hpp"
#include "manychain/errors.hpp"

namespace manychain::run {
namespace {

using Answers = std::vector<std::vector<double>>;

void require(bool condition, const char* what) {
  if (!condition) throw std::logic_error(what);
}

const backend::Shape& checked(const backend::Shape& shape) {
  require(shape.chains > 0 && shape.superchains > 0 && shape.chains % shape.superchains == 0,
          "superchains must divide the chains");
  require(shape.kept_places >= 2 && shape.kept_places % 2 == 0, "the places for kept draws must be even");
  return shape;
}

/// Each answer has that many rows, which are laid end to end with those of the others.
std::vector<double> joined(Answers answers, std::size_t rows = 1) {
  if (answers.size() == 1) return std::move(answers[0]);
  std::vector<double> all;
  for (std::size_t row = 0; row < rows; ++row) {
    for (const std::vector<double>& answer : answers) {
      const std::size_t width = answer.size() / rows;
      all.insert(all.end(), answer.data() + row * width, answer.data() + (row + 1) * width);
    }
  }
  return all;
}

/// A hot rung can make trajectories where the cold one does not.
std::vector<std::pair<int, kernels::Word>> switches_of(const Job& job) {
  using kernels::HmcLayout, kernels::JumpLayout;
  std::vector<std::pair<int, kernels::Word>> switches;
  for (int rung = 0; rung < job.rungs; ++rung) {
    const int first = rung * (job.rows.tallies / job.rungs);
    for (const int setting : {HmcLayout::kMoving, HmcLayout::kSurveying}) {
      if (job.hmc) switches.emplace_back(first + job.hmc->first + setting, kernels::kHmcSampler);
    }
    for (const int setting : {JumpLayout::kSurvey, JumpLayout::kModes}) {
      if (job.jumps) switches.emplace_back(first + job.jumps->first + setting, kernels::kJumpSampler);
    }
  }
  return switches;
}

/// Equal neighbours may be infinite, and their difference NaN.
double interpolate(double low, double high, double fraction) {
  return fraction == 0 || low == high ? low : (1 - fraction) * low + fraction * high;
}

}  // namespace

Ensemble::Ensemble(Communicator communicator, const Job& job, const backend::Shape& shape, std::uint64_t seed)
    : communicator_(std::move(communicator)), shape_(checked(shape)), seed_(seed) {
  load(job);
}

void Ensemble::load(const Job& job) {
  cuts_ = cuts_of(shape_, 0, 1);
  switches_ = switches_of(job);
  const bool has_units = job.program.units && communicator_.own().device().backend() == Backend::kCuda;
  const std::vector<backend::Unit> units = has_units ? job.program.units() : std::vector<backend::Unit>{};
  communicator_.ask({{.verb = Verb::kLoad, .shape = shape_, .seed = seed_},
                     job.reals,
                     job.indices,
                     job.program.source,
                     job.program.bytecode,
                     units,
                     job.entry});
}

void Ensemble::reshape(const Job& job, const backend::Shape& shape, std::vector<std::vector<double>> starts) {
  require(shape.team == shape_.team, "the kernel fixes the team");
  shape_ = checked(shape);
  load(job);
  start(std::move(starts));
  forget();
}

void Ensemble::move_to(std::shared_ptr<backend::Device> device, int team) {
  communicator_.move_to(std::move(device));
  shape_.team = team;
}

std::vector<int> Ensemble::spread(int count) const {
  std::vector<int> chosen(count);
  for (int i = 0; i < count; ++i)
    chosen[i] = static_cast<int>(std::int64_t{i} * shape_.chains / std::max(count, shape_.superchains));
  return chosen;
}

std::vector<std::vector<double>> Ensemble::values(std::span<const int> chains) const {
  const std::ptrdiff_t rows = shape_.rows.values;
  const std::vector<double> all = read(chains, counting(0, shape_.rows.values));
  std::vector<std::vector<double>> each;
  for (auto first = all.begin(); first != all.end(); first += rows) each.emplace_back(first, first + rows);
  return each;
}

void Ensemble::start(std::vector<std::vector<double>> starts) {
  require(!starts.empty(), "chains need a start");
  std::vector<double> all;
  all.reserve(starts.size() * shape_.rows.values);
  for (std::vector<double>& start : starts) {
    require(std::ssize(start) == shape_.rows.values, "every start needs one value for each row");
    all.insert(all.end(), start.begin(), start.end());
    start = std::vector<double>();
  }
  communicator_.ask({{.verb = Verb::kStart, .count = static_cast<int>(starts.size())}, all});
}

std::vector<double> Ensemble::read(std::span<const int> chains, std::span<const int> rows) const {
  std::vector<int> both(chains.begin(), chains.end());
  both.insert(both.end(), rows.begin(), rows.end());
  return joined(communicator_.ask({{.verb = Verb::kRead, .count = static_cast<int>(chains.size())}, {}, both}));
}

std::vector<double> Ensemble::read_of_all(std::span<const int> rows) const {
  return read(counting(0, shape_.chains), rows);
}

void Ensemble::copy(std::span<const int> pairs, int rows) {
  require(communicator_.size() == 1, "chains are copied within one rank");
  communicator_.ask({{.verb = Verb::kCopy, .count = rows}, {}, pairs});
}

void Ensemble::tune(std::span<const double> settings) {
  require(std::ssize(settings) >= shape_.rows.tallies, "every tally needs one setting");
  kernels::Word samplers = 0;
  for (const auto& [setting, sampler] : switches_) samplers |= settings[setting] != 0 ? sampler : 0;
  communicator_.ask({{.verb = Verb::kTune, .samplers = samplers}, settings});
}

void Ensemble::advance(int sweeps, bool with_log_density, std::int64_t sweeps_ahead) {
  // The sweep is one word of the random numbers' address. Wrapping it would repeat them.
  constexpr std::int64_t kMostSweeps = std::numeric_limits<kernels::Word>::max();
  require(sweeps >= 0, "chains cannot go backwards");
  if (sweeps > kMostSweeps - clock_.sweeps) {
    throw InputError(fmt::format(
        "a chain can make at most {} sweeps, warm-up included\nhelp: run more chains with fewer draws", kMostSweeps));
  }
  communicator_.ask({{.verb = Verb::kAdvance,
                      .count = sweeps,
                      .with_log_density = with_log_density,
                      .sweeps_ahead = sweeps_ahead,
                      .clock = clock_}});
  clock_ = {clock_.sweeps + sweeps, clock_.draws + sweeps};
}

template <class Result, class Use>
void Ensemble::reduce(const Command& command, int rows, const Use& use) const {
  require(draws() > 0, "there are no draws yet");
  const std::vector<double> numbers = joined(communicator_.ask({command}), rows);
  std::vector<Result> pieces(cuts_.size() - 1);
  const std::size_t bytes = pieces.size() * sizeof(Result);
  for (int row = 0; row < rows; ++row) {
    std::memcpy(static_cast<void*>(pieces.data()), &numbers[row * bytes / sizeof(double)], bytes);
    use(row, std::span<const Result>(pieces));
  }
}

Moments Ensemble::moments(int first, int count) const {
  const int each = shape_.chains / shape_.superchains;
  Moments moments(count);
  const auto merge_superchains = [&](int quantity, std::span<const kernels::SuperchainMoments> pieces) {
    std::size_t begin = 0;
    for (std::size_t end = 1; end < cuts_.size(); ++end) {
      if (cuts_[end] % each != 0) continue;
      moments[quantity].push_back(merge(pieces.subspan(begin, end - begin),
                                        std::span(cuts_).subspan(begin, end - begin + 1),
                                        static_cast<double>(draws())));
      begin = end;
    }
  };
  reduce<kernels::SuperchainMoments>({.verb = Verb::kMoments, .first = first, .count = count, .clock = clock_}, count,
                                     merge_superchains);
  return moments;
}

std::vector<double> Ensemble::chain_means(int quantity) const {
  constexpr int kMost = 4096;
  const int stride = (shape_.chains - 1) / kMost + 1;
  std::vector<double> means;
  double least = kernels::kNaN;
  double greatest = kernels::kNaN;
  for (const std::vector<double>& answer :
       communicator_.ask({{.verb = Verb::kChainMeans, .first = quantity, .count = stride}})) {
    if (answer.empty()) continue;
    means.insert(means.end(), answer.begin(), answer.end() - 2);
    least = std::fmin(least, answer.end()[-2]);
    greatest = std::fmax(greatest, answer.back());
  }
  if (stride > 1) means.insert(means.end(), {least, greatest});
  return means;
}

std::vector<kernels::WeightedMoments> Ensemble::weighted_moments() const {
  std::vector<kernels::WeightedMoments> moments(shape_.rows.watched);
  reduce<kernels::WeightedMoments>({.verb = Verb::kWeightedMoments}, shape_.rows.watched, [&](int row, auto pieces) {
    for (const kernels::WeightedMoments& piece : pieces) moments[row].add(piece);
  });
  return moments;
}

std::vector<double> Ensemble::mean_tallies(std::optional<int> count) const {
  const int rows = count.value_or(shape_.rows.tallies);
  std::vector<double> means(rows);
  reduce<double>({.verb = Verb::kTallySums, .count = rows}, rows, [&](int row, auto sums) {
    means[row] = std::accumulate(sums.begin(), sums.end(), 0.0) / shape_.chains / static_cast<double>(draws());
  });
  return means;
}

int Ensemble::filled_places(backend::Series series) const {
  const int places = places_of(shape_, series);
  return places == 0 ? 0 : static_cast<int>(draws() / kernels::thinning(static_cast<kernels::Word>(draws()), places));
}

std::vector<double> Ensemble::kept(int quantity, int places) const {
  require(quantity >= 0 && quantity < shape_.rows.watched && places <= shape_.kept_places, "no such draws are kept");
  return joined(communicator_.ask({{.verb = Verb::kKept, .first = quantity, .count = 1, .places = places}}), places);
}

std::vector<double> Ensemble::marks(int first, int count) const {
  const int places = filled_places(backend::Series::kMarks);
  if (places == 0 || count == 0) return {};
  const Command command{
      .verb = Verb::kKept, .first = first, .count = count, .places = places, .series = backend::Series::kMarks};
  return joined(communicator_.ask({command}), static_cast<std::size_t>(count) * places);
}

std::vector<double> Ensemble::quantiles(std::span<const double> draws, std::span<const double> levels) const {
  require(!draws.empty(), "there are no draws yet");
  const auto last = static_cast<double>(draws.size() - 1);
  std::vector<std::size_t> ranks;
  for (const double level : levels) {
    require(level >= 0 && level <= 1, "a quantile's level lies from 0 to 1");
    ranks.push_back(static_cast<std::size_t>(std::floor(last * level)));
    ranks.push_back(static_cast<std::size_t>(std::ceil(last * level)));
  }
  std::ranges::sort(ranks);
  backend::Device& device = communicator_.own().device();
  const backend::Memory copy = device.allocate(draws.size_bytes());
  device.copy_in(copy.get(), draws.data(), draws.size_bytes());
  const std::vector<double> sorted = device.order_statistics(static_cast<double*>(copy.get()), draws.size(), ranks);
  const auto value_at = [&](double rank) {
    return sorted[std::ranges::lower_bound(ranks, static_cast<std::size_t>(rank)) - ranks.begin()];
  };

  std::vector<double> result;
  for (const double level : levels) {
    const double position = last * level;
    const double below = std::floor(position);
    result.push_back(interpolate(value_at(below), value_at(std::ceil(position)), position - below));
  }
  return result;
}

/// Each lies on one rank, and begins a tile there.
std::vector<Slab> Ensemble::slabs() const {
  constexpr int kNumbers = 1 << 21;
  const int tile = kernels::tile_width(1);
  const int size = std::max(1, kNumbers / shape_.rows.count() / tile) * tile;
  std::vector<Slab> slabs;
  for (int rank = 0, first = 0; rank < communicator_.size(); ++rank) {
    const int end = first_chain_of(shape_.chains, rank + 1, communicator_.size());
    while (first < end) first += slabs.emplace_back(Slab{first, std::min(size, end - first)}).count;
  }
  return slabs;
}

std::vector<double> Ensemble::read(Slab slab) const {
  return read(counting(slab.first, slab.count), counting(0, shape_.rows.count()));
}

void Ensemble::write(Slab slab, std::span<const double> rows) {
  require(std::ssize(rows) == std::int64_t{slab.count} * shape_.rows.count(), "a slab needs every row");
  communicator_.ask({{.verb = Verb::kWrite, .first = slab.first, .count = slab.count}, rows});
}

void Ensemble::write_kept(int quantity, std::span<const double> kept, backend::Series series) {
  require(std::ssize(kept) <= std::int64_t{shape_.chains} * places_of(shape_, series), "too many draws to keep");
  communicator_.ask({{.verb = Verb::kWriteKept, .first = quantity, .series = series}, kept});
}

}  // namespace manychain::run
