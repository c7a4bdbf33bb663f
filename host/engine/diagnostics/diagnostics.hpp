// Estimates and convergence tests for one quantity, from the moments of its superchains. No draws are needed: the
// error of a mean is read from the spread of the chains' own means, or of their batches' means.
#pragma once

#include <cstdint>
#include <span>

#include "host/engine/diagnostics/batches.hpp"
#include "kernels/reduce/superchain.hpp"

namespace manychain::run {

constexpr double kLargestRhat = 1.01;
/// Fewer chains are split in halves for R-hat.
constexpr int kFewestWholeChains = 16;
/// For `rests_on_few_draws`.
constexpr double kFewestDecidingChains = 8;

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

/// Whether the quantity never varied, or fewer chains than `least` hold most of its variance. That is the mark of a
/// rare event or a heavy tail, whose error bar cannot be trusted.
[[nodiscard]] bool rests_on_few_draws(const Sample& sample, double least);

/// How many of some deviations from a mean hold their variance between them: Kish's effective size of their squares.
/// It is NaN if all are 0.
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
