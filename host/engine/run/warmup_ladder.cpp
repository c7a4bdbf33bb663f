// How warm-up puts a ladder of tempered chains under its own.
#include <algorithm>
#include <cmath>

#include "host/engine/diagnostics/labels.hpp"
#include "host/engine/run/shape.hpp"
#include "host/engine/run/warmup.hpp"
#include "host/text/source.hpp"

namespace manychain::run {

RunContext Warmup::context() const {
  const Devices::Pointer gpu = devices_.gpu_if([&](const backend::Card& /*card*/) { return state_.belongs_on_gpu; });
  return {options_, gpu ? gpu : devices_.usual(), pacer_};
}

bool Warmup::wants_ladder(bool have_jumps_failed) const {
  const bool is_untried = state_.ladder_trials == WarmupState::kNoLadderTried ||
                          (have_jumps_failed && state_.ladder_trials == WarmupState::kLadderTriedBesideJumps);
  return modes_ && modes_->shares().size() > 1 && job_.on_path && job_.rungs == 1 && is_untried && !options_.warmup &&
         !options_.is_scripted;
}

/// A ladder multiplies the work by its rungs. Where jumps already weigh the modes it only adds a search for further
/// ones, which a large model would pay too much for.
Warmup::Steps Warmup::add_ladder(bool have_jumps_failed) {
  constexpr std::int64_t kShortTrial = 256;  // the sweeps in which states must cross it
  constexpr std::int64_t kLongTrial = 2048;
  const bool is_asked_for = options_.method == Method::kTempering;
  const auto tell = [&](const std::string& line) {
    if (options_.on_message && !is_asked_for) options_.on_message("note: " + line);
  };
  std::optional<Job> tempered = job_.on_path(kernels::Path::kFromPrior);
  std::optional<Ladder> ladder;
  const bool is_worthwhile = tempered && (is_asked_for || have_jumps_failed || tempered->cost < kCostOfLargeModel);
  if (is_worthwhile) {
    tell("the chains have settled in several modes, so the run turns to parallel tempering to weigh them");
    ladder = tune_ladder(*tempered, context(), is_asked_for ? 0 : have_jumps_failed ? kLongTrial : kShortTrial);
  }
  if (pacer_.is_stopped()) return {};
  // Further scouts search better than a ladder that cannot reach the prior.
  if (ladder && may_have_missed_modes() && !ladder->ends_in_prior) ladder.reset();
  state_.ladder_trials =
      have_jumps_failed || !tempered ? WarmupState::kNoLadderLeftToTry : WarmupState::kLadderTriedBesideJumps;
  if (!tempered || !ladder) {
    if (is_asked_for) {
      text::fail("the way from the prior to the posterior is too long for a ladder",
                 {.help = "tighten vague priors, or leave out --method"});
    }
    tell(is_worthwhile ? "too few states cross the ladder, so jumps between the modes must weigh them alone"
         : tempered    ? "the chains have settled in several modes, and jumps weigh them. --method tempering takes "
                         "longer, but looks for further ones"
                    : "the chains have settled in several modes. Tempering needs proper priors, so jumps weigh them");
    return {{Step::Kind::kCheckCap}};
  }
  if (is_asked_for) state_.modes = std::move(ladder->modes);
  move_onto_ladder(std::move(*tempered), std::move(*ladder));
  if (is_asked_for) return {};
  state_.sampler_selection.records.assign(candidates_.size(), {});
  sampler_selection_.start_anew(0);
  state_.strayed_until = state_.longest_stray = state_.least_draws = 0;
  state_.agreed_at = chains_.sweeps();
  return {{Step::Kind::kCycle}};
}

/// The chains become the cold rung, with their values and their tuning.
void Warmup::move_onto_ladder(Job tempered, Ladder ladder) {
  const bool are_scouts = state_.stage == Stage::kScouting;
  const backend::Shape shape = are_scouts ? shape_of(job_, options_, kExplorers) : chains_.shape();
  if (are_scouts) state_.stage = Stage::kExploring;
  std::vector<std::vector<double>> starts = chains_.values(chains_.spread(shape.superchains));
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const std::vector<double>& hot = ladder.values[i * ladder.values.size() / starts.size()];
    starts[i].insert(starts[i].end(), hot.begin() + job_.rows.values, hot.end());
  }
  std::copy_n(state_.settings.begin(), std::min(job_.rows.tallies, tempered.rung.first), ladder.settings.begin());
  state_.settings = std::move(ladder.settings);
  state_.rungs = ladder.rungs;
  job_ = with_rungs(std::move(tempered), ladder.rungs);
  if (job_.jumps) modes_.emplace(*job_.jumps, job_.rows.tallies, state_.modes);
  chains_.move_to(context().device, shape.team);
  reshape(shape, std::move(starts));
}

std::int64_t Warmup::draws_for_round_trips() const {
  constexpr double kMargin = 1.2;
  constexpr double kMostGrowth = 4;
  if (job_.rungs == 1) return 0;
  const auto trips = static_cast<double>(describe_ladder(job_, chains_, state_.settings).round_trips.value_or(0));
  // The first states to arrive may be copies of each other.
  const double wanted = std::max(kFewestRoundTrips, 2.0 * chains_.shape().chains);
  if (trips >= wanted) return 0;
  return std::llround(static_cast<double>(chains_.draws()) * std::min(kMostGrowth, kMargin * wanted / trips));
}

void Warmup::describe_modes(Summary& summary) const {
  if (job_.rungs > 1) summary.tempering = describe_ladder(job_, chains_, state_.settings);
  if (job_.rungs > 1 && !ladder_ends_in_prior()) summary.notes.emplace_back(kNoteOnMarkovStart);
  if (!modes_ || !summary.converged) return;
  note_modes(modes_->shares(chains_.mean_tallies(job_.plain_tallies())), state_.trapped_in,
             job_.rungs > 1 ? "parallel tempering" : "jumps between them", summary);
}

bool Warmup::ladder_ends_in_prior() const {
  using kernels::RungLayout;
  return job_.rungs > 1 && state_.settings[job_.rows.tallies - RungLayout::kWidth + RungLayout::kPower] == 0;
}

}  // namespace manychain::run
