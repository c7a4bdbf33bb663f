// Reads of HMC's nodes for reverse-mode differentiation. Each row that moves has another for its adjoint.
#pragma once

#include <map>

#include "host/compiler/ir/gradient.hpp"
#include "host/compiler/ir/passes.hpp"
#include "host/compiler/lower/context.hpp"

namespace manychain::lower {

class Tape {
 public:
  /// What moves is read in a later state of memory than what does not.
  Tape(Context& context, ir::Writer& writer);

  [[nodiscard]] Value read(const OperandColumn& column, const Value& entry);
  [[nodiscard]] Value read(Columns& columns, const graph::Term& term, const Value& entry);
  /// A read of one row, whose adjoint is added to another.
  [[nodiscard]] Value read_row(const Value& row, const Value& adjoint_row);

  [[nodiscard]] bool varies(const Value& value) const { return value.uses(moved_); }

  [[nodiscard]] Value adjoints() const { return ir::call(Primitive::adjoints_of, {context_.adjoint_offset}); }

  /// Adds the seeds' derivatives to the adjoints of what was read.
  void propagate(ir::Writer& writer, const std::vector<ir::Adjoint>& seeds) const;
  /// The same for each instance of a range. The adjoints of what they share are summed first. It is `even` if
  /// all take the same steps.
  void propagate(ir::Writer& writer, const ir::Adjoint& seed, const ir::Range& range, bool even) const;

 private:
  /// The arguments with which a primitive adds to a leaf's adjoint.
  struct AdjointRow {
    Primitive add = Primitive::add_to_row;
    Value row;
  };

  [[nodiscard]] ir::Reversal reverse(const std::vector<ir::Adjoint>& seeds, const ir::Depends& stops_at) const;
  void add(ir::Writer& writer, const ir::Adjoint& leaf) const;

  Context& context_;
  Value still_;
  Value moved_;
  std::map<const ir::Node*, ir::ValueMap> reads_;         // by table, and then by entry
  std::map<Value, AdjointRow, ir::ByNode> adjoint_rows_;  // by leaf
};

}  // namespace manychain::lower
