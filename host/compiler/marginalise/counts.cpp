#include "host/compiler/marginalise/counts.hpp"

#include <algorithm>
#include <cmath>

#include "host/system/thread.hpp"
#include "kernels/math/special.hpp"

namespace manychain::marginalise {
namespace {

using ir::DistributionId;

double log_factorial_of(int n) {
  auto& table = system::per_thread<std::vector<double>, struct LogFactorials>();
  constexpr int kLongest = 1 << 16;
  if (n >= kLongest) return kernels::log_gamma(n + 1.0);
  while (std::ssize(table) <= n)
    table.push_back(table.size() < 2 ? 0 : kernels::log_gamma(static_cast<double>(table.size()) + 1));
  return table[n];
}

double log_choices(int n, int k) { return log_factorial_of(n) - log_factorial_of(k) - log_factorial_of(n - k); }

/// The chances of being missed, as logarithms. Both the sum and the draws need them.
class Misses {
 public:
  Misses(const CountShape& shape, const Words& parameters, Expressions& expressions)
      : parameters_(parameters), expressions_(expressions), of_pools_(shape.size(), none()), branches_(shape.size()) {
    for (int id = static_cast<int>(shape.size()) - 1; id >= 0; --id) {
      const Pool& pool = shape[id];
      for (const Pool::Sighting& sighting : pool.sightings) of_pools_[id] = both(of_pools_[id], of(sighting));
      if (pool.parent == kNone) continue;
      of_pools_[pool.parent] = both(of_pools_[pool.parent], before(pool.sources.back(), id));
      branches_[pool.parent].push_back(id);
    }
  }

  [[nodiscard]] Expression none() const { return expressions_.number(0, Expressions::Kind::kDecided); }
  [[nodiscard]] const std::vector<int>& branches(int pool) const { return branches_[pool]; }
  [[nodiscard]] Expression complement(Expression x) const {
    return expressions_.call("-", {expressions_.literal(1), x});
  }
  [[nodiscard]] Expression chance(int pool) const { return expressions_.call("exp", {of_pools_[pool]}); }

  [[nodiscard]] Expression of(const Pool::Sighting& sighting) const {
    return expressions_.call("log", {complement(parameters_[sighting.parameter])});
  }

  [[nodiscard]] Expression both(Expression a, Expression b) const {
    return expressions_.kept(expressions_.call("+", {a, b}));
  }

  /// For one that may enter the pool through a binomial.
  [[nodiscard]] Expression before(const Pool::Source& source, int pool) const {
    const Expression is_seen = expressions_.call("*", {parameters_[source.parameter], complement(chance(pool))});
    return expressions_.kept(expressions_.call("log", {complement(is_seen)}));
  }

 private:
  const Words& parameters_;
  Expressions& expressions_;
  std::vector<Expression> of_pools_;
  std::vector<std::vector<int>> branches_;
};

/// log c[m] for the product of the sightings' binomial coefficients, and the least m.
std::pair<std::vector<double>, int> linearise(const std::vector<Pool::Sighting>& sightings) {
  constexpr double kNegligibleBy = 45;  // on the log scale
  std::vector<double> logs{0};
  int least = 0;
  for (const auto& [count, removed, parameter] : sightings) {
    const int most = least + static_cast<int>(logs.size()) - 1;
    const int new_least = std::max(least, removed + count);
    std::vector<double> next;
    std::vector<double> ways;
    for (int m = new_least; m <= most + count; ++m) {
      ways.clear();
      for (int old = std::max(least, m - count); old <= std::min(most, m); ++old)
        ways.push_back(logs[old - least] + log_choices(old - removed, count - (m - old)) + log_choices(m, old));
      const double highest = std::ranges::max(ways);
      double sum = 0;
      for (const double way : ways) sum += way > highest - kNegligibleBy ? std::exp(way - highest) : 0;
      next.push_back(highest + std::log(sum));
    }
    logs = std::move(next);
    least = new_least;
  }
  return {logs, least};
}

class CountSummer {
 public:
  CountSummer(const CountShape& shape, const Words& parameters, Expressions& expressions, CircuitBuilder& circuit)
      : shape_(shape),
        parameters_(parameters),
        x_(expressions),
        circuit_(circuit),
        misses_(shape, parameters, expressions) {}

  CountSum sum() {
    std::vector<Message> messages(shape_.size());
    for (int id = static_cast<int>(shape_.size()) - 1; id >= 0; --id) {
      const Pool& pool = shape_[id];
      const std::vector<int>& branches = misses_.branches(id);
      Message message = branches.empty() ? of_sightings(pool.sightings) : std::move(messages[branches[0]]);
      for (std::size_t i = 1; i < branches.size(); ++i) message = product(message, messages[branches[i]]);
      for (std::size_t i = 0; i < pool.sightings.size() && !branches.empty(); ++i)
        message = product(message, of_sightings({pool.sightings[i]}));
      for (const Pool::Source& source : std::span(pool.sources).first(pool.sources.size() - 1))
        message = without_source(message, source, id);
      messages[id] = pool.parent == kNone ? with_last_source(message, pool.sources.back(), id)
                                          : thinned(std::move(message), pool.sources.back(), id);
    }
    result_.pattern.root = messages[0].nodes[0];
    return std::move(result_);
  }

 private:
  /// c[m] is a node of the layer times a monomial, from the least m on.
  struct Message {
    int least = 0;
    int layer = kNone;
    Expression log_missed = kNone;
    std::vector<int> nodes = {};
    std::vector<Monomial> monomials = {};
    bool is_settled = false;  // whether the monomials are 1, whatever the parameters

    [[nodiscard]] int most() const { return least + static_cast<int>(nodes.size()) - 1; }

    void add(int node, Monomial monomial = {}) {
      nodes.push_back(node);
      monomials.push_back(std::move(monomial));
    }
  };

  int add_layer(Layer layer) {
    result_.pattern.layers.push_back(layer);
    return static_cast<int>(result_.pattern.layers.size()) - 1;
  }

  Expression log_of(Expression x) { return x_.potential(x_.call("log", {x})); }

  /// The sum has no other use for some parameters where nothing was seen, but they must still be allowed.
  void require_probability(Expression p) { result_.factor.times(x_, x_.law("dbin", x_.number(0), {p, x_.number(0)})); }

  Message of_sightings(const std::vector<Pool::Sighting>& sightings) {
    const auto [logs, least] = linearise(sightings);
    Message message{least, kNone, misses_.none()};
    for (const Pool::Sighting& sighting : sightings) {
      const int size = least - sighting.removed;
      message.log_missed = misses_.both(message.log_missed, misses_.of(sighting));
      result_.factor.times(
          x_, x_.law("dbin", x_.number(sighting.count), {parameters_[sighting.parameter], x_.number(size)}));
      result_.factor.log_constant -= log_choices(size, sighting.count);
    }
    const Expression missed = x_.potential(message.log_missed);
    for (int i = 0; i < std::ssize(logs); ++i) message.add(circuit_.one(), Monomial{logs[i]}.times(x_, missed, i));
    return message;
  }

  /// With its monomials taken into its nodes, whose label is m.
  Message settled(const Message& message, int target = kNone) {
    if (target == kNone && message.is_settled) return message;
    Message result{message.least, add_layer({kNone, message.layer, target}), message.log_missed};
    result.is_settled = true;
    for (int i = 0; i < std::ssize(message.nodes); ++i)
      result.add(circuit_.product(circuit_.weight(message.monomials[i]), message.nodes[i], message.least + i));
    return result;
  }

  /// choose(N, a) choose(N, b) is a sum over the size m of the union of those a and those b.
  Message product(const Message& unsettled, const Message& other) {
    const Message first = settled(unsettled);
    const bool is_single = other.nodes.size() == 1;
    const Message second = is_single ? other : settled(other);
    if (is_single) result_.factor.times(second.monomials[0]);
    const int pairs = second.layer == kNone ? first.layer : add_layer({first.layer, second.layer});
    Message result{std::max(first.least, second.least), add_layer({kNone, pairs}),
                   misses_.both(first.log_missed, second.log_missed)};
    const Expression missed_first = x_.potential(first.log_missed);
    const Expression missed_second = x_.potential(second.log_missed);
    std::vector<Edge> edges;
    for (int m = result.least; m <= first.most() + second.most(); ++m) {
      // What depends on m alone stays out of the weights, of which there are then few.
      const auto of_union = [&](int b) {
        return Monomial{log_factorial_of(m) - log_factorial_of(m - b)}.times(x_, missed_second, m - b);
      };
      edges.clear();
      for (int b = second.least; b <= std::min(second.most(), m); ++b) {
        for (int a = std::max(first.least, m - b); a <= std::min(first.most(), m); ++a) {
          Monomial weight{-log_factorial_of(m - a) - log_factorial_of(a + b - m)};
          weight.times(x_, missed_first, m - a);
          if (!is_single) weight.times(of_union(b));
          const int node = first.nodes[a - first.least];
          edges.push_back({circuit_.weight(weight),
                           second.layer == kNone ? node : circuit_.product(node, second.nodes[b - second.least])});
        }
      }
      result.add(circuit_.sum(edges), is_single ? of_union(second.least) : Monomial{});
    }
    return result;
  }

  /// The mean of choose(N, b) q^(N - b) for each b up to `most`, apart from what all have in common.
  std::vector<Monomial> moments(const Pool::Source& source, int pool, int least, int most) {
    const Expression first = parameters_[source.parameter];
    const Expression seen = misses_.complement(misses_.chance(pool));
    std::vector<Monomial> all;
    if (source.law == DistributionId::Poisson) {
      const Expression none_seen = x_.call("-", {x_.literal(0), x_.call("*", {first, seen})});
      const Expression is_allowed = x_.call(">=", {first, x_.literal(0)});
      result_.factor.times(x_,
                           x_.potential(x_.call("ifelse", {is_allowed, none_seen, x_.literal(-kernels::kInfinity)})));
      const Expression mean = log_of(first);
      for (int b = least; b <= most; ++b) all.push_back(Monomial{-log_factorial_of(b)}.times(x_, mean, b));
      return all;
    }
    require_probability(first);
    if (source.law == DistributionId::Binomial) {
      const Expression missed = x_.potential(misses_.before(source, pool));
      for (int b = least; b <= most; ++b) {
        all.push_back({b <= source.size ? log_choices(source.size, b) : -kernels::kInfinity});
        all.back().times(x_, log_of(first), b).times(x_, missed, std::max(source.size - b, 0));
      }
      return all;
    }
    const Expression size = parameters_[source.parameter + 1];
    const Expression total = x_.call("+", {first, x_.call("*", {misses_.complement(first), seen})});
    result_.factor.times(x_, x_.law("dnegbin", x_.number(0), {x_.call("/", {first, total}), size}));
    const Expression odds =
        x_.potential(x_.call("-", {x_.call("log", {misses_.complement(first)}), x_.call("log", {total})}));
    for (int b = least; b <= most; ++b) {
      all.push_back(Monomial{-log_factorial_of(b)}.times(x_, odds, b));
      if (b > 0) all.back().times(x_, x_.potential(x_.call(catalog::kLogRising, {size, x_.number(b)})));
    }
    return all;
  }

  /// The message to the rest of the pool. choose(R + N, m) is the sum of choose(R, m - b) choose(N, b).
  Message without_source(const Message& unsettled, const Pool::Source& source, int pool) {
    const Message whole = settled(unsettled);
    std::vector<int> weights;
    for (const Monomial& moment : moments(source, pool, 0, whole.most())) weights.push_back(circuit_.weight(moment));
    Message rest{0, add_layer({kNone, whole.layer, source.node}), whole.log_missed};
    rest.is_settled = true;
    std::vector<Edge> edges;
    for (int k = 0; k <= whole.most(); ++k) {
      edges.clear();
      for (int m = std::max(k, whole.least); m <= whole.most(); ++m)
        edges.push_back({weights[m - k], whole.nodes[m - whole.least], m - k});
      rest.add(circuit_.sum(edges));
    }
    return rest;
  }

  Message with_last_source(const Message& message, const Pool::Source& source, int pool) {
    std::vector<Monomial> weights = moments(source, pool, message.least, message.most());
    std::vector<Edge> edges;
    edges.reserve(weights.size());
    for (int i = 0; i < std::ssize(weights); ++i)
      edges.push_back({circuit_.weight(weights[i].times(message.monomials[i])), message.nodes[i], message.least + i});
    Message total{0, add_layer({kNone, message.layer, source.node})};
    total.add(circuit_.sum(edges));
    return total;
  }

  /// The message to the parent pool.
  Message thinned(Message message, const Pool::Source& source, int pool) {
    require_probability(parameters_[source.parameter]);
    const Expression enters = log_of(parameters_[source.parameter]);
    for (int i = 0; i < std::ssize(message.nodes); ++i) message.monomials[i].times(x_, enters, message.least + i);
    message.log_missed = misses_.before(source, pool);
    return settled(message, source.node);
  }

  const CountShape& shape_;
  const Words& parameters_;
  Expressions& x_;
  CircuitBuilder& circuit_;
  Misses misses_;
  CountSum result_;
};

}  // namespace

CountCost cost_of_counts(const CountShape& shape) {
  CountCost cost;
  std::vector<double> seen(shape.size());  // the most, in each pool and further on
  std::vector<bool> has_branches(shape.size());
  for (int id = static_cast<int>(shape.size()) - 1; id >= 0; --id) {
    const Pool& pool = shape[id];
    double highest = 0;
    for (const Pool::Sighting& sighting : pool.sightings) {
      seen[id] += sighting.count;
      highest = std::max<double>(highest, sighting.count + sighting.removed);
      (has_branches[id] ? cost.edges : cost.making) += (seen[id] - highest + 1) * (sighting.count + 2.0);
    }
    cost.edges += seen[id] - highest + 1 + static_cast<double>(pool.sources.size() - 1) * seen[id] * (seen[id] + 3) / 2;
    if (pool.parent == kNone) continue;
    if (has_branches[pool.parent])
      cost.edges += (seen[pool.parent] + 1) * (seen[id] - highest + 1) * (std::min(seen[pool.parent], seen[id]) + 2);
    has_branches[pool.parent] = true;
    seen[pool.parent] += seen[id];
  }
  return cost;
}

CountSum sum_counts(const CountShape& shape, const Words& parameters, Expressions& expressions,
                    CircuitBuilder& circuit) {
  return CountSummer(shape, parameters, expressions, circuit).sum();
}

std::vector<Vertex> draw_counts(const CountShape& shape, const Words& parameters, std::span<const Vertex> seen,
                                Expressions& x, Extension& extension) {
  const Misses misses(shape, parameters, x);
  std::vector<Vertex> values(seen.size());
  std::vector<Expression> totals(shape.size(), misses.none());
  for (int id = 0; id < std::ssize(shape); ++id) {
    for (const Pool::Source& source : shape[id].sources) {
      const Expression first = parameters[source.parameter];
      const Expression known = x.operand(seen[source.node]);
      const Expression missed = x.call("*", {first, misses.chance(id)});
      Expressions::Law law{&catalog::distribution_of(source.law), kNone, {missed}};
      if (source.law == DistributionId::Binomial) {
        const Expression share = x.call("/", {missed, x.call("+", {missed, misses.complement(first)})});
        law.parameters = {
            x.call("ifelse", {x.call("<=", {missed, x.literal(0)}), x.literal(0), share}),
            x.call("-", {source.size == kNone ? totals[shape[id].parent] : x.number(source.size), known})};
      } else if (source.law == DistributionId::NegativeBinomial) {
        law.parameters = {misses.complement(x.call("*", {misses.complement(first), misses.chance(id)})),
                          x.call("+", {parameters[source.parameter + 1], known})};
      }
      values[source.node] = extension.store(x.call("+", {known, x.operand(extension.add_unknown(law))}));
      totals[id] = misses.both(totals[id], x.operand(values[source.node]));
    }
  }
  return values;
}

}  // namespace manychain::marginalise
