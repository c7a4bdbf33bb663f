#include "host/compiler/plan/indicators.hpp"

#include <algorithm>

namespace manychain::plan {
namespace {

using catalog::Linearity;
using graph::kNone;
using graph::Term;

constexpr Vertex kMixed = -2;

constexpr int kMostValuesOfIndicator = 8;

bool is_indicator(int choices) { return choices >= 2 && choices <= kMostValuesOfIndicator; }

/// The one vertex that both name, where kNone agrees with any.
Vertex agreed(Vertex a, Vertex b) { return a == kNone || a == b ? b : b == kNone ? a : kMixed; }

/// How a value depends on indicators.
struct Switching {
  Vertex indicator = kNone;  // the only one, or kMixed
  bool has_others = false;   // whether it depends on other unknowns too
  Vertex factor = kNone;     // an indicator, a function of which is one of its factors

  void join(const Switching& other) {
    indicator = agreed(indicator, other.indicator);
    has_others = has_others || other.has_others;
  }
  /// The indicator that alone decides it, or kNone.
  [[nodiscard]] Vertex decider() const { return has_others ? kNone : std::max(indicator, kNone); }
};

/// A forward pass finds the factors that are functions of an indicator, and a backward pass what they mask.
class MaskFinder {
 public:
  MaskFinder(const Graph& graph, const std::vector<Use>& uses, const std::vector<int>& choices)
      : graph_(graph), uses_(uses), choices_(choices), switching_(graph.size()), masks_(graph.size(), kNone) {}

  std::map<Vertex, std::vector<Coefficient>> find() {
    for (Vertex vertex = 0; vertex < graph_.size(); ++vertex) {
      if (uses_[vertex] == Use::kActive) switching_[vertex] = trace(vertex);
    }
    for (Vertex vertex = graph_.size() - 1; vertex >= 0; --vertex) {
      if (uses_[vertex] == Use::kActive) mask_parents(vertex);
    }
    std::map<Vertex, std::vector<Coefficient>> coefficients;
    for (Vertex node = 0; node < graph_.size(); ++node) {
      if (uses_[node] != Use::kActive || !graph_.is_unknown(node) || graph_.form(node).distribution->is_discrete())
        continue;
      const Vertex indicator = masks_[node] >= 0 ? masks_[node] : of_parents(node).indicator;
      if (indicator >= 0) coefficients[indicator].push_back({node, masks_[node] >= 0});
    }
    return coefficients;
  }

 private:
  [[nodiscard]] Switching of_operand(graph::Operand operand) const {
    return operand < 0 ? Switching{} : switching_[operand];
  }

  [[nodiscard]] Switching of_parents(Vertex vertex) const {
    Switching all;
    for (const graph::Operand parent : graph_.parents(vertex)) all.join(of_operand(parent));
    return all;
  }

  Switching trace(Vertex vertex) {
    if (graph_.is_stochastic(vertex))
      return is_indicator(choices_[vertex]) ? Switching{vertex, false, vertex} : Switching{kNone, true, kNone};
    if (graph_.is_list(vertex)) return of_parents(vertex);
    trace_terms(vertex);
    return terms_[graph_.form(vertex).roots[0]];
  }

  void trace_terms(Vertex node) {
    terms_.clear();
    for (const Term& term : graph_.form(node).terms) {
      Switching own;
      if (term.kind == Term::Kind::kOperand || term.kind == Term::Kind::kList)
        own = of_operand(graph_.parents(node)[term.column]);
      if (term.kind == Term::Kind::kCall) {
        for (std::size_t i = 0; i < term.function->parameters.size(); ++i) own.join(terms_[term.arguments[i]]);
        own.factor = term.function->linearity == Linearity::kProduct
                         ? std::max(terms_[term.arguments[0]].factor, terms_[term.arguments[1]].factor)
                         : own.decider();
      }
      terms_.push_back(own);
    }
  }

  void mask(graph::Operand operand, Vertex indicator) {
    if (operand >= 0) masks_[operand] = agreed(masks_[operand], indicator);
  }

  /// The indicator by which a call masks that argument, or kNone.
  [[nodiscard]] Vertex mask_of_argument(const Term& call, std::size_t i) const {
    switch (call.function->linearity) {
      case Linearity::kProduct:
        return terms_[call.arguments[1 - i]].factor;
      case Linearity::kChoice:
        return i > 0 ? terms_[call.arguments[0]].decider() : kNone;
      case Linearity::kSelection:
        return i == 0 ? terms_[call.arguments[1]].decider() : kNone;
      default:
        return kNone;
    }
  }

  /// Each element of an inner product is masked by the one that it meets.
  void mask_elements(Vertex list, Vertex other, Vertex outer) {
    if (switching_[list].indicator == kNone && !switching_[list].has_others) return;
    for (std::size_t i = 0; i < graph_.parents(list).size(); ++i) {
      const Vertex inner = of_operand(graph_.parents(other)[i]).factor;
      mask(graph_.parents(list)[i], inner != kNone ? inner : outer);
    }
  }

  void mask_parents(Vertex vertex) {
    const std::span<const graph::Operand> operands = graph_.parents(vertex);
    if (graph_.is_list(vertex)) {
      for (const graph::Operand element : operands) mask(element, masks_[vertex]);
      return;
    }
    trace_terms(vertex);
    const graph::Form& form = graph_.form(vertex);
    term_masks_.assign(form.terms.size(), kNone);
    for (const int root : form.roots) term_masks_[root] = graph_.is_stochastic(vertex) ? kMixed : masks_[vertex];
    for (const int position : {form.from, form.to, form.observed}) {
      if (position != kNone) term_masks_[position] = kMixed;
    }
    for (std::size_t position = form.terms.size(); position-- > 0;) {
      const Term& term = form.terms[position];
      const Vertex outer = term_masks_[position];
      if (term.kind == Term::Kind::kOperand || term.kind == Term::Kind::kList) mask(operands[term.column], outer);
      if (term.kind != Term::Kind::kCall) continue;
      const auto list = [&](std::size_t i) { return operands[form.terms[term.arguments[i]].column]; };
      for (std::size_t i = 0; i < term.function->parameters.size(); ++i) {
        if (term.function->name == "inprod") {
          mask_elements(list(i), list(1 - i), outer);
        } else {
          const Vertex inner = mask_of_argument(term, i);
          term_masks_[term.arguments[i]] = agreed(term_masks_[term.arguments[i]], inner != kNone ? inner : outer);
        }
      }
    }
  }

  const Graph& graph_;
  const std::vector<Use>& uses_;
  const std::vector<int>& choices_;
  std::vector<Switching> switching_;  // by vertex
  std::vector<Vertex> masks_;         // by vertex: the indicator that masks all its uses so far, or kMixed
  std::vector<Switching> terms_;      // of the node at hand
  std::vector<Vertex> term_masks_;
};

}  // namespace

std::map<Vertex, std::vector<Coefficient>> find_coefficients(const Graph& graph, const std::vector<Use>& uses,
                                                             const std::vector<int>& choices) {
  if (std::ranges::none_of(choices, is_indicator)) return {};
  return MaskFinder(graph, uses, choices).find();
}

}  // namespace manychain::plan
