// A program that evaluates the samplers' own expressions at a given state, and draws nothing.
#pragma once

#include <string>
#include <vector>

#include "host/compiler/ir/program.hpp"
#include "host/compiler/plan/layout.hpp"

namespace manychain::lower {

/// One sweep of it reads the unknowns and their candidates, and fills the other rows that are named here. All rows but
/// those of the input must start as 0.
struct ProbeProgram {
  struct Unknown {
    graph::Vertex node = 0;
    int row = 0;
    int candidate_row = 0;
    int logarithms = 0;  // that follow each of the two
  };

  /// An unknown's place on the real line.
  struct Position {
    int coordinate_row = 0;
    int log_jacobian_row = 0;
  };

  /// A target's conditional at one point.
  struct Point {
    int log_density_row = 0;
    std::vector<Position> positions;  // by member, if the density is that of the coordinates
  };

  struct Conditional {
    std::string method;
    std::vector<graph::Vertex> members;
    Point current;
    Point candidate;
  };

  ir::Program program;
  int rows = 0;  // of values, which the layout's are the first of
  std::vector<Unknown> unknowns;
  std::vector<Conditional> conditionals;
  Point hmc;                       // by member of HMC, if the plan has one
  std::vector<int> gradient_rows;  // likewise
  std::vector<int> monitor_rows;
};

/// `monitored` are nodes that the plan uses. Thinned and censored draws have no conditional here, since they never
/// form a density.
[[nodiscard]] ProbeProgram lower_probe(const graph::Graph& graph, const plan::Plan& plan, const plan::Layout& layout,
                                       const std::vector<graph::Vertex>& monitored);

}  // namespace manychain::lower
