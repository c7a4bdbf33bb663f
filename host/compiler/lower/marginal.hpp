// What summing hidden states out adds to HMC's procedures and to a sweep. Without any, it adds nothing.
#pragma once

#include "host/compiler/lower/circuit.hpp"
#include "host/compiler/lower/field.hpp"

namespace manychain::lower {

class MarginalCode {
 public:
  explicit MarginalCode(Context& context);

  /// Sets the coordinates of the preconditioned nodes.
  void enter(ir::Writer& writer) const;

  [[nodiscard]] const CircuitCode& circuit() const { return circuit_; }
  [[nodiscard]] const FieldCode& integral() const { return integral_; }
  [[nodiscard]] const FieldCode& preconditioner() const { return preconditioner_; }

  /// 1 while HMC integrates that field out, and 0 once warm-up has turned to moving its nodes.
  [[nodiscard]] Value integrates() const;

  /// Before anything overwrites the nodes that are integrated out.
  void save(ir::Writer& writer) const { integral_.run(writer, Primitive::save_field); }

  /// The exact draws of the discrete nodes and of the field. Each is made if its index is 1, the second only with the
  /// first.
  void draw(ir::Writer& writer, const Value& discrete, const Value& field) const;

  /// Likewise, with the random numbers of that turn in the sweep. Those of an earlier draw have since moved other
  /// nodes, so they would not be independent of them.
  void draw(ir::Writer& writer, const Value& discrete, const Value& field, const Value& turn) const;

  /// Adds what the sums and the integral add to the factors that are not replaced, and leaves all that those read.
  void add_log_density(ir::Writer& writer, const Value& total) const;

  /// For the monitors of that kind, in order.
  void store_components(ir::Writer& writer, const std::vector<Vertex>& first_factors) const;

 private:
  /// Defines a procedure that computes the stored nodes which the marginal has added for those vertices, and then more.
  template <class Write>
  int define_after_inputs(const std::string& name, std::span<const Vertex> inputs, const Write& write);
  void define_count_draws();

  Context& context_;
  const marginalise::Marginal& marginal_;
  CircuitCode circuit_;
  FieldCode integral_;
  FieldCode preconditioner_;
  // These are procedures.
  std::optional<int> refresh_;
  std::optional<int> sum_;
  std::optional<int> factorise_;
  std::optional<int> draw_counts_;
};

}  // namespace manychain::lower
