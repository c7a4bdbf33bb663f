#include "host/api/checks/criteria.hpp"

#include <fmt/format.h>

#include "host/engine/diagnostics/pareto.hpp"
#include "host/text/source.hpp"
#include "kernels/config.hpp"

namespace manychain::checks {

LikelihoodSample::LikelihoodSample(std::size_t planned_draws) : room_(run::weights_in_fit(planned_draws)) {
  least_.reserve(room_ + 1);
}

void LikelihoodSample::add(double log_likelihood) {
  // NaN would break the heap.
  is_finite_ = is_finite_ && std::isfinite(log_likelihood);
  if (!is_finite_) return;
  ++count_;
  likelihoods_.add(log_likelihood);
  if (least_.size() < room_ || log_likelihood < least_.front()) {
    least_.push_back(log_likelihood);
    std::ranges::push_heap(least_);
    if (least_.size() <= room_) return;
    std::ranges::pop_heap(least_);
    log_likelihood = least_.back();
    least_.pop_back();
  }
  other_weights_.add(-log_likelihood);
}

double LikelihoodSample::log_mean_likelihood() const {
  return likelihoods_.logarithm() - std::log(static_cast<double>(count_));
}

/// A weight that is not smoothed is the inverse of its likelihood, so their product is 1.
std::pair<double, double> LikelihoodSample::leave_out() const {
  Numbers least = least_;
  std::ranges::sort(least);
  Numbers weights(least.size());
  std::ranges::transform(least, weights.begin(), std::negate{});
  const double k = run::smooth_largest(weights, count_);
  LogSum total = other_weights_;
  LogSum weighted;
  weighted.add(std::log(static_cast<double>(count_ - least.size())));
  for (std::size_t i = 0; i < least.size(); ++i) {
    total.add(weights[i]);
    weighted.add(weights[i] + least[i]);
  }
  return {weighted.logarithm() - total.logarithm(), k};
}

void CriteriaBuilder::add(const Point& point, double mean, double variance, const LikelihoodSample& sample) {
  const bool is_finite = sample.is_finite() && std::isfinite(variance);
  if (point.has_likelihood && !is_finite) not_finite_.push_back(point.name);
  const bool is_usable = point.has_likelihood && is_finite;
  const auto [elpd, k] =
      is_usable && point.can_be_left_out ? sample.leave_out() : std::pair(kernels::kNaN, kernels::kNaN);
  criteria_.pointwise.push_back({point.name, elpd, k, point.observed});
  means_.push_back(is_usable ? mean : kernels::kNaN);
  variances_.push_back(is_usable ? variance : kernels::kNaN);
  log_predictives_.push_back(is_usable ? sample.log_mean_likelihood() : kernels::kNaN);
}

/// Where the weights fail, the error of an observation's elpd is about as large as its share of p_loo.
void CriteriaBuilder::judge_weights(std::size_t draws) {
  constexpr double kLargestK = 0.7;
  Criteria& result = criteria_;
  const double largest_k = result.largest_pareto_k =
      std::min(kLargestK, 1 - 1 / std::log10(static_cast<double>(draws)));
  std::vector<std::string> heavy;
  double doubt = 0;
  for (std::size_t i = 0; i < log_predictives_.size(); ++i) {
    if (!(result.pointwise[i].pareto_k > largest_k)) continue;
    heavy.push_back(result.pointwise[i].name);
    doubt += log_predictives_[i] - result.pointwise[i].elpd_loo;
  }
  if (heavy.empty()) return;
  const bool matters = !(doubt <= result.se_elpd_loo);
  if (matters) result.elpd_loo = result.se_elpd_loo = result.p_loo = kernels::kNaN;
  result.warnings.push_back(fmt::format(
      "Pareto k is above {:.2g} for {}, {}. Such an observation is an outlier, or has a parameter almost to itself.",
      largest_k, text::listed(heavy),
      matters ? "so elpd_loo is withheld" : "whose part of p_loo is less than the standard error of elpd_loo"));
}

Criteria CriteriaBuilder::finish(const Numbers& deviances) {
  constexpr double kLargestVariance = 0.4;
  Criteria& result = criteria_;
  Numbers waic;
  Numbers loo;
  std::vector<std::string> variable;
  for (std::size_t i = 0; i < log_predictives_.size(); ++i) {
    waic.push_back(-2 * (log_predictives_[i] - variances_[i]));
    loo.push_back(result.pointwise[i].elpd_loo);
    if (variances_[i] > kLargestVariance) variable.push_back(result.pointwise[i].name);
  }
  result.p_dic = std::isnan(sum(means_)) ? kernels::kNaN : variance(deviances) / 2;
  result.dic = -2 * sum(means_) + result.p_dic;
  result.se_dic = 2 * standard_error(means_);
  result.waic = sum(waic);
  result.se_waic = standard_error(waic);
  result.p_waic = sum(variances_);
  result.elpd_loo = sum(loo);
  result.se_elpd_loo = standard_error(loo);
  result.p_loo = sum(log_predictives_) - result.elpd_loo;
  if (!not_finite_.empty()) {
    result.warnings.push_back(fmt::format(
        "The criteria are withheld. The log likelihood of {} is not finite in every draw.", text::listed(not_finite_)));
  }
  judge_weights(deviances.size());
  if (!variable.empty()) {
    result.warnings.push_back(
        fmt::format("The log likelihood has a variance above {} for {}, so WAIC is a poor guide to leaving one out.",
                    kLargestVariance, text::listed(variable)));
  }
  return std::move(result);
}

}  // namespace manychain::checks
