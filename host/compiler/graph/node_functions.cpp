#include "host/compiler/graph/node_functions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/compiler/graph/named_law.hpp"
#include "host/text/lexer.hpp"

namespace manychain::graph {
namespace {

/// Censoring is no part of a node's distribution, even where it has been made a truncation.
bugs::Relation uncensored(bugs::Relation relation) {
  if (relation.bounds == bugs::Relation::Bounds::kCensoring) relation.lower = relation.upper = {};
  return relation;
}

/// The model as it would be if each `~` node that is read were drawn anew, given the present values of its parents.
class Redrawn final : public Scope {
 public:
  explicit Redrawn(Evaluator& caller) : caller_(caller), model_(caller.scope()) {}

  [[nodiscard]] const bugs::Definitions* definitions() const override { return model_.definitions(); }
  [[nodiscard]] bool has(std::string_view name) const override { return model_.has(name); }
  int find(const Expression& variable) override { return model_.find(variable); }
  const data::Extents& extents(int variable) override { return model_.extents(variable); }
  text::Advice advice_on_missing(int variable) override { return model_.advice_on_missing(variable); }

  std::optional<Scalar> element(int variable, std::size_t offset) override {
    const std::optional<Scalar> present = model_.element(variable, offset);
    const std::optional<Owner> owner = model_.owner(variable, offset);
    if (!present || present->is_known() || !owner) return present;
    if (!values_.contains({variable, offset})) {
      const bugs::Relation& relation = *owner->relation;
      Workspace& work = caller_.workspace();
      if (work.depth > 2 * text::kMaxNesting)
        text::fail(relation.span, "this lies too far above a node to be replicated");
      Evaluator own(work, relation.stochastic ? model_ : *this, owner->counters, caller_.origin());
      const data::Extents all = extents(variable);
      const Shaped value = relation.stochastic ? draw_anew(own, relation, own.subset_extents(relation.target, all))
                                               : own.evaluate(relation.value);
      const std::vector<std::size_t> offsets = own.offsets(relation.target, all);
      for (std::size_t i = 0; i < offsets.size(); ++i)
        values_[{variable, offsets[i]}] = work.forms.store(value.elements[i], caller_.origin());
    }
    return values_[{variable, offset}];
  }

 private:
  Evaluator& caller_;
  Scope& model_;
  std::map<std::pair<int, std::size_t>, Scalar> values_;
};

/// The relation of which the first argument is the whole left side.
Owner owner_of_argument(Evaluator& evaluator, const Expression& call) {
  const Expression& node = call.arguments[0];
  Scope& scope = evaluator.scope();
  if (node.kind == Expression::Kind::kVariable && !evaluator.counters().find(node.name)) {
    const int id = scope.find(node);
    const data::Extents extents = scope.extents(id);
    const std::vector<std::size_t> offsets = evaluator.offsets(node, extents);
    const std::optional<Owner> owner = offsets.empty() ? std::nullopt : scope.owner(id, offsets[0]);
    if (owner && owner->relation->stochastic &&
        Evaluator(evaluator.workspace(), scope, owner->counters, evaluator.origin())
                .offsets(owner->relation->target, extents) == offsets)
      return *owner;
  }
  evaluator.fail(node, fmt::format("`{}` takes a `~` node, which `{}` is not", call.name, node.span.text()));
}

Shaped replicate(Evaluator& evaluator, const Expression& call) {
  evaluator.expect_arguments(call, 1);
  const Owner owner = owner_of_argument(evaluator, call);
  const Shaped present = evaluator.evaluate(call.arguments[0]);
  Redrawn redrawn(evaluator);
  const bool from_prior = call.name.find("prior") != std::string_view::npos;
  Evaluator own(evaluator.workspace(), from_prior ? redrawn : evaluator.scope(), owner.counters, evaluator.origin());
  Shaped result = draw_anew(own, uncensored(*owner.relation), present.extents);
  if (call.name.starts_with("replicate")) return result;
  Arithmetic math(evaluator.workspace().forms, evaluator.origin());
  for (std::size_t i = 0; i < result.elements.size(); ++i)
    result.elements[i] = math.call("<", {result.elements[i], present.elements[i]});
  return result;
}

}  // namespace

std::optional<Shaped> call_on_node(Evaluator& evaluator, const Expression& call) {
  if (std::ranges::count(kReplicatingFunctions, call.name) > 0) return replicate(evaluator, call);
  if (std::ranges::count(kFunctionsOfLaws, call.name) == 0) return std::nullopt;
  evaluator.expect_arguments(call, 2);
  const Owner owner = owner_of_argument(evaluator, call);
  Evaluator own(evaluator.workspace(), evaluator.scope(), owner.counters, evaluator.origin());
  const bugs::Relation relation = uncensored(*owner.relation);
  NamedLaw law(own, relation);
  Arithmetic math(evaluator.workspace().forms, evaluator.origin());
  if (call.name == "density" || call.name == "deviance") {
    const Shaped x = evaluator.evaluate(call.arguments[1]);
    const Expression& node = call.arguments[0];
    if (dropped(x.extents) !=
        dropped(evaluator.subset_extents(node, evaluator.scope().extents(evaluator.scope().find(node)))))
      evaluator.fail(call, fmt::format("the arguments of `{}` must have one shape", call.name));
    const Scalar log_density = law.log_density(x);
    return as_array(call.name == "density" ? math.call("exp", {log_density})
                                           : math.multiply(Scalar::literal(-2), log_density));
  }
  const Scalar x = evaluator.scalar(call.arguments[1], "this argument");
  const Scalar tail = law.log_tail(x, call.name != "cumulative");
  return as_array(math.call("exp", {call.name == "hrf" ? math.subtract(law.log_density(as_array(x)), tail) : tail}));
}

}  // namespace manychain::graph
