#include "host/markov/exact.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <numeric>

#include "host/markov/wide.hpp"

namespace manychain::markov {
namespace {

using States = std::bitset<kMaxStates>;

/// For each state, those that it can lead to, itself included (Warshall's algorithm).
std::vector<States> reachable(const Rows& rows) {
  std::vector<States> reach(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < rows.size(); ++j) reach[i][j] = i == j || rows[i][j] > 0;
  }
  for (std::size_t k = 0; k < rows.size(); ++k) {
    for (States& from : reach) {
      if (from[k]) from |= reach[k];
    }
  }
  return reach;
}

/// Every move within a class goes one level further from `root`, modulo the period.
int period_of(const Rows& rows, int root) {
  std::vector<int> levels(rows.size(), -1);
  std::vector<int> queue{root};
  levels[root] = 0;
  int period = 0;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const int from = queue[next];
    for (int to = 0; to < std::ssize(rows); ++to) {
      if (rows[from][to] == 0) continue;
      if (levels[to] < 0) {
        levels[to] = levels[from] + 1;
        queue.push_back(to);
      }
      period = std::gcd(period, levels[from] + 1 - levels[to]);
    }
  }
  return period;
}

void add_scaled(Distribution& sum, double weight, const Distribution& row, std::size_t count) {
  if (weight == 0) return;
  for (std::size_t j = 0; j < count; ++j) sum[j] += weight * row[j];
}

using Weights = std::vector<Wide>;

/// The stationary distribution of an irreducible chain, up to a factor, by the elimination of Grassmann, Taksar and
/// Heyman. It never subtracts, so the smallest probabilities keep their relative accuracy, however nearly the chain
/// falls apart.
Weights stationary_weights(Rows given) {
  std::vector<Weights> rows;
  for (Distribution& row : given) {
    rows.emplace_back(row.begin(), row.end());
    row = Distribution();
  }
  Weights leaving(rows.size());
  for (std::size_t k = rows.size() - 1; k > 0; --k) {
    std::vector<std::pair<std::size_t, Wide>> exits;  // most matrices have few
    leaving[k] = std::accumulate(rows[k].begin(), rows[k].begin() + static_cast<std::ptrdiff_t>(k), Wide());
    for (std::size_t j = 0; j < k; ++j) {
      if (!rows[k][j].is_zero()) exits.emplace_back(j, rows[k][j] / leaving[k]);
    }
    for (std::size_t i = 0; i < k; ++i) {
      const Wide entering = rows[i][k];
      if (entering.is_zero()) continue;
      Weights& row = rows[i];
      for (const auto& [j, share] : exits) row[j] = row[j] + entering * share;
    }
  }
  Weights result{Wide(1)};
  for (std::size_t k = 1; k < rows.size(); ++k) {
    Wide entering;
    for (std::size_t i = 0; i < k; ++i) entering = entering + result[i] * rows[i][k];
    result.push_back(entering / leaving[k]);
  }
  return result;
}

/// Of the first `count` weights.
Distribution shares_of(const Weights& weights, std::size_t count) {
  const Wide total = std::accumulate(weights.begin(), weights.begin() + static_cast<std::ptrdiff_t>(count), Wide());
  Distribution shares(count);
  for (std::size_t i = 0; i < count; ++i) shares[i] = (weights[i] / total).rounded();
  return shares;
}

Rows restricted(const Rows& rows, const std::vector<int>& states) {
  Rows part(states.size());
  for (std::size_t i = 0; i < states.size(); ++i) {
    for (const int to : states) part[i].push_back(rows[states[i]][to]);
  }
  return part;
}

/// The probability of ending in each class. Let each class be one state that leads back to the start: the stationary
/// probabilities of those states are then in the wanted proportions.
Distribution absorption_from(const Rows& rows, const std::vector<ClosedClass>& classes, int start) {
  Distribution result(classes.size());
  const States reach = reachable(rows)[start];
  std::vector<int> merged(rows.size(), -1);
  int count = 0;
  for (const ClosedClass& closed : classes) {
    if (!reach[closed.states[0]]) continue;
    for (const int state : closed.states) merged[state] = count;
    ++count;
  }
  const int ends = count;
  for (std::size_t state = 0; state < rows.size(); ++state) {
    if (reach[state] && merged[state] < 0) merged[state] = count++;
  }
  Rows renewed(count, Distribution(count));
  for (int end = 0; end < ends; ++end) renewed[end][merged[start]] = 1;
  for (std::size_t from = 0; from < rows.size(); ++from) {
    for (std::size_t to = 0; to < rows.size() && merged[from] >= ends; ++to) {
      if (reach[to]) renewed[merged[from]][merged[to]] += rows[from][to];
    }
  }
  const Distribution shares = ends == 1 ? Distribution{1} : shares_of(stationary_weights(std::move(renewed)), ends);
  for (std::size_t c = 0; c < classes.size(); ++c) {
    if (reach[classes[c].states[0]]) result[c] = shares[merged[classes[c].states[0]]];
  }
  return result;
}

}  // namespace

std::vector<ClosedClass> closed_classes(const Rows& rows) {
  const std::vector<States> reach = reachable(rows);
  std::vector<ClosedClass> classes;
  for (int first = 0; first < std::ssize(rows); ++first) {
    std::vector<int> states;
    for (int state = 0; state < std::ssize(rows); ++state) {
      if (reach[first][state]) states.push_back(state);
    }
    if (states[0] == first && std::ranges::all_of(states, [&](int state) { return reach[state][first]; })) {
      classes.push_back({std::move(states), period_of(rows, first)});
    }
  }
  return classes;
}

Distribution limit_from(const Rows& rows, const std::vector<ClosedClass>& classes, int start) {
  const Distribution weights = classes.size() == 1 ? Distribution{1} : absorption_from(rows, classes, start);
  Distribution limit(rows.size());
  for (std::size_t c = 0; c < classes.size(); ++c) {
    if (weights[c] == 0) continue;
    const Distribution within =
        shares_of(stationary_weights(restricted(rows, classes[c].states)), classes[c].states.size());
    for (std::size_t i = 0; i < within.size(); ++i) limit[classes[c].states[i]] = weights[c] * within[i];
  }
  return limit;
}

std::vector<double> distances_to(const Distribution& limit, const Rows& rows, int start, int steps) {
  Distribution now(rows.size());
  now[start] = 1;
  std::vector<double> distances;
  for (int step = 0; step <= steps; ++step) {
    double distance = 0;
    Distribution next(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      distance += std::abs(now[i] - limit[i]) / 2;
      add_scaled(next, now[i], rows[i], rows.size());
    }
    distances.push_back(distance);
    now = std::move(next);
  }
  return distances;
}

}  // namespace manychain::markov
