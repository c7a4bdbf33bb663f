#include "host/api/categories/uses.hpp"

#include <algorithm>

#include "host/compiler/catalog/functions.hpp"
#include "host/compiler/dialects/dependence.hpp"

namespace manychain::categories {
namespace {

using bugs::Expression;
using Kind = Expression::Kind;

bool calls_any(const Expression& expression, std::initializer_list<std::string_view> functions) {
  return expression.kind == Kind::kCall && std::ranges::count(functions, expression.name) > 0;
}

bool is_elementwise(const Expression& expression) {
  const catalog::Function* function =
      expression.kind == Kind::kCall ? catalog::find_function(expression.name) : nullptr;
  return function != nullptr && function->usage == catalog::Usage::kElementwise;
}

bool is_slice(const Expression& index) { return index.is_empty() || index.calls(":"); }

/// As `[]` and `[1:K]` do, which keep each element at its position.
bool slices_from_one(const Expression& index) {
  return index.is_empty() ||
         (index.calls(":") && index.arguments[0].kind == Kind::kNumber && index.arguments[0].number == 1);
}

/// The dimension along which a variable is taken as a vector from its first element on, if it is.
std::optional<std::size_t> vector_dimension(const Expression& variable) {
  const std::vector<Expression>& indices = variable.arguments;
  if (variable.kind != Kind::kVariable) return std::nullopt;
  if (indices.empty()) return 0;
  const auto slice = std::ranges::find_if(indices, is_slice);
  if (std::ranges::count_if(indices, is_slice) != 1 || !slices_from_one(*slice)) return std::nullopt;
  return static_cast<std::size_t>(slice - indices.begin());
}

/// As scores such as `c(1, 2, 4)` do.
bool lists_different_numbers(const Expression& x) {
  const auto is_number = [](const Expression& element) {
    return (element.calls(Expression::kNegate) ? element.arguments[0] : element).kind == Kind::kNumber;
  };
  const auto differ = [](const Expression& a, const Expression& b) {
    return a.kind != Kind::kNumber || b.kind != Kind::kNumber || a.number != b.number;
  };
  return x.calls("c") && std::ranges::all_of(x.arguments, is_number) &&
         std::ranges::adjacent_find(x.arguments, differ) != x.arguments.end();
}

/// Whether its elements depend on where they stand.
bool goes_by_position(const Expression& x) {
  if (calls_any(x, {":", "seq", "sort", "cumsum"}) || lists_different_numbers(x)) return true;
  return (x.calls("c") || is_elementwise(x)) && std::ranges::any_of(x.arguments, goes_by_position);
}

class UseFinder {
 public:
  UseFinder(const bugs::Program& program, const data::Arrays& data, const data::Names& factors)
      : factors_(factors), dependence_(program.model_block) {
    for (const Expression& declaration : program.declarations) {
      for (const Expression& size : declaration.arguments) visit(size, false);
    }
    visit(program.data_block);
    visit(program.model_block);
    for (const auto& [operand, inner] : bare_left_operands_) {
      const auto given = data.find(operand->name);
      const bool is_vector = given != data.end() ? given->second.extents.size() < 2 : vectors_.contains(operand->name);
      link(*operand, is_vector ? 0 : 1, inner, nullptr);
    }
  }

  Uses take() && {
    for (const auto& use : uses_.axes) indexed_.insert(use.second);
    // Constants, such as a prior's zeros, may serve arrays that have nothing else in common.
    for (const auto& [from, link] : from_constants_) {
      if (indexed_.contains(from)) uses_.links.emplace(from, link);
    }
    for (const std::string& factor : factors_) {
      for (const Axis& axis : uses_.reached_by(factor)) {
        if (ordered_.contains(axis)) uses_.as_ordered.emplace(factor, ordered_.at(axis));
      }
    }
    std::erase_if(uses_.links, [&](const auto& link) { return is_pieced_together(link.second.to); });
    // The largest code alone is no use as a category.
    for (const auto& [factor, span] : maxima_) {
      if (!uses_.axes.contains(factor) && !tested_.contains(factor)) uses_.as_numbers.emplace(factor, span);
    }
    return std::move(uses_);
  }

 private:
  /// The relations that define an axis, but for those that go on from its own other elements.
  struct Pieces {
    int count = 0;
    bool has_fixed_row = false;
  };

  /// As with `T[1, j] <- alpha[j]` and `T[2, j] <- beta[j]`, where `j` may mean something else in each row.
  [[nodiscard]] bool is_pieced_together(const Axis& axis) const {
    const auto found = pieces_.find(axis);
    return found != pieces_.end() && found->second.count > 1 && found->second.has_fixed_row;
  }

  [[nodiscard]] bool is_counter(const Expression& x) const {
    return x.kind == Kind::kVariable && x.arguments.empty() && ranges_.contains(x.name);
  }
  [[nodiscard]] bool is_factor(const Expression& x) const {
    return x.kind == Kind::kVariable && factors_.contains(x.name) && !is_counter(x);
  }

  [[nodiscard]] Axis unnamed_axis() { return {"", unnamed_axes_++}; }

  /// Links a fresh axis to the vectors that the expression combines.
  Axis axis_of(const Expression& vector) {
    const Axis axis = unnamed_axis();
    link_by_element(vector, axis);
    return axis;
  }

  void visit(const std::vector<bugs::Statement>& block) {
    for (const auto& [relation, loop] : block) {
      if (relation) visit(*relation);
      if (!loop) continue;
      visit(loop->range, false);
      const bool is_new = !loop->is_conditional() && ranges_.emplace(loop->counter, &loop->range).second;
      visit(loop->body);
      if (is_new) ranges_.erase(loop->counter);
    }
  }

  void visit(const bugs::Relation& relation) {
    const Expression& target = relation.target;
    const bool is_categorical = relation.stochastic && relation.value.name == "dcat";
    counter_tests_.clear();
    if (target.arguments.size() == 1) vectors_.insert(target.name);
    visit(target, is_categorical);
    for (const Expression* part : {&relation.value, &relation.lower, &relation.upper}) visit(*part, false);
    if (is_categorical && is_factor(target)) note_response(relation);
    if (relation.stochastic || !dependence_.is_fixed(relation.value)) uses_.random.insert(target.name);

    for (std::size_t i = 0; i < target.arguments.size(); ++i) {
      const Axis axis{target.name, i};
      if (is_counter(target.arguments[i])) {
        link_by_tests(axis, target.arguments[i].name);
        for (const Expression* bound : {&relation.lower, &relation.upper})
          link_by_counter(*bound, axis, target.arguments[i].name);
        if (link_by_counter(relation.value, axis, target.arguments[i].name)) continue;
      }
      Pieces& pieces = pieces_[axis];
      ++pieces.count;
      for (std::size_t other = 0; other < target.arguments.size(); ++other)
        pieces.has_fixed_row = pieces.has_fixed_row || (other != i && target.arguments[other].kind == Kind::kNumber);
    }
    for (const Expression* part : {&relation.value, &relation.lower, &relation.upper}) note_positions(*part, target);
    note_whole_axes(relation);
  }

  /// Those that one relation defines at once.
  void note_whole_axes(const bugs::Relation& relation) {
    const Expression& target = relation.target;
    const Expression& value = relation.value;
    const bool is_by_element = !relation.stochastic || calls_any(value, {"ddirch", "dmulti", "dsample"});
    if (const std::optional<std::size_t> dimension = vector_dimension(target); dimension && is_by_element)
      link_by_element(relation.stochastic && !value.arguments.empty() ? value.arguments[0] : value,
                      {target.name, *dimension});
    if (is_by_element && !calls_any(value, {"sort", "cumsum"})) return;
    // A covariance matrix and a map go by position.
    if (target.arguments.empty()) ordered_.emplace(Axis{target.name, 0}, relation.span);
    for (std::size_t i = 0; i < target.arguments.size(); ++i) {
      if (is_slice(target.arguments[i])) ordered_.emplace(Axis{target.name, i}, relation.span);
    }
  }

  [[nodiscard]] bool computes_with_counter(const Expression& x) const {
    return x.kind == Kind::kCall && std::ranges::any_of(x.arguments, [&](const Expression& argument) {
             return is_counter(argument) || computes_with_counter(argument);
           });
  }

  /// Finds the axes on which a position counts as a number, as in `a[j - 1]`, `a[j + 1] <- a[j]` and `a[j] <- b * j`.
  void note_positions(const Expression& expression, const Expression& target) {
    const bool is_variable = expression.kind == Kind::kVariable;
    for (std::size_t i = 0; i < expression.arguments.size(); ++i) {
      const Expression& argument = expression.arguments[i];
      const bool is_from_neighbour =
          expression.name == target.name && i < target.arguments.size() && computes_with_counter(target.arguments[i]);
      if (is_variable && (computes_with_counter(argument) || is_from_neighbour)) {
        ordered_.emplace(Axis{expression.name, i}, expression.span);
      } else if (!is_counter(argument)) {
        note_positions(argument, target);
      } else if (!is_variable && !calls_any(expression, {"==", "!=", "equals", Expression::kSubset})) {
        for (std::size_t k = 0; k < target.arguments.size(); ++k) {
          if (target.arguments[k].name == argument.name || computes_with_counter(target.arguments[k]))
            ordered_.emplace(Axis{target.name, k}, expression.span);
        }
      }
    }
  }

  void note_response(const bugs::Relation& relation) {
    const std::string_view factor = relation.target.name;
    tested_.insert(factor);
    // `dordered.logit` and `dordered.probit` have become a `dcat` of such steps.
    if (relation.has_bounds() || bugs::find_call(relation.value, "(steps)") != nullptr)
      uses_.as_ordered.emplace(factor, relation.span);
    for (const Expression& weights : relation.value.arguments) {
      const std::optional<std::size_t> dimension = vector_dimension(weights);
      uses_.axes.emplace(factor, dimension ? Axis{weights.name, *dimension} : axis_of(weights));
    }
  }

  void visit(const Expression& expression, bool may_be_factor) {
    if (is_factor(expression) && !may_be_factor) uses_.as_numbers.emplace(expression.name, expression.span);
    const std::vector<Expression>& arguments = expression.arguments;
    const bool is_variable = expression.kind == Kind::kVariable;
    const bool is_test = calls_any(expression, {"==", "!=", "equals"}) && arguments.size() == 2;
    const bool is_maximum =
        expression.calls("max") && std::ranges::all_of(arguments, [&](const Expression& x) { return is_factor(x); });
    const bool reads_no_code = calls_any(expression, {"length", "dim", "nlevels", "is.na", "(datum)"});
    if (expression.kind == Kind::kCall && !is_elementwise(expression)) link_operands(expression);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Expression& argument = arguments[i];
      visit(argument,
            is_variable || is_test || is_maximum || reads_no_code || (expression.calls(Expression::kSubset) && i > 0));
      if (!is_factor(argument)) continue;
      if (is_variable) uses_.axes.emplace(argument.name, Axis{expression.name, i});
      if (expression.calls(Expression::kSubset) && arguments.size() == 2 && i == 1)
        uses_.axes.emplace(argument.name, axis_of(arguments[0]));
      if (is_maximum) maxima_.emplace(argument.name, argument.span);
      if (is_maximum && !std::ranges::all_of(argument.arguments, is_slice))
        uses_.as_ordered.emplace(argument.name, expression.span);
      if (is_test) note_test(argument.name, arguments[1 - i], expression.span);
    }
  }

  void note_test(std::string_view factor, const Expression& other, const text::Span& span) {
    tested_.insert(factor);
    if (is_factor(other)) {
      uses_.compared.emplace_back(factor, other.name);
    } else if (is_counter(other)) {
      counter_tests_.emplace(other.name, factor);
    } else if (dependence_.is_fixed(other)) {
      uses_.as_ordered.emplace(factor, span);
    }
  }

  void link(const Expression& parent, std::size_t dimension, const Axis& target, const Expression* positions) {
    const Axis axis{parent.name, dimension};
    const bool is_fixed = dependence_.is_fixed(bugs::make_node(Kind::kVariable, parent.span, parent.name));
    // An unknown under a bare name may be a scalar that other arrays share.
    if (is_fixed || !parent.arguments.empty()) uses_.links.emplace(target, Link{axis, positions});
    (is_fixed ? from_constants_ : uses_.links).emplace(axis, Link{target, positions});
  }

  /// In `X[i, k] <- equals(home[i], k) - equals(away[i], k)`, each `k` is a code of both factors.
  void link_by_tests(const Axis& target, std::string_view counter) {
    if (!counter_tests_.contains(counter)) return;
    const Axis codes = unnamed_axis();
    for (auto [test, end] = counter_tests_.equal_range(counter); test != end; ++test)
      uses_.axes.emplace(test->second, codes);
    uses_.links.emplace(codes, Link{target, ranges_.at(counter)});
    indexed_.insert(target);
  }

  /// The vectors that a call pairs off, as `inprod(h[], a[])`, `sum(h * a)` and `H %*% a` do.
  void link_operands(const Expression& call) {
    const Axis inner = unnamed_axis();
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      const Expression& operand = call.arguments[i];
      const bool is_in_product = call.calls("%*%") && operand.kind == Kind::kVariable;
      if (is_in_product && i == 0 && operand.arguments.empty()) {
        bare_left_operands_.emplace_back(&operand, inner);
      } else if (is_in_product && (operand.arguments.empty() || operand.arguments.size() == 2) &&
                 std::ranges::all_of(operand.arguments, slices_from_one)) {
        link(operand, i == 0 ? 1 : 0, inner, nullptr);
      } else if (is_in_product || call.calls("inprod")) {
        link_by_element(operand, inner);
      } else if (is_elementwise(operand)) {
        link_by_element(operand, unnamed_axis());
      }
    }
  }

  /// Returns whether the target's own axis is among those that the counter indexes.
  bool link_by_counter(const Expression& expression, const Axis& target, std::string_view counter) {
    bool reads_itself = false;
    for (std::size_t i = 0; i < expression.arguments.size(); ++i) {
      const Expression& argument = expression.arguments[i];
      if (expression.kind == Kind::kVariable && is_counter(argument) && argument.name == counter) {
        link(expression, i, target, ranges_.at(counter));
        reads_itself = reads_itself || Axis{expression.name, i} == target;
      }
      reads_itself = link_by_counter(argument, target, counter) || reads_itself;
    }
    return reads_itself;
  }

  void link_by_element(const Expression& expression, const Axis& target) {
    if (is_elementwise(expression)) {
      for (const Expression& argument : expression.arguments) link_by_element(argument, target);
    } else if (goes_by_position(expression)) {
      ordered_.emplace(target, expression.span);
    } else if (expression.calls("%*%")) {
      const Expression& rows = expression.arguments[0];
      if (rows.kind == Kind::kVariable && (rows.arguments.empty() || slices_from_one(rows.arguments[0])) &&
          dependence_.is_fixed(rows))
        link(rows, 0, target, nullptr);
    } else if (const std::optional<std::size_t> dimension = vector_dimension(expression);
               dimension && !is_counter(expression)) {
      const bool has_range = !expression.arguments.empty() && !expression.arguments[*dimension].is_empty();
      link(expression, *dimension, target, has_range ? &expression.arguments[*dimension] : nullptr);
    }
  }

  const data::Names& factors_;
  dialects::Dependence dependence_;
  std::map<std::string_view, const Expression*> ranges_;             // of the loops around, by counter
  std::multimap<std::string_view, std::string_view> counter_tests_;  // the factors of this relation, by counter
  std::size_t unnamed_axes_ = 0;
  std::set<Axis> indexed_;  // by the codes of a factor
  std::multimap<Axis, Link> from_constants_;
  std::map<Axis, Pieces> pieces_;
  std::set<std::string_view> vectors_;                                  // that a relation defines with one index
  std::vector<std::pair<const Expression*, Axis>> bare_left_operands_;  // of `%*%`, whose rank is known only at the end
  std::map<Axis, text::Span> ordered_;  // where a position means more than which level it stands for
  std::map<std::string_view, text::Span> maxima_;
  std::set<std::string_view> tested_;  // the factors that are compared, or are responses
  Uses uses_;
};

}  // namespace

std::set<Axis> Uses::reached_by(std::string_view factor) const {
  std::vector<Axis> open;
  for (auto [use, end] = axes.equal_range(factor); use != end; ++use) open.push_back(use->second);
  std::set<Axis> reached;
  while (!open.empty()) {
    const Axis axis = open.back();
    open.pop_back();
    if (!reached.insert(axis).second) continue;
    for (auto [link, end] = links.equal_range(axis); link != end; ++link) open.push_back(link->second.to);
  }
  return reached;
}

Uses find_uses(const bugs::Program& program, const data::Arrays& data, const data::Names& factors) {
  return UseFinder(program, data, factors).take();
}

}  // namespace manychain::categories
