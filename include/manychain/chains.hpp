// Chains that the caller advances, inspects and saves step by step.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "manychain/model.hpp"

namespace manychain {

namespace api {
class Session;
}

/// Consecutive draws of some chains.
struct Draws {
  std::vector<std::string> names;  ///< Of elements, such as "Y[1,2]".
  int chains = 0;
  std::int64_t count = 0;        ///< Per chain.
  std::int64_t first_sweep = 0;  ///< That of the first draw, counted from the start of warm-up.
  std::int64_t thin = 1;         ///< Sweeps from one draw to the next.
  std::vector<double> values;    ///< As [draw][chain][name].

  /// All three count from 0.
  [[nodiscard]] double at(std::int64_t draw, int chain, std::size_t name) const {
    return values.at(static_cast<std::size_t>(draw * chains + chain) * names.size() + name);
  }
};

/// The same draws of three kinds of value. The last two are named after their observations, and may have no names.
struct SavedDraws {
  Draws monitors;
  Draws predictions;
  Draws log_likelihoods;
};

/// The observed nodes in the present states of some chains, as [chain][node].
struct NodeFits {
  std::vector<double> log_likelihoods;  ///< Of each node's data, with all constants.
  /// Unbiased estimates of the symmetric Kullback-Leibler divergence between the node's distribution in a chain and in
  /// the next, which for the last is the first. Half their mean is Plummer's (2002) pD. NaN for an observed `ddirch`.
  std::vector<double> divergences;
};

/// A model's chains with their tuning, which outlive a call. `Model::run` is `Chains(...).finish()`.
///
/// The chains keep the moments of all their draws since warm-up, and `summary` is of those. Whatever advances them
/// calls `RunOptions::on_progress`, and returns early if that says so. They can then go on as if it never had.
/// Functions throw as `Model::run` does. Only `finish` is for SMC, importance and rejection sampling too.
class Chains {
 public:
  /// Starts them, or resumes them if `output` says so.
  explicit Chains(const Model& model, const RunOptions& options = {}, const Output& output = {});
  /// Those of a checkpoint, with its monitors. The options must be as `Output::resume` needs them.
  [[nodiscard]] static Chains restore(const Model& model, const std::filesystem::path& file,
                                      const RunOptions& options = {}, const Output& output = {});
  Chains(Chains&& other) noexcept;
  Chains& operator=(Chains&& other) noexcept;
  ~Chains();

  /// The number of chains. Warm-up may change it.
  [[nodiscard]] int count() const;
  /// Per chain, since the start.
  [[nodiscard]] std::int64_t sweeps() const;
  /// Per chain: the sweeps that count as draws.
  [[nodiscard]] std::int64_t draws() const;
  /// The names of the monitored elements.
  [[nodiscard]] const std::vector<std::string>& monitors() const;

  /// Returns whether warm-up has ended with chains that agree. Whatever makes draws ends it first.
  bool warm_up();
  /// Makes so many more draws in each chain. Returns whether it was not stopped.
  bool advance(std::int64_t sweeps);
  /// Advances by `count * thin`, and hands out every `thin`th draw of all chains, or of some from all the starts.
  /// Among 16 chains or fewer, those are the first.
  [[nodiscard]] Draws draw(std::int64_t count, std::int64_t thin = 1, std::optional<int> chains = {});
  /// Advances until the options' `ess` or `draws` is reached. If the draws turn out not to be from the posterior yet,
  /// they count as warm-up. Returns whether it was not stopped.
  bool sample();
  /// As `sample()`, to an ESS that takes the place of the options' `ess` and `draws`.
  bool sample(double ess);

  /// Of the draws so far, of which there must be some.
  [[nodiscard]] Summary summary();
  /// Samples, summarises and writes the files. With thousands of monitors or with model checks, the figures may take
  /// further sweeps, after which the draws are forgotten.
  [[nodiscard]] Summary finish();

  /// Those that `Output` has selected so far, if it saves any. There are none during warm-up.
  [[nodiscard]] SavedDraws saved_draws();

  /// Replaces the monitors, given as in `ModelFiles::monitors`, and forgets the draws. If the new ones change how the
  /// model is sampled, the chains also warm up again.
  void monitor(const std::vector<std::string>& lists);
  /// Starts the summary afresh. The chains keep their states and their tuning.
  void forget_draws();

  /// For each chain, the unknowns that the data depend on, with NaN for other elements. They serve as initial values.
  [[nodiscard]] std::vector<Arrays> states() const;
  /// For the first chains, all unknowns. Those that no datum depends on are drawn afresh, and are NaN if that fails.
  [[nodiscard]] std::vector<Arrays> full_states(int chains) const;
  /// For the first chains, in the order of `Model::observed_nodes`. The host works these out, which is slow.
  [[nodiscard]] NodeFits node_fits(int chains, bool with_divergences) const;
  /// The chains fall into as many runs as there are states. What a state leaves out stays as it is, and so does the
  /// tuning. It forgets the draws, or throws and changes nothing if a state is impossible.
  void set_states(const std::vector<Arrays>& states);

  /// Writes a checkpoint, whole or not at all. It replaces no other kind of file.
  void save(const std::filesystem::path& file);

 private:
  Chains(const Model& model, const RunOptions& options, const Output& output, const std::filesystem::path& restores);

  Model model_;
  std::unique_ptr<api::Session> session_;
};

}  // namespace manychain
