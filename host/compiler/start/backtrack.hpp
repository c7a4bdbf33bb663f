// Changes that take several unknowns at once, as a row of latent states does: a backtracking search that mends one
// violated factor, then those that this broke, and takes back what leads nowhere.
#pragma once

#include "host/compiler/start/state.hpp"

namespace manychain::start {

class Backtracker {
 public:
  explicit Backtracker(Search& search) : search_(search), is_held_(search.graph.size()) {}

  /// These two violate no factor that held before. They leave the state as it was if they find no way.
  bool mend(State& state, Vertex factor);
  bool force(State& state, Vertex node, double value);

  /// No later search changes this node.
  void hold(Vertex node) { is_held_[node] = true; }
  /// In evaluations of nodes, so far.
  [[nodiscard]] std::int64_t effort() const { return effort_; }

 private:
  using Change = std::vector<std::pair<Vertex, double>>;

  /// What a factor is computed from.
  struct Inputs {
    std::vector<Vertex> stored;    // ascending
    std::vector<Vertex> unknowns;  // that are not held
  };

  bool finish(bool succeeded);
  bool solve(std::vector<Vertex> open, int depth);
  bool apply_and_solve(const Change& change, std::vector<Vertex> open, int depth);
  [[nodiscard]] Inputs inputs_of(Vertex factor);
  [[nodiscard]] std::vector<Change> changes_that_mend(Vertex factor);
  [[nodiscard]] std::vector<double> candidates(Vertex node, Vertex factor);
  [[nodiscard]] bool is_violated(Vertex factor);

  Search& search_;
  State* state_ = nullptr;
  std::vector<bool> is_held_;
  std::vector<Vertex> changed_;  // by this search, and held until it ends
  std::int64_t effort_ = 0;
  std::int64_t limit_ = 0;
};

}  // namespace manychain::start
