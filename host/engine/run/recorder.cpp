#include "host/engine/run/recorder.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace manychain::run {
namespace {

constexpr int kTracedChains = 128;
constexpr int kTracedValues = 12;
constexpr std::size_t kMostFrames = 400;

}  // namespace

std::int64_t Recorder::usual_draws_in_all() const {
  return std::clamp<std::int64_t>(4'000'000 / std::ssize(job_.names), 1000, 8000);
}

/// Few long chains serve other tools better than many short ones.
void Recorder::begin_sampling(const Ensemble& chains, std::int64_t planned_draws) {
  if (wishes_.sink == nullptr) return;
  Selection& selection = recording_.selection;
  const std::int64_t wanted = usual_draws_in_all();
  const std::int64_t each = (planned_draws - 1) / wishes_.thin.value_or(1) + 1;
  const auto enough = static_cast<int>(std::max<std::int64_t>(8, (wanted - 1) / each + 1));
  selection.values = static_cast<int>(job_.names.size());
  selection.chains = std::min(wishes_.chains.value_or(enough), chains.shape().chains);
  selection.thin = wishes_.thin.value_or(std::max<std::int64_t>(1, planned_draws * selection.chains / wanted));
}

std::int64_t Recorder::sweeps_until_due(const Ensemble& chains) const {
  const auto& [selection, traces, trace_stride] = recording_;
  std::int64_t sweeps = std::numeric_limits<std::int64_t>::max();
  if (selection.chains > 0) sweeps = selection.draws * selection.thin + 1 - chains.draws();
  return wishes_.traces ? std::min(sweeps, trace_stride - chains.sweeps() % trace_stride) : sweeps;
}

void Recorder::look(const Ensemble& chains) {
  auto& [selection, traces, trace_stride] = recording_;
  const auto monitors = static_cast<int>(job_.names.size());
  if (selection.chains > 0 && chains.draws() == selection.draws * selection.thin + 1) {
    wishes_.sink->append(read_watched(job_, chains, selection.chains, monitors));
    // A run can go on for far longer than it was first planned to.
    if (++selection.draws >= 4 * (usual_draws_in_all() / selection.chains + 1) && !wishes_.thin) {
      wishes_.sink->halve(static_cast<std::size_t>(selection.chains) * monitors);
      selection.draws = (selection.draws + 1) / 2;
      selection.thin *= 2;
    }
  }
  if (!wishes_.traces || chains.sweeps() % trace_stride != 0) return;
  traces.chains = std::min(kTracedChains, chains.shape().chains);
  traces.values = std::min(kTracedValues, monitors);
  traces.sweeps.push_back(chains.sweeps());
  traces.frames.push_back(read_watched(job_, chains, traces.chains, traces.values));
  if (traces.frames.size() < kMostFrames) return;
  for (std::size_t i = 0; i < kMostFrames / 2; ++i) {
    traces.sweeps[i] = traces.sweeps[2 * i + 1];
    traces.frames[i] = std::move(traces.frames[2 * i + 1]);
  }
  traces.sweeps.resize(kMostFrames / 2);
  traces.frames.resize(kMostFrames / 2);
  trace_stride *= 2;
}

void Recorder::finish(Ensemble& chains) const {
  if (wishes_.on_finish) wishes_.on_finish(chains);
}

void Recorder::conclude(Ensemble& chains, Summary& summary) const {
  if (wishes_.afterwards) wishes_.afterwards(chains, summary);
}

/// The chains are spread evenly, so that they come from all the starts.
std::vector<double> read_watched(const Job& job, const Ensemble& chains, int count, int values) {
  const std::span<const int> operands = job.indices.subspan(job.indices[kernels::kWatchedTable], values);
  std::vector<int> chosen(count);
  for (int i = 0; i < count; ++i) chosen[i] = static_cast<int>(std::int64_t{i} * chains.shape().chains / count);
  std::vector<double> frame = chains.read(chosen, operands);
  for (std::size_t i = 0; i < frame.size(); ++i) {
    if (const int operand = operands[i % values]; operand < 0)
      frame[i] = job.reals[job.indices[kernels::kConstantsTable] + ~operand];
  }
  return frame;
}

std::vector<double> sample_of(const Ensemble& chains, int quantity, int most) {
  return sample_of(chains.kept(quantity, chains.filled_places()), chains.shape().chains, most);
}

std::vector<double> sample_of(const std::vector<double>& all, int chains, int most) {
  if (std::ssize(all) <= most) return all;
  std::size_t stride = (all.size() - 1) / most / 2 * 2 + 1;
  while (std::gcd(stride, static_cast<std::size_t>(chains)) > 1) --stride;  // so that it visits every chain
  std::vector<double> sample;
  sample.reserve(all.size() / stride + 1);
  for (std::size_t i = 0; i < all.size(); i += stride) sample.push_back(all[i]);
  return sample;
}

}  // namespace manychain::run
