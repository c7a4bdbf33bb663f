// The model's part in kernels/samplers/jumps.hpp: the table of its members, its density and its stored nodes.
#pragma once

#include "host/compiler/lower/context.hpp"

namespace manychain::lower {

/// The jump and the slide that are due, if `may_move` is 1, and then the survey.
class JumpCode {
 public:
  /// The procedure `log_density` must store in that row every term that depends on a member.
  JumpCode(Context& context, const plan::Jumps& jumps, int log_density, int row);

  /// 1 if any move is due, and otherwise 0.
  [[nodiscard]] Value are_due(const Value& may_move) const;
  void move(ir::Writer& writer, const Value& may_move) const;
  void survey(ir::Writer& writer) const { writer.run(ir::call(Primitive::survey_if_due, {table_})); }

 private:
  [[nodiscard]] std::pair<Value, Value> stages(const Value& may_move) const;

  Value table_;
  std::optional<int> refresh_;
  int log_density_;
  int row_;
};

}  // namespace manychain::lower
