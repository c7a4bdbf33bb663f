#include "manychain/batch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/api/batch/journal.hpp"
#include "host/api/batch/members.hpp"
#include "host/api/batch/outputs.hpp"
#include "host/api/batch/ranks.hpp"
#include "host/api/folds/plan.hpp"
#include "host/api/inputs.hpp"
#include "host/compiler/bugs/parser.hpp"
#include "host/engine/backend/digest.hpp"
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

/// Of the text and the levels in memory, which `Journal::key_of` leaves out. Empty if there are none.
std::string digest_of_labels(const Arrays& arrays) {
  std::string bytes;
  for (const auto& [name, array] : arrays) {
    if (!array.text.empty() || !array.levels.empty()) bytes += packed(std::tie(name, array.text, array.levels));
  }
  return bytes.empty() ? "" : backend::digest(bytes);
}

/// Each data set has its own levels, so that its fit depends on no other. One code may then mean different things.
class CodeWatcher {
 public:
  /// A warning for each factor that first gives a label another code, or a code another label, than an earlier fit.
  std::vector<std::string> compare(const std::string& data_set, const std::vector<Factor>& factors) {
    std::vector<std::string> warnings;
    for (const auto& [name, levels] : factors) {
      Known& known = known_[name];
      const auto [here, there] = std::ranges::mismatch(levels, known.levels);
      if (here != levels.end() && there == known.levels.end()) known = {data_set, levels, known.is_told};
      else if (here != levels.end() && !std::exchange(known.is_told, true)) {
        warnings.push_back(fmt::format(
            "warning: the code {} of `{}` is `{:.40}` in {}, but `{:.40}` in {}\n"
            "help: compare the fits by their labels, or give all the same codes with --levels",
            here - levels.begin() + 1, name, *here, data_set, *there, known.data_set));
      }
    }
    return warnings;
  }

 private:
  struct Known {
    std::string data_set;
    std::vector<std::string> levels;
    bool is_told = false;
  };

  std::map<std::string, Known> known_;
};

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
    if (!journal_ || task.error) return "";
    const std::string labels = shared_labels_ + digest_of_labels(task.data.arrays);
    return labels.empty() ? Journal::key_of(task) : backend::digest(Journal::key_of(task) + labels);
  }

  [[nodiscard]] std::optional<BatchFit> recall(const std::string& key, const Task& task) const {
    if (!journal_ || key.empty()) return std::nullopt;
    std::optional<BatchFit> fit = journal_->find(key);
    if (!fit) fit = journal_->find(Journal::key_of(task));  // as a release stored it that read no labels
    if (fit) fit->position = task.position;
    return fit;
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
      std::ranges::for_each(codes_.compare(fit.name, fit.summary->factors), common_.options.on_message);
    if (table_) table_->add(fit);
    if (take_) take_(fit);
  }

  Common common_;
  std::string shared_labels_ = digest_of_labels(common_.sources.arrays);
  CodeWatcher codes_;
  const DataSets& sets_;
  const std::function<void(const BatchFit&)>& take_;
  std::optional<Journal> journal_;
  std::optional<TableFile> table_;
  std::map<std::size_t, std::string> keys_abroad_;  // by position
  BatchTotals totals_;
};

}  // namespace
}  // namespace api::batch

BatchTotals run_batch(const ModelFiles& shared, const DataSets& sets, const RunOptions& options,
                      const BatchOutput& output, const std::function<void(const BatchFit&)>& take) {
  return api::batch::Batch(shared, sets, options, output, take).run();
}

}  // namespace manychain
