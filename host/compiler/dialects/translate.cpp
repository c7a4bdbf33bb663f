#include "host/compiler/dialects/translate.hpp"

#include <utility>

#include "host/compiler/bugs/parser.hpp"
#include "host/compiler/dialects/calls.hpp"
#include "host/compiler/dialects/censoring.hpp"
#include "host/compiler/dialects/functionals.hpp"

namespace manychain::dialects {
namespace {

using bugs::Expression;
using bugs::make_call;
using bugs::Relation;
using Block = std::vector<bugs::Statement>;

/// WinBUGS lets Poisson and binomial data be fractions. A count keeps the distribution that is conjugate.
void allow_fractions(Relation relation, Block& block) {
  const text::Span span = relation.span;
  const Expression is_fraction = make_call(span, "(is fraction)", make_call(span, "(datum)", relation.target));
  Relation fractional = relation;
  fractional.value.name = relation.value.name == "dpois" ? "d(fractional)pois" : "d(fractional)bin";
  bugs::add_choice(block, is_fraction, {{std::move(fractional), {}}}, {{std::move(relation), {}}});
}

class Translator {
 public:
  explicit Translator(bugs::Program& program) : program_(program), calls_(program) {}

  void translate() {
    for (auto& [name, definition] : *program_.definitions) {
      check_is_new(definition);
      for (bugs::Definition::Parameter& parameter : definition.parameters) calls_.translate(parameter.otherwise);
      if (std::optional<bugs::Definition::Support>& support = definition.support) {
        for (Expression* part : {&support->lower, &support->upper, &support->condition}) calls_.translate(*part);
      }
      translate_calls(definition.body);
    }
    for (Expression& declaration : program_.declarations) calls_.translate(declaration);
    translate_calls(program_.data_block);
    translate_calls(program_.model_block);
    settle_bounds(program_);
    if (program_.dialect == Dialect::kWinbugs) allow_all_fractions(program_.model_block);
  }

 private:
  void translate_calls(Block& block) {
    for (auto& [relation, loop] : block) {
      if (loop) {
        calls_.translate(loop->range);
        translate_calls(loop->body);
      }
      if (relation) translate_calls(*relation);
    }
  }

  void translate_calls(Relation& relation) {
    for (Expression* part : {&relation.target, &relation.lower, &relation.upper}) calls_.translate(*part);
    if (!relation.stochastic) return calls_.translate(relation.value);
    relation.is_constraint = relation.value.name == "dconstraint";
    calls_.translate_law(relation.value);
  }

  static void allow_all_fractions(Block& block) {
    for (bugs::Statement& statement : std::exchange(block, {})) {
      std::optional<Relation>& relation = statement.relation;
      if (statement.loop) allow_all_fractions(statement.loop->body);
      if (relation && relation->stochastic && !relation->has_bounds() &&
          (relation->value.name == "dpois" || relation->value.name == "dbin" || relation->value.name == "dbinom")) {
        allow_fractions(std::move(*relation), block);
      } else {
        block.push_back(std::move(statement));
      }
    }
  }

  bugs::Program& program_;
  CallTranslator calls_;
};

}  // namespace

bugs::Program read_model(text::SourcePtr source, Dialect dialect) {
  bugs::Program program = bugs::parse_model(std::move(source), dialect);
  define_functionals(program);
  Translator(program).translate();
  return program;
}

}  // namespace manychain::dialects
