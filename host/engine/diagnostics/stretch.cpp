#include "host/engine/diagnostics/stretch.hpp"

#include <algorithm>
#include <array>

#include "host/engine/diagnostics/diagnostics.hpp"
#include "host/engine/diagnostics/units.hpp"
#include "kernels/reduce/record.hpp"

namespace manychain::run {
namespace {

/// The first and the count of each run of judged quantities. Predictions and likelihoods lie between.
std::array<std::pair<int, int>, 2> judged_ranges(const Job& job) {
  return {{{0, static_cast<int>(job.names.size())}, {job.first_witness(), job.rows.watched - job.first_witness()}}};
}

/// They stand in for marks, which a checkpoint of format 1 lacks.
std::vector<double> running_means(std::vector<double> draws, std::size_t chains) {
  for (std::size_t i = chains; i < draws.size(); ++i) {
    const std::size_t count = i / chains + 1;
    draws[i] = draws[i - chains] + (draws[i] - draws[i - chains]) / static_cast<double>(count);
  }
  return draws;
}

}  // namespace

Moments judged_moments(const Job& job, const Ensemble& chains) {
  if (job.first_witness() == std::ssize(job.names)) return moments_in_units(chains, 0, job.rows.watched);
  Moments moments;
  for (const auto& [first, count] : judged_ranges(job))
    std::ranges::move(moments_in_units(chains, first, count), std::back_inserter(moments));
  return moments;
}

Stretch read_stretch(const Job& job, const Ensemble& chains, Moments earlier, std::int64_t earlier_draws) {
  const backend::Shape& shape = chains.shape();
  Stretch stretch{std::move(earlier),
                  earlier_draws,
                  judged_moments(job, chains),
                  chains.draws(),
                  chains.chain_means(job.rows.watched - 1),
                  shape.chains};
  const bool are_few = shape.chains < kFewestWholeChains;
  if (shape.mark_places == 0 && !are_few) return stretch;
  constexpr int kPlacesToCompare = 6 * kPartsOfChain;
  const int places = chains.filled_places();
  const bool are_single = !are_few && shape.superchains == shape.chains && places >= kPlacesToCompare;
  const auto draws = static_cast<kernels::Word>(chains.draws());
  if (shape.mark_places > 0)
    stretch.batched_share = 1 - static_cast<double>(draws % kernels::thinning(draws, shape.mark_places)) / draws;
  for (const auto& [first, count] : judged_ranges(job)) {
    const std::vector<double> marks = chains.marks(first, count);
    for (int i = 0; i < count; ++i) {
      const std::size_t each = marks.size() / count;
      const std::vector<double> kept = are_few || are_single ? chains.kept(first + i, places) : std::vector<double>{};
      stretch.batches.push_back(shape.mark_places > 0
                                    ? batches_of(std::span(marks).subspan(i * each, each), shape.chains)
                                    : batches_of(running_means(kept, shape.chains), shape.chains));
      if (are_few) stretch.folded_rhats.push_back(folded_split_rhat(kept, shape.chains));
      if (are_single) stretch.f_ratios.push_back(f_ratio(kept, shape.chains));
    }
  }
  return stretch;
}

}  // namespace manychain::run
