// A chain's unknowns in the model's own names, which mean the same to every program.
#pragma once

#include <span>
#include <vector>

#include "host/api/compiled.hpp"
#include "host/io/checkpoint/header.hpp"

namespace manychain::api {

/// It refers to its arguments.
class States {
 public:
  States(const graph::Graph& graph, const Compiled& compiled);

  /// The elements that the data depend on.
  [[nodiscard]] const std::vector<checkpoint::Unknowns>& unknowns() const { return unknowns_; }
  /// Their values in that order, given a chain's value rows.
  [[nodiscard]] std::vector<double> elements(std::span<const double> rows) const;
  /// The value rows of a chain that takes this state. What it leaves out stays as in `rows`, if there are any. Throws
  /// InputError if it does not fit the model, or is impossible.
  [[nodiscard]] std::vector<double> rows_for(const Arrays& state, std::span<const double> rows) const;
  /// Those of a chain that takes each unknown from either of two at random, unless that state is impossible.
  [[nodiscard]] std::optional<std::vector<double>> cross(std::span<const double> one, std::span<const double> other,
                                                         std::uint64_t seed) const;

 private:
  const graph::Graph& graph_;
  const Compiled& compiled_;
  std::vector<checkpoint::Unknowns> unknowns_;
  std::vector<graph::Operand> operands_;  // of their elements
  std::vector<graph::Vertex> sources_;    // all that the elements of multivariate nodes are computed from, in order
};

/// With NaN for the elements that are not among the unknowns.
[[nodiscard]] Arrays to_arrays(const std::vector<checkpoint::Unknowns>& unknowns, std::span<const double> elements);

}  // namespace manychain::api
