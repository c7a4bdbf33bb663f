#include "host/compiler/plan/logarithms.hpp"

#include <algorithm>

namespace manychain::plan {
namespace {

using graph::Term;

/// What a reader needs of a value, as bits.
using Needs = unsigned;
constexpr Needs kSize = 1;  // as a divisor does
constexpr Needs kLog = 2;
constexpr Needs kLog1m = 4;

/// How much more a value's making may tell than the value.
enum class Offer : char { kNothing, kFormula, kClampedInput };

bool calls(const Term& term, std::initializer_list<std::string_view> names) {
  return term.kind == Term::Kind::kCall && std::ranges::find(names, term.function->name) != names.end();
}

/// Whether the logarithms of its result follow from those of that argument.
bool passes_on(const Term& term, std::size_t argument) {
  if (calls(term, {"ifelse"})) return argument > 0;
  if (calls(term, {"pow", catalog::kSelectElement})) return argument == 0;
  return calls(term, {"*", "/", "+", "-", "(remainder)", "sqrt", "sum", "mean"});
}

int of_support(const graph::Form& form) {
  if (form.distribution == nullptr || form.observed != graph::kNone) return 0;
  if (form.distribution->support == catalog::Support::kUnit) return 2;
  return form.distribution->support == catalog::Support::kPositive ? 1 : 0;
}

/// By operand column, given what is needed of a stored node's own value.
std::vector<Needs> needs_of_operands(const graph::Form& form, Needs own) {
  std::vector<Needs> of_terms(form.terms.size());
  std::vector<Needs> of_columns(form.operand_columns);
  if (form.distribution == nullptr) of_terms[form.roots[0]] = own;
  // Its probability and its size tend to their limits together.
  if (form.distribution != nullptr && form.distribution->name == "dnegbin") {
    of_terms[form.roots[0]] = kLog | kLog1m;
    of_terms[form.roots[1]] = kLog;
  }
  if (form.distribution != nullptr && (form.distribution->name == "dbern" || form.distribution->name == "dbin"))
    of_terms[form.roots[0]] = kLog | kLog1m;
  for (std::size_t i = form.terms.size(); i-- > 0;) {
    const Term& term = form.terms[i];
    if (term.kind == Term::Kind::kOperand || term.kind == Term::Kind::kList) of_columns[term.column] = of_terms[i];
    if (term.kind != Term::Kind::kCall) continue;
    const auto need = [&](std::size_t argument) -> Needs& { return of_terms[term.arguments.at(argument)]; };
    for (std::size_t argument = 0; argument < term.function->parameters.size(); ++argument) {
      if (passes_on(term, argument)) need(argument) |= of_terms[i];
    }
    if (calls(term, {"-"}) && of_terms[i] >= kLog) need(1) |= kLog | kLog1m;
    if (calls(term, {"/"})) need(1) |= kSize;
    if (calls(term, {"pow"})) need(0) |= kSize;
    if (calls(term, {"log", "log2", "log10", "gammap"})) need(0) |= kLog;
    if (calls(term, {"pgamma", "pbeta", "pgen.gamma", "pinvgamma"})) {
      need(1) |= kLog;
      need(2) |= kLog;
    }
    if (calls(term, {"logit", "probit", "cloglog", "logdensity.negbin", "dnegbin", "pnegbin"})) {
      for (std::size_t argument = 0; argument < term.function->parameters.size(); ++argument)
        need(argument) |= kLog | kLog1m;
    }
  }
  return of_columns;
}

class Carriers {
 public:
  explicit Carriers(const Graph& graph)
      : graph_(graph), offers_(graph.size()), needs_(graph.forms.size()), list_needs_(graph.size()) {
    for (Vertex vertex = 0; vertex < graph.size(); ++vertex) offers_[vertex] = offer_of(vertex);
  }

  std::vector<int> find() {
    for (int form = 0; form < std::ssize(graph_.forms); ++form) waiting_.push_back(form);
    while (!waiting_.empty()) {
      const int form = waiting_.back();
      waiting_.pop_back();
      ask_operands(graph_.forms[form], needs_[form]);
    }
    std::vector<int> logarithms;
    for (std::size_t form = 0; form < needs_.size(); ++form) {
      const int needed = needs_[form] >= kLog1m ? 2 : needs_[form] > 0 ? 1 : 0;
      logarithms.push_back(std::max(needed, of_support(graph_.forms[form])));
    }
    return logarithms;
  }

 private:
  [[nodiscard]] Offer offer_of(Vertex vertex) const {
    if (graph_.is_stochastic(vertex))
      return of_support(graph_.form(vertex)) > 0 ? Offer::kClampedInput : Offer::kNothing;
    const std::span<const graph::Operand> parents = graph_.parents(vertex);
    const auto of_operand = [&](graph::Operand operand) { return operand < 0 ? Offer::kNothing : offers_[operand]; };
    if (graph_.is_list(vertex)) return of_operand(std::ranges::max(parents, {}, of_operand));
    const graph::Form& form = graph_.form(vertex);
    const auto of_term = [&](const auto& self, const Term& term) -> Offer {
      if (term.kind == Term::Kind::kOperand || term.kind == Term::Kind::kList) return of_operand(parents[term.column]);
      if (term.kind != Term::Kind::kCall) return Offer::kNothing;
      Offer offer = calls(term, {"exp", "ilogit", "phi", "icloglog", "pow", "/"}) ? Offer::kFormula : Offer::kNothing;
      for (std::size_t i = 0; i < term.function->parameters.size(); ++i) {
        if (passes_on(term, i)) offer = std::max(offer, self(self, form.terms[term.arguments.at(i)]));
      }
      return offer;
    };
    return of_term(of_term, form.terms[form.roots[0]]);
  }

  void ask_operands(const graph::Form& form, Needs own) {
    const std::vector<Needs> needs = needs_of_operands(form, own);
    for (int column = 0; column < form.operand_columns; ++column) {
      if (needs[column] == 0) continue;
      const Offer least = needs[column] == kSize ? Offer::kClampedInput : Offer::kFormula;
      std::vector<Vertex> operands;
      for (int instance = 0; instance < std::ssize(form.vertices); ++instance) {
        if (const graph::Operand operand = form.operands_of(instance)[column]; operand >= 0)
          operands.push_back(operand);
      }
      const auto offers = [&](Vertex operand) { return offers_[operand] >= least; };
      // As with a list, a column has logarithms only if all its operands do. Stored nodes can be made to.
      const bool asks_all = std::ranges::any_of(operands, offers) && std::ranges::all_of(operands, [&](Vertex x) {
                              return offers(x) || !graph_.is_stochastic(x);
                            });
      for (const Vertex operand : operands) {
        if (asks_all || offers(operand)) ask(operand, needs[column]);
      }
    }
  }

  /// A list has logarithms only if all its elements do.
  void ask(Vertex vertex, Needs needs) {
    if (graph_.is_stochastic(vertex)) return;
    if (graph_.is_cell(vertex) || (!graph_.is_list(vertex) && graph_.form(vertex).triangle() != nullptr)) return;
    Needs& known = graph_.is_list(vertex) ? list_needs_[vertex] : needs_[graph_.nodes[vertex].form];
    if ((known | needs) == known) return;
    known |= needs;
    if (!graph_.is_list(vertex)) return waiting_.push_back(graph_.nodes[vertex].form);
    for (const graph::Operand element : graph_.parents(vertex)) {
      if (element >= 0) ask(element, needs);
    }
  }

  const Graph& graph_;
  std::vector<Offer> offers_;      // by vertex
  std::vector<Needs> needs_;       // by form
  std::vector<Needs> list_needs_;  // by vertex
  std::vector<int> waiting_;       // forms whose operands are still to be asked
};

}  // namespace

std::vector<int> carried_logarithms(const Graph& graph) { return Carriers(graph).find(); }

}  // namespace manychain::plan
