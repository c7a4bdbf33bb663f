#include "host/engine/diagnostics/mishaps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "host/engine/run/partition.hpp"
#include "host/text/source.hpp"

namespace manychain::run {
namespace {

std::vector<int> evenly_chosen(const Ensemble& chains, std::int64_t most) {
  return chains.spread(static_cast<int>(std::min<std::int64_t>(chains.shape().chains, most)));
}

/// What `find`, if there is one, gives for the first of some chains for which it gives any.
std::vector<std::string> names_in_some_chain(const Job& job, const Ensemble& chains, const auto& find) {
  constexpr int kChainsLookedAt = 16;
  if (!find) return {};
  const std::vector<int> rows = counting(0, job.rows.values);
  for (const int chain : evenly_chosen(chains, kChainsLookedAt)) {
    if (std::vector<std::string> names = find(chains.read({&chain, 1}, rows)); !names.empty()) return names;
  }
  return {};
}

}  // namespace

std::vector<std::string> count_by_relation(const Job& job, std::span<const double> tallies, bool has_lost_monitor,
                                           Summary& summary) {
  const auto count = [&](int tally) {
    return std::llround(tallies[tally] * static_cast<double>(summary.draws) * summary.chains);
  };
  if (!job.relations.empty() && !job.tunables.empty()) summary.invalid_proposals = 0;
  std::vector<bool> matters;
  std::map<std::pair<std::string, std::string>, std::size_t> positions;  // in the summary
  for (const RelationTallies& relation : job.relations) {
    const std::int64_t invalid = count(relation.invalid_proposals);
    const std::int64_t failed = count(relation.failed_draws);
    if (invalid == 0 && failed == 0) continue;
    if (invalid > 0) summary.invalid_proposals = summary.invalid_proposals.value_or(0) + invalid;
    const std::size_t position = positions.try_emplace({relation.place, relation.name}, positions.size()).first->second;
    if (position == summary.relations.size()) summary.relations.push_back({relation.name, relation.place});
    matters.resize(summary.relations.size());
    summary.relations[position].invalid_proposals += invalid;
    summary.relations[position].failed_draws += failed;
    if (failed > 0 && (relation.is_sampled || has_lost_monitor)) matters[position] = true;
  }
  std::vector<std::string> problems;
  for (std::size_t i = 0; i < matters.size(); ++i) {
    const RelationCounts& relation = summary.relations[i];
    if (!matters[i]) continue;
    problems.push_back(fmt::format("{} of {} ({}) failed, because parameters were not allowed or overflowed.",
                                   text::counted(relation.failed_draws, "draw"), relation.name, relation.place));
  }
  return problems;
}

std::vector<std::string> find_far_truncations(const Job& job, const Ensemble& chains) {
  const std::vector<std::string> names = names_in_some_chain(job, chains, job.far_truncations);
  if (names.empty()) return {};
  return {
      fmt::format("The truncation of {} lies too far out in the tail to compute with. Check its bounds and its "
                  "parameters.",
                  text::listed(names))};
}

std::vector<std::string> find_overflows(const Job& job, const Ensemble& chains) {
  const std::vector<std::string> names = names_in_some_chain(job, chains, job.near_overflow);
  if (names.empty()) return {};
  return {
      fmt::format("Flat priors let the chains go where {} can hardly be computed, so the posterior may be improper. "
                  "Use proper priors.",
                  text::listed(names))};
}

std::vector<std::string> find_passed_limits(const Job& job, const Ensemble& chains) {
  constexpr std::int64_t kMostNumbers = 1 << 22;
  constexpr std::int64_t kChainsLookedAt = 1024;
  constexpr double kWidestOrdinaryRatio = 1e-20;
  const std::vector<Limit> limits = job.limits ? job.limits() : std::vector<Limit>{};
  if (limits.empty()) return {};
  const std::vector<int> chosen =
      evenly_chosen(chains, std::clamp<std::int64_t>(kMostNumbers / std::ssize(limits), 1, kChainsLookedAt));
  std::vector<int> rows(limits.size());
  std::ranges::transform(limits, rows.begin(), &Limit::row);
  const std::vector<double> values = chains.read(chosen, rows);

  std::vector<std::string> huge;
  std::vector<std::string> tiny;
  for (std::size_t i = 0; i < limits.size(); ++i) {
    double least = kernels::kInfinity;
    double most = 0;
    for (std::size_t at = i; at < values.size(); at += limits.size()) {
      least = std::fmin(least, std::abs(values[at]));
      most = std::fmax(most, std::abs(values[at]));
    }
    // An unknown that is huge in all chains alike merely has such a scale.
    if (most > limits[i].most && !(least > kWidestOrdinaryRatio * most)) huge.push_back(job.name_of(limits[i].label));
    if (least < limits[i].least) tiny.push_back(job.name_of(limits[i].label));
  }
  std::vector<std::string> problems;
  if (!huge.empty()) {
    problems.push_back(fmt::format(
        "The posterior of {} reaches values too large to compute with. Give it a tighter prior.", text::listed(huge)));
  }
  if (!tiny.empty()) {
    problems.push_back(
        fmt::format("The posterior of {} reaches values that are lost in the round-off of its observed sum. Model the "
                    "terms' shares of the total with ddirch instead.",
                    text::listed(tiny)));
  }
  return problems;
}

}  // namespace manychain::run
