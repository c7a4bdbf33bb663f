// One run of a BUGS model, with all that it keeps beside its summary.
#pragma once

#include <optional>

#include "host/api/compiled.hpp"
#include "host/io/output/draws.hpp"
#include "host/io/output/spool.hpp"
#include "host/io/report/page.hpp"
#include "manychain/output.hpp"

namespace manychain::api {

struct Keeping {
  std::optional<std::filesystem::path> spool_folder = {};  // if draws are to be saved
  std::optional<std::int64_t> thin = {};
  std::optional<int> chains = {};
  bool for_report = false;
  const Output* checkpoint = nullptr;  // if it names one
  run::Sink* sink = nullptr;           // takes the draws, in place of a spool
};

struct Session {
  Summary summary;
  std::optional<output::Spool> spool;
  run::Selection selection;
  report::Material material;

  /// They lie in the spool. Throws MachineError if there are none, or some were lost.
  [[nodiscard]] output::Draws draws(const RunOptions& options);
  [[nodiscard]] output::About about(const RunOptions& options) const;
};

[[nodiscard]] Session run_session(const Problem& problem, const RunOptions& options, const Keeping& keeping);

/// Refuses a bad path before it samples. A file that then cannot be written is named in `Summary::unsaved`.
[[nodiscard]] Summary run_and_save(const Problem& problem, const RunOptions& options, const Output& output);

}  // namespace manychain::api
