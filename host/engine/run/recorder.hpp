// What a run keeps beyond its summary, for files and reports.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "host/engine/run/ensemble.hpp"
#include "host/engine/run/job.hpp"
#include "manychain/summary.hpp"

namespace manychain::run {

/// The first few monitors in some chains, at even intervals from the first sweep on.
struct Traces {
  int chains = 0;
  int values = 0;
  std::vector<std::int64_t> sweeps;
  std::vector<std::vector<double>> frames;  // for each of those sweeps, as [chain][value]
};

/// Which draws go to a sink.
struct Selection {
  int chains = 0;
  int values = 0;
  std::int64_t thin = 1;
  std::int64_t draws = 0;  // per chain, so far. They are numbers 1, 1 + thin, ... of the run's
};

struct Recording {
  Selection selection;  // of no chains until sampling begins
  Traces traces;
  std::int64_t trace_stride = 1;
};

/// Takes draws of the selected chains, each as [chain][value].
class Sink {
 public:
  virtual ~Sink() = default;

  virtual void append(std::span<const double> draw) = 0;
  /// Drops the second, the fourth and so on.
  virtual void halve(std::size_t numbers_in_a_draw) = 0;
};

class Recorder {
 public:
  struct Wishes {
    Sink* sink = nullptr;
    std::optional<std::int64_t> thin;
    std::optional<int> chains;
    bool traces = false;
    /// Called at the end, while the chains still hold their draws.
    std::function<void(Ensemble&)> on_finish;
    /// Called once the summary is complete. It may add to that, and advance the chains.
    std::function<void(Ensemble&, Summary&)> afterwards = nullptr;
  };

  Recorder(const Job& job, Wishes wishes) : job_(job), wishes_(std::move(wishes)) {}

  void begin_sampling(const Ensemble& chains, std::int64_t planned_draws);
  /// The longest launch that passes no sweep to record.
  [[nodiscard]] std::int64_t sweeps_until_due(const Ensemble& chains) const;
  /// Must follow every launch.
  void look(const Ensemble& chains);
  void finish(Ensemble& chains) const;
  void conclude(Ensemble& chains, Summary& summary) const;

  [[nodiscard]] Recording& recording() { return recording_; }

 private:
  [[nodiscard]] std::int64_t usual_draws_in_all() const;

  const Job& job_;
  Wishes wishes_;
  Recording recording_;
};

/// The first watched quantities now, in `count` of the chains, as [chain][value].
[[nodiscard]] std::vector<double> read_watched(const Job& job, const Ensemble& chains, int count, int values);

/// About `most` of a watched quantity's kept draws. Those of two quantities belong together, position by position.
[[nodiscard]] std::vector<double> sample_of(const Ensemble& chains, int quantity, int most);
[[nodiscard]] std::vector<double> sample_of(const std::vector<double>& all, int chains, int most);

}  // namespace manychain::run
