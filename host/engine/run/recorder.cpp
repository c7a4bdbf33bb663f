#include "host/engine/run/recorder.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "host/engine/run/policy.hpp"

namespace manychain::run {
namespace {

constexpr int kTracedChains = 128;
constexpr int kTracedValues = 12;
constexpr std::size_t kMostFrames = 400;
/// Fewer would lose much of the ESS that the checks of other tools need.
constexpr std::int64_t kFewestSaved = 4000;
constexpr double kLongestSavedChain = 1e9;

}  // namespace

std::int64_t Recorder::usual_draws_in_all() const {
  constexpr std::int64_t kNumbersInAll = 4'000'000;
  constexpr std::int64_t kFewestDraws = 1000;
  constexpr std::int64_t kMostDraws = 8000;
  return std::clamp<std::int64_t>(kNumbersInAll / saved_values(),
                                  recording_.selection.goes_on ? kFewestSaved : kFewestDraws, kMostDraws);
}

int Recorder::saved_values() const { return static_cast<int>(job_.names.size()) + wishes_.further_values; }

std::size_t Recorder::numbers_in_a_draw() const {
  return static_cast<std::size_t>(recording_.selection.chains) * recording_.selection.values;
}

/// Few long chains serve other tools better than many short ones.
void Recorder::begin_sampling(const Ensemble& chains, std::int64_t planned_draws, double sweeps_per_draw) {
  constexpr std::int64_t kFewestShortChains = 8;
  if (wishes_.sink == nullptr) return;
  Selection& selection = recording_.selection;
  selection.goes_on = !wishes_.has_fixed_length && !wishes_.thin && wishes_.chains.value_or(0) <= kSavedChains;
  const std::int64_t wanted = usual_draws_in_all();
  const std::int64_t each = (planned_draws - 1) / wishes_.thin.value_or(1) + 1;
  const auto enough =
      static_cast<int>(selection.goes_on ? kSavedChains : std::max(kFewestShortChains, (wanted - 1) / each + 1));
  selection.values = saved_values();
  selection.chains = std::min(wishes_.chains.value_or(enough), chains.shape().chains);
  std::int64_t in_all = planned_draws * selection.chains;
  constexpr double kMostInAll = double{kSavedChains} * kLongestSavedChain;
  if (selection.goes_on)
    in_all = std::max<std::int64_t>(in_all, std::llround(std::min(ess_to_save() * sweeps_per_draw, kMostInAll)));
  constexpr std::int64_t kWidestFirstThin = 8;
  const std::int64_t thin = std::max<std::int64_t>(1, in_all / wanted);
  selection.thin = wishes_.thin.value_or(wishes_.may_be_cut_short ? std::min(thin, kWidestFirstThin) : thin);
}

void Recorder::forget_draws() {
  if (recording_.selection.draws > 0) wishes_.sink->keep(numbers_in_a_draw(), 0, 1);
  recording_.selection = {};
  recording_.sequel = {};
}

double Recorder::ess_to_save() const {
  constexpr double kMargin = 1.2;  // for thinning, and for the error of the ESS that it is planned by
  return kMargin * run::ess_to_save(recording_.selection.chains, static_cast<int>(job_.names.size()));
}

std::int64_t Recorder::draws_to_save(double in_all) const {
  const Selection& selection = recording_.selection;
  const std::int64_t fewest = (kFewestSaved - 1) / selection.chains * selection.thin + 1;
  const double planned =
      std::fmin(std::ldexp(in_all / selection.chains, recording_.sequel.doublings), kLongestSavedChain);
  return std::max<std::int64_t>(std::llround(planned), fewest);
}

/// A chain may linger where the run's own chains seldom did.
bool Recorder::plans_longer(const Summary& summary) {
  constexpr int kMostDoublings = 3;
  if (recording_.sequel.doublings == kMostDoublings || !wishes_.falls_short || !wishes_.falls_short(summary))
    return false;
  ++recording_.sequel.doublings;
  return true;
}

bool Recorder::has_saved(std::int64_t draws) const {
  return recording_.selection.draws * recording_.selection.thin >= draws;
}

void Recorder::begin_sequel(const Ensemble& chains, Ensemble& saved) {
  Sequel& sequel = recording_.sequel;
  if (sequel.values.empty()) {
    static_cast<void>(sweeps_until_due(chains, false));
    sequel = {chains.draws(),
              {chains.sweeps(), chains.draws()},
              chains.values(chains.spread(saved.shape().chains)),
              sequel.doublings};
  }
  saved.start(sequel.values);
  saved.set_clock(sequel.clock);
}

void Recorder::note_sequel(const Ensemble& saved) {
  recording_.sequel.clock = {saved.sweeps(), saved.draws()};
  recording_.sequel.values = saved.values(saved.spread(saved.shape().chains));
}

std::int64_t Recorder::sweeps_until_due(const Ensemble& chains, bool is_sequel) {
  auto& [selection, traces, trace_stride, sequel] = recording_;
  if (!is_sequel && sequel.parted_at > 0) {
    selection.draws = (std::exchange(sequel, {}).parted_at - 1) / selection.thin + 1;
    wishes_.sink->keep(numbers_in_a_draw(), selection.draws, 1);
  }
  std::int64_t sweeps = std::numeric_limits<std::int64_t>::max();
  if (selection.chains > 0) sweeps = selection.draws * selection.thin + 1 - chains.draws();
  return wishes_.traces && !is_sequel ? std::min(sweeps, trace_stride - chains.sweeps() % trace_stride) : sweeps;
}

void Recorder::look(const Ensemble& chains, bool is_sequel) {
  Selection& selection = recording_.selection;
  if (selection.chains > 0 && chains.draws() == selection.draws * selection.thin + 1) {
    wishes_.sink->append(read_watched(job_, chains, selection.chains, selection.values));
    // A run can go on for far longer than it was first planned to.
    const int room = wishes_.may_be_cut_short ? 2 : 4;
    if (++selection.draws >= room * (usual_draws_in_all() / selection.chains + 1) && !wishes_.thin) {
      wishes_.sink->keep(numbers_in_a_draw(), selection.draws, 2);
      selection.draws = (selection.draws + 1) / 2;
      selection.thin *= 2;
    }
  }
  if (wishes_.traces && !is_sequel && chains.sweeps() % recording_.trace_stride == 0) trace(chains);
}

/// It follows the chains that the run began with, or as many of those as are left.
void Recorder::trace(const Ensemble& chains) {
  Traces& traces = recording_.traces;
  const int count = std::min(traces.frames.empty() ? kTracedChains : traces.chains, chains.shape().chains);
  traces.values = std::min(kTracedValues, static_cast<int>(job_.names.size()));
  for (std::vector<double>& frame : traces.frames) frame.resize(static_cast<std::size_t>(count) * traces.values);
  traces.chains = count;
  traces.sweeps.push_back(chains.sweeps());
  traces.frames.push_back(read_watched(job_, chains, traces.chains, traces.values));
  if (traces.frames.size() < kMostFrames) return;
  for (std::size_t i = 0; i < kMostFrames / 2; ++i) {
    traces.sweeps[i] = traces.sweeps[2 * i + 1];
    traces.frames[i] = std::move(traces.frames[2 * i + 1]);
  }
  traces.sweeps.resize(kMostFrames / 2);
  traces.frames.resize(kMostFrames / 2);
  recording_.trace_stride *= 2;
}

void Recorder::save_particles(const Ensemble& particles) {
  if (wishes_.sink == nullptr) return;
  forget_draws();
  Selection& selection = recording_.selection;
  selection.values = saved_values();
  selection.chains = std::min(wishes_.chains.value_or(kSavedChains), particles.shape().superchains);
  const std::int64_t count = particles.shape().chains;
  const int places = particles.filled_places();
  const std::int64_t all = count * places;
  const std::int64_t wanted = wishes_.thin ? all / *wishes_.thin : std::min(all, usual_draws_in_all());
  selection.draws = std::max<std::int64_t>(wanted / selection.chains, 1);
  const std::int64_t saved = selection.draws * selection.chains;
  std::vector<double> frames(saved * selection.values);
  for (int quantity = 0; quantity < selection.values; ++quantity) {
    const std::vector<double> kept = particles.kept(quantity, places);
    for (std::int64_t i = 0; i < saved; ++i) {
      const std::int64_t chosen = i * all / saved;  // the draws of one particle follow each other
      frames[(i % selection.draws * selection.chains + i / selection.draws) * selection.values + quantity] =
          kept[chosen % places * count + chosen / places];
    }
  }
  for (std::int64_t draw = 0; draw < selection.draws; ++draw)
    wishes_.sink->append(std::span(frames).subspan(draw * numbers_in_a_draw(), numbers_in_a_draw()));
}

void Recorder::finish(Ensemble& chains) const {
  if (wishes_.on_finish) wishes_.on_finish(chains);
}

void Recorder::conclude(Ensemble& chains, Summary& summary, bool may_advance) const {
  if (wishes_.afterwards) wishes_.afterwards(chains, summary, may_advance);
}

}  // namespace manychain::run
