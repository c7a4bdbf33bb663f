// Which variables of a routine need a register, and for how long.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "host/compiler/ir/listing.hpp"

namespace manychain::interpret {

/// A load of the row `table[entry] + shift`.
struct TableLoad {
  ir::VariableId table = 0;
  ir::VariableId entry = 0;
  int shift = 0;
};

class Liveness {
 public:
  using Variables = std::vector<ir::VariableId>;

  Liveness(const ir::Listing& listing, const ir::Routine& routine);

  /// Of a literal, or of an index that follows from literals and tables.
  [[nodiscard]] std::optional<double> constant(ir::VariableId id) const { return constants_[id]; }
  /// Whether it leaves no instruction: its result is a constant, stands for other variables, or is not used.
  [[nodiscard]] bool is_elided(const ir::Step& step) const;
  [[nodiscard]] std::optional<TableLoad> as_table_load(const ir::Step& step) const;
  /// What its instruction takes: for each view, the operands that it was made from.
  [[nodiscard]] Variables operands_of(const ir::Step& step) const;

  /// Those of its own block that no later step reads.
  [[nodiscard]] const Variables& dying_at(const ir::Step& step) const;
  /// Those from outside that its blocks read, apart from constants and the totals that they add to.
  [[nodiscard]] const Variables& captured_by(const ir::Step& step) const;

 private:
  void simplify(const ir::Step& step);
  void find_uses(const ir::Steps& steps);
  void define(const Variables& ids, const ir::Step* step);
  void use(ir::VariableId id, bool captures);
  void walk(const ir::Steps& steps);

  const ir::Listing& listing_;
  const ir::Routine& routine_;
  // These are by variable.
  std::vector<std::optional<double>> constants_;
  std::vector<const ir::Step*> definitions_;
  std::vector<Variables> stands_for_;
  std::vector<bool> is_used_;
  std::vector<std::size_t> depths_;
  std::vector<const ir::Step*> last_uses_;

  std::vector<const ir::Step*> path_;  // the step being walked, after those that hold it
  std::unordered_map<const ir::Step*, Variables> dying_;
  std::unordered_map<const ir::Step*, Variables> captured_;
  Variables none_;
};

}  // namespace manychain::interpret
