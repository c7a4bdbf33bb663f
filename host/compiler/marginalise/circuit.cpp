#include "host/compiler/marginalise/circuit.hpp"

#include <algorithm>
#include <cmath>

namespace manychain::marginalise {
namespace {

struct WorkPer {
  double node = 0;
  double edge = 0;
  double weight = 0;
  double power = 0;
};

double work_of(const Circuit& circuit, const WorkPer& per) {
  double work = per.node * circuit.nodes() + per.edge * static_cast<double>(circuit.edges.size());
  for (const Circuit::Weight& weight : circuit.weights)
    work += per.weight + per.power * static_cast<double>(weight.powers.size());
  return work;
}

}  // namespace

int Circuit::layers() const {
  std::size_t count = 0;
  for (const Copy& copy : copies) count += patterns[copy.pattern].layers.size();
  return static_cast<int>(count);
}

int Circuit::spare_layers() const {
  std::size_t targets = 0;
  for (const Copy& copy : copies) targets += copy.targets.size();
  return layers() - static_cast<int>(targets);
}

double Circuit::forward_work() const { return work_of(*this, {.node = 15, .edge = 15, .weight = 30, .power = 3}); }

double Circuit::backward_work() const { return work_of(*this, {.node = 8, .edge = 24, .power = 5}); }

double Circuit::draw_work() const {
  constexpr double kPerLayer = 70;
  constexpr double kPerEdge = 30;
  const double edges_per_sum = static_cast<double>(edges.size()) / static_cast<double>(edge_begins.size());
  return std::floor(layers() * (kPerLayer + kPerEdge * edges_per_sum));
}

Monomial& Monomial::times(Expressions& expressions, Expression law, int power) {
  constexpr double kMostTrials = 1000;  // more would magnify the round-off of 1 - p
  if (power == 0) return *this;
  // Most counts of a survey are 0, and so many failures cost less than a binomial.
  if (const Expressions::Law own = expressions.parts(law);
      own.distribution->id == ir::DistributionId::Binomial && own.from == kNone && own.to == kNone &&
      own.value == expressions.number(0) && expressions.is_number(own.parameters[1])) {
    const double size = expressions.value(own.parameters[1]);
    if (size >= 1 && size <= kMostTrials && size == std::floor(size))
      return times(expressions, expressions.law("dbern", own.value, {own.parameters[0]}),
                   power * static_cast<int>(size));
  }
  if (const std::optional<double> known = expressions.known_log_density(law)) {
    log_constant += power * *known;
  } else {
    powers.emplace_back(law, power);
  }
  return *this;
}

Monomial& Monomial::times(const Monomial& other) {
  log_constant += other.log_constant;
  powers.insert(powers.end(), other.powers.begin(), other.powers.end());
  return *this;
}

int CircuitBuilder::add(const Words& words) {
  constexpr std::size_t kMostWords = 30'000'000;
  constexpr int kMostNodes = 2'000'000;  // each takes three rows of every chain
  if (words_ > kMostWords || nodes_.size() > kMostNodes) throw OverBudget{};
  const auto [node, is_new] = nodes_.add(words);
  if (is_new) words_ += words.size();
  return node;
}

int CircuitBuilder::weight(Monomial monomial) {
  if (monomial.is_zero()) return kZero;
  std::ranges::sort(monomial.powers);
  Words words{kNone};
  append_number(words, monomial.log_constant + 0.0);
  Expression latest = kNone;
  for (const auto& [term, power] : monomial.powers) {
    if (std::exchange(latest, term) != term) words.insert(words.end(), {term, 0});
    words.back() += power;
  }
  return add(words);
}

int CircuitBuilder::sum(std::span<const Edge> edges) {
  Words words{0};
  for (const auto& [left, right, label] : edges) {
    if (left == kZero || right == kZero) continue;
    words[0] = std::max({words[0], nodes_[left][0] + 1, nodes_[right][0] + 1});
    words.insert(words.end(), {left, right, label});
  }
  return words.size() == 1 ? kZero : add(words);
}

Circuit CircuitBuilder::finish(std::vector<Pattern> patterns, std::vector<Circuit::Copy> copies,
                               Extension& extension) const {
  std::vector<bool> is_needed(nodes_.size());
  for (const Circuit::Copy& copy : copies) is_needed[patterns[copy.pattern].root] = true;
  std::vector<int> order;
  for (int node = nodes_.size() - 1; node >= 0; --node) {
    if (!is_needed[node]) continue;
    order.push_back(node);
    const std::span<const int> words = nodes_[node];
    for (std::size_t i = 1; words[0] != kNone && i < words.size(); i += 3)
      is_needed[words[i]] = is_needed[words[i + 1]] = true;
  }
  std::ranges::reverse(order);
  std::ranges::stable_sort(order, {}, [&](int node) { return nodes_[node][0]; });

  Circuit circuit;
  std::vector<int> numbers(nodes_.size(), kNone);
  for (int i = 0; i < std::ssize(order); ++i) {
    const std::span<const int> words = nodes_[order[i]];
    numbers[order[i]] = i;
    if (i + 1 == std::ssize(order) || nodes_[order[i + 1]][0] != words[0]) circuit.level_ends.push_back(i + 1);
    if (words[0] != kNone) {
      for (std::size_t k = 1; k < words.size(); k += 3)
        circuit.edges.push_back({numbers[words[k]], numbers[words[k + 1]], words[k + 2]});
      circuit.edge_begins.push_back(static_cast<int>(circuit.edges.size()));
      continue;
    }
    Circuit::Weight& weight = circuit.weights.emplace_back(Circuit::Weight{number_at(words.subspan(1)), {}});
    for (std::size_t k = 3; k < words.size(); k += 2) {
      weight.powers.push_back({extension.store(words[k]), words[k + 1]});
      if (circuit.terms.empty() || weight.powers.back().term > circuit.terms.back())
        circuit.terms.push_back(weight.powers.back().term);
    }
  }
  for (Pattern& pattern : patterns) pattern.root = pattern.root == kZero ? kZero : numbers[pattern.root];
  circuit.patterns = std::move(patterns);
  circuit.copies = std::move(copies);
  return circuit;
}

}  // namespace manychain::marginalise
