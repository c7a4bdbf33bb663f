#include "host/compiler/dialects/censoring.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "host/compiler/catalog/library.hpp"
#include "host/compiler/catalog/multivariates.hpp"

namespace manychain::dialects {
namespace {

using bugs::Expression;
using bugs::make_call;
using bugs::make_number;
using bugs::Relation;
using Bounds = Relation::Bounds;
using Block = std::vector<bugs::Statement>;
using Names = std::unordered_set<std::string_view>;
using Edges = std::unordered_multimap<std::string_view, std::string_view>;

void add_reachable(Names& names, const Edges& edges) {
  std::vector<std::string_view> open(names.begin(), names.end());
  while (!open.empty()) {
    const auto [first, last] = edges.equal_range(open.back());
    open.pop_back();
    for (auto edge = first; edge != last; ++edge) {
      if (names.insert(edge->second).second) open.push_back(edge->second);
    }
  }
}

bool mentions(const Expression& expression, const Names& names) {
  bool result = false;
  bugs::for_each_name(expression, [&](std::string_view name) { result = result || names.contains(name); });
  return result;
}

bool is_flat(const Relation& relation) { return relation.stochastic && relation.value.name == "dflat"; }

class BoundsSettler {
 public:
  explicit BoundsSettler(bugs::Program& program) : program_(program) {
    Edges children;
    Edges parents;
    bugs::for_each_relation(program.model_block, [&](const Relation& relation) {
      if (relation.stochastic) random_.insert(relation.target.name);
      bugs::for_each_name(relation.value, [&](std::string_view name) {
        if (relation.stochastic && name != relation.target.name) parameters_.insert(name);
        children.emplace(name, relation.target.name);
        parents.emplace(relation.target.name, name);
      });
    });
    add_reachable(random_, children);
    add_reachable(parameters_, parents);
    bugs::for_each_relation(program.model_block, [&](const Relation& relation) {
      if (is_flat(relation) && !(is_fixed(relation.lower) && is_fixed(relation.upper)))
        bounded_flat_.insert(relation.target.name);
    });
  }

  void settle(Block& block) {
    for (bugs::Statement& statement : std::exchange(block, {})) {
      if (statement.loop) settle(statement.loop->body);
      std::optional<bugs::Statement> more = statement.relation ? settle(*statement.relation) : std::nullopt;
      block.push_back(std::move(statement));
      if (more) block.push_back(std::move(*more));
    }
  }

 private:
  [[nodiscard]] bool is_fixed(const Expression& expression) const { return !mentions(expression, random_); }

  std::optional<bugs::Statement> settle(Relation& relation) {
    if (!relation.has_bounds()) return std::nullopt;
    // OpenBUGS orders flat nodes by truncating each at its neighbours, which no divisor could go with.
    if (is_flat(relation) && (mentions(relation.lower, bounded_flat_) || mentions(relation.upper, bounded_flat_)))
      relation.bounds = Bounds::kCensoring;
    if (relation.bounds == Bounds::kTruncation) return std::nullopt;
    const bugs::Definition* defined = catalog::find_definition(program_.definitions.get(), relation.value.name);
    const bool is_scalar =
        defined != nullptr ? defined->is_scalar() : catalog::find_multivariate(relation.value.name) == nullptr;
    // The divisor of truncation is then a constant.
    const bool is_alike = is_fixed(relation.value) && is_fixed(relation.lower) && is_fixed(relation.upper);
    if (relation.bounds == Bounds::kInterval && program_.dialect != Dialect::kWinbugs) {
      if (program_.dialect == Dialect::kNimble) relation.bounds = Bounds::kTruncation;
      if (!is_alike) {
        program_.evidence.differences.push_back({relation.span, bugs::kWinbugs,
                                                 bugs::Evidence::Difference::Weight::kGrave,
                                                 "`I(,)` is truncation in JAGS, and censoring in WinBUGS"});
      }
      return std::nullopt;
    }
    const bool is_prior = is_fixed(relation.value) || parameters_.contains(relation.target.name);
    relation.bounds = Bounds::kTruncation;
    if (is_alike && is_scalar) return std::nullopt;

    const catalog::Distribution* scalar = catalog::find_distribution(relation.value.name);
    const bool is_discrete = defined != nullptr ? defined->support && defined->support->is_discrete
                                                : scalar != nullptr && scalar->is_discrete();
    Expression lower = std::exchange(relation.lower, {});
    Expression upper = std::exchange(relation.upper, {});
    const text::Span span = relation.span;
    // A cut is not in the interval above it.
    if (is_discrete && !lower.is_empty())
      lower = make_call(span, "-", make_call(span, "(ceiling)", std::move(lower)), make_number(span, 1));
    if (is_scalar) return confine(relation.target, std::move(lower), std::move(upper), span, is_prior);
    return confine_each(relation.target, std::move(lower), std::move(upper), span, is_prior);
  }

  [[nodiscard]] bugs::Statement confine(const Expression& node, Expression lower, Expression upper,
                                        const text::Span& span, bool is_prior) const {
    Expression witness = node;
    witness.name = program_.keep(fmt::format("{} (censored)", node.name));
    const Relation datum{span, witness, make_number(span, lower.is_empty() ? 0 : 1)};
    Expression cuts = lower.is_empty()   ? std::move(upper)
                      : upper.is_empty() ? std::move(lower)
                                         : make_call(span, "c", std::move(lower), std::move(upper));
    Relation interval{span, witness, make_call(span, "dinterval", node, std::move(cuts)), true};
    interval.is_constraint = is_prior;
    return {{},
            bugs::Loop{"", make_call(span, "is.na", make_call(span, "(datum)", node)), {{datum, {}}, {interval, {}}}}};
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
  Names random_;        // the variables that are drawn, or computed from such
  Names bounded_flat_;  // those with a flat prior between unknown bounds
  Names parameters_;    // those that the distribution of another depends on
};

}  // namespace

void settle_bounds(bugs::Program& program) { BoundsSettler(program).settle(program.model_block); }

}  // namespace manychain::dialects
