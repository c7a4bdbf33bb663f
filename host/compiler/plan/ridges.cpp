#include "host/compiler/plan/ridges.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "host/compiler/graph/known_law.hpp"
#include "host/compiler/plan/sources.hpp"

namespace manychain::plan {
namespace {

using graph::Term;
using Strides = std::map<Vertex, Stride>;

constexpr double kLargeCount = 50;

/// The logarithm of a count's mean less that of the count, as far as it is a sum of coordinates.
struct Proportion {
  Vertex count = graph::kNone;
  Strides terms;
};

bool is_counted(const graph::Form& form) {
  return form.distribution != nullptr && (form.distribution->name == "dbin" || form.distribution->name == "dpois");
}

/// Reads the means of counts as products. A move is exact whatever is left out here, and only its use suffers.
class ProportionReader {
 public:
  ProportionReader(const Graph& graph, const std::vector<int>& choices) : graph_(graph), choices_(choices) {}

  [[nodiscard]] bool is_hidden_count(Vertex node) const { return plan::is_hidden_count(graph_, choices_, node); }

  /// None unless it has a hidden count or an unknown size.
  std::optional<Proportion> read(Vertex count) {
    const graph::Form& form = graph_.form(count);
    terms_.clear();
    if (form.roots.size() == 2) add_product(count, form.roots[1], 1, kMostDepth);
    const bool has_unknown_size = !terms_.empty();
    add_product(count, form.roots[0], 1, kMostDepth);
    if (is_hidden_count(count)) add(count, Stride::kLogOfCount, -1);
    const auto is_count = [](const auto& term) { return term.second.coordinate == Stride::kLogOfCount; };
    if (!has_unknown_size && std::ranges::none_of(terms_, is_count)) return std::nullopt;
    return Proportion{count, terms_};
  }

 private:
  static constexpr int kMostDepth = 4;  // in stored nodes

  void add(Vertex node, Stride::Coordinate coordinate, int power) {
    terms_.try_emplace(node, Stride{coordinate, 0}).first->second.power += power;
  }

  [[nodiscard]] Vertex vertex_of(Vertex node, const Term& term) const {
    return term.kind == Term::Kind::kOperand ? std::max(graph_.parents(node)[term.column], graph::kNone) : graph::kNone;
  }

  void add_product(Vertex node, int position, int power, int depth) {
    const Term& term = graph_.form(node).terms[position];
    if (const Vertex parent = vertex_of(node, term); parent != graph::kNone) {
      if (graph_.is_deterministic(parent) && depth > 0)
        add_product(parent, graph_.form(parent).roots[0], power, depth - 1);
      if (is_hidden_count(parent)) add(parent, Stride::kLogOfCount, power);
      if (is_continuous(parent) && graph::is_never_negative(graph_, parent)) add(parent, Stride::kLog, power);
    }
    if (term.kind != Term::Kind::kCall) return;
    const std::string_view name = term.function->name;
    if (name == "*" || name == "/" || name == "round" || name == "trunc" || name == "(remainder)")
      add_product(node, term.arguments[0], power, depth);
    if (name == "*" || name == "/") add_product(node, term.arguments[1], name == "*" ? power : -power, depth);
    if (name == "-" && number_of(graph_, node, term.arguments[0]) == 1) {
      const Vertex share = vertex_of(node, graph_.form(node).terms[term.arguments[1]]);
      if (share != graph::kNone && is_continuous(share)) add(share, Stride::kLogOfComplement, power);
    }
    if (name == "exp" || name == "ilogit")
      add_sum(node, term.arguments[0], {name == "exp" ? Stride::kOwnValue : Stride::kLogOfIlogit, power}, depth);
  }

  void add_sum(Vertex node, int position, Stride stride, int depth) {
    const Term& term = graph_.form(node).terms[position];
    if (const Vertex parent = vertex_of(node, term); parent != graph::kNone) {
      if (graph_.is_deterministic(parent) && depth > 0)
        add_sum(parent, graph_.form(parent).roots[0], stride, depth - 1);
      if (is_continuous(parent) && !graph::may_have_pole(graph_, parent)) add(parent, stride.coordinate, stride.power);
    }
    if (term.kind != Term::Kind::kCall) return;
    const std::string_view name = term.function->name;
    if (name == "+" || name == "-") add_sum(node, term.arguments[0], stride, depth);
    if (name == "+") add_sum(node, term.arguments[1], stride, depth);
  }

  [[nodiscard]] bool is_continuous(Vertex node) const {
    return graph_.is_unknown(node) && !graph_.form(node).distribution->is_discrete();
  }

  const Graph& graph_;
  const std::vector<int>& choices_;
  Strides terms_;
};

class RidgeChooser {
 public:
  RidgeChooser(const Graph& graph, const std::vector<Use>& uses, ProportionReader& reader)
      : graph_(graph), is_large_(graph.size()) {
    for (Vertex node = graph.size() - 1; node >= 0; --node) {
      if (uses[node] != Use::kActive || !graph.is_stochastic(node)) continue;
      const bool is_large = is_large_[node] || is_known_to_be_large(node);
      is_large_[node] = is_large;
      for (const graph::Operand parent : graph.parents(node)) {
        if (is_large && parent >= 0 && reader.is_hidden_count(parent)) is_large_[parent] = true;
      }
      std::optional<Proportion> proportion = is_counted(graph.form(node)) ? reader.read(node) : std::nullopt;
      if (!proportion) continue;
      for (const auto& [term, stride] : proportion->terms) {
        if (is_large && stride.coordinate == Stride::kLogOfCount) is_large_[term] = true;
        readers_[term].push_back(node);
      }
      proportions_.emplace(node, std::move(*proportion));
    }
  }

  /// Each rate moves with the counts that it makes, which serves where the data say little about those. Where they say
  /// much, it moves along a ridge on which another rate makes up for it.
  std::vector<Target> choose() {
    constexpr std::size_t kMostWork = 1 << 20;
    constexpr int kTurnsBesideRidge = 4;
    std::set<Vertex> on_ridges;
    for (const auto& [rate, counts] : readers_) {
      if (work_ > kMostWork) break;
      if (graph_.form(rate).distribution->is_discrete() ||
          std::ranges::none_of(counts, [&](Vertex count) { return is_large_[count]; }))
        continue;
      const Strides descendants = trace(rate, false);
      const Strides ridge = on_ridges.contains(rate) ? Strides{} : trace(rate, true);
      for (const auto& [member, stride] : ridge) on_ridges.insert(member);
      add(rate, ridge, 1);
      if (ridge.size() != descendants.size()) add(rate, descendants, on_ridges.contains(rate) ? kTurnsBesideRidge : 1);
    }
    return std::move(targets_);
  }

 private:
  [[nodiscard]] bool is_known_to_be_large(Vertex node) const {
    constexpr double kLargeSize = 1000;
    const graph::Form& form = graph_.form(node);
    if (form.observed == graph::kNone)
      return graph::finite_support(graph_, node).value_or(graph::WholeRange{}).last >= kLargeSize;
    return number_of(graph_, node, form.observed) >= kLargeCount;
  }

  /// The term that is to restore a proportion: its own count, or else a hidden count if its own is not one, and
  /// otherwise the rate that most counts share.
  [[nodiscard]] Vertex term_to_move(const Proportion& proportion, const Strides& moved) const {
    const bool is_hidden = proportion.terms.contains(proportion.count);
    Vertex best = graph::kNone;
    std::tuple<bool, bool, std::size_t> best_rank;
    for (const auto& [term, stride] : proportion.terms) {
      if (moved.contains(term) || std::abs(stride.power) != 1) continue;
      const std::tuple rank(term == proportion.count, (stride.coordinate == Stride::kLogOfCount) != is_hidden,
                            readers_.at(term).size());
      if (best == graph::kNone || rank > best_rank) std::tie(best, best_rank) = std::pair(term, rank);
    }
    return best;
  }

  /// What must move with a rate, to keep all proportions or only those of its descendants. It is empty if that cannot
  /// be done, or if most of the counts are small.
  Strides trace(Vertex rate, bool keeps_all) {
    constexpr std::size_t kMostMembers = 1024;
    constexpr std::size_t kMostReaders = 16 * kMostMembers;
    constexpr int kMostPower = 1024;
    const std::vector<Vertex>& own = readers_.at(rate);
    Strides moved{{rate, {proportions_.at(own[0]).terms.at(rate).coordinate, 1}}};
    work_ += own.size();
    int majority = 0;  // of large counts
    for (std::set<Vertex> open(own.begin(), own.end()); !open.empty();) {
      const Proportion& proportion = proportions_.at(open.extract(open.begin()).value());
      int excess = 0;
      for (const auto& [term, stride] : proportion.terms) {
        const auto found = moved.find(term);
        if (found != moved.end() && found->second.coordinate == stride.coordinate)
          excess += stride.power * found->second.power;
      }
      if (excess == 0) continue;
      const Vertex term = term_to_move(proportion, moved);
      if (!keeps_all && term != proportion.count) continue;
      if (term == graph::kNone || moved.size() == kMostMembers || std::abs(excess) > kMostPower) return {};
      const Stride& stride = proportion.terms.at(term);
      moved[term] = {stride.coordinate, -excess * stride.power};
      majority += is_large_[proportion.count] ? 1 : -1;
      const std::vector<Vertex>& readers = readers_.at(term);
      if (readers.size() > kMostReaders) return {};
      open.insert(readers.begin(), readers.end());
      work_ += readers.size();
    }
    return moved.size() > 1 && majority >= 0 ? moved : Strides{};
  }

  void add(Vertex rate, const Strides& strides, int turns) {
    if (strides.empty()) return;
    Target& target = targets_.emplace_back(Target{.method = Method::kRidge,
                                                  .reason = Reason::kLargeCount,
                                                  .members = {rate},
                                                  .evaluations = kEvaluationsOfSlice,
                                                  .turns = turns,
                                                  .strides = {strides.at(rate)}});
    for (const auto& [member, stride] : strides) {
      if (member == rate) continue;
      target.members.push_back(member);
      target.strides.push_back(stride);
    }
  }

  const Graph& graph_;
  std::vector<bool> is_large_;                     // by vertex
  std::map<Vertex, Proportion> proportions_;       // by count
  std::map<Vertex, std::vector<Vertex>> readers_;  // by term: the counts in whose proportions it stands
  std::size_t work_ = 0;
  std::vector<Target> targets_;
};

}  // namespace

std::vector<Target> choose_ridges(const Graph& graph, const std::vector<Use>& uses, const std::vector<int>& choices) {
  ProportionReader reader(graph, choices);
  const auto may_hide_count = [&](const graph::Form& form) {
    if (!is_counted(form)) return false;
    const Term::Kind size = form.roots.size() == 2 ? form.terms[form.roots[1]].kind : Term::Kind::kConstant;
    return size == Term::Kind::kOperand || size == Term::Kind::kCall;
  };
  bool has_any = std::ranges::any_of(graph.forms, may_hide_count);
  for (Vertex node = 0; node < graph.size() && !has_any; ++node)
    has_any = uses[node] == Use::kActive && reader.is_hidden_count(node);
  return has_any ? RidgeChooser(graph, uses, reader).choose() : std::vector<Target>{};
}

}  // namespace manychain::plan
