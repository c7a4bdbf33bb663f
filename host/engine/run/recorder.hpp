// What a run keeps beyond its summary, for files and reports.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "host/engine/run/draws.hpp"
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
  bool goes_on = false;    // whether these chains are to be long enough for other tools' checks
};

/// The saved chains, once they have been extended alone, after the verdict on all.
struct Sequel {
  std::int64_t parted_at = 0;  // the run's draws per chain then; 0 if they have not
  backend::Clock clock;
  std::vector<std::vector<double>> values;  // the rows of each, at that clock
  int doublings = 0;                        // of the length that was planned
};

struct Recording {
  Selection selection;  // of no chains until sampling begins
  Traces traces;
  std::int64_t trace_stride = 1;
  Sequel sequel;
};

/// Takes draws of the selected chains, each as [chain][value].
class Sink {
 public:
  virtual ~Sink() = default;

  virtual void append(std::span<const double> draw) = 0;
  /// Of the first `draws`, it keeps every `stride`th from the first on, and drops all others.
  virtual void keep(std::size_t numbers_in_a_draw, std::int64_t draws, int stride) = 0;
};

class Recorder {
 public:
  struct Wishes {
    Sink* sink = nullptr;
    std::optional<std::int64_t> thin;
    std::optional<int> chains;
    bool has_fixed_length = false;
    bool traces = false;
    /// Called at the end, while the chains still hold their draws.
    std::function<void(Ensemble&)> on_finish;
    /// Called once the summary is complete. It may add to that, and advance the chains if it is told that it may.
    std::function<void(Ensemble&, Summary&, bool may_advance)> afterwards = nullptr;
    /// Whether the draws in the sink have turned out to be worth far fewer than was planned.
    std::function<bool(const Summary&)> falls_short = nullptr;
    int further_values = 0;         // of those that are watched after the monitors, which the sink gets too
    bool may_be_cut_short = false;  // whether the draws must be of use also where the run ends long before its plan
  };

  Recorder(const Job& job, Wishes wishes) : job_(job), wishes_(std::move(wishes)) {}

  void begin_sampling(const Ensemble& chains, std::int64_t planned_draws, double sweeps_per_draw);
  void forget_draws();
  /// The longest launch that passes no sweep to record. The run's own chains end any sequel, whose draws are dropped.
  [[nodiscard]] std::int64_t sweeps_until_due(const Ensemble& chains, bool is_sequel);
  /// Must follow every launch.
  void look(const Ensemble& chains, bool is_sequel);

  /// That the saved chains need together, and how long each must be if that takes so many draws in all.
  [[nodiscard]] double ess_to_save() const;
  [[nodiscard]] std::int64_t draws_to_save(double in_all) const;
  [[nodiscard]] bool has_saved(std::int64_t draws) const;
  /// Doubles their length if they have turned out far worse than was planned, and have not been doubled too often.
  [[nodiscard]] bool plans_longer(const Summary& summary);
  /// Gives `saved` the selected chains, as far as they have come.
  void begin_sequel(const Ensemble& chains, Ensemble& saved);
  void note_sequel(const Ensemble& saved);

  /// Saves an even sample of the particles' kept draws as a few chains, which have no group in common.
  void save_particles(const Ensemble& particles);

  void finish(Ensemble& chains) const;
  void conclude(Ensemble& chains, Summary& summary, bool may_advance) const;

  [[nodiscard]] Recording& recording() { return recording_; }

 private:
  [[nodiscard]] std::int64_t usual_draws_in_all() const;
  [[nodiscard]] int saved_values() const;
  [[nodiscard]] std::size_t numbers_in_a_draw() const;
  void trace(const Ensemble& chains);

  const Job& job_;
  Wishes wishes_;
  Recording recording_;
};

}  // namespace manychain::run
