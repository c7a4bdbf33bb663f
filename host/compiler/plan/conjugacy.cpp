#include "host/compiler/plan/conjugacy.hpp"

#include <algorithm>

namespace manychain::plan {
namespace {

using catalog::Family;
using catalog::Linearity;
using graph::Term;

bool depends(const Path& path) { return path.shape != Path::kIndependent; }

/// The path of a value that is one or the other.
Path either(const Path& a, const Path& b) {
  if (depends(a) && depends(b) && a.inverted != b.inverted) return {Path::kOther};
  return {std::max(a.shape, b.shape), a.selected || b.selected || depends(a) != depends(b), a.inverted || b.inverted};
}

Path scaled(const Path& path) { return {std::max(path.shape, Path::kScale), path.selected, path.inverted}; }

Path reciprocal(const Path& path) {
  return path.shape > Path::kScale || path.inverted ? Path{Path::kOther} : Path{Path::kScale, path.selected, true};
}

/// The path of a sum whose terms have the joint path `terms`.
Path summed(const Path& terms) {
  return {std::max(terms.shape, terms.selected ? Path::kAffine : Path::kScale), false, terms.inverted};
}

Path through(Linearity linearity, std::span<const Path> arguments) {
  const auto dependent = std::ranges::count_if(arguments, depends);
  if (dependent == 0) return {};
  const Path& first = *std::ranges::find_if(arguments, depends);
  const Path other{Path::kOther};
  switch (linearity) {
    case Linearity::kSum:
      return summed(either(arguments.front(), arguments.back()));
    case Linearity::kListSum:
      return dependent == 1 ? summed(first) : other;
    case Linearity::kProduct:
      return dependent == 1 ? scaled(first) : other;
    case Linearity::kQuotient:
      if (!depends(arguments[1])) return scaled(first);
      return dependent == 1 ? reciprocal(first) : other;
    case Linearity::kChoice:
      return depends(arguments[0]) ? other : either(arguments[1], arguments[2]);
    case Linearity::kSelection:
      return depends(arguments[1]) ? other : first;
    default:
      return other;
  }
}

Path::Shape widest_shape(Family family) {
  if (family == Family::kNormal) return Path::kAffine;
  return family == Family::kBeta ? Path::kSame : Path::kScale;
}

}  // namespace

Conjugacy::Conjugacy(const Graph& graph) : graph_(graph), paths_(graph.size()) {
  for (const graph::Composite& composite : graph.composites) {
    for (const Vertex unknown : composite.unknowns) {
      if (composite.is_simplex) simplex_of_[unknown] = &composite;
    }
  }
}

void Conjugacy::trace(const Reach& reach) {
  for (const Vertex vertex : reach.changed) {
    if (!graph_.is_list(vertex)) trace_terms(vertex);
    paths_[vertex] = graph_.is_list(vertex) ? of_list(vertex) : terms_[graph_.form(vertex).roots[0]];
  }
  shares_.clear();
  checked_list_ = graph::kNone;
}

Vertex Conjugacy::first_obstacle(std::span<const Vertex> children, const Reach& reach, Family family) {
  const auto obstacle = std::ranges::find_if_not(children, [&](Vertex x) { return is_conjugate_child(x, family); });
  for (const Vertex vertex : reach.changed) paths_[vertex] = {};
  return obstacle == children.end() ? graph::kNone : *obstacle;
}

/// Each of the nodes may be the one that changes, or one that does not.
Vertex Conjugacy::find_joint_obstacle(std::span<const Vertex> nodes, const Reach& reach,
                                      std::span<const Vertex> children, Family family) {
  for (const Vertex node : nodes) paths_[node] = {Path::kSame, true};
  trace(reach);
  const Vertex obstacle = first_obstacle(children, reach, family);
  for (const Vertex node : nodes) paths_[node] = {};
  return obstacle;
}

Vertex Conjugacy::find_obstacle(Vertex node, const Reach& reach, Family family) {
  paths_[node] = {Path::kSame};
  trace(reach);
  if (const auto simplex = simplex_of_.find(node); simplex != simplex_of_.end()) {
    bool from_here = false;
    for (const graph::Place& place : simplex->second->places) {
      const graph::Operand share = graph_.variables[place.variable].defined[place.offset];
      from_here = from_here || place == graph_.nodes[node].place;
      if (from_here && share >= 0) shares_.push_back(share);
    }
    std::ranges::sort(shares_);
  }
  const Vertex obstacle = first_obstacle(reach.factors, reach, family);
  paths_[node] = {};
  return obstacle;
}

Path Conjugacy::of_list(Vertex list) const {
  const std::span<const graph::Operand> elements = graph_.parents(list);
  Path path = of_operand(elements[0]);
  for (const graph::Operand element : elements) path = either(path, of_operand(element));
  return path;
}

void Conjugacy::trace_terms(Vertex vertex) {
  const std::span<const graph::Operand> operands = graph_.parents(vertex);
  terms_.clear();
  for (const Term& term : graph_.form(vertex).terms) {
    if (term.kind == Term::Kind::kCall) {
      std::array<Path, graph::kMaxArguments> arguments;
      std::ranges::transform(term.arguments, arguments.begin(), [&](int argument) { return terms_[argument]; });
      terms_.push_back(through(term.function->linearity, std::span(arguments).first(term.function->parameters.size())));
    } else {
      const bool is_operand = term.kind == Term::Kind::kOperand || term.kind == Term::Kind::kList;
      terms_.push_back(is_operand ? of_operand(operands[term.column]) : Path{});
    }
  }
}

bool Conjugacy::holds_all_shares_or_none(std::vector<graph::Operand> weights) const {
  std::erase_if(weights, [&](graph::Operand weight) { return !depends(of_operand(weight)); });
  std::ranges::sort(weights);
  return weights.empty() || weights == shares_;
}

/// Whether the weights are a Dirichlet's shares, or a selection among such lists, as `P[z, ]` is.
bool Conjugacy::are_shares(Vertex list) {
  if (shares_.empty()) return false;
  const std::span<const graph::Operand> weights = graph_.parents(list);
  if (list == checked_list_ || holds_all_shares_or_none({weights.begin(), weights.end()})) {
    checked_list_ = list;
    return true;
  }
  const Vertex first = weights[0];
  if (first < 0 || !graph_.is_deterministic(first)) return false;
  const graph::Form& form = graph_.form(first);
  const Term& root = form.terms[form.roots[0]];
  if (root.kind != Term::Kind::kCall || root.function->linearity != Linearity::kSelection) return false;
  trace_terms(first);
  if (depends(terms_[root.arguments[1]])) return false;

  const int column = form.terms[root.arguments[0]].column;
  std::vector<std::vector<graph::Operand>> rows(graph_.parents(graph_.parents(first)[column]).size());
  for (const graph::Operand weight : weights) {
    if (weight < 0 || graph_.nodes[weight].form != graph_.nodes[first].form) return false;
    for (int i = 0; i < form.operand_columns; ++i) {
      if (i != column && graph_.parents(weight)[i] != graph_.parents(first)[i]) return false;
    }
    for (int i = 0; i < form.constant_columns; ++i) {
      if (form.constant(graph_.nodes[weight].instance, i) != form.constant(graph_.nodes[first].instance, i))
        return false;
    }
    const std::span<const graph::Operand> options = graph_.parents(graph_.parents(weight)[column]);
    if (options.size() != rows.size()) return false;
    for (std::size_t row = 0; row < rows.size(); ++row) rows[row].push_back(options[row]);
  }
  return std::ranges::all_of(rows,
                             [&](const std::vector<graph::Operand>& row) { return holds_all_shares_or_none(row); });
}

bool Conjugacy::is_conjugate_child(Vertex child, Family family) {
  const graph::Form& form = graph_.form(child);
  const catalog::ConjugateLink* link = form.distribution->link(family);
  if (link == nullptr || form.is_truncated()) return false;
  const bool takes_shares = form.distribution->parameters[link->parameter] == catalog::Takes::kList;
  if (takes_shares && !are_shares(graph_.parents(child)[form.terms[form.roots[link->parameter]].column])) return false;
  trace_terms(child);
  if (form.observed != graph::kNone && depends(terms_[form.observed])) return false;
  for (int i = 0; i < std::ssize(form.roots); ++i) {
    if (takes_shares && i == link->parameter) continue;
    const Path& path = terms_[form.roots[i]];
    if (depends(path) && path.inverted != (family == Family::kInverseGamma)) return false;
    if (path.shape > (i == link->parameter ? widest_shape(family) : Path::kIndependent)) return false;
  }
  return true;
}

}  // namespace manychain::plan
