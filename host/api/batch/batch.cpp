#include "manychain/batch.hpp"

#include <fmt/format.h>

#include "host/api/batch/archive.hpp"
#include "host/api/batch/journal.hpp"
#include "host/api/batch/outputs.hpp"
#include "host/api/batch/ranks.hpp"
#include "host/api/inputs.hpp"
#include "host/engine/run/shape.hpp"
#include "host/io/data/formats.hpp"

namespace manychain {
namespace api::batch {
namespace {

/// All that can be known without a data set.
void check_common(const Common& common) {
  run::check_options(common.options);
  const Sources& sources = common.sources;
  const data::Usage usage = usage_in(sources);
  std::vector<std::string> told_by_each_fit;
  for (const auto* files : {&sources.data, &sources.inits}) {
    for (const text::SourcePtr& source : *files)
      static_cast<void>(data::read_arrays(source, sources.array_order, usage, told_by_each_fit));
  }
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
    if (held_.size() > 1 && held_.size() == sets_.count) refuse_all(held_[0].error.value_or(""));
    release();
    const bool has_rows = !totals_.interrupted || totals_.converged + totals_.unconverged + totals_.refused > 0;
    for (const std::optional<std::string>& failure :
         {table_ && has_rows ? table_->finish() : std::nullopt, journal_ ? journal_->finish() : std::nullopt}) {
      if (failure) totals_.unsaved.push_back(*failure);
    }
    return totals_;
  }

 private:
  [[noreturn]] void refuse_all(const std::string& error) const {
    const bool may_lack_rows = error.find("` is not in the data") != std::string::npos;
    throw InputError(fmt::format(
        "{}{}\nnote: all {} data sets are refused for this", error,
        may_lack_rows ? "\nhelp: if it is the number of rows of each table, name it with --rows" : "", sets_.count));
  }

  bool fit_all() {
    detail::Ranks* const ranks = common_.options.ranks;
    std::optional<OtherRanks> others;
    Help help;
    if (ranks != nullptr && ranks->place().count > 1)
      help.from_ranks = [this, &them = others.emplace(*ranks, common_)](Queue& queue) { trade(them, queue); };
    return run_side_by_side(
        sets_.count, common_.options, [this](Seat& seat) { return fit_here(seat); }, help);
  }

  Delivery fit_here(Seat& seat) {
    Task task = read_task(sets_, seat.position);
    const std::string key = key_of(task);
    std::optional<BatchFit> fit = recall(key, seat.position);
    if (!fit) {
      fit = fit_task(common_, std::move(task), seat);
      if (!seat.is_stopped()) note(key, *fit);
    }
    seat.outcome_bytes = bytes_of(*fit);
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
        if (std::optional<BatchFit> fit = recall(key, *position)) {
          end(std::move(*fit));
          continue;
        }
        keys_abroad_[*position] = key;
        return task;
      }
      return std::nullopt;
    };
    const auto take = [&](BatchFit fit) {
      note(keys_abroad_.extract(fit.position).mapped(), fit);
      end(std::move(fit));
    };
    others.exchange(next, take, [&](const std::string& message) { queue.post(message); });
  }

  /// Empty if it is not to be in a journal.
  [[nodiscard]] std::string key_of(const Task& task) const {
    return journal_ && !task.error ? Journal::key_of(task) : "";
  }

  [[nodiscard]] std::optional<BatchFit> recall(const std::string& key, std::size_t position) const {
    std::optional<BatchFit> fit = journal_ ? journal_->find(key) : std::nullopt;
    if (fit) fit->position = position;
    return fit;
  }

  /// What may go better another time is left out, such as a file that could not be written.
  void note(const std::string& key, const BatchFit& fit) {
    if (journal_ && !key.empty() && fit.summary && fit.summary->unsaved.empty()) journal_->add(key, fit);
  }

  static std::size_t bytes_of(const BatchFit& fit) { return 2 * (sizeof fit + packed(fit).size()); }

  Delivery delivery_of(BatchFit fit) {
    return [this, fit = std::move(fit)] {
      // While all have one error, it may be the model's.
      const bool is_like_all =
          fit.error && held_.size() == fit.position && (held_.empty() || held_[0].error == fit.error);
      if (is_like_all) return held_.push_back(held_.empty() ? fit : BatchFit{fit.position, fit.name});
      release();
      hand_over(fit);
    };
  }

  void release() {
    for (BatchFit& fit : held_) {
      fit.error = held_[0].error;
      hand_over(fit);
    }
    held_ = {};
  }

  void hand_over(const BatchFit& fit) {
    ++(!fit.summary ? totals_.refused : fit.summary->converged ? totals_.converged : totals_.unconverged);
    if (fit.summary) std::ranges::copy(fit.summary->unsaved, std::back_inserter(totals_.unsaved));
    if (table_) table_->add(fit);
    if (take_) take_(fit);
  }

  Common common_;
  const DataSets& sets_;
  const std::function<void(const BatchFit&)>& take_;
  std::optional<Journal> journal_;
  std::optional<TableFile> table_;
  std::map<std::size_t, std::string> keys_abroad_;  // by position
  std::vector<BatchFit> held_;
  BatchTotals totals_;
};

}  // namespace
}  // namespace api::batch

BatchTotals run_batch(const ModelFiles& shared, const DataSets& sets, const RunOptions& options,
                      const BatchOutput& output, const std::function<void(const BatchFit&)>& take) {
  return api::batch::Batch(shared, sets, options, output, take).run();
}

}  // namespace manychain
