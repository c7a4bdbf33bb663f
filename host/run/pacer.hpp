#pragma once

#include <cstdint>

#include "host/run/recorder.hpp"
#include "host/run/verdict.hpp"

namespace manychain::run {

/// Advances chains in launches that are short enough for progress to show and for a stop to be prompt. Their lengths
/// follow the clock, but have no effect on the draws.
class Pacer {
 public:
  Pacer(backend::Chains& chains, const RunOptions& options, Recorder* recorder = nullptr)
      : chains_(chains), recorder_(recorder), on_progress_(options.on_progress) {}

  /// Whether the user has asked to stop. After that nothing advances or forgets, so the latest draws stay.
  [[nodiscard]] bool is_stopped() const { return stopped_; }

  void begin_stretch(bool warming_up, bool with_log_density);
  /// Until each chain has that many draws in this stretch.
  void advance_to(std::int64_t draws);
  /// The same, with a look at the moments halfway.
  [[nodiscard]] Stretch observe_to(std::int64_t draws);

 private:
  void advance(std::int64_t draws, std::int64_t goal);

  backend::Chains& chains_;
  Recorder* recorder_;
  std::function<bool(const Progress&)> on_progress_;
  std::int64_t sweeps_per_launch_ = 1;
  bool warming_up_ = true;
  bool with_log_density_ = false;
  bool stopped_ = false;
};

}  // namespace manychain::run
