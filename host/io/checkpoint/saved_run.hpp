// A run's checkpoint: when it is saved, and which runs may go on from it.
#pragma once

#include <filesystem>
#include <optional>

#include "host/engine/run/stopwatch.hpp"
#include "host/io/checkpoint/contents.hpp"
#include "host/io/checkpoint/file.hpp"
#include "manychain/output.hpp"

namespace manychain::checkpoint {

/// The identity has that many `monitors`. None means that those serve, or that the file is of another model.
[[nodiscard]] std::vector<std::string> monitors_in(const std::filesystem::path& file, const Identity& identity,
                                                   std::size_t monitors);

/// The chains of another program, by name if its format has that.
struct OtherChains {
  run::Handover handover;  // which lacks its values
  std::vector<Unknowns> unknowns;
  std::vector<std::vector<double>> elements;  // by chain
};

class SavedRun final : public run::Checkpoint {
 public:
  /// It goes on from `restores` and writes nothing, or else does as the output says. Throws InputError if the file is
  /// there and cannot be used.
  SavedRun(const Output& output, const std::filesystem::path& restores, Contents contents, const RunOptions& options);

  [[nodiscard]] std::optional<OtherChains> other_chains() { return std::exchange(other_chains_, std::nullopt); }

  [[nodiscard]] std::optional<backend::Shape> shape() const override;
  [[nodiscard]] bool was_on_gpu() const override;
  [[nodiscard]] int rungs() const override;
  void restore(run::State& state, run::Ensemble& chains) override;
  [[nodiscard]] std::int64_t draws_to_carry() const override;
  void carry_draws_over(run::SamplingState& state, run::Ensemble& chains) override;
  void reject_carried_draws(const std::vector<std::string>& names) override;
  [[nodiscard]] bool is_due() override;
  void save(const run::State& state, const run::Ensemble& chains, bool is_last) override;

  /// Why the last save failed, if it did.
  [[nodiscard]] const std::optional<std::string>& failure() const { return failure_; }

 private:
  struct Saved {
    Reader reader;
    Header header;
  };

  void open();
  void open_other_program();
  void check_identity(const Header& header) const;
  [[nodiscard]] bool differs_only_in_checks(const Header& header) const;
  /// For each of its watched quantities, the place among this run's, or -1.
  [[nodiscard]] std::vector<int> places_now(const Header& header) const;
  void restore_draws(Saved& saved, run::Ensemble& chains);
  void tell(const std::string& line) const;

  std::filesystem::path file_;
  std::string* bytes_;  // in its place, or null
  bool writes_;         // the file
  std::optional<double> interval_;
  const RunOptions& options_;
  Contents contents_;
  std::string program_;
  int monitors_;
  std::unique_ptr<Saved> saved_;  // until it is restored
  std::optional<OtherChains> other_chains_;
  bool sets_old_aside_ = false;
  run::Stopwatch stopwatch_;
  double seconds_to_wait_;
  std::optional<std::string> failure_;
};

}  // namespace manychain::checkpoint
