// The code around kernels/marginal/field.hpp: its table, and the stand-ins of children that are not normal.
#pragma once

#include "host/compiler/lower/context.hpp"

namespace manychain::lower {

class FieldCode {
 public:
  /// `first_member` is the place of its coordinates among HMC's, or kNone if it is integrated out. For an empty field
  /// nothing is written.
  FieldCode(Context& context, const marginalise::Field& field, int first_row, int first_member);

  /// Any primitive of kernels/marginal/field.hpp.
  void run(ir::Writer& writer, Primitive primitive) const;
  void place(ir::Writer& writer) const {
    run(writer, Primitive::factorise_field);
    run(writer, Primitive::place_field);
  }

  void add_log_jacobian(ir::Writer& writer, const Value& total) const;

  /// From the settings to the rows that the precision is computed from.
  void load_stand_ins(ir::Writer& writer) const;

  /// Tallies the moments of each predictor and of its child's slope in it. The predictors must have been computed.
  void survey_children(ir::Writer& writer) const;

 private:
  [[nodiscard]] int tally_of(std::size_t stand_in) const;

  Context& context_;
  const marginalise::Field& field_;
  int first_row_;
  Value table_;
  Value constants_;
};

}  // namespace manychain::lower
