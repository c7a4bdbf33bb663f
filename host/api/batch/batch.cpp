#include "manychain/batch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/api/batch/journal.hpp"
#include "host/api/batch/level_watcher.hpp"
#include "host/api/batch/members.hpp"
#include "host/api/batch/outputs.hpp"
#include "host/api/batch/ranks.hpp"
#include "host/api/folds/plan.hpp"
#include "host/api/inputs.hpp"
#include "host/compiler/bugs/parser.hpp"
#include "host/engine/run/shape.hpp"
#include "host/io/data/formats.hpp"
#include "host/io/data/levels.hpp"
#include "manychain/errors.hpp"

namespace manychain {
namespace api::batch {
namespace {

/// All that can be known without a data set.
void check_common(const Common& common) {
  run::check_options(common.options);
  const Sources& sources = common.sources;
  check_method(common.options, {common.each}, sources.predict, sources.criteria);
  checks::require_compatible(sources.predict, sources.criteria);
  folds::check_refits(sources.refits);
  for (const std::string& list : sources.monitors)
    static_cast<void>(bugs::parse_variables(*text::make_source("--monitor", list)));
  const data::Usage usage = usage_in(sources);
  data::Names groups_too = usage.names;
  if (sources.refits.leave_out) groups_too.insert(*sources.refits.leave_out);
  categories::check_levels(sources.levels, groups_too);
  std::vector<std::string> told_by_each_fit;
  data::Arrays shared = from_memory(sources.arrays, "<data>");
  for (const text::SourcePtr& source : sources.data)
    data::merge(shared, data::read_arrays(source, sources.array_order, usage, told_by_each_fit));
  for (const auto& [name, array] : shared) {
    const bool is_factor = array.as_text && (sources.levels.contains(name) ||
                                             !data::are_like_numbers(data::sorted_levels(array.as_text->elements)));
    if (usage.names.contains(name) && !is_factor) array.raise_fault();
  }
  for (const text::SourcePtr& source : sources.inits)
    static_cast<void>(data::read_arrays(source, sources.array_order, usage, told_by_each_fit));
}

/// Calls are looked up only as a graph is built, which takes data, though no data could mend them.
bool is_about_a_call(std::string_view error, const text::Source& model) {
  const std::string_view line = error.substr(0, error.find('\n'));
  const auto has = [&](std::string_view part) { return line.find(part) != std::string_view::npos; };
  return line.starts_with(model.name + ":") &&
         (has("error: there is no distribution `") || has("error: there is no function `") || has(" argument, not ") ||
          has(" arguments, not "));
}

class Batch {
 public:
  Batch(const ModelFiles& shared, const DataSets& sets, const RunOptions& options, const BatchOutput& output,
        const std::function<void(const BatchFit&)>& take)
      : common_{read_sources(shared), options, output.each, sets.count}, sets_(sets), take_(take) {
    check_common(common_);
    check_outputs(output, common_.sources, sets);
    if (options.on_message) std::ranges::for_each(sets.warnings, options.on_message);
    if (!output.checkpoint.empty()) journal_.emplace(output.checkpoint, output.resume, common_);
    if (!output.table.empty()) table_.emplace(output.table, detail::BatchTable(shared, options));
  }

  BatchTotals run() {
    totals_.interrupted = !fit_all();
    const bool has_rows = !totals_.interrupted || totals_.converged + totals_.unconverged + totals_.refused > 0;
    for (const std::optional<std::string>& failure :
         {table_ && has_rows ? table_->finish() : std::nullopt, journal_ ? journal_->finish() : std::nullopt}) {
      if (failure) totals_.unsaved.push_back(*failure);
    }
    return totals_;
  }

 private:
  bool fit_all() {
    detail::Ranks* const ranks = common_.options.ranks;
    std::optional<OtherRanks> others;
    Help help;
    if (ranks != nullptr && ranks->place().count > 1)
      help.from_ranks = [this, &them = others.emplace(*ranks, common_)](Queue& queue) { trade(them, queue); };
    return run_side_by_side(
        sets_.count, common_.options, [this](Slot& slot) { return fit_here(slot); }, help);
  }

  Delivery fit_here(Slot& slot) {
    Task task = read_task(sets_, slot.position);
    const std::string key = key_of(task);
    std::optional<BatchFit> fit = recall(key, task);
    if (!fit) {
      fit = fit_task(common_, std::move(task), slot);
      if (!slot.is_stopped()) note(key, *fit);
    }
    slot.outcome_bytes = bytes_of(*fit);
    return delivery_of(std::move(*fit));
  }

  void trade(OtherRanks& others, Queue& queue) {
    const auto end = [&](BatchFit fit) {
      const std::size_t position = fit.position;
      const std::size_t bytes = bytes_of(fit);
      queue.end(position, delivery_of(std::move(fit)), bytes);
    };
    const auto next = [&]() -> std::optional<Task> {
      while (const std::optional<std::size_t> position = queue.claim()) {
        Task task = read_task(sets_, *position);
        const std::string key = key_of(task);
        if (std::optional<BatchFit> fit = recall(key, task)) {
          end(std::move(*fit));
          continue;
        }
        keys_on_other_ranks_[*position] = key;
        return task;
      }
      return std::nullopt;
    };
    const auto take = [&](BatchFit fit) {
      note(keys_on_other_ranks_.extract(fit.position).mapped(), fit);
      end(std::move(fit));
    };
    others.exchange(next, take, [&](const std::string& message) { queue.post(message); });
  }

  /// Empty if it is not to be in a journal.
  [[nodiscard]] std::string key_of(const Task& task) const {
    return journal_ && !task.error ? journal_->key_of(task) : "";
  }

  [[nodiscard]] std::optional<BatchFit> recall(const std::string& key, const Task& task) const {
    return journal_ && !key.empty() ? journal_->find(key, task) : std::nullopt;
  }

  /// What may go better another time is left out, such as a file that could not be written.
  void note(const std::string& key, const BatchFit& fit) {
    if (journal_ && !key.empty() && fit.summary && fit.summary->unsaved.empty()) journal_->add(key, fit);
  }

  static std::size_t bytes_of(const BatchFit& fit) { return 2 * (sizeof fit + packed(fit).size()); }

  Delivery delivery_of(BatchFit fit) {
    return [this, fit = std::move(fit)] { hand_over(fit); };
  }

  void hand_over(const BatchFit& fit) {
    const bool has_fits = totals_.converged + totals_.unconverged > 0;
    if (fit.error && !has_fits && is_about_a_call(*fit.error, *common_.sources.model)) throw InputError(*fit.error);
    ++(!fit.summary ? totals_.refused : fit.summary->converged ? totals_.converged : totals_.unconverged);
    if (fit.summary) std::ranges::copy(fit.summary->unsaved, std::back_inserter(totals_.unsaved));
    if (fit.summary && common_.options.on_message)
      std::ranges::for_each(levels_.compare(fit.name, fit.summary->factors), common_.options.on_message);
    if (table_) table_->add(fit);
    if (take_) take_(fit);
  }

  Common common_;
  LevelWatcher levels_;
  const DataSets& sets_;
  const std::function<void(const BatchFit&)>& take_;
  std::optional<Journal> journal_;
  std::optional<TableFile> table_;
  std::map<std::size_t, std::string> keys_on_other_ranks_;  // by position
  BatchTotals totals_;
};

}  // namespace
}  // namespace api::batch

BatchTotals run_batch(const ModelFiles& shared, const DataSets& sets, const RunOptions& options,
                      const BatchOutput& output, const std::function<void(const BatchFit&)>& take) {
  return api::batch::Batch(shared, sets, options, output, take).run();
}

}  // namespace manychain
