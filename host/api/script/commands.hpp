// The commands of a script for the `jags` terminal.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "host/text/source.hpp"

namespace manychain::script {

struct Command {
  enum class Kind {
    kModel,
    kData,
    kInits,
    kCompile,
    kInitialize,
    kUpdate,
    kMonitor,
    kUnmonitor,
    kCoda,
    kSeed,
    kClearModel,
    kClearData
  };

  Kind kind = Kind::kUpdate;
  text::Span span;
  std::string subject;         // a variable, or `*`
  std::int64_t number = 1;     // of sweeps or chains, a thinning or a seed
  std::filesystem::path file;  // to read, or the stem to write under. It holds the folder that `cd` has led to
};

struct Script {
  std::vector<Command> commands;
  std::vector<text::SourcePtr> sources;  // the script, and those that it runs
};

/// Leaves out the commands that change nothing here. Throws InputError for one that is malformed or not supported, so
/// that nothing runs of a script that cannot finish.
[[nodiscard]] Script read_script(const std::filesystem::path& file);

}  // namespace manychain::script
