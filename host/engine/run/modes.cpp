#include "host/engine/run/modes.hpp"

#include <algorithm>
#include <cmath>

#include "host/engine/run/partition.hpp"

namespace manychain::run {
namespace {

using kernels::JumpLayout;

constexpr double kShareOfOccupied = 1.0 / 64;
constexpr double kFarInSds = 3;
constexpr double kVarianceOfChoice = 0.09;  // so that only a value that is hardly ever taken sets modes apart

/// Some chains, evenly by their mean log densities, so that the lowest and the highest are among them.
std::vector<int> chains_to_fit(const std::vector<double>& log_densities) {
  constexpr std::size_t kMost = 256;
  std::vector<int> order = counting(0, static_cast<int>(log_densities.size()));
  std::erase_if(order, [&](int chain) { return !std::isfinite(log_densities[chain]); });
  if (order.size() <= kMost) return order;
  std::ranges::stable_sort(order, {}, [&](int chain) { return log_densities[chain]; });
  std::vector<int> chosen(kMost);
  for (std::size_t i = 0; i < kMost; ++i) chosen[i] = order[i * (order.size() - 1) / (kMost - 1)];
  std::ranges::sort(chosen);
  return chosen;
}

/// One mode for each chain, the narrowest first. A chain that has changed modes would otherwise join them.
std::vector<Mode> places_of(const Jumps& jumps, const Ensemble& chains, int finders) {
  const JumpLayout& layout = jumps.layout;
  const kernels::Rows& rows = chains.shape().rows;
  const std::vector<double> log_densities = chains.read_of_all(std::array{rows.first_squares() - 1});
  const std::vector<int> chosen = chains_to_fit(log_densities);
  const std::vector<double> all = chains.read(chosen, counting(rows.first_tally() + jumps.first, layout.width()));
  std::vector<std::pair<double, Mode>> places;
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    const std::span<const double> tallies = std::span(all).subspan(k * layout.width());
    Mode mode{.means = {},
              .variances = {},
              .log_density = log_densities[chosen[k]],
              .chains = 1,
              .finders = chosen[k] < finders ? 1.0 : 0.0};
    double log_volume = 0;
    for (int i = 0; i < layout.size; ++i) {
      const double mean = mode.means.emplace_back(tallies[JumpLayout::sum(i)] / tallies[JumpLayout::kSurvey]);
      const double variance = tallies[layout.squares(i)] / tallies[JumpLayout::kSurvey] - mean * mean;
      const double least = i < layout.on_line ? 1e-14 * mean * mean + 1e-200 : 0;  // what round-off leaves
      log_volume += std::log(mode.variances.emplace_back(std::max(variance, least)) + (i < layout.on_line ? 0 : 1));
    }
    if (std::isfinite(log_volume)) places.emplace_back(log_volume, std::move(mode));
  }
  std::ranges::stable_sort(places, {}, &std::pair<double, Mode>::first);
  std::vector<Mode> sorted;
  sorted.reserve(places.size());
  for (auto& [log_volume, mode] : places) sorted.push_back(std::move(mode));
  return sorted;
}

void pool(Mode& mode, const Mode& other) {
  const double share = other.chains / (mode.chains += other.chains);
  for (std::size_t i = 0; i < mode.means.size(); ++i) {
    const double step = other.means[i] - mode.means[i];
    mode.means[i] += share * step;
    mode.variances[i] += share * (other.variances[i] - mode.variances[i] + (1 - share) * step * step);
  }
  mode.log_density = std::max(mode.log_density, other.log_density);
}

}  // namespace

bool Modes::holds(const Mode& mode, const Mode& other) const {
  constexpr double kFarWider = 100;  // in variance
  for (int i = 0; i < jumps_.layout.size; ++i) {
    const double least = i < jumps_.layout.on_line ? 0 : kVarianceOfChoice;
    const double variance = std::max(least, std::sqrt(mode.variances[i]) * std::sqrt(other.variances[i]));
    if (kernels::square(mode.means[i] - other.means[i]) > kFarInSds * kFarInSds * variance) return false;
    if (i < jumps_.layout.on_line && other.variances[i] > kFarWider * mode.variances[i]) return false;
  }
  return true;
}

void Modes::fit(const Ensemble& chains, bool are_traps, int finders) {
  std::vector<Mode> places = places_of(jumps_, chains, finders);
  const double stand_for = chains.shape().chains / static_cast<double>(places.size());
  std::vector<Mode>& modes = state_.modes;
  state_.slides = true;
  if (!state_.are_traps) modes.clear();
  state_.are_traps = state_.are_traps || are_traps;
  if (!state_.are_traps) {
    const std::size_t count = std::min<std::size_t>(places.size(), JumpLayout::kMostModes / 2);
    for (std::size_t i = 0; i < count; ++i) modes.push_back(std::move(places[i * places.size() / count]));
    return;
  }
  const std::size_t known = modes.size();
  for (Mode& place : places) {
    auto mode = std::ranges::find_if(modes, [&](const Mode& each) { return holds(each, place); });
    if (mode == modes.end()) {
      modes.push_back(std::move(place));
      continue;
    }
    if (mode >= modes.begin() + static_cast<std::ptrdiff_t>(known)) {
      pool(*mode, place);
    } else if (finders > 0) {
      mode->chains += stand_for;
    }
    mode->share = 1;
    mode->finders += place.finders;
  }
  for (Mode& mode : std::span(modes).subspan(known)) mode.chains = 1 + (mode.chains - 1) * stand_for;
  // Without room for all, the modes that every chain left at once are dropped first. A later fit may restore one.
  constexpr double kQuickExit = 32;
  std::ranges::stable_sort(modes, std::greater{}, [](const Mode& mode) {
    return std::pair(mode.share >= kShareOfOccupied || mode.visits > kQuickExit * mode.chains, mode.log_density);
  });
  if (modes.size() > JumpLayout::kMostModes) modes.resize(JumpLayout::kMostModes);
}

void Modes::count_visits(std::span<const double> tallies, std::int64_t sweeps, int chains, bool is_window) {
  const std::span<const double> own = tallies.subspan(jumps_.first);
  if (!(own[JumpLayout::kJump] > 0)) return;
  for (int k = 0; k < std::ssize(state_.modes); ++k) {
    const double visits = std::fmax(own[JumpLayout::visits(k)], 0);
    state_.modes[k].visits += visits * static_cast<double>(sweeps) * chains;
    state_.modes[k].stay += std::min(visits * chains, own[JumpLayout::kJump]) * static_cast<double>(sweeps);
    if (is_window) state_.modes[k].share = visits / own[JumpLayout::kJump];
  }
}

void Modes::judge_slides(std::span<const double> tallies, double sweeps_per_draw) {
  constexpr double kLeastUse = 0.1;
  const std::span<const double> own = tallies.subspan(jumps_.first);
  if (own[JumpLayout::kSlide] > 0 && own[JumpLayout::kProgress] * sweeps_per_draw < kLeastUse) state_.slides = false;
}

bool Modes::has_traffic() const {
  const auto is_occupied = [](const Mode& mode) { return mode.share >= kShareOfOccupied; };
  return state_.slides || (state_.are_traps && std::ranges::count_if(state_.modes, is_occupied) > 1);
}

/// A funnel, a ridge or a mode with slow chains is fitted as many, but one touches the next. The first is that mode.
std::vector<const Mode*> Modes::linked_to(const Mode& mode) const {
  constexpr double kShareOfLink = 0.002;
  const auto touch = [&](const Mode& one, const Mode& other) {
    for (int i = 0; i < jumps_.layout.size; ++i) {
      const double least = i < jumps_.layout.on_line ? 0 : kVarianceOfChoice;
      const double sds = std::max(std::sqrt(least), std::sqrt(one.variances[i]) + std::sqrt(other.variances[i]));
      if (std::abs(one.means[i] - other.means[i]) > kFarInSds * sds) return false;
    }
    return true;
  };
  std::vector<const Mode*> linked{&mode};
  for (std::size_t next = 0; next < linked.size(); ++next) {
    const Mode& one = *linked[next];
    if (next > 0 && one.share < kShareOfLink) continue;
    for (const Mode& other : state_.modes) {
      if (std::ranges::count(linked, &other) > 0) continue;
      if (other.share < kShareOfLink ? holds(one, other) : touch(one, other)) linked.push_back(&other);
    }
  }
  return linked;
}

std::vector<double> Modes::shares(std::span<const double> tallies) const {
  const std::vector<Mode>& modes = state_.modes;
  if (!state_.are_traps) return {};
  const auto share_of = [&](const Mode* mode) {
    if (tallies.empty()) return mode->share;
    const std::span<const double> own = tallies.subspan(jumps_.first);
    return own[JumpLayout::visits(static_cast<int>(mode - modes.data()))] / own[JumpLayout::kJump];
  };
  std::vector<double> all;
  std::vector<bool> is_counted(modes.size());
  for (std::size_t k = 0; k < modes.size(); ++k) {
    if (is_counted[k] || modes[k].share < kShareOfOccupied) continue;
    double share = 0;
    for (const Mode* linked : linked_to(modes[k])) {
      share += is_counted[linked - modes.data()] ? 0 : share_of(linked);
      is_counted[linked - modes.data()] = true;
    }
    if (share >= kShareOfOccupied) all.push_back(share);
  }
  std::ranges::sort(all, std::greater{});
  return all;
}

/// As in Good and Turing's estimate, about as much mass again lies in modes that no scout has found.
double Modes::share_of_rare_finds() const {
  constexpr double kFewestFinders = 3;
  if (!state_.are_traps) return 0;
  const auto is_occupied = [](const Mode* mode) { return mode->share >= kShareOfOccupied; };
  double separate = 0;
  std::vector<double> finders;
  for (const Mode& mode : state_.modes) {
    const std::vector<const Mode*> linked = linked_to(mode);
    if (is_occupied(&mode)) separate += 1 / static_cast<double>(std::ranges::count_if(linked, is_occupied));
    double& own = finders.emplace_back(0);
    for (const Mode* each : linked) own += each->finders;
  }
  // The more modes there are, the more their chances of being found differ.
  const double enough = std::max(kFewestFinders, std::round(separate));
  double share = 0;
  for (std::size_t k = 0; k < finders.size(); ++k) share += finders[k] < enough ? state_.modes[k].share : 0;
  return share;
}

double Modes::jumps_to_watch(double ess) const {
  constexpr double kStaysPerRootOfEss = 5;  // a mode of 1% of the mass is then entered three times at an ESS of 4,000
  double longest = 0;
  for (const Mode& mode : state_.modes) {
    if (state_.are_traps && mode.share < kShareOfOccupied)
      longest = std::max(longest, std::min(mode.visits / mode.chains, mode.stay));
  }
  return kStaysPerRootOfEss * std::sqrt(ess) * longest;
}

void Modes::configure(int period, bool surveys, std::vector<double>& settings) const {
  constexpr int kSweepsPerSurvey = 1;
  const auto count = static_cast<int>(state_.modes.size());
  settings.resize(first_of_mixture_ + jumps_.layout.constant(count));
  const std::span<double> own = std::span(settings).subspan(jumps_.first);
  own[JumpLayout::kSurvey] = surveys ? kSweepsPerSurvey : 0;
  own[JumpLayout::kJump] = state_.are_traps && count > 0 ? period : 0;
  own[JumpLayout::kSlide] = state_.slides && count > 1 ? period : 0;
  own[JumpLayout::kModes] = count;
  own[JumpLayout::kMixture] = first_of_mixture_;
  write_mixture(std::span(settings).subspan(first_of_mixture_));
}

void Modes::write_mixture(std::span<double> mixture) const {
  const JumpLayout& layout = jumps_.layout;
  const double surest = 1 - 0.25 / (1 + layout.size - layout.on_line);
  for (int k = 0; k < std::ssize(state_.modes); ++k) {
    const Mode& mode = state_.modes[k];
    double& constant = mixture[layout.constant(k)] = 0;
    for (int i = 0; i < layout.on_line; ++i) {
      mixture[layout.centre(k, i)] = mode.means[i];
      constant += std::log(mixture[layout.sharpness(k, i)] = 1 / std::sqrt(mode.variances[i]));
    }
    for (int i = layout.on_line; i < layout.size; ++i) {
      const double values = jumps_.choices[i - layout.on_line];
      const double favourite = mixture[layout.centre(k, i)] = std::round(mode.means[i]);
      // Any other value is at least 1 away, so this is exact for two.
      const double others = mode.variances[i] + kernels::square(mode.means[i] - favourite);
      const double outright =
          std::clamp(1 - others * values / std::max(values - 1, 1.0), values > 2 ? 0.25 : 0.0, surest);
      mixture[layout.sharpness(k, i)] = outright;
      mixture[layout.bonus(k, i)] = std::log1p(outright * values / (1 - outright));
      constant += std::log((1 - outright) / values);
    }
  }
}

}  // namespace manychain::run
