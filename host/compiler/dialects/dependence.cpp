#include "host/compiler/dialects/dependence.hpp"

namespace manychain::dialects {
namespace {

/// What one edge or more lead to.
Names reachable(const Names& starts, const std::unordered_multimap<std::string_view, std::string_view>& edges) {
  Names reached;
  std::vector<std::string_view> open(starts.begin(), starts.end());
  while (!open.empty()) {
    const auto [first, last] = edges.equal_range(open.back());
    open.pop_back();
    for (auto edge = first; edge != last; ++edge) {
      if (reached.insert(edge->second).second) open.push_back(edge->second);
    }
  }
  return reached;
}

}  // namespace

bool mentions(const bugs::Expression& expression, const Names& names) {
  bool result = false;
  bugs::for_each_name(expression, [&](std::string_view name) { result = result || names.contains(name); });
  return result;
}

Dependence::Dependence(const std::vector<bugs::Statement>& block) {
  std::unordered_multimap<std::string_view, std::string_view> children;
  bugs::for_each_relation(block, [&](const bugs::Relation& relation) {
    const std::string_view own = relation.target.name;
    (relation.stochastic ? drawn_ : computed_).insert(own);
    relation.for_each_parent([&](std::string_view name) {
      if (name == own) return;
      children.emplace(name, own);
      parents_.emplace(own, name);
    });
  });
  random_ = reachable(drawn_, children);
  random_.insert(drawn_.begin(), drawn_.end());
  bugs::for_each_relation(block, [&](const bugs::Relation& relation) {
    if (relation.stochastic && is_fixed(relation.value)) roots_.insert(relation.target.name);
  });
}

Names Dependence::ancestors(const Names& names) const { return reachable(names, parents_); }

Names Dependence::top_parameters() const {
  Names result = ancestors(drawn_);
  std::erase_if(result, [&](std::string_view name) { return !roots_.contains(name); });
  return result;
}

}  // namespace manychain::dialects
