#include "host/compiler/dialects/censoring.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/compiler/catalog/library.hpp"
#include "host/compiler/catalog/multivariates.hpp"
#include "host/compiler/dialects/dependence.hpp"

namespace manychain::dialects {
namespace {

using bugs::Expression;
using bugs::make_call;
using bugs::make_number;
using bugs::Relation;
using Bounds = Relation::Bounds;
using Block = std::vector<bugs::Statement>;

constexpr std::string_view kMark = " (censored)";

bool is_flat(const Relation& relation) { return relation.stochastic && relation.value.name == "dflat"; }

class BoundsSettler {
 public:
  explicit BoundsSettler(bugs::Program& program) : program_(program), dependence_(program.model_block) {
    bugs::for_each_relation(program.model_block, [&](const Relation& relation) {
      if (is_flat(relation) && !(is_fixed(relation.lower) && is_fixed(relation.upper)))
        bounded_flat_.insert(relation.target.name);
    });
  }

  void settle(Block& block) {
    for (bugs::Statement& statement : std::exchange(block, {})) {
      if (statement.loop) settle(statement.loop->body);
      if (statement.relation && is_censored(*statement.relation)) {
        add_censored(std::move(*statement.relation), block);
      } else {
        block.push_back(std::move(statement));
      }
    }
  }

 private:
  [[nodiscard]] bool is_fixed(const Expression& expression) const { return dependence_.is_fixed(expression); }

  /// Whether the divisor of truncation would be a constant.
  [[nodiscard]] bool has_fixed_mass(const Relation& relation) const {
    return is_fixed(relation.value) && is_fixed(relation.lower) && is_fixed(relation.upper);
  }

  bool is_censored(Relation& relation) {
    if (!relation.has_bounds()) return false;
    // OpenBUGS orders flat nodes by truncating each at its neighbours, which no divisor could go with.
    if (is_flat(relation) && (mentions(relation.lower, bounded_flat_) || mentions(relation.upper, bounded_flat_)))
      return true;
    if (relation.bounds != Bounds::kInterval || program_.dialect == Dialect::kWinbugs)
      return relation.bounds != Bounds::kTruncation;
    if (program_.dialect == Dialect::kNimble) relation.bounds = Bounds::kTruncation;
    if (!has_fixed_mass(relation)) {
      program_.evidence.differences.push_back({relation.span, bugs::kWinbugs,
                                               bugs::Evidence::Difference::Weight::kGrave,
                                               "`I(,)` is truncation in JAGS, and censoring in WinBUGS"});
    }
    return false;
  }

  static Expression is_missing(const Expression& node) {
    return make_call(node.span, "is.na", make_call(node.span, "(datum)", node));
  }

  void add_censored(Relation relation, Block& block) const {
    const bugs::Definition* defined = catalog::find_definition(program_.definitions.get(), relation.value.name);
    const bool is_scalar =
        defined != nullptr ? defined->is_scalar() : catalog::find_multivariate(relation.value.name) == nullptr;
    const Relation unbounded{relation.span, relation.target, relation.value, true};
    if (is_scalar && has_fixed_mass(relation)) {
      // As a truncated node it needs no other, and can be drawn forward.
      relation.bounds = Bounds::kCensoring;
      bugs::add_choice(block, is_missing(unbounded.target), {{std::move(relation), {}}}, {{unbounded, {}}});
      return;
    }
    block.push_back({unbounded, {}});
    const bool is_prior = is_fixed(relation.value);
    const catalog::Distribution* scalar = catalog::find_distribution(relation.value.name);
    const bool is_discrete = defined != nullptr ? defined->support && defined->support->is_discrete
                                                : scalar != nullptr && scalar->is_discrete();
    Expression lower = std::move(relation.lower);
    Expression upper = std::move(relation.upper);
    const text::Span span = relation.span;
    // A cut is not in the interval above it.
    if (is_discrete && !lower.is_empty())
      lower = make_call(span, "-", make_call(span, "(ceiling)", std::move(lower)), make_number(span, 1));
    block.push_back(is_scalar ? confine(relation.target, std::move(lower), std::move(upper), span, is_prior)
                              : confine_each(relation.target, std::move(lower), std::move(upper), span, is_prior));
  }

  [[nodiscard]] bugs::Statement confine(const Expression& node, Expression lower, Expression upper,
                                        const text::Span& span, bool is_prior) const {
    Expression witness = node;
    witness.name = program_.keep(fmt::format("{}{}", node.name, kMark));
    const Relation datum{span, witness, make_number(span, lower.is_empty() ? 0 : 1)};
    Expression cuts = lower.is_empty()   ? std::move(upper)
                      : upper.is_empty() ? std::move(lower)
                                         : make_call(span, "c", std::move(lower), std::move(upper));
    Relation interval{span, witness, make_call(span, "dinterval", node, std::move(cuts)), true};
    interval.is_constraint = is_prior;
    return {{}, bugs::Loop{"", is_missing(node), {{datum, {}}, {interval, {}}}}};
  }

  /// The bounds of a vector are vectors too, or hold for all its elements.
  [[nodiscard]] bugs::Statement confine_each(const Expression& node, Expression lower, Expression upper,
                                             const text::Span& span, bool is_prior) const {
    const auto is_range = [](const Expression& index) { return index.is_empty() || index.calls(":"); };
    Expression element = node;
    if (element.arguments.empty()) element.arguments.emplace_back();
    if (std::ranges::count_if(element.arguments, is_range) != 1)
      text::fail(node.span, "only a scalar or a vector can be censored", {.help = "give the vector as `x[i, 1:K]`"});
    Expression& index = *std::ranges::find_if(element.arguments, is_range);
    const Expression one = make_number(span, 1);
    const Expression range = index.is_empty() ? make_call(span, ":", one, make_call(span, "length", node)) : index;
    index = bugs::make_node(Expression::Kind::kVariable, span, "(element)");
    const Expression position = make_call(span, "+", make_call(span, "-", index, range.arguments[0]), one);
    for (Expression* bound : {&lower, &upper}) {
      if (!bound->is_empty()) *bound = make_call(span, "(element or scalar)", *bound, position);
    }
    return {{}, bugs::Loop{index.name, range, {confine(element, std::move(lower), std::move(upper), span, is_prior)}}};
  }

  bugs::Program& program_;
  Dependence dependence_;
  Names bounded_flat_;  // the variables with a flat prior between unknown bounds
};

void mark_as_prior(Block& block, const Names& parameters) {
  for (auto& [relation, loop] : block) {
    if (loop) mark_as_prior(loop->body, parameters);
    if (relation && relation->stochastic && relation->target.name.ends_with(kMark))
      relation->is_constraint = relation->is_constraint || parameters.contains(relation->value.arguments[0].name);
  }
}

}  // namespace

void mark_censored_parameters(bugs::Program& program, const data::Arrays& data) {
  const Dependence dependence(program.model_block);
  Names observed;
  for (const std::string_view name : dependence.drawn()) {
    if (name.ends_with(kMark)) {
      observed.insert(name.substr(0, name.size() - kMark.size()));
    } else if (data.contains(name) || dependence.computed().contains(name)) {
      observed.insert(name);
    }
  }
  bugs::for_each_relation(program.data_block, [&](const Relation& relation) { observed.insert(relation.target.name); });
  mark_as_prior(program.model_block, dependence.ancestors(observed));
}

void settle_bounds(bugs::Program& program) { BoundsSettler(program).settle(program.model_block); }

}  // namespace manychain::dialects
