// Where a plan's values and tallies lie among a chain's rows.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "host/compiler/graph/values.hpp"
#include "host/compiler/plan/plan.hpp"
#include "kernels/chain/launch.hpp"
#include "kernels/marginal/tables.hpp"
#include "kernels/samplers/hmc_layout.hpp"
#include "kernels/samplers/jump_layout.hpp"

namespace manychain::plan {

/// What is counted for each form of unknowns, from its first tally.
enum Mishap { kInvalidProposals, kFailedDraws, kMishaps };

constexpr int kRowsOfOrigin = 4;  // a coordinate, and a value with its logarithms

/// The settings, and as many tallies, of one target.
[[nodiscard]] int tallies_per_target(const Group& group);

[[nodiscard]] kernels::HmcLayout layout_of(const Hmc& hmc);
[[nodiscard]] kernels::JumpLayout layout_of(const Jumps& jumps);

struct Layout {
  kernels::Rows rows;               // the monitors are watched in order, and then the log density
  std::vector<int> row_of;          // by vertex, or kNone. A sampled node's row is also its site for random numbers
  std::vector<int> first_tallies;   // by group
  std::vector<int> first_sites;     // by group: of its targets' random numbers, if it is extra
  std::vector<int> origin_rows;     // by group: the first in which a ridge keeps where its members started
  std::vector<int> logarithms;      // by form: how many follow each value
  std::vector<int> mishap_tallies;  // by form, or kNone. Those of its relations follow each other
  int unknown_rows = 0;             // the sampled unknowns have the first rows
  int sampled_rows = 0;             // and with the stored nodes so many
  int deviance_row = 0;
  int log_density_row = 0;
  /// From a value's row to that of its slope, if a conjugate update needs slopes in memory. They are 0 between updates.
  int slope_offset = 0;
  int hmc_row = 0;  // the first of its vectors
  int hmc_tally = 0;
  int circuit_row = 0;  // these three are the first of their tables in kernels/marginal
  int integral_row = 0;
  int preconditioner_row = 0;
  int marginal_density_row = 0;
  int component_row = 0;  // the first, of the monitors of that kind
  int circuit_site = 0;
  int field_site = 0;
  int jump_row = 0;    // the first of kernels::JumpRows
  int jump_tally = 0;  // the mixture's settings begin at `rows.tallies`
  int first_forward_site = 0;
  int rung_row = 0;  // on a path, these two are the first of kernels::RungLayout
  int rung_tally = 0;
  int unsummed_tally = 0;  // the first of their slices' widths

  [[nodiscard]] int circuit_node_row(int node) const {
    return circuit_row + 1 + kernels::CircuitTable::kRowsOfNode * node;
  }

  /// It does not depend on the monitors, as the node's row does.
  [[nodiscard]] int forward_site(Vertex node) const { return first_forward_site + node; }

  [[nodiscard]] int mishap_tally_of(const Graph& graph, Vertex node) const {
    return mishap_tallies[graph.nodes[node].form] +
           (graph.form(node).is_shared() ? kMishaps * graph.nodes[node].instance : 0);
  }
  [[nodiscard]] int logarithms_of(const Graph& graph, Vertex node) const { return logarithms[graph.nodes[node].form]; }
};

[[nodiscard]] Layout lay_out(const Graph& model, const Plan& plan, const std::vector<graph::Monitor>& monitors);

/// The active vertices at the state that one chain's rows hold.
[[nodiscard]] graph::Values values_at(const Graph& graph, const Plan& plan, const Layout& layout,
                                      std::span<const double> rows);

}  // namespace manychain::plan
