// Estimates and convergence tests for one quantity, from the moments of its superchains. No draws are needed: the
// error of a mean is read from the spread of the chains' own means, or of their batches' means.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/engine/diagnostics/batches.hpp"
#include "kernels/reduce/superchain.hpp"

namespace manychain::run {

constexpr double kLargestRhat = 1.01;
/// Fewer chains are split in halves for R-hat.
constexpr int kFewestWholeChains = 16;

struct Sample {
  std::span<const kernels::SuperchainMoments> superchains;
  int chains_each = 1;
  std::int64_t draws = 0;  // per chain
};

/// The ESS and R-hat of a constant, and all figures but the mean of a quantity that is not finite, are NaN.
struct Estimate {
  double mean = 0;
  double sd = 0;
  double mcse = 0;
  double ess = 0;
  double rhat = 0;
  double superchain_mcse = 0;  // still honest if the chains of a superchain remember their shared start
  double freedom = 0;          // of `mcse`
};

[[nodiscard]] Estimate estimate(const Sample& sample);

/// Takes the error from the batches, unless the chains' own means lie further apart than those can explain, with a
/// chance below `false_alarm`. `covered` is the share of the draws that are in whole batches.
[[nodiscard]] Estimate estimate(const Sample& sample, const Batches& batches, double covered, double false_alarm);

/// The size that Student's t exceeds with that chance.
[[nodiscard]] double largest_t(double freedom, double level);

/// The value that Fisher's F exceeds with that chance.
[[nodiscard]] double largest_f(double freedom, double other_freedom, double level);

/// The share of an estimated ESS that the true one exceeds with a confidence of 95%.
[[nodiscard]] double ess_confidence_factor(double freedom);

/// Whether the mean log density of some chain lies absurdly far from those of most others. Nested R-hat and the tests
/// below cannot see such chains, since they widen the spread within superchains as much as that between them.
/// Few chains are judged by the spread within them, as `whole` and any `batches` give it.
[[nodiscard]] bool has_stray_chain(std::vector<double> log_densities, const Sample& whole, const Batches& batches = {});

/// Where the mean log densities of many chains lie.
struct Scatter {
  double median = 0;
  double farthest = 0;        // from the median
  double stray_distance = 0;  // at which a chain counts as astray
};

/// Of the finite ones, of which there must be one.
[[nodiscard]] Scatter scatter_of(std::vector<double> log_densities);

/// How far the farthest of some numbers lies from their median, in distances from that to the nearer quartile.
[[nodiscard]] double remoteness(std::vector<double> values);

/// Whether the quantity never varied, or fewer chains than `least` hold most of its variance. That is the mark of a
/// rare event or a heavy tail, whose error bar cannot be trusted.
[[nodiscard]] bool rests_on_few_draws(const Sample& sample, double least);

/// How many of some deviations from a mean hold their variance between them. It is NaN if all are 0.
[[nodiscard]] double count_deciding(std::span<const double> deviations);

/// Whether two independent samples differ in the mean or in the spread, by more than chance does at that rate.
[[nodiscard]] bool differ(const Sample& one, const Estimate& of_one, const Sample& other, const Estimate& of_other,
                          double false_alarm);

struct Disagreement {
  bool remembers_starts = false;  // superchains differ more than their chains do
  bool drifts = false;            // the earlier draws differ from the later ones
};

/// Tests both the mean and the spread of a quantity, in six tests.
class AgreementTests {
 public:
  /// `false_alarm` is for all tests of that many quantities together.
  AgreementTests(int superchains, int chains_each, std::size_t quantities, double false_alarm);

  /// `earlier` is of the first draws of `whole`. An effect too small to matter at the effective sample size `ess`
  /// passes, however significant it is. Few chains need the estimate that their batches give.
  [[nodiscard]] Disagreement operator()(const Sample& earlier, const Sample& whole, double ess,
                                        const Estimate& batched = {}) const;

 private:
  double level_;
  double largest_f_;
  double largest_t_;
  double largest_pooled_t_;
  double largest_t_of_both_;
};

}  // namespace manychain::run
