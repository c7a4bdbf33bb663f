// The draws that a script's monitors keep, out of one run.
#pragma once

#include "host/compiler/graph/monitors.hpp"
#include "host/io/output/coda.hpp"
#include "host/io/output/spool.hpp"

namespace manychain::script {

/// A monitor, from when it is set.
struct Trace {
  std::vector<graph::Monitor> monitors;
  std::int64_t start = 0;  // the iterations before it
  std::int64_t thin = 1;
  std::int64_t end = 0;  // the last iteration that is wanted of it
};

/// Keeps each trace only for its own iterations, so that the disk holds no more than the script writes.
class TraceSink final : public run::Sink {
 public:
  /// The run begins with the earliest of the traces, each of which must have a draw.
  TraceSink(const std::vector<const Trace*>& traces, const std::filesystem::path& folder);

  /// What the run must monitor, and how often and for how long it must hand those over.
  [[nodiscard]] const std::vector<graph::Monitor>& monitors() const { return monitors_; }
  [[nodiscard]] std::int64_t thin() const { return thin_; }
  [[nodiscard]] std::int64_t draws() const { return end_ - start_; }

  void append(std::span<const double> draw) override;
  void keep(std::size_t numbers_in_a_draw, std::int64_t draws, int stride) override;

  /// The trace up to that iteration, or as far as the run came. Throws MachineError if draws were lost.
  [[nodiscard]] std::vector<output::Series> series(const Trace& trace, std::int64_t end);

 private:
  struct Kept {
    const Trace* trace = nullptr;
    std::vector<std::size_t> positions = {};  // of its values among the monitors
    std::vector<std::size_t> offsets = {};    // of its draws in the spool, each as [chain][value]
  };

  std::vector<Kept> kept_;
  std::vector<graph::Monitor> monitors_;
  std::int64_t start_;
  std::int64_t end_ = 0;
  std::int64_t thin_ = 0;
  std::int64_t seen_ = 0;
  std::size_t spooled_ = 0;
  output::Spool spool_;
};

}  // namespace manychain::script
