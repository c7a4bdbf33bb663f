// The stages of the BUGS compiler, joined.
#pragma once

#include <string>
#include <vector>

#include "host/api/categories/labels.hpp"
#include "host/api/checks/rewrite.hpp"
#include "host/api/code.hpp"
#include "host/compiler/plan/cost.hpp"
#include "host/compiler/plan/layout.hpp"
#include "host/compiler/start/exchangeable.hpp"
#include "host/compiler/start/inits.hpp"
#include "host/engine/run/job.hpp"
#include "manychain/model.hpp"

namespace manychain::folds {
struct Plan;
}

namespace manychain::api {

/// What one fit of a batch adds to the data. See DataSet.
struct OwnData {
  std::vector<text::SourcePtr> files = {};
  Arrays arrays = {};
  std::optional<std::string> table = {};
  std::string rows = {};  // NOLINT(readability-redundant-string-init): lets callers leave it out
  std::vector<std::string> groups = {};
};

struct Sources {
  text::SourcePtr model;
  std::vector<text::SourcePtr> data = {};
  std::vector<text::SourcePtr> inits = {};
  std::vector<std::string> monitors = {};
  Arrays arrays = {};
  std::vector<Arrays> init_arrays = {};
  ArrayOrder array_order = ArrayOrder::kAuto;
  Predict predict = Predict::kNone;
  bool criteria = false;
  bool summed_criteria = false;     // which need `criteria` too
  bool later_data_replace = false;  // as in JAGS's terminal
  std::uint64_t data_seed = 0;
  Dialect dialect = Dialect::kUnstated;
  Refits refits = {};  // which need `criteria` too
  OwnData own = {};
  categories::StatedLevels levels = {};
};

/// All that does not depend on the options of a run.
struct Problem {
  graph::Graph graph;
  std::vector<graph::Monitor> monitors;
  std::vector<start::Inits> inits;
  std::vector<std::string> warnings;
  checks::Extras extras;
  std::vector<std::string> files;  // that it was read from
  Predict predict = Predict::kNone;
  std::string data_digest;
  std::string inits_digest;
  std::shared_ptr<const folds::Plan> refits;  // if any are asked for
  categories::Labelling labelling;
  bool has_default_monitors = false;

  /// The monitors, and then the extras.
  [[nodiscard]] std::vector<graph::Monitor> watched() const { return watched_with(monitors); }
  [[nodiscard]] std::vector<graph::Monitor> watched_with(std::vector<graph::Monitor> others) const;
};

/// `origin` stands for a file's name in messages.
[[nodiscard]] data::Arrays from_memory(const Arrays& arrays, const std::string& origin);

[[nodiscard]] Sources read_sources(const ModelFiles& files);
[[nodiscard]] Problem read_problem(const Sources& sources);

struct Compiled {
  int threads = 1;  // for finding starts
  plan::Plan plan;
  plan::Layout layout;
  plan::SweepCost cost;
  Code code;
  std::vector<graph::Monitor> monitors;
  std::vector<graph::Monitor> witnesses;
  start::Exchangeable exchangeable;
};

[[nodiscard]] Compiled compile(const Problem& problem, const RunOptions& options, std::vector<graph::Monitor> monitors);
[[nodiscard]] inline Compiled compile(const Problem& problem, const RunOptions& options) {
  return compile(problem, options, problem.monitors);
}

/// What `compile` makes its code from.
[[nodiscard]] ir::Listing listing_of(const Problem& problem, const RunOptions& options);

/// It refers to both arguments.
[[nodiscard]] run::Job make_job(const Problem& problem, const Compiled& compiled);

}  // namespace manychain::api
