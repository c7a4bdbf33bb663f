#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "manychain/summary.hpp"

namespace manychain {

/// The files that a run of a model writes. Each is replaced whole or not at all, behind any link and with its old
/// permissions. An empty path asks for none. Later releases may add members, so set them by name.
struct Output {
  std::filesystem::path draws = {};   ///< Ends in .csv, or in .nc for NetCDF as ArviZ reads it.
  std::filesystem::path coda = {};    ///< A stem, to which `index.txt`, `chain1.txt` and so on are added.
  std::filesystem::path report = {};  ///< One HTML page.
  bool in_memory = false;             ///< Whether draws are saved for `Chains::saved_draws`.
  /// Whether those include the predictions and the log likelihoods. If unset, they do if these are at most 20,000.
  std::optional<bool> pointwise = {};
  /// Which draws are saved. By default, four chains that are long enough for the checks of other tools.
  std::optional<std::int64_t> thin = {};
  std::optional<int> chains = {};

  /// Where the whole run is saved: at intervals, when `on_progress` ends it, and at its end.
  std::filesystem::path checkpoint = {};
  bool resume = false;  ///< Whether to go on from the checkpoint, if it exists.
  /// Between checkpoints. If unset, it is 10 or enough to keep saving under 2% of the time.
  std::optional<double> checkpoint_seconds = {};
  /// A checkpoint in memory, in place of the file. The run goes on from it unless it is empty, and replaces it when
  /// `on_progress` ends the run and at its end. It must outlive the chains.
  std::string* checkpoint_bytes = nullptr;

  /// Tables of the parameters. Each ends in .csv, .md or .tex.
  std::vector<std::filesystem::path> summaries = {};
};

/// The classic diagnostics of saved draws, from split and rank-normalised chains.
struct DrawsSummary {
  struct Row {
    std::string name;
    double mean = 0;
    double sd = 0;
    double mcse = 0;
    double ess_bulk = 0;
    double ess_tail = 0;
    double rhat = 0;
    std::array<double, kQuantileLevels.size()> quantiles{};
    std::map<double, double> chosen_quantiles = {};  ///< These two as in Parameter.
    std::vector<std::string> labels = {};
  };

  std::vector<Row> parameters;
  int chains = 0;
  std::int64_t draws = 0;  ///< Per chain.
  /// Sentences on an R-hat above 1.01, and on a run that has noted among its draws that it did not converge.
  std::vector<std::string> problems = {};
};

/// Reads a CSV file of draws, or a CODA index with the chain files beside it. Throws InputError for a fault in them.
/// `quantiles` is as in RunOptions and `summaries` as in Output. Throws MachineError if one cannot be written.
[[nodiscard]] DrawsSummary summarise_draws(const std::filesystem::path& file, const std::vector<double>& quantiles = {},
                                           const std::vector<std::filesystem::path>& summaries = {});
[[nodiscard]] std::string to_table(const DrawsSummary& summary);
[[nodiscard]] std::string to_json(const DrawsSummary& summary);
[[nodiscard]] std::string to_csv(const DrawsSummary& summary);
[[nodiscard]] std::string to_markdown(const DrawsSummary& summary);
[[nodiscard]] std::string to_latex(const DrawsSummary& summary);

/// Models from best to worst: by `elpd_loo`, or else by the evidence. Figures that not all of them have are NaN.
struct Comparison {
  struct Row {
    std::string file;
    double elpd_loo = 0;
    double difference = 0;  ///< From the best by `elpd_loo`.
    double se_difference = 0;
    double log_evidence = 0;
    double log_evidence_mcse = 0;
    double log_bayes_factor = 0;  ///< Against the model with the largest evidence.
    double log_bayes_factor_mcse = 0;
    double probability = 0;  ///< Of the model, if all were equally likely before the data.
  };

  std::vector<Row> models;
  std::vector<std::string> warnings;
  bool is_cross_validated = false;  ///< If all have a `cross_validation`, its `elpd` takes the place of `elpd_loo`.
};

/// Each file holds the JSON of a summary. Throws InputError unless all have an `elpd_loo` or all have the evidence,
/// they are of the same observations with the same recorded values, and each run converged.
[[nodiscard]] Comparison compare(const std::vector<std::filesystem::path>& files);
/// The same for such JSON itself, each under a name.
[[nodiscard]] Comparison compare_json(const std::vector<std::pair<std::string, std::string>>& named);
[[nodiscard]] std::string to_table(const Comparison& comparison);
[[nodiscard]] std::string to_json(const Comparison& comparison);

}  // namespace manychain
