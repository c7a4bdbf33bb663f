// The updates of a sweep. A target is what one update changes: a node, or the members of a block.
#pragma once

#include <span>
#include <vector>

#include "host/compiler/marginalise/marginal.hpp"
#include "host/compiler/plan/crowds.hpp"
#include "host/compiler/plan/hmc.hpp"
#include "host/compiler/plan/jumps.hpp"
#include "kernels/samplers/rung_layout.hpp"
#include "manychain/options.hpp"

namespace manychain::plan {

enum class Method {
  kConjugate,
  kBoundedConjugate,  // a slice update stands in where the draw falls outside the bounds
  kThinned,           // a count whose one child is binomial with that size
  kCensored,          // its one child is a dinterval
  kEnumerate,
  kSlice,
  kMetropolis,
  kBlock,
  kExchange,   // two terms of a balance or a sum move in opposite directions. Each has its own update too
  kShift,      // the total of a balance and one of its terms move together; likewise
  kTied,       // discrete nodes are enumerated together, and the gates that they decide follow; likewise
  kTiedSlice,  // a node has a slice update in which its gates follow; likewise
  kFlip,       // indicators change, and their coefficients are drawn afresh; likewise
  kRidge,      // hidden counts and their rates are scaled together; likewise
};

/// Why a group has its method.
enum class Reason {
  kConjugate,
  kOneChild,
  kFiniteSupport,
  kForced,
  kNoFamily,
  kObstacle,
  kSameChildren,
  kBalance,
  kTie,
  kVagueSlab,
  kLargeCount,
  kSummands
};

/// How a member moves along a ridge.
struct Stride {
  enum Coordinate : char { kLogOfCount, kLog, kLogOfComplement, kOwnValue, kLogOfIlogit };

  Coordinate coordinate = kLog;
  int power = 0;  // the change of that coordinate per unit of distance
};

/// A list for each target, as ranges of one table. An empty one is [0, 0).
struct Ranges {
  std::vector<int> entries;
  std::vector<int> begins;
  std::vector<int> ends;

  /// Sets the list of a target after the last one so far. A list that ends the table already is not added again,
  /// which keeps the descendants along a recursion linear in size.
  void set(int target, std::span<const int> list);
  /// Gives a target after the last one so far the list of an earlier one.
  void repeat(int target, int earlier);
  [[nodiscard]] std::span<const int> of(int target) const {
    return std::span(entries).subspan(begins[target], ends[target] - begins[target]);
  }
};

/// What an operand is to a target: from 0 up one of its members, or one of these.
using Role = int;
constexpr Role kUnchanged = -1;
constexpr Role kChanged = -2;  // a stored node or a list that depends on a member

/// Factors of the conditionals that share their code.
struct FactorClass {
  int form = 0;
  Role own = kUnchanged;    // a member if these are its priors, and kChanged if they are gates
  std::vector<Role> roles;  // by operand column
  Ranges instances;
};

/// Targets that share their code.
struct Group {
  Method method = Method::kSlice;
  Reason reason = Reason::kNoFamily;
  Vertex obstacle = graph::kNone;                   // for Reason::kObstacle, a child that is not conjugate
  catalog::Family family = catalog::Family::kNone;  // of a conjugate update
  int size = 1;                                     // members per target
  std::vector<Vertex> members;                      // [target][member]
  std::vector<FactorClass> factors;
  Ranges steps;                      // the stored nodes and gates to refresh, in order
  bool is_independent = true;        // whether its targets have no factor or stored node in common
  int turns = 1;                     // the sweeps over which its targets are spread
  std::vector<int> switches = {};    // of a flip, by member: the member that is its indicator, or kNone
  std::vector<Stride> strides = {};  // of a ridge, like the members
  double cost = 0;                   // its share of the plan's

  /// Whether its members have updates of their own too.
  [[nodiscard]] bool is_extra() const { return method >= Method::kExchange; }

  [[nodiscard]] int targets() const { return static_cast<int>(members.size()) / size; }
  [[nodiscard]] std::span<const Vertex> members_of(int target) const {
    return std::span(members).subspan(static_cast<std::size_t>(target) * size, size);
  }
  /// Whether some factor reads a member through memory, so that a candidate must be written there.
  [[nodiscard]] bool is_indirect() const;
};

struct Plan {
  std::vector<Use> uses;
  std::vector<Group> groups;
  std::vector<Vertex> derived;  // in order
  Scan scan = Scan::kFixed;
  /// Unless it is MCMC, all unknowns are derived and the observed nodes weigh each draw.
  manychain::Method method = manychain::Method::kMcmc;
  double cost = 0;  // roughly the arithmetic operations of one sweep
  std::optional<Hmc> hmc = {};
  std::vector<Crowd> crowds = {};
  std::optional<Jumps> jumps = {};
  std::shared_ptr<const marginalise::Marginal> marginal = std::make_shared<marginalise::Marginal>();
  bool always_draws = false;                  // from the circuit, also in the sweeps without a trajectory
  kernels::Path path = kernels::Path::kNone;  // it changes no update's choice, so chains can go from one to another
  /// On the path from the prior: those that hot rungs move, if they keep the other unknowns summed out.
  std::vector<Vertex> unsummed = {};
  /// On a fitted path: exchangeable unknowns, of whose orders the ascending one stands for all.
  std::vector<std::vector<Vertex>> ordered = {};

  /// Whether the updates take the likelihood to a power.
  [[nodiscard]] bool tempers_updates() const { return path == kernels::Path::kFromPrior && unsummed.empty(); }

  /// The model's graph with all that the marginal has added, whose vertices `uses` and HMC number.
  [[nodiscard]] const Graph& extended(const Graph& graph) const {
    return marginal->is_empty() ? graph : marginal->graph;
  }
};

/// Chooses an update for every active unknown: a draw given its only child, then enumeration, then conjugate, then a
/// block, then slice. Each lands in exactly one target, apart from extra ones, and equal inputs give equal plans.
/// Throws InputError if the options' method does not suit the model.
[[nodiscard]] Plan plan_sweep(const Graph& graph, const std::vector<graph::Monitor>& monitors,
                              const RunOptions& options);

}  // namespace manychain::plan
