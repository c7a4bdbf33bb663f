// One call of a function or distribution that is written in the model language. Its statements run in order.
#pragma once

#include "host/compiler/graph/evaluator.hpp"

namespace manychain::graph {

/// What a call is given. An argument that was left out has no extents.
using Arguments = std::vector<Shaped>;

[[nodiscard]] inline Shaped as_array(Scalar value) { return {{1}, {value}}; }
[[nodiscard]] Arguments evaluate_arguments(Evaluator& evaluator, std::span<const Expression> written);

/// The local variables of a call, which are all that it sees.
class Frame final : public Scope {
 public:
  Frame(const Evaluator& caller, const bugs::Definitions* definitions);
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  void set(std::string_view name, Shaped value);
  /// Sets the last parameters, as many as there are arguments, and those that were left out to their defaults.
  void pass(const bugs::Definition& definition, Arguments arguments, const text::Span& call);
  [[nodiscard]] Shaped get(std::string_view name);
  /// Only with `may_draw` can a statement have a `~`.
  [[nodiscard]] Shaped run(const bugs::Definition& definition, bool may_draw);
  [[nodiscard]] Evaluator evaluator() { return {work_, *this, {}, origin_}; }

  [[nodiscard]] const bugs::Definitions* definitions() const override { return definitions_; }
  [[nodiscard]] bool has(std::string_view name) const override;
  [[nodiscard]] bool may_draw() const override { return may_draw_; }
  int find(const Expression& variable) override;
  const data::Extents& extents(int variable) override { return locals_[variable].extents; }
  std::optional<Scalar> element(int variable, std::size_t offset) override {
    return locals_[variable].elements[offset];
  }
  text::Advice advice_on_missing(int variable) override;

 private:
  struct Local {  // NOLINT(bugprone-exception-escape): moving a small_vector never allocates
    std::string_view name;
    data::Extents extents = {0};
    boost::container::small_vector<std::optional<Scalar>, 1> elements = {};
  };

  using Grid = std::vector<std::vector<int>>;  // the indices in each dimension

  Local& local(std::string_view name);
  Scalar settled(Scalar value);
  std::optional<Shaped> run(const std::vector<bugs::Statement>& block);
  std::optional<Shaped> run(const bugs::Loop& loop);
  void assign(const bugs::Relation& relation);
  Grid grid_of(const Local& array, const Expression& target);
  void widen(Local& array, const Expression& target, const Grid& grid);
  void spend(const text::Span& span, std::size_t steps);

  Workspace& work_;
  Origin origin_;
  const bugs::Definitions* definitions_;
  boost::container::small_vector<Local, 8> locals_;
  int loops_ = 0;  // that are open
  bool may_draw_ = false;
};

/// Calls `body(frame)` with a frame for the definition. A fault inside also names the call.
void in_frame(Evaluator& caller, const bugs::Definition& definition, const text::Span& call,
              const std::function<void(Frame&)>& body);

/// Runs the body of a definition.
[[nodiscard]] Shaped run_definition(Evaluator& caller, const bugs::Definition& definition, const text::Span& call,
                                    Arguments arguments, bool may_draw = false);

/// Calls any function, by name, on values that are already there.
[[nodiscard]] Shaped call_with(Evaluator& caller, std::string_view function, const text::Span& call,
                               Arguments arguments);

}  // namespace manychain::graph
