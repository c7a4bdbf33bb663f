// The code around kernels/marginal/circuit.hpp: its table, and the terms that it reads.
#pragma once

#include "host/compiler/lower/context.hpp"

namespace manychain::lower {

class CircuitCode {
 public:
  /// Defines the procedure that `sum` runs. The plan's circuit may be empty, and then nothing is written.
  explicit CircuitCode(Context& context);

  /// From the stored nodes that the terms read. The others need it to have run.
  void sum(ir::Writer& writer) const;
  void add_log_density(ir::Writer& writer, const Value& total) const;
  void differentiate(ir::Writer& writer) const;
  void draw(ir::Writer& writer) const;
  void store_components(ir::Writer& writer, const std::vector<Vertex>& first_factors) const;

 private:
  Context& context_;
  std::vector<std::pair<int, std::vector<int>>> terms_;  // the instances of each form
  Value table_;
  int sum_ = 0;
};

}  // namespace manychain::lower
