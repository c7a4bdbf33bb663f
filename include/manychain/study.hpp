// Data sets that are drawn from a model, and studies of how well they are fitted.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "manychain/model.hpp"

namespace manychain {

/// How data sets are drawn. Later releases may add members, so set them by name.
struct Simulation {
  /// True values of `~` nodes, in the formats of data. What they leave out is drawn given them.
  std::vector<std::filesystem::path> at = {};
  /// More of those. A name may have indices, as "b[2]", and one number stands for all its elements.
  Arrays at_arrays = {};
  /// Lists of variables, such as "y,censored". With none, the `~` nodes that have data, or else the last ones.
  std::vector<std::string> responses = {};
};

/// One data set, with the values that it was drawn from.
struct SimulatedSet {
  Arrays data;                ///< All that the model reads: the design, with fresh responses.
  std::vector<double> truth;  ///< In the order of `Simulator::names`.
};

/// How well the fits to simulated data find the truth. Each `_mcse` is the error that the number of data sets leaves.
struct Study {
  static constexpr std::size_t kRankBins = 16;

  /// The figures of one monitored value.
  struct Row {
    std::string name;
    std::size_t fits = 0;  ///< Those that the figures are of.
    double truth = 0;      ///< The mean true value.
    double estimate = 0;   ///< The mean of the posterior means.
    double sd = 0;         ///< The mean of the posterior standard deviations.
    double width95 = 0;    ///< The mean width of the central 95% intervals.
    double bias = 0;       ///< The mean of the posterior mean minus the truth.
    double bias_mcse = 0;
    double rmse = 0;  ///< The root mean square of the same.
    double rmse_mcse = 0;
    double coverage50 = 0;  ///< The share of the central 50% intervals that hold the truth.
    double coverage50_mcse = 0;
    double coverage95 = 0;  ///< The same for 95%.
    double coverage95_mcse = 0;
    std::array<std::size_t, kRankBins> ranks{};  ///< Of the truth among the posterior's draws, from lowest to highest.
    double ranks_p = 0;  ///< Of a chi-squared test that they are uniform. NaN unless `is_from_prior`.
  };

  /// A data set that was refused, or whose fit has not converged.
  struct Failure {
    std::size_t set = 0;  ///< From 1.
    bool is_refused = false;
    std::string message;
  };

  std::vector<Row> parameters;
  std::vector<std::string> responses;  ///< The variables that were drawn as data.
  bool is_from_prior = true;           ///< Whether no true value was given.
  std::size_t sets = 0;                ///< Fewer than were asked for if it was interrupted.
  std::size_t not_converged = 0;       ///< These count in the figures.
  std::size_t refused = 0;             ///< These have none.
  std::vector<Failure> failures;       ///< The first 20 of each kind.
  bool interrupted = false;
  std::vector<std::string> notes;     ///< On how to read the figures.
  std::vector<std::string> warnings;  ///< On why not to trust them.
  std::vector<std::string> unsaved;   ///< A sentence on each file that could not be written.
  std::uint64_t seed = 0;
  double seconds = 0;

  /// Throws InputError if there is no parameter of that name.
  [[nodiscard]] const Row& operator[](const std::string& name) const;
};

/// A table for people. Its layout may change between releases.
[[nodiscard]] std::string to_table(const Study& study);
/// One JSON object, with `null` for undefined figures. Its keys stay.
[[nodiscard]] std::string to_json(const Study& study);

/// The files that a study writes. An empty path asks for none. Later releases may add members, so set them by name.
struct StudyOutput {
  std::filesystem::path report = {};      ///< One HTML page.
  std::filesystem::path table = {};       ///< As `BatchOutput::table`.
  std::filesystem::path checkpoint = {};  ///< As `BatchOutput::checkpoint`.
  bool resume = false;                    ///< As `BatchOutput::resume`.
};

/// Draws data sets from a model. The data of `ModelFiles` are the design. It never changes, copies are cheap, and
/// threads may share one. Every function throws InputError for what cannot be simulated.
class Simulator {
 public:
  /// The most that `write` and `study` take.
  static constexpr std::size_t kMostSets = 1'000'000;

  /// Reads the model, the design and any true values.
  [[nodiscard]] static Simulator load(const ModelFiles& files, const Simulation& simulation = {});

  /// Remarks on the files and on how the design was read, each as text to print.
  [[nodiscard]] const std::vector<std::string>& warnings() const;
  /// The variables that are drawn as data.
  [[nodiscard]] std::vector<std::string> responses() const;
  /// The monitors that have a true value.
  [[nodiscard]] const std::vector<std::string>& names() const;

  /// Set `number`, from 1. It depends only on that and the seed.
  [[nodiscard]] SimulatedSet draw(std::size_t number, std::uint64_t seed = 1) const;

  /// Writes `data-0001.json` and so on, and then `truth.csv`. The folder must be new or empty.
  void write(const std::filesystem::path& folder, std::size_t sets, std::uint64_t seed = 1) const;

  /// Draws that many sets under the options' seed, and fits them as a batch.
  [[nodiscard]] Study study(std::size_t sets, const RunOptions& options = {}, const StudyOutput& output = {}) const;

 private:
  struct Loaded;
  explicit Simulator(std::shared_ptr<const Loaded> loaded);

  std::shared_ptr<const Loaded> loaded_;
};

}  // namespace manychain
