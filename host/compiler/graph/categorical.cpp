#include "host/compiler/graph/categorical.hpp"

#include <algorithm>
#include <set>

namespace manychain::graph {
namespace {

/// The vertices of a Dirichlet's shares, ascending.
std::vector<Vertex> shares_of(const Graph& graph, const Composite& simplex) {
  std::vector<Vertex> shares;
  for (const Place& place : simplex.places) {
    if (const Operand share = graph.variables[place.variable].defined[place.offset]; share >= 0)
      shares.push_back(share);
  }
  std::ranges::sort(shares);
  return shares;
}

/// The position in Graph::composites of a Dirichlet that has a share among the weights.
std::optional<std::size_t> simplex_among(Workspace& work, std::span<const Scalar> weights) {
  const Graph& graph = work.forms.graph();
  Categoricals& known = work.categoricals;
  for (; known.composites_seen < graph.composites.size(); ++known.composites_seen) {
    const Composite& composite = graph.composites[known.composites_seen];
    if (!composite.is_simplex) continue;
    for (const Vertex share : shares_of(graph, composite)) known.simplex_of[share] = known.composites_seen;
  }
  for (const Scalar& weight : weights) {
    if (weight.kind == Term::Kind::kOperand && known.simplex_of.contains(weight.id)) return known.simplex_of[weight.id];
  }
  return std::nullopt;
}

bool is_whole_simplex(const Graph& graph, const Scalars& row, const Composite& simplex) {
  std::vector<Vertex> nodes;
  for (const Scalar& weight : row) {
    if (!catalog::Arithmetic::is_zero(weight)) nodes.push_back(weight.is_known() ? kNone : weight.id);
  }
  std::ranges::sort(nodes);
  return nodes == shares_of(graph, simplex);
}

Scalar log_total_of(Evaluator& evaluator, const Scalars& row) {
  FormBuilder& forms = evaluator.workspace().forms;
  const catalog::Function& function = *catalog::find_function(catalog::kLogTotal);
  const Origin& origin = evaluator.origin();
  if (!std::ranges::all_of(row, &Scalar::is_known))
    return forms.store(forms.call(function, std::array{forms.list(row, origin)}, origin), origin);
  std::vector<double> numbers(row.size());
  std::ranges::transform(row, numbers.begin(), &Scalar::number);
  return Scalar::constant(function.formula.numeric(std::array{catalog::Numeric::Argument{0, {numbers}}}));
}

/// A Dirichlet's total is 1, which keeps it conjugate. That holds only if it is one whole row and in no other.
std::optional<Categoricals::Table> table_of(Evaluator& evaluator, const std::vector<Scalars>& rows) {
  Workspace& work = evaluator.workspace();
  const Graph& graph = work.forms.graph();
  std::set<std::size_t> simplexes;
  for (const Scalars& row : rows) {
    const std::optional<std::size_t> simplex = simplex_among(work, row);
    if (simplex && !(simplexes.insert(*simplex).second && is_whole_simplex(graph, row, graph.composites[*simplex])))
      return std::nullopt;
  }
  Scalars weights;
  Scalars log_totals;
  for (const Scalars& row : rows) {
    weights.insert(weights.end(), row.begin(), row.end());
    log_totals.push_back(simplex_among(work, row) ? Scalar::constant(0) : log_total_of(evaluator, row));
  }
  return Categoricals::Table{work.forms.list(weights, evaluator.origin()),
                             work.forms.list(log_totals, evaluator.origin())};
}

std::optional<StochasticParts> picked_law(Evaluator& evaluator, std::span<const Scalar> weights) {
  Workspace& work = evaluator.workspace();
  const std::optional<Picks> picks = work.forms.common_picks(weights);
  if (!picks) return std::nullopt;
  const auto [entry, is_new] = work.categoricals.tables.try_emplace(picks->lists);
  std::optional<Categoricals::Table>& table = entry->second;
  if (is_new) table = table_of(evaluator, work.forms.candidates(*picks));
  if (!table) return std::nullopt;
  const Scalar size = Scalar::constant(static_cast<double>(weights.size()));
  const Scalar log_total = work.forms.call(*catalog::find_function(catalog::kSelectElement),
                                           std::array{table->log_totals, picks->position}, evaluator.origin());
  return StochasticParts{&catalog::picked_categorical(), {table->weights, log_total, picks->position, size}};
}

/// As in an ordinal model. Other weights mostly change one at a time, which storing them makes use of.
bool are_differences(Workspace& work, std::span<const Scalar> weights) {
  bool has_difference = false;
  for (const Scalar& weight : weights) {
    if (weight.is_known()) continue;
    const catalog::Function* function = work.forms.last_call(weight);
    // An unknown's logarithm, and a Dirichlet's conjugacy, come only through a list.
    if (function == nullptr || function->linearity == catalog::Linearity::kSelection) return false;
    has_difference = has_difference || function->name == "-" || function->name == "(remainder)";
  }
  return has_difference && !simplex_among(work, weights);
}

std::optional<StochasticParts> inline_law(Evaluator& evaluator, const Expression& written,
                                          std::span<const Scalar> weights) {
  const catalog::Distribution& distribution = catalog::inline_categorical();
  const bool are_own = evaluator.is_indexed_by_all_counters(written) ||
                       std::ranges::count(weights, Term::Kind::kCall, &Scalar::kind) > 0;
  if (weights.size() >= distribution.parameters.size() || evaluator.origin().loops == 0 || evaluator.origin().general ||
      !are_own || !are_differences(evaluator.workspace(), weights))
    return std::nullopt;
  Scalars arguments{Scalar::constant(static_cast<double>(weights.size()))};
  arguments.insert(arguments.end(), weights.begin(), weights.end());
  arguments.resize(distribution.parameters.size(), Scalar::literal(0));
  return StochasticParts{&distribution, std::move(arguments)};
}

bool are_equal_terms(const Form& form, const Term& a, const Term& b) {
  if (a.kind != b.kind || a.kind == Term::Kind::kLiteral || a.kind == Term::Kind::kCall) return a == b;
  for (int i = 0; i < std::ssize(form.vertices); ++i) {
    if (a.kind == Term::Kind::kConstant ? form.constant(i, a.column) != form.constant(i, b.column)
                                        : form.operands_of(i)[a.column] != form.operands_of(i)[b.column])
      return false;
  }
  return true;
}

/// Of a form's [instance][column] entries.
template <class Entry>
void keep_columns(std::vector<Entry>& entries, int& columns, const std::vector<int>& kept) {
  std::vector<Entry> rest;
  for (std::size_t first = 0; first < entries.size(); first += columns) {
    for (const int column : kept) rest.push_back(entries[first + column]);
  }
  entries = std::move(rest);
  columns = static_cast<int>(kept.size());
}

void merge_terms_of(Form& form) {
  std::vector<Term> merged;
  std::vector<int> moved_to;
  for (Term term : form.terms) {
    for (std::size_t i = 0; i < term.arguments.size(); ++i) {
      const bool is_used = term.kind == Term::Kind::kCall && i < term.function->parameters.size();
      term.arguments.at(i) = is_used ? moved_to[term.arguments.at(i)] : 0;
    }
    const auto found = std::ranges::find_if(merged, [&](const Term& old) { return are_equal_terms(form, old, term); });
    moved_to.push_back(static_cast<int>(found - merged.begin()));
    if (found == merged.end()) merged.push_back(term);
  }
  std::vector<int> constants;
  std::vector<int> operands;
  for (Term& term : merged) {
    if (term.kind == Term::Kind::kLiteral || term.kind == Term::Kind::kCall) continue;
    std::vector<int>& kept = term.kind == Term::Kind::kConstant ? constants : operands;
    kept.push_back(term.column);
    term.column = static_cast<int>(kept.size()) - 1;
  }
  keep_columns(form.constants, form.constant_columns, constants);
  keep_columns(form.operands, form.operand_columns, operands);
  form.terms = std::move(merged);
  for (int& root : form.roots) root = moved_to[root];
  form.observed = moved_to[form.observed];
}

}  // namespace

StochasticParts categorical_law(Evaluator& evaluator, const Expression& weights, bool is_observed) {
  ListArgument scratch;
  ListArgument& argument = evaluator.argument(weights, scratch);
  const std::span<const Scalar> elements(argument.array.elements.data(), argument.array.elements.size());
  std::optional<StochasticParts> law = picked_law(evaluator, elements);
  if (!law && is_observed) law = inline_law(evaluator, weights, elements);
  return law ? std::move(*law) : StochasticParts{catalog::find_distribution("dcat"), {evaluator.as_list(argument)}};
}

void merge_repeated_terms(Graph& graph) {
  for (Form& form : graph.forms) {
    if (form.distribution == &catalog::inline_categorical() || form.distribution == &catalog::potential())
      merge_terms_of(form);
  }
}

}  // namespace manychain::graph
