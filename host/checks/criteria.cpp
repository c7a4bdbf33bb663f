#include "host/checks/criteria.hpp"

#include <fmt/format.h>

#include "host/run/pareto.hpp"
#include "host/text/source.hpp"

namespace manychain::checks {

void CriteriaBuilder::add(const std::string& name, double mean, double variance, const Numbers& sample) {
  Numbers log_likelihoods = sample;
  // A number that is none has no place in an order.
  const bool is_finite = std::isfinite(sum(sample));
  if (is_finite) std::ranges::sort(log_likelihoods);
  Numbers ratios(sample.size());
  std::ranges::transform(log_likelihoods, ratios.begin(), std::negate{});
  const double k = is_finite ? run::smooth_largest(ratios) : std::numeric_limits<double>::infinity();
  const double total = log_sum_exp(ratios);
  std::ranges::transform(ratios, log_likelihoods, ratios.begin(), std::plus{});
  criteria_.pointwise.push_back({name, log_sum_exp(ratios) - total, k});
  means_.push_back(mean);
  variances_.push_back(variance);
  fits_.push_back(log_sum_exp(sample) - std::log(static_cast<double>(sample.size())));
  deviances_.resize(sample.size());
  for (std::size_t draw = 0; draw < sample.size(); ++draw) deviances_[draw] -= 2 * sample[draw];
}

Criteria CriteriaBuilder::finish() {
  Criteria& result = criteria_;
  const double largest_k = std::min(0.7, 1 - 1 / std::log10(static_cast<double>(deviances_.size())));
  Numbers waic;
  Numbers loo;
  std::vector<std::string> heavy;
  std::vector<std::string> variable;
  for (std::size_t i = 0; i < fits_.size(); ++i) {
    waic.push_back(-2 * (fits_[i] - variances_[i]));
    loo.push_back(result.pointwise[i].elpd_loo);
    if (result.pointwise[i].pareto_k > largest_k) heavy.push_back(result.pointwise[i].name);
    if (variances_[i] > 0.4) variable.push_back(result.pointwise[i].name);
  }
  result.p_dic = variance(deviances_) / 2;
  result.dic = -2 * sum(means_) + result.p_dic;
  result.se_dic = 2 * standard_error(means_);
  result.waic = sum(waic);
  result.se_waic = standard_error(waic);
  result.p_waic = sum(variances_);
  result.elpd_loo = sum(loo);
  result.se_elpd_loo = standard_error(loo);
  result.p_loo = sum(fits_) - result.elpd_loo;
  if (!heavy.empty()) {
    result.warnings.push_back(
        fmt::format("Pareto k is above {:.2g} for {}, so elpd_loo cannot be trusted. Such an observation is an "
                    "outlier, or has a parameter almost to itself.",
                    largest_k, text::listed(heavy)));
  }
  if (!variable.empty())
    result.warnings.push_back(fmt::format(
        "The log likelihood has a variance above 0.4 for {}, so WAIC cannot be trusted.", text::listed(variable)));
  return std::move(result);
}

}  // namespace manychain::checks
