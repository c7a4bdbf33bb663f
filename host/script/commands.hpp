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
    kClearData,
    kFolder
  };

  Kind kind = Kind::kUpdate;
  text::Span span;
  std::string subject;      // a file, a folder or a variable
  std::int64_t number = 1;  // of sweeps or chains, a thinning or a seed
  std::string stem = "CODA";
};

/// Leaves out the commands that change nothing here. Throws InputError for one that is malformed or not supported, so
/// that nothing runs of a script that cannot finish.
[[nodiscard]] std::vector<Command> parse_script(const text::Source& source);

}  // namespace manychain::script
