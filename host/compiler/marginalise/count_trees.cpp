#include "host/compiler/marginalise/count_trees.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "host/compiler/graph/known_law.hpp"

namespace manychain::marginalise {
namespace {

using ir::DistributionId;

class TreeFinder {
 public:
  TreeFinder(const Graph& graph, const Component& component, Reader& reader, Expressions& expressions)
      : graph_(graph),
        reader_(reader),
        expressions_(expressions),
        tree_{{}, component.hidden, component.factors, {}},
        sources_(component.hidden.size()),
        parents_(component.hidden.size(), kNone),
        pool_of_(component.hidden.size(), kNone) {
    for (int i = 0; i < std::ssize(component.hidden); ++i) reader.define(component.hidden[i], expressions.hidden(i));
    reader.expand(component.stored);
  }

  std::optional<CountTree> find() {
    if (!std::ranges::all_of(tree_.factors, [&](Vertex factor) { return add_factor(factor); }) ||
        std::ranges::count(pool_of_, kNone) > 0 || std::ranges::count(tree_.shape, kNone, &Pool::parent) != 1)
      return std::nullopt;
    for (Pool& pool : tree_.shape) {
      std::ranges::stable_sort(pool.sightings, {}, &Pool::Sighting::removed);
      int least = 0;
      for (const Pool::Sighting& sighting : pool.sightings) {
        if (sighting.removed > least || (sighting.removed > 0 && tree_.shape.size() > 1)) return std::nullopt;
        least = std::max(least, sighting.removed + sighting.count);
      }
    }
    return std::move(tree_);
  }

 private:
  /// flag * (sum of the nodes - removed)
  struct Size {
    std::vector<int> nodes;
    double removed = 0;
    Vertex flag = kNone;
  };

  [[nodiscard]] std::optional<int> whole_number(Expression x) const {
    return expressions_.is_number(x) ? whole_number(expressions_.value(x)) : std::nullopt;
  }

  [[nodiscard]] static std::optional<int> whole_number(double x) {
    constexpr double kLargest = 1e8;
    return x >= 0 && x <= kLargest && x == std::floor(x) ? std::optional(static_cast<int>(x)) : std::nullopt;
  }

  bool add_terms(Expression x, Size& size) const {
    const Words arguments = expressions_.arguments(x);
    if (expressions_.kind(x) == Expressions::Kind::kHidden) {
      size.nodes.push_back(expressions_.id(x));
      return size.nodes.size() <= sources_.size();
    }
    if (expressions_.is_number(x)) {
      size.removed -= expressions_.value(x);
      return true;
    }
    if (expressions_.calls(x, "+")) return add_terms(arguments[0], size) && add_terms(arguments[1], size);
    if (!expressions_.calls(x, "-") || !expressions_.is_number(arguments[1])) return false;
    size.removed += expressions_.value(arguments[1]);
    return add_terms(arguments[0], size);
  }

  [[nodiscard]] std::optional<Size> size_of(Expression x) const {
    Size size;
    if (expressions_.calls(x, "*")) {
      const Words factors = expressions_.arguments(x);
      const int own = expressions_.has_hidden(factors[0]) ? 0 : 1;
      const Expression flag = factors[1 - own];
      if (expressions_.kind(flag) == Expressions::Kind::kVertex) size.flag = expressions_.id(flag);
      if (size.flag != kNone ? graph::finite_support(graph_, size.flag) != graph::WholeRange{0, 1}
                             : whole_number(flag) != 1)
        return std::nullopt;
      x = factors[own];
    }
    if (!add_terms(x, size) || !whole_number(size.removed) || size.nodes.empty()) return std::nullopt;
    std::ranges::sort(size.nodes);
    return size;
  }

  /// kNone unless the nodes are one pool, or in none so far.
  int pool_of(const std::vector<int>& nodes) {
    if (const auto found = pools_.find(nodes); found != pools_.end()) return found->second;
    const int id = static_cast<int>(tree_.shape.size());
    Pool pool;
    for (const int node : nodes) {
      if (std::exchange(pool_of_[node], id) != kNone || (pool.parent != kNone && parents_[node] != kNone)) return kNone;
      pool.sources.insert(parents_[node] != kNone ? pool.sources.end() : pool.sources.begin(), sources_[node]);
      pool.parent = std::max(pool.parent, parents_[node]);
    }
    tree_.shape.push_back(std::move(pool));
    return pools_[nodes] = id;
  }

  int add_parameter(Vertex factor, int position, Vertex flag = kNone) {
    tree_.parameters.push_back({factor, position, flag});
    return static_cast<int>(tree_.parameters.size()) - 1;
  }

  bool add_factor(Vertex factor) {
    const Expressions::Law law = reader_.law(factor);
    const bool is_binomial = law.distribution->id == DistributionId::Binomial;
    const bool is_source = expressions_.kind(law.value) == Expressions::Kind::kHidden && graph_.is_unknown(factor);
    if (law.from != kNone || law.to != kNone || expressions_.has_hidden(law.parameters[0])) return false;
    if (!is_binomial || !expressions_.has_hidden(law.parameters[1])) {
      if (!is_source || expressions_.has_hidden(law.parameters.back())) return false;
      const std::optional<int> size = is_binomial ? whole_number(law.parameters[1]) : kNone;
      const int node = expressions_.id(law.value);
      sources_[node] = {law.distribution->id, size.value_or(kNone), node, add_parameter(factor, 0)};
      if (law.distribution->id == DistributionId::NegativeBinomial) add_parameter(factor, 1);
      return size.has_value();
    }
    const std::optional<Size> size = size_of(law.parameters[1]);
    const int pool = size ? pool_of(size->nodes) : kNone;
    if (!size || pool == kNone) return false;
    const int parameter = add_parameter(factor, 0, size->flag);
    if (is_source) {
      const int node = expressions_.id(law.value);
      sources_[node] = {DistributionId::Binomial, kNone, node, parameter};
      parents_[node] = pool;
      return size->removed == 0;
    }
    const std::optional<int> count = whole_number(law.value);
    if (count) tree_.shape[pool].sightings.push_back({*count, static_cast<int>(size->removed), parameter});
    return count && (size->flag == kNone || size->removed == 0);
  }

  const Graph& graph_;
  Reader& reader_;
  Expressions& expressions_;
  CountTree tree_;
  std::vector<Pool::Source> sources_;  // these three by hidden node
  std::vector<int> parents_;
  std::vector<int> pool_of_;
  std::map<std::vector<int>, int> pools_;
};

}  // namespace

Words CountTree::read_parameters(Reader& reader, Expressions& expressions) const {
  Words all;
  for (const auto& [factor, position, flag] : parameters) {
    const Expression own = reader.law(factor).parameters[position];
    all.push_back(flag == kNone ? own : expressions.call("*", {reader.value(flag), own}));
  }
  return all;
}

Words CountTree::read_conditions(Reader& reader, Expressions& expressions) const {
  const Expression none = expressions.number(0);
  Words all;
  for (const auto& [factor, position, flag] : parameters) {
    if (flag != kNone) all.push_back(expressions.law("dbin", none, {reader.law(factor).parameters[position], none}));
  }
  return all;
}

/// A binomial of a small known size is more likely a flag or a class, which a tree could not hold.
bool may_be_in_count_tree(const Graph& graph, Vertex node) {
  constexpr int kLargestClass = 16;
  const graph::Form& form = graph.form(node);
  const DistributionId law = form.distribution->id;
  if (form.is_truncated() || form.part) return false;
  if (law != DistributionId::Binomial) return law == DistributionId::Poisson || law == DistributionId::NegativeBinomial;
  const std::optional<graph::WholeRange> support = graph::finite_support(graph, node);
  return !support || support->last > kLargestClass;
}

std::optional<CountTree> find_count_tree(const Graph& graph, const Component& component, Reader& reader,
                                         Expressions& expressions) {
  std::optional<CountTree> tree;
  try {
    tree = TreeFinder(graph, component, reader, expressions).find();
  } catch (const OverBudget&) {
    tree.reset();  // no sum of counts is that deep
  }
  reader.forget(component);
  return tree;
}

Words words_of(const CountShape& shape) {
  Words words;
  for (const Pool& pool : shape) {
    words.insert(words.end(),
                 {pool.parent, static_cast<int>(pool.sources.size()), static_cast<int>(pool.sightings.size())});
    for (const auto& [law, size, node, parameter] : pool.sources)
      words.insert(words.end(), {static_cast<int>(law), size, node, parameter});
    for (const auto& [count, removed, parameter] : pool.sightings)
      words.insert(words.end(), {count, removed, parameter});
  }
  return words;
}

}  // namespace manychain::marginalise
