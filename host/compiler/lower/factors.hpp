// A class of factors as symbolic values, for one target.
#pragma once

#include <optional>
#include <vector>

#include "host/compiler/ir/passes.hpp"
#include "host/compiler/lower/tape.hpp"

namespace manychain::lower {

/// The state at which factors are evaluated.
struct Viewpoint {
  Value target;
  std::vector<Value> members;  // their values
  Value memory;                // before the update
  Value changed_memory;        // once the members and their stored descendants are written
  Tape* tape = nullptr;        // which then makes all reads, in place of those two
};

struct Factor {
  catalog::Law<catalog::Symbolic> law;
  Value x;
  std::optional<ir::Range> range;  // of the target's instances; none if every target has exactly one
  ir::ValueMap slopes;             // of the leaves, with respect to the first member
  double huge_total = 0;           // of its form's counts
  std::optional<Value> power;      // on the path from the prior, if it is part of the likelihood

  /// Of one instance, with all its constants.
  [[nodiscard]] Value whole_log_density() const;
  /// The same for an update, which can bear more round-off and must be quick.
  [[nodiscard]] Value working_log_density() const;
  /// The sum of a value over the instances.
  [[nodiscard]] Value sum(const Value& value) const;
  [[nodiscard]] Value tempered(const Value& value) const { return power ? *power * value : value; }
  /// The terms of the tempered log density that `depends` accepts, summed over the instances.
  [[nodiscard]] Value log_density(const ir::Depends& depends) const;
  /// Those that depend on `binder` or a later one, apart from the range's own counter.
  [[nodiscard]] Value log_density_since(const Value& binder) const;
};

/// The tables of a class, which every evaluation shares.
class Factors {
 public:
  Factors(Context& context, const plan::FactorClass& factors);

  [[nodiscard]] plan::Role own() const { return class_.own; }
  /// Whether every instance takes the same steps, and whether every target has one.
  [[nodiscard]] bool is_even() const { return columns_.has_even_lists(); }
  [[nodiscard]] bool has_one_each() const { return one_each_; }
  [[nodiscard]] Factor at(const Viewpoint& viewpoint) const;

 private:
  Context& context_;
  const plan::FactorClass& class_;
  Columns& columns_;
  bool can_be_empty_;
  bool one_each_;
  double huge_total_;
  Value begins_;
  Value ends_;
  std::vector<bool> shared_;  // by operand column: whether all instances of a target have the same operand
};

/// Those instances of a form, as the factors of one target that changes nothing.
[[nodiscard]] plan::FactorClass whole_class(const Graph& graph, int form, const std::vector<int>& instances);

}  // namespace manychain::lower
