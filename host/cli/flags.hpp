#pragma once

#include <variant>

#include "manychain/manychain.hpp"

namespace manychain::cli {

enum ExitStatus { kDone = 0, kMachineFailure = 1, kBadInput = 2, kNotConverged = 3 };

enum class Command {
  kRun,
  kBatch,
  kSimulate,
  kCheck,
  kCompile,
  kExplain,
  kMarkov,
  kScript,
  kSummary,
  kCompare,
  kDevices,
  kClearCache,
  kCompletion
};

struct BatchRequest {
  std::filesystem::path list;  // a file that names the data files
  std::string column;          // by which one table is split
  std::string rows;            // the name that gets the number of rows of each data set
  std::filesystem::path table;
};

struct SimulationRequest {
  std::optional<std::size_t> sets;
  Simulation how;
  std::filesystem::path folder;
};

struct Request {
  Command command = Command::kRun;
  bool ir = false;
  bool source = false;
  bool json = false;
  std::string gpu;  // to compile for
  ModelFiles files;
  Output output;
  bool always_show_progress = false;
  std::vector<std::filesystem::path> paths;  // of the commands that take no model
  RunOptions options;
  MarkovOptions markov;
  BatchRequest batch;
  SimulationRequest simulation;
  std::string completion_script;
};

/// What the flags ask for, or the status to exit with after help or an error has been printed.
[[nodiscard]] std::variant<Request, ExitStatus> parse_flags(int argc, const char* const* argv);

}  // namespace manychain::cli
