// The verdict on a runner's draws, as the user reads it.
#include <fmt/format.h>

#include <algorithm>

#include "host/engine/diagnostics/figures.hpp"
#include "host/engine/diagnostics/labels.hpp"
#include "host/engine/diagnostics/mishaps.hpp"
#include "host/engine/diagnostics/strays.hpp"
#include "host/engine/run/divergences.hpp"
#include "host/engine/run/runner.hpp"
#include "host/engine/run/stopwatch.hpp"
#include "host/text/source.hpp"

namespace manychain::run {

void Runner::judge() {
  if (!is_sampling() && !pacer_.is_stopped() && state_.warmup.has_failed) {
    verdict_ = warmup_.final_verdict();
    return;
  }
  if (judged_at_ != chains_.sweeps()) verdict_ = Verdict(job_, pacer_.stretch(), kFinalFalseAlarm);
  judged_at_ = -1;
  if (!is_sampling()) return;
  if (verdict_.has_stray_chain() && have_strays_returned(job_, chains_)) verdict_.excuse_stray_chains();
  if (options_.warmup && !pacer_.is_stopped()) verdict_.require_mixing(warmup_.final_verdict());
}

void Runner::describe(Summary& summary) const {
  summary.backend = chains_.communicator().own().device().backend();
  summary.chains = chains_.shape().chains;
  summary.seed = options_.seed;
  summary.interrupted = summary.interrupted || pacer_.is_stopped();
  summary.seconds = seconds_;
  summary.seconds.total = seconds_.compile + seconds_.warmup + seconds_.sampling;
}

Summary Runner::summarise() {
  if (chains_.draws() == 0) text::fail("there are no draws to summarise", {.help = "advance the chains first"});
  Stopwatch stopwatch;
  judge();
  Summary summary;
  describe(summary);
  summary.draws = chains_.draws();
  summary.warmup = chains_.sweeps() - chains_.draws();
  const std::vector<double> tallies = chains_.mean_tallies(job_.plain_tallies());
  if (job_.acceptance_tally) summary.acceptance = tallies[*job_.acceptance_tally];
  summary.problems = problems(count_by_relation(job_, tallies, verdict_.has_lost_monitor(), summary));
  Divergences(job_, options_, chains_, warmup_).report(verdict_.least_ess(), summary);
  summary.converged = summary.problems.empty();
  add_parameters(job_, options_, verdict_, chains_, summary);
  warmup_.describe_modes(summary);
  if (summary.converged && (job_.rungs > 1 || state_.warmup.modes.are_traps))
    note_swapped_labels(job_, chains_, summary);
  seconds_.sampling += stopwatch.lap();
  describe(summary);
  return summary;
}

Summary Runner::summarise_all() {
  bring_up_to_date();
  Summary summary = summarise();
  if (recorder_ == nullptr) return summary;
  recorder_->finish(chains_);
  recorder_->conclude(chains_, summary, false);
  return summary;
}

std::vector<std::string> Runner::never_moved() const {
  const std::vector<double> tallies = chains_.mean_tallies(job_.plain_tallies());
  std::vector<std::string> stuck;
  const bool uses_hmc = warmup_.has_trajectories();
  if (uses_hmc && job_.hmc && tallies[job_.hmc->first + kernels::HmcLayout::kAcceptance] == 0)
    stuck.push_back(job_.name_of(job_.hmc->label));
  for (const Tunable& tunable : job_.tunables) {
    if (tunable.must_move && tallies[tunable.first] == 0 && !(uses_hmc && tunable.yields))
      stuck.push_back(job_.name_of(tunable.label));
  }
  // An accepted proposal need not have changed every coordinate.
  for (int i = 0; i < job_.must_vary; ++i) {
    if (verdict_.findings()[i].estimate.sd == 0 && std::ranges::count(stuck, job_.names[i]) == 0)
      stuck.push_back(job_.names[i]);
  }
  return stuck;
}

std::vector<std::string> Runner::problems(const std::vector<std::string>& failures) const {
  std::vector<std::string> found = verdict_.problems(job_);
  if (pacer_.is_stopped()) {
    found.insert(found.begin(),
                 is_sampling() ? kProblemOfInterruption
                               : "The run was interrupted during warm-up, and these figures are from its last sweeps.");
    return found;
  }
  if (verdict_.has_stray_chain()) found.push_back(describe_strays(job_, chains_));
  std::ranges::copy(failures, std::back_inserter(found));
  std::ranges::copy(find_passed_limits(job_, chains_), std::back_inserter(found));
  std::ranges::copy(find_far_truncations(job_, chains_), std::back_inserter(found));
  std::ranges::copy(find_overflows(job_, chains_), std::back_inserter(found));
  if (const std::vector<std::string> stuck = never_moved(); !stuck.empty())
    found.push_back(
        fmt::format("No chain ever moved in {}. The model may allow it only one value.", text::listed(stuck)));
  if (job_.draws == Draws::kIndependent && !found.empty()) return found;

  std::string limit = cap_;
  if (state_.warmup.has_failed) {
    limit = fmt::format("Warm-up had not settled after {} sweeps{}.",
                        chains_.sweeps() - (is_sampling() ? chains_.draws() : 0),
                        is_sampling() ? "" : ", and these figures are from its last window");
  } else if (!is_sampling()) {
    limit = "Sampling has not begun, and these figures are from the last sweeps of warm-up.";
  } else if (limit.empty() && warmup_.draws_for_round_trips() > 0) {
    limit = kProblemOfFewRoundTrips;
  } else if (warmup_.may_have_missed_modes()) {
    const std::vector<std::string>& names = state_.warmup.trapped_in;
    limit = fmt::format(
        "The posterior has many modes{}. Few starts found some that hold mass, so others may have been missed.",
        names.empty() ? "" : ", which differ in " + text::listed(names));
  } else if (chains_.draws() < warmup_.draws_to_see_modes()) {
    limit =
        fmt::format("Some chains were slow to leave another mode, and it takes {} draws per chain to tell its mass.",
                    warmup_.draws_to_see_modes());
  }
  if (!limit.empty()) found.insert(found.begin(), limit);
  if (verdict_.all_pass() && limit.empty()) return found;
  found.push_back(options_.warmup || (options_.draws && is_sampling())
                      ? "Try a longer run: leave out --warmup and --draws, and their lengths are chosen for you."
                      : job_.advice);
  return found;
}

}  // namespace manychain::run
