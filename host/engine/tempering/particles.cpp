#include "host/engine/tempering/particles.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "host/engine/diagnostics/statistics.hpp"
#include "host/engine/run/partition.hpp"
#include "host/engine/run/policy.hpp"
#include "host/engine/tempering/rung_tuning.hpp"
#include "kernels/random/stream.hpp"

namespace manychain::run {
namespace {

constexpr int kFirstTuningRounds = 6;
constexpr int kMostRounds = 256;        // of draws from the reference
constexpr double kFewestSurvivors = 8;  // of the reference's draws, in the mean group

/// Relative to the largest.
std::vector<double> weights_of(std::span<const double> log_weights, double step = 1) {
  const double largest = std::ranges::max(log_weights);
  std::vector<double> weights(log_weights.size());
  std::ranges::transform(log_weights, weights.begin(), [&](double x) { return std::exp(step * (x - largest)); });
  return weights;
}

double ess_of_weights(const std::vector<double>& weights) {
  return kernels::square(checks::sum(weights)) /
         std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
}

/// Of an even sample, about their mean.
std::vector<double> centred_ranks(const std::vector<double>& all) {
  constexpr std::size_t kMost = 2048;
  std::vector<double> ranks(std::min(kMost, all.size()));
  for (std::size_t i = 0; i < ranks.size(); ++i) ranks[i] = all[i * all.size() / ranks.size()];
  std::vector<double> sorted = ranks;
  std::ranges::sort(sorted);
  for (double& x : ranks) {
    const auto [first, end] = std::equal_range(sorted.begin(), sorted.end(), x);
    x = static_cast<double>((first - sorted.begin()) - (sorted.end() - end));
  }
  return ranks;
}

/// 0 if either is constant.
double correlation(const std::vector<double>& a, const std::vector<double>& b) {
  const auto dot = [](const auto& x, const auto& y) { return std::inner_product(x.begin(), x.end(), y.begin(), 0.0); };
  const double scale = std::sqrt(dot(a, a) * dot(b, b));
  return scale > 0 ? dot(a, b) / scale : 0;
}

}  // namespace

bool Particles::anneal(int count, int groups, bool needs_evidence, const std::function<void()>& visit) {
  constexpr std::size_t kMostStages = 2000;
  constexpr double kMovedEnough = 0.6;
  constexpr std::int64_t kMostSweeps = 64;
  if (!start(count, groups, needs_evidence)) return false;
  if (!has_exact_start_ && visit) visit();
  while (powers_.back() < 1 && powers_.size() < kMostStages && !side_.is_stopped()) {
    const double power = next_power();
    resample(power - powers_.back());
    set_power(job_, powers_.emplace_back(power), settings_);
    const bool is_untuned = powers_.size() == 2 && has_exact_start_ && job_.path == kernels::Path::kFromPrior;
    for (int round = 0; is_untuned && round < kFirstTuningRounds; ++round) tune(1);
    move(kMovedEnough, kMostSweeps);
    if (visit && !side_.is_stopped()) visit();
  }
  return powers_.back() == 1 && !side_.is_stopped() && std::isfinite(checks::sum(log_evidences_));
}

std::optional<int> Particles::more_particles(double shortfall, double ess) const {
  constexpr double kMostNumbers = 1 << 27;
  constexpr double kUsualWork = 1e12;
  constexpr double kShortPass = 64;  // sweeps, for one that has not begun
  constexpr double kMargin = 1.4;    // the errors rest on few groups
  constexpr double kLeastGrowth = 1.5;
  constexpr double kMostGrowth = 32;
  constexpr int kStep = 16 * kGroups;
  const int count = side_.chains().shape().chains;
  const double work = powers_.size() > 1 ? work_ : kShortPass * job_.cost;
  const double most = std::min({kMostNumbers / job_.rows.count(),
                                kUsualWork * std::max(1.0, ess / RunOptions{}.ess) / work, double{kMostChains}});
  // Where some groups have lost their way, their spread says little of how many particles would find it.
  const double most_growth = shortfall_of_weights() > kMostGrowth / 8 ? kMostGrowth / 4 : kMostGrowth;
  const double next = std::min(most, count * std::clamp(kMargin * shortfall, kLeastGrowth, most_growth));
  if (!(next >= kLeastGrowth * count)) return std::nullopt;
  return static_cast<int>(std::ceil(next / kStep)) * kStep;
}

double Particles::shortfall_of_survivors() const {
  return kFewestSurvivors * kGroups / (support_ * side_.chains().shape().chains * kMostRounds);
}

bool Particles::start(int count, int groups, bool needs_evidence) {
  constexpr double kForgotten = 0.9;
  constexpr std::int64_t kLongestBurnIn = 512;
  settings_ = first_settings_;
  log_evidences_.assign(groups, 0);
  first_sweep_ = side_.chains().sweeps();
  powers_ = {0};
  work_ = support_ = 0;
  has_exact_start_ = false;
  if (job_.rung.draws_reference) draw_from_reference(count, groups);
  if (has_exact_start_ || needs_evidence || side_.is_stopped()) return has_exact_start_;
  side_.reshape(job_, count, groups, job_.starts(groups, side_.seed() + side_.chains().sweeps()));
  powers_ = {kLeastPower};
  set_power(job_, kLeastPower, settings_);
  for (int round = 0; round < 2 * kFirstTuningRounds; ++round) tune(2);
  for (int pass = 0; pass < 2; ++pass) {
    read_log_ratios();
    move(kForgotten, kLongestBurnIn);
  }
  return true;
}

/// Where the data rule out most draws, those of many rounds are kept. Markov chains could not take their place, since
/// the possible ones may lie in separate regions.
void Particles::draw_from_reference(int count, int groups) {
  constexpr int kRoundsWithoutAny = 16;
  const int size = count / groups;
  side_.reshape(job_, count, groups, {{}});
  set_power(job_, 0, settings_);
  std::vector<std::vector<std::vector<double>>> survivors(groups);
  std::vector<int> counts(groups);
  int found = 0;
  int rounds = 0;
  while (!has_exact_start_ && rounds < (found > 0 ? kMostRounds : kRoundsWithoutAny) && !side_.is_stopped()) {
    static_cast<void>(side_.advance(settings_, 1));
    read_log_ratios();
    std::vector<int> possible = counting(0, count);
    std::erase_if(possible, [&](int i) { return !std::isfinite(log_ratios_[i]); });
    for (const int i : possible) ++counts[i / size];
    found += static_cast<int>(possible.size());
    support_ = static_cast<double>(found) / count / ++rounds;
    has_exact_start_ = found >= kFewestSurvivors * groups && std::ranges::min(counts) > 0;
    if (has_exact_start_ && rounds == 1) return;
    std::vector<std::vector<double>> rows = side_.chains().values(possible);
    for (std::size_t i = 0; i < rows.size(); ++i) survivors[possible[i] / size].push_back(std::move(rows[i]));
  }
  if (!has_exact_start_) return;
  std::vector<std::vector<double>> starts;
  for (int group = 0; group < groups; ++group) {
    log_evidences_[group] = std::log(static_cast<double>(counts[group]) / size / rounds);
    const double offset = uniform_for(group);
    for (int i = 0; i < size; ++i)
      starts.push_back(survivors[group][static_cast<std::size_t>((i + offset) / size * counts[group])]);
  }
  side_.chains().start(std::move(starts));
  read_log_ratios();
  // It sets apart the numbers of this choice from those of the first resampling.
  side_.chains().set_clock({side_.chains().sweeps() + 1, side_.chains().draws()});
}

double Particles::uniform_for(int group) const {
  return kernels::Stream<double>{static_cast<kernels::Word>(group), side_.seed(),
                                 static_cast<kernels::Word>(side_.chains().sweeps()),
                                 static_cast<kernels::Word>(kernels::kResamplingSite)}
      .uniform();
}

/// The weights of the particles that are possible are to keep a share of their ESS. One step is never the whole way,
/// so that moves can find what the reference covers thinly.
double Particles::next_power() const {
  constexpr double kKeptShare = 0.7;
  constexpr double kLongestStep = 0.5;
  constexpr double kLeastRelativeStep = 1e-4;
  constexpr int kBisections = 20;
  std::vector<double> possible;
  std::ranges::copy_if(log_ratios_, std::back_inserter(possible), [](double x) { return std::isfinite(x); });
  const auto keeps_enough = [&](double step) {
    return possible.empty() ||
           ess_of_weights(weights_of(possible, step)) >= kKeptShare * static_cast<double>(possible.size());
  };
  const double power = powers_.back();
  double too_long = std::min(1 - power, kLongestStep);
  if (keeps_enough(too_long)) return too_long == 1 - power ? 1 : power + too_long;
  double step = std::min(too_long, std::max(kLeastPower, kLeastRelativeStep * power));
  for (int i = 0; i < kBisections; ++i) {
    const double middle = std::sqrt(step) * std::sqrt(too_long);
    (keeps_enough(middle) ? step : too_long) = middle;
  }
  return std::min(power + step, 1.0);
}

/// Systematic resampling. A particle that has offspring stays where it is, and its further copies replace those that
/// have none.
void Particles::resample(double step) {
  const auto size = static_cast<int>(log_ratios_.size() / log_evidences_.size());
  std::vector<int> pairs;
  for (int group = 0; group < std::ssize(log_evidences_); ++group) {
    const int first = group * size;
    const std::span<double> own = std::span(log_ratios_).subspan(first, size);
    const std::vector<double> weights = weights_of(own, step);
    const double total = checks::sum(weights);
    log_evidences_[group] += step * std::ranges::max(own) + std::log(total / size);
    if (!std::isfinite(total)) continue;
    const double offset = uniform_for(group);
    std::vector<int> childless;
    std::vector<int> parents;
    double below = 0;
    for (int i = 0, made = 0; i < size; ++i) {
      below += weights[i];
      const int until = std::min(size, static_cast<int>(below / total * size + offset));
      if (until == made) childless.push_back(i);
      if (until > made) parents.insert(parents.end(), until - made - 1, i);
      made = until;
    }
    for (std::size_t i = 0; i < parents.size(); ++i) {
      pairs.insert(pairs.end(), {first + childless[i], first + parents[i]});
      own[childless[i]] = own[parents[i]];
    }
  }
  side_.chains().copy(pairs, job_.rung.state_rows);
}

/// Moves the particles until 1 minus the rank correlation of their log ratios with those before is as `wanted`, or has
/// stopped growing, as it does where modes differ in log density.
void Particles::move(double wanted, std::int64_t most_sweeps) {
  constexpr double kLeastGain = 1.15;
  const std::vector<double> before = centred_ranks(log_ratios_);
  tune(1);
  double moved = 0;
  for (std::int64_t sweeps = 1; !side_.is_stopped(); sweeps *= 2) {
    tune(sweeps);
    read_log_ratios();
    const double earlier = std::exchange(moved, 1 - correlation(before, centred_ranks(log_ratios_)));
    if (moved >= wanted || 2 * sweeps >= most_sweeps || (sweeps > 2 && moved < kLeastGain * earlier)) return;
  }
}

ModesState Particles::find_modes() {
  constexpr std::int64_t kSurvey = 64;
  if (!job_.jumps) return {};
  ModesState state;
  Modes modes(*job_.jumps, job_.rows.tallies, state);
  std::vector<double> settings = settings_;
  modes.configure(0, true, settings);
  static_cast<void>(side_.advance(settings, kSurvey));
  if (side_.is_stopped()) return {};
  modes.fit(side_.chains(), true);
  state.slides = false;
  return modes.shares().size() > 1 ? state : ModesState{};
}

void Particles::tune(std::int64_t sweeps) {
  const std::vector<double> tallies = side_.advance(settings_, sweeps);
  if (side_.is_stopped()) return;
  constexpr double kCostPerWork = 0.25;  // only a program with HMC counts its work
  const double counted = job_.hmc ? kCostPerWork * tallies[job_.hmc->first + kernels::HmcLayout::kWorkTally] : 0;
  work_ += static_cast<double>(sweeps) * std::max(job_.cost, counted);
  retune_rung(job_, tallies, static_cast<double>(sweeps) * side_.chains().shape().chains, settings_);
}

void Particles::read_log_ratios() {
  log_ratios_ = side_.chains().read_of_all(std::array{job_.rung.row + kernels::RungLayout::kLogRatio});
  std::ranges::replace_if(
      log_ratios_, [](double x) { return !std::isfinite(x); }, -kernels::kInfinity);
}

std::vector<double> Particles::weights_of_groups() const { return weights_of(log_evidences_); }

GroupMean Particles::log_evidence() const {
  const auto groups = static_cast<double>(log_evidences_.size());
  return {std::ranges::max(log_evidences_) + std::log(checks::sum(weights_of_groups()) / groups),
          std::sqrt(std::max(groups / effective_groups() - 1, 0.0) / (groups - 1))};
}

double Particles::effective_groups() const { return ess_of_weights(weights_of_groups()); }

/// The variance of the logarithms falls with the number of particles even where that of the weights does not show it.
double Particles::shortfall_of_weights() const {
  constexpr double kLargestVariance = 0.4;
  const auto groups = static_cast<double>(log_evidences_.size());
  const double mean = checks::sum(log_evidences_) / groups;
  double squares = 0;
  for (const double each : log_evidences_) squares += kernels::square(each - mean);
  return squares / (groups - 1) / kLargestVariance;
}

GroupMean Particles::weigh(std::span<const kernels::SuperchainMoments> groups) const {
  const std::vector<double> weights = weights_of_groups();
  const double total = checks::sum(weights);
  GroupMean result{groups[0].mean};  // which keeps a constant exact
  for (std::size_t i = 0; i < groups.size(); ++i) result.mean += weights[i] / total * (groups[i].mean - groups[0].mean);
  for (std::size_t i = 0; i < groups.size(); ++i)
    result.mcse = std::hypot(result.mcse, weights[i] / total * (groups[i].mean - result.mean));
  result.mcse /= std::sqrt(1 - 1 / effective_groups());
  return result;
}

}  // namespace manychain::run
