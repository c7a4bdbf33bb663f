// What a front end hands to a Runner.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "host/engine/backend/device.hpp"
#include "kernels/samplers/hmc_layout.hpp"
#include "kernels/samplers/jump_layout.hpp"
#include "kernels/samplers/rung_layout.hpp"

namespace manychain::run {

/// An update with settings to tune.
struct Tunable {
  /// kFixed has nothing to tune, but tallies its moves like the others.
  enum class Kind { kSlice, kMetropolis, kBlock, kFixed };

  Kind kind = Kind::kSlice;
  int first = 0;        // of its settings and tallies
  int size = 1;         // the nodes that it moves
  int label = 0;        // for Job::name_of
  bool yields = false;  // it runs only now and then while the job's HMC is in use
  int turns = 1;        // the sweeps from one update to the next
  bool must_move = true;
};

/// Hamiltonian trajectories that can take over from some of a job's updates.
struct Hmc {
  kernels::HmcLayout layout;
  int first = 0;             // of its settings and tallies
  double relative_cost = 0;  // a guess at a gradient's share of the cost of a sweep without it
  bool is_alone = true;      // whether no other update changes its density in every sweep
  int label = 0;
  bool is_only_update = false;       // of the job
  bool frees_hidden_states = false;  // it sums out some that hold each other and their parameters back
};

/// Moves of all unknowns at once, between the places where chains have been.
struct Jumps {
  kernels::JumpLayout layout;
  int first = 0;             // of their settings and tallies
  std::vector<int> choices;  // how many values each member has that is not on the line
};

/// What a job on a path adds to the rows and settings of the plain one, as kernels::RungLayout has it.
struct Rung {
  int row = 0;
  int first = 0;       // of its settings and tallies
  int state_rows = 0;  // the first ones, from which a sweep can go on
  bool draws_reference = false;
  bool has_hot_trajectories = false;
  std::vector<Tunable> hot_tunables = {};  // if hot rungs have other updates than the cold one
};

/// A tally that only a mistake in the user's code raises, and the error that it then causes.
struct Fault {
  int tally = 0;
  std::string message;
  std::string help;
};

/// The tallies of what went amiss in the updates of some unknowns of one relation.
struct RelationTallies {
  std::string name;
  std::string place;
  int invalid_proposals = 0;
  int failed_draws = 0;
  bool is_sampled = true;  // or else only drawn forward, so that a failure shows as a monitor that is not a number
};

/// The sizes between which the arithmetic on an unknown holds. Chains that leave them may be cut off from some mass.
struct Limit {
  int row = 0;
  int label = 0;
  double least = 0;
  double most = 0;
};

/// Unknowns whose order makes no difference to the target, or to anything that is watched.
struct Exchangeable {
  std::vector<int> rows;  // of their values
  int width = 1;          // the rows that each has from there on
};

/// How a chain's draws relate to the target. All but the first are independent, and the last two have weights.
enum class Draws { kMarkov, kIndependent, kImportance, kRejection };

struct Job {
  kernels::Rows rows;
  std::span<const double> reals;
  std::span<const int> indices;
  /// The watched quantities begin with these, and end with the witnesses and then the log density or weight.
  std::vector<std::string> names;
  std::vector<std::string> witnesses;  // unknowns that are judged, though they are not monitored
  std::vector<Tunable> tunables;
  std::optional<Hmc> hmc;
  std::optional<Jumps> jumps;
  std::vector<Exchangeable> exchangeable;
  double cost = 0;           // roughly the arithmetic operations of one sweep
  double overstatement = 1;  // the factor by which a job has inflated that, to be given up on sooner
  double serial_share = 1;   // of the cost, which a team of threads could not divide
  bool has_teams = false;    // on a GPU

  kernels::Path path = kernels::Path::kNone;
  Rung rung;      // on a path
  int rungs = 1;  // in each chain
  /// The same job on a path, with one rung, if it has that path.
  std::function<std::optional<Job>(kernels::Path)> on_path;
  std::shared_ptr<const void> owned;  // what its tables and functions refer to, unless the caller keeps that

  Draws draws = Draws::kMarkov;
  double log_bound = 0;  // that rejection sampling has taken off the log weights
  std::optional<int> acceptance_tally;
  std::vector<RelationTallies> relations;
  std::function<std::vector<Limit>()> limits;
  /// The nodes whose truncated mass is near the least that has a density, given one chain's values.
  std::function<std::vector<std::string>(const std::vector<double>& rows)> far_truncations;
  /// Those under a flat prior whose formulas are about to overflow, likewise.
  std::function<std::vector<std::string>(const std::vector<double>& rows)> near_overflow;
  std::vector<bool> is_constant;  // by name, if any is known to be
  std::vector<Fault> faults;
  int must_vary = 0;      // how many of the first names it is a problem to find constant
  bool must_mix = true;   // false if the target is the chance of each way in which a chain can be trapped
  bool explores = true;   // whether warm-up may change the number of chains
  int fewest_chains = 0;  // that it ends with by default
  std::string advice;     // for a run that meets its cap

  /// All but HMC's moments, which come last and can be many.
  [[nodiscard]] int plain_tallies() const { return hmc ? hmc->first + kernels::HmcLayout::centre(0) : rows.tallies; }
  [[nodiscard]] int first_witness() const { return rows.watched - 1 - static_cast<int>(witnesses.size()); }
  /// Of a quantity that is judged: a monitor, a witness or the log density.
  [[nodiscard]] std::string name_of_judged(std::size_t i) const {
    if (i < names.size()) return names[i];
    return i - names.size() < witnesses.size() ? witnesses[i - names.size()] : "the log density";
  }
  [[nodiscard]] bool is_known_constant(std::size_t monitor) const {
    return monitor < is_constant.size() && is_constant[monitor];
  }
  [[nodiscard]] bool has_hmc_alone() const { return hmc && hmc->is_only_update; }
  [[nodiscard]] bool is_weighted() const { return draws == Draws::kImportance || draws == Draws::kRejection; }

  std::function<std::string(int label)> name_of;
  const detail::Entry* entry = nullptr;  // the program, if it was compiled with the user's code
  backend::Program program;              // or else this
  /// The value rows of that many dispersed starts.
  std::function<std::vector<std::vector<double>>(int count, std::uint64_t seed)> starts;
  /// Those of a chain that takes each unknown from either of two, unless that state is impossible. Jumps need it.
  std::function<std::optional<std::vector<double>>(std::span<const double>, std::span<const double>,
                                                   std::uint64_t seed)>
      cross;
};

}  // namespace manychain::run
