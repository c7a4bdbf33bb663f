// The chains of a BUGS model, with all that they keep beside their summary. The public Chains is a view of it.
#pragma once

#include <memory>
#include <optional>

#include "host/api/snapshot.hpp"
#include "host/api/states.hpp"
#include "host/engine/run/runner.hpp"
#include "host/io/checkpoint/saved_run.hpp"
#include "host/io/output/draws.hpp"
#include "host/io/output/spool.hpp"
#include "host/io/report/page.hpp"
#include "manychain/chains.hpp"

namespace manychain::api {

struct Keeping {
  Output output = {};
  run::Sink* sink = nullptr;            // takes the draws that `output` selects, in place of its files
  std::filesystem::path restores = {};  // a checkpoint that gives the chains and their monitors, and is not written
  std::optional<run::Devices> devices = {};  // that other sessions share, in place of its own
};

[[nodiscard]] inline bool has_checkpoint(const Output& output) {
  return !output.checkpoint.empty() || output.checkpoint_bytes != nullptr;
}

/// Throws InputError for files that cannot be written, or options that lack their file.
void check_output(const Problem& problem, const Output& output);
/// Likewise, for what the method cannot give.
void check_method(const RunOptions& options, const Keeping& keeping, Predict predict, bool has_criteria);

/// It refers to the problem.
class Session {
 public:
  /// Refuses a bad path before it samples.
  Session(const Problem& problem, RunOptions options, Keeping keeping);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  [[nodiscard]] run::Runner& runner() const;
  [[nodiscard]] const run::Job& job() const;
  [[nodiscard]] Method method() const { return options_.method; }
  [[nodiscard]] const run::Selection& selection() const;
  [[nodiscard]] const std::vector<graph::Monitor>& monitors() const;

  /// In place of the options' `ess` and `draws`.
  void aim_at(double ess);
  [[nodiscard]] Summary summarise();
  /// Runs to the end, and writes the files. One that cannot be written is named in `Summary::unsaved`.
  [[nodiscard]] Summary finish();
  [[nodiscard]] SavedDraws saved_draws();
  [[nodiscard]] output::About about(const Summary& summary) const;

  void monitor(const std::vector<std::string>& lists);
  [[nodiscard]] std::vector<Arrays> states() const;
  /// The first chains as they are now. It refers to this session.
  [[nodiscard]] Snapshot snapshot(int chains) const;
  void set_states(const std::vector<Arrays>& states);
  void save(const std::filesystem::path& file);

 private:
  struct Program;

  [[nodiscard]] std::unique_ptr<Program> prepare(std::vector<graph::Monitor> monitors);
  [[nodiscard]] checkpoint::Contents contents(Program& program);
  void add_seconds(Summary& summary) const;
  /// They lie in the spool. Throws MachineError if there are none, or some were lost.
  [[nodiscard]] output::Draws draws(const Summary& summary);
  void write_files(Summary& summary);

  const Problem& problem_;
  RunOptions options_;
  Keeping keeping_;
  std::optional<run::Devices> devices_;
  std::optional<output::Spool> spool_;
  report::Material material_;
  std::unique_ptr<Program> program_;
  double preparation_ = 0;  // in seconds
};

}  // namespace manychain::api
