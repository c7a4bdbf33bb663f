// How warm-up changes its chains: explorers, scouts for other modes, and the final ones.
#include <algorithm>

#include "host/engine/run/exchangeable.hpp"
#include "host/engine/run/gpu_policy.hpp"
#include "host/engine/run/shape.hpp"
#include "host/engine/run/warmup.hpp"
#include "manychain/errors.hpp"

namespace manychain::run {

/// Trapped chains show that there are several modes, so scouts look for more before jumps draw all chains together.
/// Chains that are merely slow lie along their ridge, and try slides.
Warmup::Steps Warmup::free_chains(const Verdict& verdict, std::int64_t sweeps) {
  if (!modes_ || job_.rungs > 1 || options_.warmup || sweeps < kSurveyedWindow || sampler_selection_.period() == 0 ||
      sampler_selection_.has_settled_rival())
    return {};
  const bool is_stuck = std::ranges::any_of(verdict.findings(), &Finding::is_stuck);
  // Among chains that jump, one that is alone in a new mode does not lie far off.
  const bool is_left_out =
      state_.modes.are_traps && verdict.least_ess_of_all() < kEssOfTrappedChain * chains_.shape().chains;
  // Only batches tell trapped chains from slow ones.
  const bool is_trapped = is_left_out || verdict.has_stray_chain() ||
                          std::ranges::any_of(verdict.findings(), &Finding::is_trapped) ||
                          (is_stuck && latest_window().batches.empty() && sweeps >= kLongWindow / 4);
  if (is_trapped) {
    // No more than the explorers go along with the scouts, so the places of any others are noted first.
    if (state_.scouting_rounds > 0 || chains_.shape().chains > kExplorers) modes_->fit(chains_, true);
    if (state_.scouting_rounds > 0) return {};
    state_.trapped_in = verdict.slowest(job_, kEssOfTrappedChain * chains_.shape().chains);
    return {{Step::Kind::kScout}};
  }
  if (is_stuck && sweeps >= state_.modes.next_slide_trial) {
    modes_->fit(chains_, false);
    constexpr int kGrowthUntilRetrial = 4;
    state_.modes.next_slide_trial = kGrowthUntilRetrial * sweeps;
  }
  return {};
}

/// Few chains cannot show that they agree, so others join them until they do.
void Warmup::explore_if_few() {
  const int count = chains_.shape().chains;
  if (!job_.explores || count >= kExplorers || options_.warmup.value_or(kWarmupWithWindow) < kWarmupWithWindow) return;
  std::vector<std::vector<double>> starts = chains_.values(chains_.spread(count));
  std::ranges::move(fresh_starts(kExplorers - count), std::back_inserter(starts));
  start_anew(std::move(starts), Stage::kExploring);
}

/// Exchangeable unknowns may pass each other on their way in. A chain with another order would spoil the tuning that
/// all share, and be taken for one in another mode.
void Warmup::restore_order(const Step& done) {
  constexpr int kMostChainsForRounds = 1024;  // more take longer to fetch than a round lasts
  const bool is_due = done.kind == Step::Kind::kWindow || done.kind == Step::Kind::kRoam ||
                      (done.kind == Step::Kind::kRound && chains_.shape().chains <= kMostChainsForRounds);
  if (is_due && job_.rungs == 1) put_in_order(job_.exchangeable, chains_);
}

/// Where unknowns have modes of their own, starts find few of the combinations. Crosses of two chains find others.
Warmup::Steps Warmup::send_scouts() {
  constexpr int kScoutsPerCross = 4;
  const int count = scouts(workload_of(job_));
  std::vector<std::vector<double>> others =
      chains_.values(chains_.spread(std::min(kExplorers, chains_.shape().chains)));
  const auto parents = static_cast<int>(others.size());
  for (int i = 0; i < count / kScoutsPerCross && count > kExplorers; ++i) {
    const std::uint64_t seed = options_.seed + static_cast<std::uint64_t>(chains_.sweeps() * count + i);
    if (auto child = job_.cross(others[i % parents], others[(i + 1 + i / parents) % parents], seed))
      others.push_back(std::move(*child));
  }
  const int finders = count - static_cast<int>(others.size());
  std::vector<std::vector<double>> starts = fresh_starts(finders);
  std::ranges::move(others, std::back_inserter(starts));
  ++state_.scouting_rounds;
  start_anew(std::move(starts), Stage::kScouting);
  const Step roam{Step::Kind::kRoam, kSurveyedWindow};
  return {roam, roam, {.kind = Step::Kind::kFitScouts, .number = finders}};
}

std::vector<std::vector<double>> Warmup::fresh_starts(int count) const {
  constexpr std::uint64_t kOddStep = 0x9E3779B97F4A7C15;
  if (count == 0) return {};
  return job_.starts(count, options_.seed + kOddStep * static_cast<std::uint64_t>(1 + chains_.sweeps()));
}

void Warmup::start_anew(std::vector<std::vector<double>> starts, Stage stage) {
  if (state_.stage == Stage::kFinal || state_.stage == Stage::kParting) state_.home = chains_.shape();
  state_.stage = stage;
  sampler_selection_.start_anew(kSurveyedWindow);
  backend::Shape shape = shape_of(job_, options_, static_cast<int>(starts.size()));
  shape.superchains = shape.chains;
  reshape(shape, std::move(starts));
}

void Warmup::resize(int count) {
  const int before = chains_.shape().chains;
  const backend::Shape shape = count == state_.home.chains ? state_.home : shape_of(job_, options_, count);
  state_.stage = state_.stage == Stage::kScouting ? Stage::kExploring
                 : count > before                 ? Stage::kParting
                                                  : Stage::kFinal;
  reshape(shape, chains_.values(chains_.spread(count > before ? std::min(before, shape.superchains) : count)));
}

RunOptions Warmup::asked_options() const {
  RunOptions asked = options_;
  if (asked_chains_ > 0) asked.chains = asked_chains_;
  return asked;
}

backend::Shape Warmup::shape_on_gpu(const backend::Card& card) const {
  const Workload load = workload_of(job_);
  const RunOptions asked = asked_options();
  backend::Shape shape = shape_of(job_, options_, chains_on_gpus(load, card, asked, chains_.communicator().size()));
  shape.team = forced_team(job_).value_or(plan_for_gpu(load, card, options_.ess, asked.chains).team);
  return shape;
}

std::optional<int> Warmup::chains_for_gpu() const {
  if (state_.belongs_on_gpu || state_.home.chains > 0 || final_chains() < kExplorers) return std::nullopt;
  const RunOptions asked = asked_options();
  const Devices::Pointer gpu = devices_.gpu_if([&](const backend::Card& card) {
    return should_move_to_gpu(workload_of(job_), card, asked, sampler_selection_.current().sweeps_per_draw,
                              sampler_selection_.relative_work());
  });
  if (gpu) return shape_on_gpu(gpu->card()).chains;
  devices_.announce(chains_.communicator().own().device());
  return std::nullopt;
}

/// A run that is resumed at this step may have no GPU any more. One that fails here must not cost the warm-up.
void Warmup::move_to_gpu() {
  const Devices::Pointer gpu = devices_.gpu_if([](const backend::Card& /*card*/) { return true; });
  if (!gpu) return resize(final_chains());
  const std::vector<std::vector<double>> explorers = chains_.values(chains_.spread(kExplorers));
  const auto go_on = [&](const Devices::Pointer& device, const backend::Shape& shape) {
    chains_.move_to(device, shape.team);
    reshape(shape, explorers);
    state_.stage = shape.chains > kExplorers ? Stage::kParting : Stage::kFinal;
  };
  try {
    go_on(gpu, shape_on_gpu(gpu->card()));
  } catch (const MachineError& failure) {
    if (options_.on_message)
      options_.on_message(std::string("warning: the chains stay on the CPU, after this on the GPU:\n") +
                          failure.what());
    return go_on(devices_.usual(), shape_of(job_, options_, final_chains()));
  }
  state_.belongs_on_gpu = true;
  devices_.announce(*gpu);
}

void Warmup::reshape(backend::Shape shape, std::vector<std::vector<double>> starts) {
  shape.rows = job_.rows;
  shape.team = chains_.shape().team;
  check_fit(job_, options_, chains_.communicator(), shape);
  chains_.reshape(job_, shape, std::move(starts));
  pacer_.expect(std::nullopt);
}

}  // namespace manychain::run
