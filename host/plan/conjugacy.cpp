#include "host/plan/conjugacy.hpp"

#include <algorithm>

namespace manychain::plan {
namespace {

using catalog::Family;
using catalog::Linearity;
using graph::Term;

bool depends(const Path& path) { return path.shape != Path::kIndependent; }

/// The path of a value that is one or the other.
Path either(const Path& a, const Path& b) {
  return {std::max(a.shape, b.shape), a.selected || b.selected || depends(a) != depends(b)};
}

Path scaled(const Path& path) { return {std::max(path.shape, Path::kScale), path.selected}; }

/// The path of a sum whose terms have the joint path `terms`.
Path summed(const Path& terms) { return {std::max(terms.shape, terms.selected ? Path::kAffine : Path::kScale)}; }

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
      return depends(arguments[1]) ? other : scaled(first);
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
  return family == Family::kGamma ? Path::kScale : Path::kSame;
}

}  // namespace

Vertex Conjugacy::find_obstacle(Vertex node, const Reach& reach) {
  paths_[node] = {Path::kSame};
  for (const Vertex vertex : reach.changed) {
    if (!graph_.is_list(vertex)) trace_terms(vertex);
    paths_[vertex] = graph_.is_list(vertex) ? of_list(vertex) : terms_[graph_.form(vertex).roots[0]];
  }
  const Family family = graph_.form(node).distribution->prior_family;
  const auto obstacle =
      std::ranges::find_if_not(reach.factors, [&](Vertex child) { return is_conjugate_child(child, family); });
  paths_[node] = {};
  for (const Vertex vertex : reach.changed) paths_[vertex] = {};
  return obstacle == reach.factors.end() ? graph::kNone : *obstacle;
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

bool Conjugacy::is_conjugate_child(Vertex child, Family family) {
  const graph::Form& form = graph_.form(child);
  const catalog::ConjugateLink* link = form.distribution->link(family);
  if (link == nullptr || form.is_truncated()) return false;
 if (form.distribution->parameters[link->parameter] == catalog::Takes::kList) return false;
  trace_terms(child);
  for (int i = 0; i < std::ssize(form.roots); ++i) {
    if (terms_[form.roots[i]].shape > (i == link->parameter ? widest_shape(family) : Path::kIndependent)) return false;
  }
  return true;
}

}  // namespace manychain::plan
