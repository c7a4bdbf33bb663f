#include "host/api/checks/summarise.hpp"

#include <fmt/format.h>

#include "host/api/checks/criteria.hpp"
#include "host/engine/diagnostics/diagnostics.hpp"
#include "host/engine/diagnostics/quantile_sketch.hpp"
#include "host/engine/diagnostics/verdict.hpp"
#include "host/engine/run/draws.hpp"

namespace manychain::checks {
namespace {

constexpr int kUsualDraws = 8192;
constexpr int kFewestDraws = 4096;
constexpr std::size_t kDrawsInBatch = 128;

/// With half of those that are equal.
double count_under(const Numbers& draws, double observed) {
  double count = 0;
  for (const double x : draws) count += x < observed ? 1 : x == observed ? 0.5 : 0;
  return count;
}

void add_draws(const Numbers& draws, LikelihoodSample& sample, std::span<double> deviances) {
  for (std::size_t draw = 0; draw < draws.size(); ++draw) {
    sample.add(draws[draw]);
    deviances[draw] -= 2 * draws[draw];
  }
}

/// What further sweeps gave, where the chains have no room to keep enough draws of so many values.
struct Streamed {
  std::vector<LikelihoodSample> likelihoods;
  Numbers deviances;  // by draw
  Numbers below;      // these two by prediction
  std::vector<run::QuantileSketch> sketches;
};

class Checker {
 public:
  Checker(const Extras& extras, const run::Job& job, const RunOptions& options, run::Ensemble& chains)
      : extras_(extras),
        job_(job),
        options_(options),
        chains_(chains),
        first_prediction_(static_cast<int>(job.names.size())),
        first_likelihood_(first_prediction_ + static_cast<int>(extras.predictions.size())),
        end_(first_likelihood_ + static_cast<int>(extras.likelihoods.size())) {}

  Checked summarise() {
    moments_ = chains_.moments(first_prediction_, end_ - first_prediction_);
    for (std::size_t i = 0; i < extras_.predictions.size(); ++i) checked_.predictions.push_back(predict(i));
    if (!extras_.likelihoods.empty()) checked_.criteria = criteria();
    if (checked_.problems.empty()) test_agreement();
    // A checkpoint gives NaN for the checks that it does not hold.
    const bool is_blank = std::isnan(moments_[0][0].mean);
    checked_.lacks_draws =
        is_blank || std::int64_t{2} * chains_.filled_places() * chains_.shape().chains < draws_wanted(chains_.draws());
    return std::move(checked_);
  }

  /// For as many sweeps as the run took, or fewer if they are worth more than the draws that are wanted.
  void stream(const Summary& summary) {
    const std::int64_t wanted = draws_wanted(summary.draws);
    const auto count = static_cast<int>(std::min<std::int64_t>(chains_.shape().chains, wanted));
    const std::int64_t looks = (wanted - 1) / count + 1;
    double least_ess = kernels::kNaN;
    for (const Parameter& parameter : summary.parameters) least_ess = std::fmin(least_ess, parameter.ess);
    const double sweeps = static_cast<double>(summary.draws) * std::fmin(1, kUsualDraws / least_ess);
    const auto stride = static_cast<std::int64_t>(std::max(1.0, std::ceil(sweeps / static_cast<double>(looks))));

    Streamed& streamed = streamed_.emplace();
    for (std::size_t i = 0; i < extras_.likelihoods.size(); ++i) streamed.likelihoods.emplace_back(looks * count);
    streamed.below.resize(extras_.predictions.size());
    streamed.sketches.resize(extras_.predictions.size());
    Numbers frames;
    chains_.forget();
    for (bool ends = false; !ends;) {
      chains_.advance(1, false);
      const double share = static_cast<double>(chains_.draws()) / static_cast<double>(looks * stride);
      if (options_.on_progress && !options_.on_progress({false, chains_.sweeps(), share})) {
        checked_.problems.emplace_back("The run was interrupted, and its checks are from the draws so far.");
        checked_.interrupted = true;
      }
      ends = share == 1 || !checked_.problems.empty();
      if (!ends && chains_.draws() % stride != 0) continue;
      std::ranges::copy(run::read_watched(job_, chains_, count, end_), std::back_inserter(frames));
      if (!ends && frames.size() < kDrawsInBatch * end_) continue;
      take(frames, streamed);
      frames.clear();
    }
  }

 private:
  [[nodiscard]] std::int64_t draws_wanted(std::int64_t draws_each) const {
    return std::min<std::int64_t>(kFewestDraws, draws_each * chains_.shape().chains);
  }

  [[nodiscard]] run::Sample all_draws(int quantity) const {
    return {moments_[quantity - first_prediction_], chains_.shape().chains / chains_.shape().superchains,
            chains_.draws()};
  }

  /// `frames` are as [draw][quantity].
  void take(const Numbers& frames, Streamed& streamed) const {
    Numbers draws(frames.size() / end_);
    const std::size_t earlier = streamed.deviances.size();
    streamed.deviances.resize(earlier + draws.size());
    for (int quantity = first_prediction_; quantity < end_; ++quantity) {
      for (std::size_t draw = 0; draw < draws.size(); ++draw) draws[draw] = frames[draw * end_ + quantity];
      if (quantity >= first_likelihood_) {
        add_draws(draws, streamed.likelihoods[quantity - first_likelihood_],
                  std::span(streamed.deviances).subspan(earlier));
        continue;
      }
      const int i = quantity - first_prediction_;
      streamed.below[i] += count_under(draws, extras_.observed[i]);
      if (std::isfinite(sum(draws))) streamed.sketches[i].add(draws);
    }
  }

  Prediction predict(std::size_t i) {
    const int quantity = first_prediction_ + static_cast<int>(i);
    const run::Estimate all = run::estimate(all_draws(quantity));
    Prediction result{extras_.predictions[i].name, extras_.observed[i], all.mean, all.sd};
    if (!std::isfinite(all.mean)) {
      result.share_below = kernels::kNaN;
      result.quantiles.fill(kernels::kNaN);
    } else if (streamed_) {
      result.share_below = streamed_->below[i] / static_cast<double>(streamed_->deviances.size());
      std::ranges::transform(kQuantileLevels, result.quantiles.begin(),
                             [&](double level) { return streamed_->sketches[i].quantile(level); });
    } else {
      const Numbers kept = chains_.kept(quantity, chains_.filled_places());
      const Numbers draws = run::sample_of(kept, chains_.shape().chains, kUsualDraws);
      result.share_below = count_under(draws, result.observed) / static_cast<double>(draws.size());
      std::ranges::copy(chains_.quantiles(kept, kQuantileLevels), result.quantiles.begin());
    }
    return result;
  }

  [[nodiscard]] Criteria criteria() const {
    CriteriaBuilder builder;
    Numbers deviances;
    const auto kept_sample = [&](int quantity) {
      const Numbers draws = run::sample_of(chains_, quantity, kUsualDraws);
      LikelihoodSample sample(draws.size());
      deviances.resize(draws.size());
      add_draws(draws, sample, deviances);
      return sample;
    };
    for (int i = 0; i < end_ - first_likelihood_; ++i) {
      const run::Estimate all = run::estimate(all_draws(first_likelihood_ + i));
      builder.add(extras_.points[i], all.mean, all.sd * all.sd,
                  streamed_ ? streamed_->likelihoods[i] : kept_sample(first_likelihood_ + i));
    }
    Criteria result = builder.finish(streamed_ ? streamed_->deviances : deviances);
    result.warnings.insert(result.warnings.begin(), extras_.criteria_warnings.begin(), extras_.criteria_warnings.end());
    return result;
  }

  /// The checks can depend on nodes that no monitor shows.
  void test_agreement() {
    const backend::Shape& shape = chains_.shape();
    const run::AgreementTests tests(shape.superchains, shape.chains / shape.superchains, moments_.size(),
                                    run::kFinalFalseAlarm);
    std::vector<std::string> names;
    for (int quantity = first_prediction_; quantity < end_; ++quantity) {
      const run::Sample all = all_draws(quantity);
      if (!(run::estimate(all).rhat > run::kLargestRhat) || !tests(all, all, options_.ess).remembers_starts) continue;
      names.push_back(quantity < first_likelihood_
                          ? "the prediction of " + extras_.predictions[quantity - first_prediction_].name
                          : "the likelihood of " + extras_.points[quantity - first_likelihood_].name);
    }
    if (!names.empty())
      checked_.problems.push_back(
          fmt::format("The chains disagree on {}. Monitor the nodes that they depend on.", text::listed(names)));
  }

  const Extras& extras_;
  const run::Job& job_;
  const RunOptions& options_;
  run::Ensemble& chains_;
  int first_prediction_;  // these three count watched quantities
  int first_likelihood_;
  int end_;
  Checked checked_;
  run::Moments moments_;
  std::optional<Streamed> streamed_;
};

}  // namespace

Checked summarise(const Extras& extras, const run::Job& job, const RunOptions& options, run::Ensemble& chains) {
  if (extras.predictions.empty() && extras.likelihoods.empty()) return {};
  return Checker(extras, job, options, chains).summarise();
}

void complete(Checked checked, const Extras& extras, const run::Job& job, const RunOptions& options,
              run::Ensemble& chains, Summary& summary) {
  // The figures of a run that has not converged are not worth more sweeps, nor further problems.
  if (summary.converged && checked.lacks_draws) {
    Checker checker(extras, job, options, chains);
    checker.stream(summary);
    checked = checker.summarise();
  }
  summary.interrupted = summary.interrupted || checked.interrupted;
  summary.predictions = std::move(checked.predictions);
  summary.criteria = std::move(checked.criteria);
  if (!summary.converged) return;
  summary.problems = std::move(checked.problems);
  summary.converged = summary.problems.empty();
}

}  // namespace manychain::checks
