// A simulation study: a batch of drawn data sets, whose fits are set against the truth.
#include <fmt/format.h>

#include <algorithm>

#include "host/api/study/design.hpp"
#include "host/api/study/fit_notes.hpp"
#include "host/api/study/tally.hpp"
#include "host/engine/run/stopwatch.hpp"
#include "host/io/output/claims.hpp"
#include "host/io/output/staged.hpp"
#include "host/io/report/study_report.hpp"
#include "manychain/batch.hpp"
#include "manychain/errors.hpp"

namespace manychain {
namespace study {
namespace {

class Scorer {
 public:
  Scorer(const Design& design, std::uint64_t seed)
      : design_(design),
        tallies_(design.names().size()),
        recoveries_(std::min(tallies_.size(), report::kPlottedParameters)) {
    study_.seed = seed;
    study_.is_from_prior = design.is_from_prior();
  }

  void take(const BatchFit& fit) {
    constexpr std::size_t kFailuresKept = 20;
    const std::size_t number = fit.position + 1;
    ++study_.sets;
    if (!fit.summary) {
      if (++study_.refused <= kFailuresKept) study_.failures.push_back({number, true, fit.error.value_or("")});
      return;
    }
    const Summary& summary = *fit.summary;
    if (!summary.converged && ++study_.not_converged <= kFailuresKept)
      study_.failures.push_back({number, false, fmt::format("{}", fmt::join(summary.problems, " "))});
    fit_notes_.add(number, summary.notes);
    const bool has_ranks = summary.log_weights.empty() && !summary.parameters.at(0).draws.empty();
    lacks_ranks_ = lacks_ranks_ || (summary.converged && !has_ranks);
    const std::vector<double> truth = design_.truth(number, study_.seed);
    for (std::size_t i = 0; i < truth.size(); ++i) {
      const Parameter& p = summary.parameters.at(i);
      const kernels::Stream<double> ties{static_cast<kernels::Word>(number), ~study_.seed, 0,
                                         static_cast<kernels::Word>(i)};
      if (tallies_[i].add(p, truth[i], has_ranks, ties.uniform()) && i < recoveries_.size() &&
          number <= report::kPlottedSets)
        recoveries_[i].push_back({truth[i], p.mean, p.quantiles.front(), p.quantiles.back()});
    }
  }

  [[nodiscard]] Study finish(bool interrupted) {
    study_.interrupted = interrupted;
    for (std::size_t i = 0; i < tallies_.size(); ++i)
      study_.parameters.push_back(tallies_[i].row(design_.names()[i], study_.is_from_prior));
    add_notes();
    add_warnings();
    return study_;
  }

  [[nodiscard]] const std::vector<std::vector<report::Recovery>>& recoveries() const { return recoveries_; }

 private:
  template <class Test>
  [[nodiscard]] std::vector<std::string> names_where(const Test& test) const {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < tallies_.size(); ++i) {
      if (test(i)) names.push_back(design_.names()[i]);
    }
    return names;
  }

  void add_notes() {
    if (!study_.is_from_prior) {
      study_.notes.emplace_back(
          "Ranks are uniform, and coverage is nominal, only for truths from the prior. At given values the ranks are "
          "not tested.");
    }
    if (lacks_ranks_)
      study_.notes.emplace_back("There are no ranks, because this method gives no draws of equal weight.");
    if (const auto tied = names_where([&](std::size_t i) { return tallies_[i].has_ties(); }); !tied.empty()) {
      study_.notes.push_back(fmt::format(
          "The intervals of {} can end on the truth, as those of a discrete value do, and so cover it too often.",
          text::listed(tied)));
    }
    std::ranges::move(fit_notes_.sentences(study_.sets - study_.refused), std::back_inserter(study_.notes));
  }

  void add_warnings() {
    constexpr double kFalseAlarm = 0.001;  // for all parameters together
    std::vector<std::string>& warnings = study_.warnings;
    if (study_.interrupted) warnings.emplace_back("The study was interrupted, and is of the sets so far.");
    if (study_.not_converged > 0) {
      warnings.push_back(fmt::format("{} of {} fits did not converge. They count in the figures as they are.",
                                     study_.not_converged, study_.sets));
    }
    if (study_.refused > 0) {
      warnings.push_back(
          fmt::format("{} of {} data sets could not be fitted. The figures lack them, and may be biased.",
                      study_.refused, study_.sets));
    }
    const std::vector<Study::Row>& rows = study_.parameters;
    const auto lacking = names_where([&](std::size_t i) { return rows[i].fits + study_.refused < study_.sets; });
    if (!lacking.empty()) {
      warnings.push_back(
          fmt::format("In some sets the truth or the estimate of {} is not finite. Its figures lack those.",
                      text::listed(lacking)));
    }
    const double level = kFalseAlarm / static_cast<double>(rows.size());
    if (const auto off = names_where([&](std::size_t i) { return rows[i].ranks_p < level; }); !off.empty()) {
      warnings.push_back(fmt::format("The ranks of {} are not uniform, so the fits do not give the model's posterior.",
                                     text::listed(off)));
    }
  }

  const Design& design_;
  Study study_;
  std::vector<Tally> tallies_;
  std::vector<std::vector<report::Recovery>> recoveries_;
  FitNotes fit_notes_;
  bool lacks_ranks_ = false;
};

void check_files(const Design& design, const StudyOutput& output) {
  output::Claims claims;
  for (const std::string& file : design.files()) claims.read(file);
  for (const std::filesystem::path& file : {output.report, output.table, output.checkpoint}) {
    if (!file.empty()) claims.write(file);
  }
}

}  // namespace
}  // namespace study

Study Simulator::study(std::size_t sets, const RunOptions& options, const StudyOutput& output) const {
  constexpr int kDrawsPerChain = 8;
  run::Stopwatch stopwatch;
  const study::Design& design = *loaded_;
  if (design.names().empty())
    text::fail("no monitored value has a truth to be set against", {.help = "name some with --monitor"});
  study::check_files(design, output);
  design.require_drawable(sets, options.seed);
  const auto draw_set = [&](std::size_t position) {
    DataSet set{fmt::to_string(position + 1), {}, design.draw(position + 1, options.seed).data};
    // Equal data would get equal random numbers, and so repeat one fit's Monte Carlo error in many ranks.
    set.arrays["(set)"] = {{static_cast<double>(position)}};
    return set;
  };
  RunOptions own = options;
  own.keep = kDrawsPerChain;
  study::Scorer scorer(design, options.seed);
  const BatchTotals totals =
      run_batch(design.shared(), {sets, draw_set}, own,
                {.table = output.table, .checkpoint = output.checkpoint, .resume = output.resume},
                [&](const BatchFit& fit) { scorer.take(fit); });
  Study result = scorer.finish(totals.interrupted);
  if (result.refused == sets) throw InputError(result.failures.at(0).message + "\nnote: no data set could be fitted");
  result.responses = responses();
  result.unsaved = totals.unsaved;
  result.seconds = stopwatch.lap();
  if (output.report.empty()) return result;
  try {
    output::StagedFiles files;
    files.write(output.report, [&](std::ostream& page) {
      page << report::study_page(result, scorer.recoveries(), design.shared().model.string(),
                                 design.shared().text.value_or(""));
    });
    files.commit();
  } catch (const MachineError& error) {
    result.unsaved.push_back(fmt::format("{} is not saved: {}", output.report.string(), error.what()));
  }
  return result;
}

}  // namespace manychain
