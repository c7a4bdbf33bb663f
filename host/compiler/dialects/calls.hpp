#pragma once

#include "host/compiler/dialects/rules.hpp"

namespace manychain::dialects {

/// Rewrites calls by the rules, and notes in the program what they show of its dialect. Names that nothing knows are
/// left for the graph to refuse.
class CallTranslator {
 public:
  explicit CallTranslator(bugs::Program& program) : program_(program) {}

  void translate(bugs::Expression& expression);
  /// The call on the right of `~`.
  void translate_law(bugs::Expression& call);

 private:
  void translate_call(bugs::Expression& call, Role role);
  bool translate_property(bugs::Expression& call);
  void translate_defined(bugs::Expression& call, const bugs::Definition& definition, Role role);
  /// Whether one applied.
  bool apply_rules(bugs::Expression& call, Role role);
  bugs::Expression substitute(const bugs::Expression& meaning, const Rule& rule,
                              const std::vector<bugs::Expression>& arguments, const text::Span& span);
  bugs::Expression copy(const bugs::Expression& expression);

  bugs::Program& program_;
  std::size_t copied_ = 0;
};

/// Throws InputError if the catalog has the name.
void check_is_new(const bugs::Definition& definition);

}  // namespace manychain::dialects
