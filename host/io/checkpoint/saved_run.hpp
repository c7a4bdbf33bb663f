// A run's checkpoint: what goes into it and when, and which runs may go on from it.
#pragma once

#include <filesystem>
#include <optional>

#include "host/engine/run/stopwatch.hpp"
#include "host/io/checkpoint/file.hpp"
#include "host/io/checkpoint/header.hpp"
#include "host/io/output/spool.hpp"
#include "manychain/output.hpp"

namespace manychain::checkpoint {

/// A name beside it that is not taken, which the file gets if a run starts afresh.
[[nodiscard]] std::filesystem::path previous_of(const std::filesystem::path& file);

class SavedRun final : public run::Checkpoint {
 public:
  /// The spool is null unless draws are saved. Throws InputError if the file is there and cannot be used.
  SavedRun(const Output& output, Identity identity, const run::Job& job, const RunOptions& options,
           run::Recording& recording, output::Spool* spool);

  [[nodiscard]] std::optional<backend::Shape> shape() const override;
  [[nodiscard]] bool fits_program() const override { return saved_ && saved_->header.program == program_; }
  void restore(run::State& state, run::Ensemble& chains) override;
  [[nodiscard]] bool has_draws_to_carry() const override { return saved_ && !fits_program(); }
  void carry_draws_over(run::SamplingState& state, run::Ensemble& chains) override;
  void offer(const run::State& state, const run::Ensemble& chains, bool is_last) override;

  /// Why the last save failed, if it did.
  [[nodiscard]] const std::optional<std::string>& failure() const { return failure_; }

 private:
  struct Saved {
    Reader reader;
    Header header;
  };

  void open();
  void check_identity(const Header& header) const;
  [[nodiscard]] bool differs_only_in_checks(const Header& header) const;
  /// How many of its first watched quantities this run shares.
  [[nodiscard]] int carried(const Header& header) const;
  void restore_draws(Saved& saved, run::Ensemble& chains);
  void save(const run::State& state, const run::Ensemble& chains);
  void set_old_aside();
  void tell(const std::string& line) const;

  const Output& output_;
  const RunOptions& options_;
  Identity identity_;
  std::string program_;
  int monitors_;
  run::Recording& recording_;
  output::Spool* spool_;
  std::unique_ptr<Saved> saved_;  // until it is restored
  bool sets_old_aside_ = false;
  run::Stopwatch stopwatch_;
  double seconds_to_wait_;
  std::optional<std::string> failure_;
};

}  // namespace manychain::checkpoint
