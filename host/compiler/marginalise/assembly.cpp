#include "host/compiler/marginalise/assembly.hpp"

#include <utility>

namespace manychain::marginalise {
namespace {

using Kind = Expressions::Kind;

class Assembler {
 public:
  Assembler(const Graph& graph, Expressions& expressions, Extension& extension)
      : graph_(graph), x_(expressions), extension_(extension) {}

  void add(const Component& component, const Draft& draft, Assembly& assembly) {
    const int first = static_cast<int>(assembly.nodes.size());
    std::vector<bool> is_shifted(component.hidden.size());
    for (const auto& [variable, shift] : draft.shifts) is_shifted[variable] = true;
    for (int i = 0; i < std::ssize(component.hidden); ++i) {
      if (!is_shifted[i] && tree_of(graph_, component.hidden[i]) == nullptr)
        assembly.nodes.push_back({component.hidden[i], first + i});
    }
    for (const Areas& areas : draft.areas) areas.add_to(assembly.nodes, assembly.constraints, first);
    for (const auto& [variable, shift] : draft.shifts)
      assembly.nodes.push_back({component.hidden[variable], first + variable, slopes_of(shift, first)});
    for (const auto& [residual, precision, is_datum] : draft.normals) {
      assembly.residuals.push_back(
          {scaled(precision), scaled(x_.call("-", {x_.literal(0), residual.offset})), slopes_of(residual, first)});
    }
    for (const auto& [form, predictor, law] : draft.others) {
      Field::StandIn own;
      // A node of its own even if the predictor is one, so that the child reads it for nothing else.
      own.predictor = extension_.store(x_.call("+", {revealed(predictor), x_.literal(0)}));
      own.child = extension_.store(revealed(law, predictor, x_.operand(own.predictor)));
      own.precision = extension_.add_placeholder();
      own.centre = extension_.add_placeholder();
      assembly.stand_ins.push_back(own);
      assembly.residuals.push_back(
          {{1, own.precision}, scaled(x_.call("-", {x_.operand(own.centre), form.offset})), slopes_of(form, first)});
    }
    assembly.factors.insert(assembly.factors.end(), component.factors.begin(), component.factors.end());
    for (const auto* vertices : {&component.factors, &component.stored}) {
      for (const Vertex vertex : *vertices)
        assembly.plain_cost += static_cast<double>(4 + graph_.parents(vertex).size());
    }
  }

 private:
  /// With the hidden nodes as the vertices that they are, and `part` as `stand_in`.
  Expression revealed(Expression x, Expression part = kNone, Expression stand_in = kNone) {
    if (x == part) return stand_in;
    if (!x_.has_hidden(x)) return x;
    if (x_.kind(x) == Kind::kHidden) return x_.operand(x_.id(x));
    Words arguments = x_.arguments(x);
    for (Expression& argument : arguments) argument = revealed(argument, part, stand_in);
    if (x_.kind(x) == Kind::kList && x_.kind(arguments[0]) == Kind::kVertex &&
        extension_.graph().is_list(x_.id(arguments[0])))
      return arguments[0];
    return x_.remake(x, arguments);
  }

  /// Taking constants out lets products that differ only in those be one.
  Scaled scaled(Expression x, int depth = 4) {
    if (x_.is_number(x)) return {x_.value(x)};
    const Words parts = x_.arguments(x);
    if (x_.kind(x) == Kind::kKept && depth > 0) return scaled(parts[0], depth - 1);
    for (int known = 0; known < 2 && x_.kind(x) == Kind::kCall && parts.size() == 2 && depth > 0; ++known) {
      if (!x_.is_number(parts[known]) || !std::isfinite(x_.value(parts[known]))) continue;
      const bool negates = known == 0 && x_.calls(x, "-") && x_.value(parts[0]) == 0;
      if (!negates && !x_.calls(x, "*")) continue;
      const Scaled rest = scaled(parts[1 - known], depth - 1);
      return {rest.constant * (negates ? -1 : x_.value(parts[known])), rest.vertex};
    }
    return {1, extension_.store(x)};
  }

  std::vector<std::pair<int, Scaled>> slopes_of(const Affine& form, int first) {
    std::vector<std::pair<int, Scaled>> slopes;
    slopes.reserve(form.slopes.size());
    for (const auto& [variable, slope] : form.slopes) slopes.emplace_back(first + variable, scaled(slope));
    return slopes;
  }

  const Graph& graph_;
  Expressions& x_;
  Extension& extension_;
};

}  // namespace

void assemble(const Graph& graph, const Component& component, const Draft& draft, Expressions& expressions,
              Extension& extension, Assembly& assembly) {
  Assembler(graph, expressions, extension).add(component, draft, assembly);
}

}  // namespace manychain::marginalise
