#include "rjags_tallies.hpp"

#include <algorithm>
#include <cmath>
#include <cpp11/as.hpp>
#include <numeric>
#include <set>

namespace manychain::r {

using cpp11::literals::operator""_nm;

void Moments::add(const double* numbers, std::size_t count) {
  means_.resize(count);
  squares_.resize(count);
  const double share = 1 / ++draws_;
  for (std::size_t i = 0; i < count; ++i) {
    const double distance = numbers[i] - means_[i];
    means_[i] = std::isfinite(distance) ? means_[i] + share * distance : means_[i] + numbers[i];
    squares_[i] += distance * (numbers[i] - means_[i]);
  }
}

std::vector<double> Moments::variances() const {
  std::vector<double> variances = squares_;
  for (double& variance : variances) variance /= draws_ - 1;
  return variances;
}

MonitorTally::MonitorTally(const std::vector<std::string>& names, const std::vector<std::string>& traced, int draws,
                           int chains)
    : names_(names), draws_(draws), chains_(chains) {
  const std::set<std::string> variables(traced.begin(), traced.end());
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (variables.contains(names[i].substr(0, names[i].find('[')))) traced_.push_back(i);
  }
  trace_ = cpp11::writable::doubles(std::ssize(traced_) * draws_ * chains);
}

void MonitorTally::add(const Draws& draws) {
  double* const trace = REAL(trace_);
  for (std::int64_t draw = 0; draw < draws.count; ++draw, ++next_draw_) {
    const double* const frame = draws.values.data() + draw * draws.chains * std::ssize(names_);
    moments_.add(frame, chains_ * names_.size());
    for (int chain = 0; chain < chains_; ++chain) {
      std::ranges::transform(traced_, trace + (chain * draws_ + next_draw_) * std::ssize(traced_),
                             [&](std::size_t name) { return frame[chain * names_.size() + name]; });
    }
  }
}

cpp11::list MonitorTally::to_r() const {
  std::vector<std::string> traced_names(traced_.size());
  std::ranges::transform(traced_, traced_names.begin(), [&](std::size_t name) { return names_[name]; });
  return cpp11::writable::list({"names"_nm = names_, "mean"_nm = moments_.means(), "variance"_nm = moments_.variances(),
                                "traced"_nm = traced_names, "trace"_nm = static_cast<SEXP>(trace_)});
}

void NodeTally::Optimism::add(double log_weight, double divergence) {
  if (weights == 0 || log_weight > log_unit) {
    const double scale = weights == 0 ? 0 : std::exp(log_unit - log_weight);
    weights *= scale;
    sum *= scale;
    log_unit = log_weight;
  }
  const double weight = std::exp(log_weight - log_unit);
  weights += weight;
  sum += weight * divergence;
}

void NodeTally::add(const NodeFits& fits) {
  const auto& [log_likelihoods, divergences] = fits;
  log_likelihoods_.add(log_likelihoods.data(), log_likelihoods.size());
  divergences_.add(divergences.data(), divergences.size());
  const std::size_t nodes = divergences.size() / chains_;
  optimism_.resize(nodes);
  for (std::size_t i = 0; i < divergences.size(); ++i)
    optimism_[i % nodes].add(-log_likelihoods[i] - log_likelihoods[(i + nodes) % divergences.size()], divergences[i]);
  penalty_trace_.push_back(std::reduce(divergences.begin(), divergences.end()) / (2 * chains_));
}

cpp11::list NodeTally::to_r() const {
  std::vector<double> optimism(optimism_.size());
  std::ranges::transform(optimism_, optimism.begin(), [](const Optimism& node) { return node.sum / node.weights; });
  return cpp11::writable::list({"log_likelihood"_nm = log_likelihoods_.means(),
                                "variance"_nm = log_likelihoods_.variances(), "divergence"_nm = divergences_.means(),
                                "optimism"_nm = optimism, "penalty_trace"_nm = penalty_trace_});
}

}  // namespace manychain::r
