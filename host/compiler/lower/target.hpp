// One target of a group, as the code of its update sees it.
#pragma once

#include <string>
#include <vector>

#include "host/compiler/lower/factors.hpp"

namespace manychain::lower {

/// Candidates go straight to the members' rows, and only where a factor reads them there. The value that a sampler
/// settles on is written last, so a rejection needs no undoing.
class Target {
 public:
  /// Defines the procedure that refreshes the group's stored nodes.
  Target(Context& context_in, int id_in);

  /// Makes this the target at `position`, with the values that it has here.
  void begin(ir::Writer& writer, const Value& position);

  [[nodiscard]] bool has_steps() const { return !group.steps.entries.empty(); }
  /// The begin and end of its stored descendants among the group's steps.
  [[nodiscard]] std::vector<Value> steps() const;
  [[nodiscard]] Value row(int member = 0) const;
  [[nodiscard]] int logarithms(int member = 0) const { return members_[member].logarithms; }
  /// That member of every target of the group.
  [[nodiscard]] std::vector<Vertex> nodes(int member) const;
  /// For random numbers. It is the member's row, unless the group is extra.
  [[nodiscard]] Value site() const;
  [[nodiscard]] Value stream() const;
  /// One that is independent of all that a search draws from `stream`.
  [[nodiscard]] Value side_stream() const;
  [[nodiscard]] Value tuner() const;
  [[nodiscard]] Factor prior(int member = 0) const;

  void refresh(ir::Writer& writer) const;
  void write(ir::Writer& writer, const std::vector<Value>& values) const;
  /// The log conditional at `candidates`, which depend on the parameter `since` of the function being written.
  [[nodiscard]] Value log_conditional(ir::Writer& writer, const Value& since,
                                      const std::vector<Value>& candidates) const;

  Context& context;
  int id;  // of the group
  const plan::Group& group;
  std::string name;
  std::vector<Factors> classes;
  Viewpoint now;

 private:
  [[nodiscard]] Value tally() const;

  int first_tally_;
  int refresh_ = 0;  // the procedure
  Value step_begins_;
  Value step_ends_;
  std::vector<OperandColumn> members_;
};

/// A candidate that has rounded onto a pole of its density would always be accepted.
[[nodiscard]] inline Value without_poles(const Value& log_density) {
  return log_density + kernels::barrier<Value>(log_density < kernels::kInfinity);
}

}  // namespace manychain::lower
