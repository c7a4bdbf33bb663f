// The modes in which chains have been trapped, as a mixture for independence proposals.
// See kernels/samplers/jump_layout.hpp.
#pragma once

#include <span>
#include <vector>

#include "host/engine/run/ensemble.hpp"

namespace manychain::run {

struct Mode {
  std::vector<double> means;  // of the members' coordinates
  std::vector<double> variances;
  double log_density = 0;
  double chains = 0;   // that were there when it was fitted
  double finders = 0;  // the scouts that have come there from fresh starts
  double visits = 0;   // by any chain, before a jump
  double stay = 0;     // the most jumps that one chain can have spent there
  double share = 1;    // of the visits in the latest window
};

struct ModesState {
  std::vector<Mode> modes;
  bool are_traps = false;  // or else just the places of slow chains, between which they slide
  bool slides = false;
  std::int64_t next_slide_trial = 0;  // the length of a window that is worth one
};

class Modes {
 public:
  Modes(const Jumps& jumps, int first_of_mixture, ModesState& state)
      : jumps_(jumps), first_of_mixture_(first_of_mixture), state_(state) {}

  /// Adds those of the chains that have just been surveyed. One that was a trap before is kept. The first
  /// `finders` have come from fresh starts by themselves.
  void fit(const Ensemble& chains, bool are_traps, int finders = 0);
  /// `tallies` are means over the sweeps and the chains.
  void count_visits(std::span<const double> tallies, std::int64_t sweeps, int chains, bool is_window);
  /// Ends the slides unless they have moved the chains about as fast as all else.
  void judge_slides(std::span<const double> tallies, double sweeps_per_draw);

  /// Whether more than one holds chains.
  [[nodiscard]] bool has_traffic() const;
  /// Those of the modes that hold chains and do not touch, from the largest down. They are of the latest window, or of
  /// the draws that gave these mean tallies.
  [[nodiscard]] std::vector<double> shares(std::span<const double> tallies = {}) const;
  /// The share of the chains that is in modes which so few scouts found that others like them may have been missed.
  [[nodiscard]] double share_of_rare_finds() const;
  /// A mode that chains were slow to leave is as slow to fill again, so it may be empty by chance. After this many
  /// jumps of all chains together, one that is still empty has too little mass to matter.
  [[nodiscard]] double jumps_to_watch(double ess) const;

  /// A period of 0 switches the moves off.
  void configure(int period, bool surveys, std::vector<double>& settings) const;

 private:
  [[nodiscard]] bool holds(const Mode& mode, const Mode& other) const;
  [[nodiscard]] std::vector<const Mode*> linked_to(const Mode& mode) const;
  void write_mixture(std::span<double> mixture) const;

  const Jumps& jumps_;
  int first_of_mixture_;
  ModesState& state_;
};

}  // namespace manychain::run
