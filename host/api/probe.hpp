// State in, numbers out: what a model's samplers compute at a given state, for tests to compare with the truth.
// It speaks only of unknowns, values and log densities, so it stays as it is when the compiler changes.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "manychain/options.hpp"

namespace manychain::backend {
class Device;
}

namespace manychain::api {

struct Problem;

/// It runs the samplers' own expressions on a device, with the same terms dropped and the same maps to the real line.
class Probe {
 public:
  /// The logarithms tell where a value lies that has underflowed or rounded to 1. They are NaN if it has none.
  struct Value {
    double value = 0;
    double log = 0;
    double log1m = 0;  // log(1 - value)
  };

  /// Both have a value for each of `unknowns()`. Each update tries its own candidates, with the rest as in `state`.
  struct Question {
    std::vector<Value> state;
    std::vector<Value> candidates;
  };

  struct Update {
    std::string method;        // for messages
    std::vector<int> members;  // positions in `unknowns()`
  };

  /// An unknown's place on the real line. The map may depend on its ancestors.
  struct Position {
    double coordinate = 0;
    double log_jacobian = 0;  // log(d value / d coordinate), or 0 for a whole number
  };

  /// Up to a constant, which may depend on the unknowns that are no members. Zero density is -infinity or NaN.
  struct Density {
    double log_density = 0;
    /// By member, if it is the density of these coordinates. Otherwise it is that of the values.
    std::vector<Position> positions;
  };

  struct Conditional {
    Density current;
    Density candidate;
  };

  struct Answer {
    std::vector<Conditional> conditionals;  // for each of `updates()`
    Density hmc;                            // at the state
    std::vector<double> gradient;           // of that, in its coordinates
    std::vector<double> monitors;
  };

  /// Plans the model as a run with these options would, and compiles it. The options' method must be MCMC.
  Probe(const Problem& problem, const RunOptions& options, std::shared_ptr<backend::Device> device);
  ~Probe();

  /// The names of all that the data or the monitors depend on. A multivariate node's scalar parts have its elements'.
  [[nodiscard]] const std::vector<std::string>& unknowns() const { return unknowns_; }
  /// Those that form a density, which thinned and censored draws do not. One that has two ways to move is here twice.
  [[nodiscard]] const std::vector<Update>& updates() const { return updates_; }
  /// The unknowns that HMC moves, and those that its density is summed or integrated over.
  [[nodiscard]] const std::vector<int>& hmc_members() const { return hmc_members_; }
  [[nodiscard]] const std::vector<int>& hmc_summed() const { return hmc_summed_; }
  /// The names of the monitored nodes.
  [[nodiscard]] const std::vector<std::string>& monitors() const { return monitors_; }

  [[nodiscard]] std::vector<Answer> ask(std::span<const Question> questions) const;

 private:
  struct Program;

  std::vector<std::string> unknowns_;
  std::vector<Update> updates_;
  std::vector<int> hmc_members_;
  std::vector<int> hmc_summed_;
  std::vector<std::string> monitors_;
  std::unique_ptr<Program> program_;
};

}  // namespace manychain::api
