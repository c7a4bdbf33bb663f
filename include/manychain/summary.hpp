#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "manychain/options.hpp"

namespace manychain {

inline constexpr std::array<double, 5> kQuantileLevels{0.025, 0.25, 0.5, 0.75, 0.975};

/// Categories, which a model reads as the codes 1, 2 and so on.
struct Factor {
  std::string name;
  std::vector<std::string> levels;  ///< The label of each code.
};

/// The posterior of one scalar. A figure that is undefined, such as the ESS of a constant, is NaN.
struct Parameter {
  std::string name;
  double mean = 0;
  double sd = 0;
  double mcse = 0;  ///< The Monte Carlo standard error of `mean`. It and `ess` are NaN if too few draws decide them.
  double ess = 0;   ///< (sd / mcse)^2
  double rhat = 0;  ///< Nested R-hat.
  std::array<double, kQuantileLevels.size()> quantiles{};
  /// As [chain][draw], if `RunOptions::keep` asks for them.
  std::vector<std::vector<double>> draws = {};
  /// How many of some draws fall in equal bins from the first quantile to the last. Empty for weighted draws.
  std::vector<int> histogram = {};
  /// By probability: those that `RunOptions::quantiles` asks for.
  std::map<double, double> chosen_quantiles = {};
  /// For each index of the name, the level of a factor that it stands for, or "". Empty if none stands for one.
  std::vector<std::string> labels = {};
};

/// An observed value against fresh draws of it.
struct Prediction {
  std::string name;
  double observed = 0;
  double mean = 0;
  double sd = 0;
  std::array<double, kQuantileLevels.size()> quantiles{};
  double share_below = 0;  ///< Of the draws, with half of those that are equal. Near 0 or 1 the model is surprised.
};

/// How well a model predicts. DIC and WAIC are deviances, so lower is better; for `elpd_loo` higher is. Each has a
/// standard error over the observations, and an effective number of parameters. One that is withheld is NaN, and
/// `warnings` has the cause.
struct Criteria {
  struct Point {
    std::string name;
    double elpd_loo = 0;
    double pareto_k = 0;
    /// Its data as text, such as "2.5", "1, NA" or "1 in (5, inf]".
    std::string observed = {};              // NOLINT(readability-redundant-string-init): lets callers leave it out
    std::optional<double> refit_mcse = {};  ///< Set if `elpd_loo` is from a fit without it.
  };

  double dic = 0;
  double se_dic = 0;
  double p_dic = 0;
  double waic = 0;
  double se_waic = 0;
  double p_waic = 0;
  double elpd_loo = 0;
  double se_elpd_loo = 0;
  double p_loo = 0;
  std::vector<Point> pointwise;
  std::vector<std::string> warnings;
  double largest_pareto_k = 0;  ///< Above it, the weights cannot be trusted.
};

/// How well the fits without some observations predict those. Higher is better. What is withheld is NaN, and `warnings`
/// has the cause.
struct CrossValidation {
  /// An observation, or a group of them.
  struct Point {
    std::string name;
    std::string observed;
    int fold = 0;  ///< From 1.
    double elpd = 0;
    double mcse = 0;
  };

  double elpd = 0;
  double se_elpd = 0;  ///< Over the points.
  double mcse = 0;     ///< The Monte Carlo error of `elpd`.
  int folds = 0;
  std::vector<Point> pointwise;
  std::vector<std::string> warnings;
};

/// What went amiss in the updates of one relation's unknowns, among the kept draws.
struct RelationCounts {
  std::string name;   ///< Of the variable that it defines.
  std::string place;  ///< As "file:line".
  std::int64_t invalid_proposals = 0;
  std::int64_t failed_draws = 0;  ///< Exact draws whose parameters were invalid or overflowed.
};

/// The powers of the likelihood by which a run has gone from the prior to the posterior.
struct Tempering {
  std::vector<double> powers;                ///< They ascend to 1: the rungs of a ladder, or the stages of SMC.
  std::vector<double> rejection_rates = {};  ///< Of the swaps between each rung and the next.
  /// Among the kept draws: how often a state has come all the way from the hottest rung.
  std::optional<std::int64_t> round_trips = {};
};

struct Seconds {
  double compile = 0;
  double warmup = 0;
  double sampling = 0;
  double total = 0;
};

struct Summary {
  std::vector<Parameter> parameters;
  bool converged = false;
  bool interrupted = false;           ///< By `RunOptions::on_progress`.
  std::vector<std::string> problems;  ///< Why the run has not converged, and what to try.
  std::vector<std::string> notes;     ///< Why some figures are withheld, and which modes were found.
  Backend backend = Backend::kCpu;
  int chains = 0;
  std::int64_t warmup = 0;  ///< Per chain.
  std::int64_t draws = 0;   ///< Per chain.
  std::uint64_t seed = 0;
  Seconds seconds;

  // Each of these is set only by the methods that it applies to.
  std::optional<double> acceptance;         ///< The share of proposals that were accepted.
  std::optional<std::int64_t> divergences;  ///< Hamiltonian trajectories whose energy blew up, among the kept draws.
  /// Of a BUGS model, among the kept draws: those rejected because a parameter was invalid or a value impossible.
  std::optional<std::int64_t> invalid_proposals;
  std::vector<RelationCounts> relations;  ///< Those with a count above 0.
  std::optional<double> log_evidence;     ///< The logarithm of the target's normalising constant.
  std::optional<double> log_evidence_mcse;
  std::vector<std::string> evidence_warnings;  ///< Why it may say little about the model.
  std::string observations;  ///< With the evidence of a BUGS model: a digest of the data that it is of.
  std::optional<Tempering> tempering;
  std::optional<double> weight_ess;  ///< (sum of weights)^2 / sum of squared weights.
  std::optional<double> pareto_k;    ///< The shape of the weights' tail. Above 0.5 they cannot be trusted.
  /// As [chain][draw], for the kept draws of importance and rejection sampling. Where chains are thinned, a draw is
  /// one of a run of proposals, chosen by weight, and has the weight of the whole run.
  std::vector<std::vector<double>> log_weights;

  std::vector<Prediction> predictions;
  std::optional<Criteria> criteria;
  std::optional<CrossValidation> cross_validation;
  std::vector<std::string> unsaved;  ///< A sentence on each file that could not be written.
  std::vector<Factor> factors;       ///< Those of the data that the model uses.

  /// Throws InputError if there is no parameter of that name.
  [[nodiscard]] const Parameter& operator[](const std::string& name) const;
};

/// A table for people. Its layout may change between releases.
[[nodiscard]] std::string to_table(const Summary& summary);

/// One JSON object, with `null` for undefined figures. Its keys stay.
[[nodiscard]] std::string to_json(const Summary& summary);

/// The parameters as a table for a paper, which says so if the run has not converged. CSV has all digits, and the
/// others those that the Monte Carlo error supports.
[[nodiscard]] std::string to_csv(const Summary& summary);
[[nodiscard]] std::string to_markdown(const Summary& summary);
[[nodiscard]] std::string to_latex(const Summary& summary);

}  // namespace manychain
