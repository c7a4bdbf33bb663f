#include "host/api/folds/refits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/api/folds/fold.hpp"
#include "host/engine/diagnostics/statistics.hpp"
#include "host/engine/run/stopwatch.hpp"

namespace manychain::folds {
namespace {

struct Outcome {
  std::vector<Density> densities;  // by point; NaN where withheld
  double mcse = 0;                 // of their sum
  std::vector<std::string> warnings = {};
};

/// Fits the folds of some points, and puts what goes amiss into words.
class Refitter {
 public:
  /// `figure` is what a point without a density makes unknown.
  Refitter(const api::Problem& problem, const std::vector<Plan::Point>& points, int folds, std::string_view figure)
      : problem_(problem), points_(points), members_(folds), figure_(figure) {
    for (std::size_t i = 0; i < points.size(); ++i) members_[points[i].fold].push_back(i);
    outcome_.densities.assign(points.size(), Density{kernels::kNaN});
  }

  Outcome run(const RunOptions& options, Summary& summary) {
    std::size_t next = 0;
    const bool has_ended = api::batch::run_populations(
        members_.size(), options, [&](api::batch::Slot& slot) { return fit(slot); },
        [&](const FoldFit& fit) { take(members_[next++], fit); });
    if (!has_ended) {
      summary.interrupted = true;
      summary.problems.emplace_back("The run was interrupted before all its refits were made.");
    }
    if (!unconverged_.empty()) {
      summary.problems.push_back(fmt::format("{} did not converge, first that without {}",
                                             text::counted(unconverged_.size(), "refit"), unconverged_[0]));
    }
    summary.converged = summary.converged && summary.problems.empty();
    add_warnings();
    outcome_.mcse = std::sqrt(variance_);
    return std::move(outcome_);
  }

 private:
  static constexpr double kRoughError = 0.2;

  FoldFit fit(api::batch::Slot& slot) const {
    std::vector<Target> targets;
    for (const std::size_t point : members_[slot.position])
      std::ranges::copy(points_[point].targets, std::back_inserter(targets));
    slot.outcome_bytes += targets.size() * sizeof(Density);
    return fit_without(problem_, targets, slot);
  }

  void take(const std::vector<std::size_t>& members, const FoldFit& fit) {
    std::vector<std::string> names;
    names.reserve(members.size());
    for (const std::size_t point : members) names.push_back(points_[point].name);
    if (!fit.refusal.empty()) return refused_.push_back(fmt::format("{}: {}", text::listed(names), fit.refusal));
    if (!fit.problems.empty()) unconverged_.push_back(fmt::format("{}: {}", text::listed(names), fit.problems[0]));
    Density of_fold;
    auto next = fit.densities.begin();
    for (const std::size_t point : members) {
      Density density = *next++;
      for (std::size_t i = 1; i < points_[point].targets.size(); ++i) density.multiply(*next++);
      if (!density.is_known()) {
        unknown_.push_back(points_[point].name);
        continue;
      }
      if (density.mcse() > kRoughError) rough_.push_back(points_[point].name);
      outcome_.densities[point] = density;
      of_fold.multiply(density);
    }
    variance_ += of_fold.mcse() * of_fold.mcse();
  }

  void add_warnings() {
    std::vector<std::string>& warnings = outcome_.warnings;
    if (!refused_.empty()) {
      warnings.push_back(fmt::format("{} is withheld. {} could not be made, first that without {}", figure_,
                                     text::counted(refused_.size(), "refit"), refused_[0]));
    }
    const bool is_joint = std::ranges::any_of(points_, [](const Plan::Point& x) { return x.targets[0].size() > 1; });
    const std::string advice =
        fmt::format("A larger --ess may help{}.", is_joint && figure_ == "elpd" ? ", or --separately" : "");
    if (!unknown_.empty()) {
      warnings.push_back(
          fmt::format("{} is withheld. Too few draws of the fit without {} can explain it, as with an outlier or a "
                      "parameter of its own under a vague prior. {}",
                      figure_, text::listed(unknown_), advice));
    }
    if (!rough_.empty())
      warnings.push_back(
          fmt::format("The Monte Carlo error is above {} for {}. {}", kRoughError, text::listed(rough_), advice));
  }

  const api::Problem& problem_;
  const std::vector<Plan::Point>& points_;
  std::vector<std::vector<std::size_t>> members_;  // by fold
  std::string_view figure_;
  Outcome outcome_;
  double variance_ = 0;
  std::vector<std::string> refused_;  // these two with their causes
  std::vector<std::string> unconverged_;
  std::vector<std::string> unknown_;
  std::vector<std::string> rough_;
};

double mcse_of(const Density& density) { return density.is_known() ? density.mcse() : kernels::kNaN; }

CrossValidation cross_validate(const api::Problem& problem, const RunOptions& options, Summary& summary) {
  const Plan& plan = *problem.refits;
  Outcome outcome{std::vector(plan.points.size(), Density{kernels::kNaN}),
                  0,
                  {"elpd is withheld. No fold was fitted, because the run has not converged."}};
  if (summary.converged) outcome = Refitter(problem, plan.points, plan.folds, "elpd").run(options, summary);
  CrossValidation result;
  checks::Numbers elpds;
  for (std::size_t i = 0; i < plan.points.size(); ++i) {
    const Plan::Point& point = plan.points[i];
    const Density& density = outcome.densities[i];
    result.pointwise.push_back(
        {point.name, point.observed, point.fold + 1, elpds.emplace_back(density.logarithm), mcse_of(density)});
  }
  result.elpd = checks::sum(elpds);
  result.se_elpd = checks::standard_error(elpds);
  result.mcse = std::isnan(result.elpd) ? kernels::kNaN : outcome.mcse;
  result.folds = plan.folds;
  result.warnings = std::move(outcome.warnings);
  return result;
}

/// Sums the points again, and replaces the warnings that refits have settled. Those from before the run stay, since
/// they are of what no refit mends.
void total_again(const api::Problem& problem, const std::vector<std::string>& warnings, Criteria& criteria) {
  checks::Numbers elpds(criteria.pointwise.size());
  std::ranges::transform(criteria.pointwise, elpds.begin(), &Criteria::Point::elpd_loo);
  criteria.elpd_loo = checks::sum(elpds);
  criteria.se_elpd_loo = checks::standard_error(elpds);
  const double log_predictive_density = criteria.p_waic - criteria.waic / 2;
  criteria.p_loo = log_predictive_density - criteria.elpd_loo;
  std::erase_if(criteria.warnings, [&](const std::string& warning) {
    return (warning.starts_with("Pareto k") || warning.starts_with("elpd_loo is withheld")) &&
           std::ranges::count(problem.extras.criteria_warnings, warning) == 0;
  });
  criteria.warnings.insert(criteria.warnings.begin(), warnings.begin(), warnings.end());
}

/// Also of the observations whose elpd_loo is withheld because no weights could stand in for a fit without them.
void refit_loo(const api::Problem& problem, const RunOptions& options, Summary& summary, Criteria& criteria) {
  const Plan& plan = *problem.refits;
  std::vector<Plan::Point> points;
  std::vector<Criteria::Point*> rows;
  std::vector<std::pair<Criteria::Point*, std::string_view>> unmended;  // with their obstacles
  for (std::size_t i = 0; i < plan.of_criteria.size(); ++i) {
    Criteria::Point& row = criteria.pointwise[i];
    if (!(row.pareto_k > criteria.largest_pareto_k || std::isnan(row.elpd_loo))) continue;
    const Target& target = plan.of_criteria[i];
    const auto blocked =
        std::ranges::find_if(target, [&](std::size_t id) { return !plan.observations[id].obstacle.empty(); });
    if (blocked == target.end()) {
      points.push_back({row.name, "", {target}, static_cast<int>(points.size())});
      rows.push_back(&row);
    } else if (problem.extras.points[i].can_be_left_out) {  // or else the criteria have said why not
      unmended.emplace_back(&row, plan.observations[*blocked].obstacle);
    }
  }
  if (points.empty() && unmended.empty()) return;
  Outcome outcome;
  if (!points.empty())
    outcome = Refitter(problem, points, static_cast<int>(points.size()), "elpd_loo").run(options, summary);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i]->elpd_loo = outcome.densities[i].logarithm;
    rows[i]->refit_mcse = mcse_of(outcome.densities[i]);
  }
  for (const auto& [row, obstacle] : unmended) row->elpd_loo = kernels::kNaN;
  if (!unmended.empty()) {
    outcome.warnings.push_back(
        fmt::format("elpd_loo is withheld. Neither weights nor a refit can leave out {}, because {}.",
                    unmended[0].first->name, unmended[0].second));
  }
  total_again(problem, outcome.warnings, criteria);
}

}  // namespace

void add_refits(const api::Problem& problem, const RunOptions& of_run, Summary& summary) {
  run::Stopwatch stopwatch;
  RunOptions options = of_run;
  options.keep = 0;
  options.ranks = nullptr;
  options.evidence = false;
  if (options.method == Method::kSmc) options.method = Method::kTempering;  // particles cannot sample on
  options.on_message = [&](const std::string& line) {
    if (of_run.on_message && !line.starts_with("note: ")) of_run.on_message(line);
  };
  if (!problem.refits->points.empty()) summary.cross_validation = cross_validate(problem, options, summary);
  if (summary.converged && summary.criteria && !std::isnan(summary.criteria->waic))
    refit_loo(problem, options, summary, *summary.criteria);
  const double seconds = stopwatch.lap();
  summary.seconds.sampling += seconds;
  summary.seconds.total += seconds;
}

}  // namespace manychain::folds
