#include "host/compiler/propriety/predictors.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <set>
#include <utility>

namespace manychain::propriety {
namespace {

using catalog::Linearity;
using graph::Term;
using Slopes = std::vector<Slope>;
using Terms = graph::TermValues<catalog::Numeric>;

/// A predictor is tried far and then farther out, below and then above.
constexpr std::array kFarValues{-1e30, -1e60, 1e30, 1e60};
/// Exponents are held to these, so that exp(x) / (1 + exp(x)) has its limit.
constexpr std::array kLargestExponents{100.0, 200.0, 100.0, 200.0};

/// How a value depends on the columns: not at all, as a predictor, or as a curve, which is any function of one.
struct Trace {
  std::shared_ptr<const Slopes> slopes = nullptr;
  double predictor = 0;  // its value at the point
  bool is_curve = false;
  std::array<double, kFarValues.size()> far = kFarValues;
  bool is_weight = false;  // a multiple of exp(predictor)
  /// The curves in a sum that this is, or that this weight or number is divided by. Categories do not depend on a
  /// divisor that all their weights have, so the curves are held only once something else reads it.
  std::shared_ptr<const std::vector<Trace>> total = nullptr;
  double divisor = 0;

  [[nodiscard]] bool moves() const { return slopes != nullptr; }
  [[nodiscard]] bool has_predictor_of(const Trace& other) const {
    return predictor == other.predictor && *slopes == *other.slopes;
  }
  [[nodiscard]] bool is_total() const { return total != nullptr && !is_weight; }
};

struct TooLong {};

/// The terms that a factor's density takes.
std::vector<int> inputs_of(const graph::Form& form) {
  std::vector<int> inputs = form.roots;
  for (const int term : {form.from, form.to, form.observed}) {
    if (term != graph::kNone) inputs.push_back(term);
  }
  return inputs;
}

class Tracer {
 public:
  Tracer(Point& point, Effects effects, Vertex fixed)
      : point_(point),
        graph_(point.graph),
        effects_(effects),
        fixed_(fixed),
        traces_(graph_.size()),
        moves_(graph_.size()),
        is_held_(graph_.size()),
        entries_left_(kSpareEntries + 4 * std::ssize(graph_.lists)) {
    for (const graph::Form& form : graph_.forms) entries_left_ += 8 * std::ssize(form.operands);
  }

  Predictors run() {
    if (effects_ == Effects::kFollow) add_trends();
    for (vertex_ = 0; vertex_ < graph_.size(); ++vertex_) {
      if (!point_.is_active(vertex_) || graph_.is_cell(vertex_)) continue;
      if (graph_.is_observed(vertex_) && walks_.contains(&graph_.relation(vertex_))) continue;
      if (is_column()) {
        traces_[vertex_] = {std::make_shared<Slopes>(Slopes{{static_cast<int>(found_.nodes.size()), 1}})};
        found_.nodes.push_back(vertex_);
      }
      const bool reads_moving = graph_.has_marked_parent(vertex_, moves_);
      if (!graph_.is_list(vertex_) && (reads_moving || traces_[vertex_].moves())) trace_node();
      if (const auto trend = trends_.find(vertex_); trend != trends_.end()) {
        Sum sum{{trend->second}};
        sum.add(traces_[vertex_], 1);
        traces_[vertex_] = total(std::move(sum), 0);
      }
      moves_[vertex_] = graph_.is_list(vertex_) ? reads_moving : traces_[vertex_].moves() || traces_[vertex_].total;
    }
    return std::move(found_);
  }

 private:
  static constexpr std::int64_t kSpareEntries = 20'000'000;
  static constexpr std::size_t kEntriesPerTrace = sizeof(Trace) / sizeof(Slope);

  /// Slopes to be added up.
  struct Sum {
    Slopes parts;

    void add(const Trace& trace, double weight) {
      if (!trace.moves() || weight == 0) return;
      for (const auto& [column, value] : *trace.slopes) parts.push_back({column, weight * value});
    }
  };

  /// The flat trend of a walk is a column, under the name of its first contrast.
  void add_trends() {
    for (const catalog::Contrasts& walk : graph_.contrasts) {
      if (walk.trend.empty()) continue;
      for (std::size_t leaf = 0; leaf < walk.areas.size(); ++leaf)
        trends_[walk.areas[leaf]] = {static_cast<int>(found_.nodes.size()), walk.trend[leaf]};
      found_.nodes.push_back(walk.unknowns[0]);
      walks_.insert(&graph_.relation(walk.unknowns[0]));
    }
  }

  [[nodiscard]] bool is_column() const {
    if (vertex_ == fixed_) return false;
    return is_flat(graph_, vertex_) ||
           (effects_ == Effects::kColumns && graph_.is_unknown(vertex_) && has_location(graph_.form(vertex_)));
  }

  void spend(std::size_t entries) {
    entries_left_ -= static_cast<std::int64_t>(entries);
    if (entries_left_ < 0) throw TooLong{};
  }

  /// What cancels but for round-off is 0.
  Trace total(Sum sum, double value) {
    constexpr double kRoundOff = 1e-13;
    spend(sum.parts.size());
    if (!std::ranges::is_sorted(sum.parts, {}, &Slope::column)) std::ranges::stable_sort(sum.parts, {}, &Slope::column);
    Slopes slopes;
    for (auto part = sum.parts.begin(); part != sum.parts.end();) {
      Slope slope{part->column};
      double size = 0;
      for (; part != sum.parts.end() && part->column == slope.column; ++part) {
        slope.value += part->value;
        size += std::abs(part->value);
      }
      if (!std::isfinite(size)) throw TooLong{};
      if (std::abs(slope.value) > kRoundOff * size) slopes.push_back(slope);
    }
    return slopes.empty() ? Trace{} : Trace{std::make_shared<Slopes>(std::move(slopes)), value};
  }

  void add_row(const Trace& trace, Predictor::Kind kind, bool may_rise = false, bool may_fall = false) {
    if (!trace.moves()) return;
    spend(trace.slopes->size());
    found_.rows.push_back({*trace.slopes, vertex_, kind, may_rise, may_fall});
  }

  /// What cannot be followed further must stay as it is, and then so does all that is computed from it.
  void hold(const Trace& trace) {
    add_row(trace, Predictor::Kind::kOther);
    if (trace.total == nullptr) return;
    for (const Trace& curve : *trace.total) add_row(curve, Predictor::Kind::kOther);
  }

  void hold_totals(std::span<const int> terms) {
    for (const int term : terms) {
      if (terms_[term].total != nullptr) hold(std::exchange(terms_[term], {}));
    }
  }

  void hold_term(int term) {
    const Term& own = graph_.form(vertex_).terms[term];
    if (own.kind != Term::Kind::kList) return hold(terms_[term]);
    const Vertex list = graph_.parents(vertex_)[own.column];
    if (!moves_[list] || is_held_[list]) return;
    is_held_[list] = true;
    for (const graph::Operand element : graph_.parents(list)) hold(of_operand(element));
  }

  [[nodiscard]] Trace of_operand(graph::Operand operand) const {
    if (operand < 0) return {};
    Trace trace = traces_[operand];
    if (!trace.is_curve) trace.predictor = point_.values.read(operand);
    return trace;
  }

  [[nodiscard]] std::span<const graph::Operand> elements_of(int term) const {
    return graph_.parents(graph_.parents(vertex_)[graph_.form(vertex_).terms[term].column]);
  }

  void trace_node() {
    const graph::Form& form = graph_.form(vertex_);
    terms_.clear();
    if (form.triangle() != nullptr) return hold_term(form.terms.back().arguments[0]);
    values_ = &point_.values.terms(vertex_);
    for (const Term& term : form.terms) {
      const double value = (*values_)[terms_.size()].scalar;
      terms_.push_back(term.kind == Term::Kind::kCall      ? of_call(term, value)
                       : term.kind == Term::Kind::kOperand ? of_operand(graph_.parents(vertex_)[term.column])
                                                           : Trace{});
    }
    if (form.distribution == nullptr) {
      traces_[vertex_] = terms_[form.roots[0]];
      return;
    }
    hold_totals(inputs_of(form));
    if (is_flat(graph_, vertex_)) {
      add_bounds(form);
    } else if (has_location(form) && !terms_[form.roots[0]].is_curve && !own_trace(form).is_curve) {
      add_residual(form);
    } else if (!add_odds(form)) {
      add_factor(form);
    }
  }

  Trace of_call(const Term& term, double value) {
    const std::span<const int> arguments = std::span(term.arguments).first(term.function->parameters.size());
    const auto number = [&](int i) { return (*values_)[arguments[i]].scalar; };
    const Linearity linearity = term.function->linearity;
    if (std::optional<Trace> normalising = of_normalising_call(term, arguments)) return std::move(*normalising);
    hold_totals(arguments);
    if (linearity == Linearity::kListSum) return of_list_sum(term, value);
    if (linearity == Linearity::kSelection) {
      hold(terms_[arguments[1]]);
      const std::span<const graph::Operand> elements = elements_of(arguments[0]);
      const bool is_inside = number(1) >= 1 && number(1) <= static_cast<double>(elements.size());
      return is_inside ? of_operand(elements[static_cast<std::size_t>(number(1)) - 1]) : Trace{};
    }
    if (linearity == Linearity::kChoice && !terms_[arguments[0]].moves())
      return terms_[arguments[number(0) != 0 ? 1 : 2]];
    const auto moves = [&](int i) { return terms_[arguments[i]].moves(); };
    const auto is_zero = [&](int i) { return !moves(i) && number(i) == 0; };
    if (linearity == Linearity::kProduct && (is_zero(0) || is_zero(1))) return {};
    if (std::optional<Trace> linear = of_linear_call(term, arguments, value)) return std::move(*linear);
    Trace curve = common_predictor(arguments);
    if (!curve.moves()) return {};
    const bool is_multiple =
        (linearity == Linearity::kProduct && moves(0) != moves(1)) || (linearity == Linearity::kQuotient && !moves(1));
    curve.is_weight = term.function->name == "exp" ? !curve.is_curve : is_multiple && curve.is_weight;
    curve.is_curve = true;
    for (std::size_t probe = 0; probe < kFarValues.size(); ++probe) {
      std::array<catalog::Numeric::Argument, graph::kMaxArguments> given{};
      std::ranges::transform(arguments, given.begin(), [&](int argument) { return far_value(argument, probe); });
      if (const double largest = kLargestExponents.at(probe); term.function->name == "exp")
        given[0].scalar = std::clamp(given[0].scalar, -largest, largest);
      curve.far.at(probe) = term.function->formula.numeric(given);
    }
    return curve;
  }

  /// A sum of several curves, or a share of one.
  std::optional<Trace> of_normalising_call(const Term& term, std::span<const int> arguments) {
    const std::string_view name = term.function->name;
    if (name == "/") {
      Trace share = terms_[arguments[0]];
      if (!terms_[arguments[1]].is_total() || share.total != nullptr || (share.moves() && !share.is_weight))
        return std::nullopt;
      share.is_curve = share.is_weight = true;
      share.total = terms_[arguments[1]].total;
      share.divisor = (*values_)[arguments[1]].scalar;
      return share;
    }
    std::vector<Trace> parts;
    if (name == "+") parts = {terms_[arguments[0]], terms_[arguments[1]]};
    if (name == "sum") {
      for (const graph::Operand element : elements_of(arguments[0])) parts.push_back(of_operand(element));
    }
    std::vector<Trace> curves;
    for (const Trace& part : parts) {
      if (part.total != nullptr ? !part.is_total() : part.moves() && !part.is_curve) return std::nullopt;
      if (part.moves()) curves.push_back(part);
      if (part.is_total()) curves.insert(curves.end(), part.total->begin(), part.total->end());
    }
    spend(kEntriesPerTrace * curves.size());
    const auto differs = [&](const Trace& curve) { return !curve.has_predictor_of(curves[0]); };
    const bool is_one_curve =
        name == "+" && std::ranges::none_of(parts, &Trace::is_total) && std::ranges::none_of(curves, differs);
    if (curves.empty() || is_one_curve) return std::nullopt;
    return Trace{.total = std::make_shared<std::vector<Trace>>(std::move(curves))};
  }

  std::optional<Trace> of_linear_call(const Term& term, std::span<const int> arguments, double value) {
    const Linearity linearity = term.function->linearity;
    const auto moves = [&](int argument) { return terms_[argument].moves(); };
    const bool is_linear = linearity == Linearity::kSum ||
                           (linearity == Linearity::kQuotient && !moves(arguments[1])) ||
                           (linearity == Linearity::kProduct && std::ranges::count_if(arguments, moves) == 1);
    if (!is_linear || std::ranges::any_of(arguments, [&](int argument) { return terms_[argument].is_curve; }))
      return std::nullopt;
    Sum sum;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      // The slope is the result for an argument of 1, and for a sum with 0 as the others.
      std::array<catalog::Numeric::Argument, graph::kMaxArguments> given{};
      for (std::size_t k = 0; k < arguments.size() && linearity != Linearity::kSum; ++k)
        given.at(k) = (*values_)[arguments[k]];
      given.at(i) = {1};
      sum.add(terms_[arguments[i]], term.function->formula.numeric(given));
    }
    return total(std::move(sum), value);
  }

  Trace of_list_sum(const Term& term, double value) {
    const bool has_weights = term.function->parameters.size() == 2;
    const std::span<const graph::Operand> first = elements_of(term.arguments[0]);
    const std::span<const graph::Operand> second = has_weights ? elements_of(term.arguments[1]) : first;
    const double weight = term.function->name == "mean" ? 1 / static_cast<double>(first.size()) : 1;
    Sum sum;
    for (std::size_t i = 0; i < first.size(); ++i) {
      const Trace a = of_operand(first[i]);
      const Trace b = has_weights ? of_operand(second[i]) : Trace{};
      if (a.is_curve || b.is_curve || a.is_total() || b.is_total() || (a.moves() && b.moves())) {
        hold(a);
        hold(b);
      } else {
        sum.add(a, has_weights ? point_.values.read(second[i]) : weight);
        sum.add(b, point_.values.read(first[i]));
      }
      if (std::ssize(sum.parts) > entries_left_) throw TooLong{};
    }
    return total(std::move(sum), value);
  }

  /// The one predictor that those terms depend on. If there are several, all are held.
  Trace common_predictor(std::span<const int> terms) {
    Trace common;
    bool are_alike = true;
    for (const int term : terms) {
      if (graph_.form(vertex_).terms[term].kind == Term::Kind::kList) hold_term(term);
      const Trace& own = terms_[term];
      if (!own.moves()) continue;
      if (!common.moves()) common = own;
      are_alike = are_alike && own.has_predictor_of(common);
    }
    if (are_alike) return common;
    for (const int term : terms) hold(terms_[term]);
    return {};
  }

  [[nodiscard]] catalog::Numeric::Argument far_value(int term, std::size_t probe) const {
    return terms_[term].moves() ? catalog::Numeric::Argument{terms_[term].far.at(probe)} : (*values_)[term];
  }

  [[nodiscard]] const Trace& own_trace(const graph::Form& form) const {
    return form.observed != graph::kNone ? terms_[form.observed] : traces_[vertex_];
  }

  Trace difference(const Trace& a, const Trace& b) {
    Sum sum;
    sum.add(a, 1);
    if (b.is_curve) hold(b);
    if (!b.is_curve) sum.add(b, -1);
    return total(std::move(sum), 0);
  }

  void add_bounds(const graph::Form& form) {
    const Trace& own = traces_[vertex_];
    if (form.distribution->support == catalog::Support::kPositive) add_row(own, Predictor::Kind::kBound, true, false);
    if (form.from != graph::kNone) add_row(difference(own, terms_[form.from]), Predictor::Kind::kBound, true, false);
    if (form.to != graph::kNone) add_row(difference(own, terms_[form.to]), Predictor::Kind::kBound, false, true);
  }

  void add_residual(const graph::Form& form) {
    for (const int root : std::span(form.roots).subspan(1)) hold_term(root);
    if (effects_ == Effects::kFollow && graph_.is_unknown(vertex_)) {
      traces_[vertex_] = terms_[form.roots[0]];
    } else {
      add_row(difference(own_trace(form), terms_[form.roots[0]]), Predictor::Kind::kResidual);
    }
  }

  /// The log odds of a multinomial logit. A category that was seen may gain on one that was not.
  bool add_odds(const graph::Form& form) {
    const bool has_counts = form.distribution == &catalog::multinomial_counts();
    if ((!has_counts && form.distribution->id != ir::DistributionId::Categorical) || form.is_truncated() ||
        form.eliminated)
      return false;
    const double x = form.observed != graph::kNone ? (*values_)[form.observed].scalar : point_.values.read(vertex_);
    const std::span<const graph::Operand> elements = elements_of(form.roots[0]);
    std::vector<std::pair<Trace, bool>> weights;  // with whether each was seen
    for (std::size_t i = 0; i < elements.size(); ++i) {
      Trace weight = of_operand(elements[i]);
      if (!weight.is_weight && (weight.moves() || weight.is_total())) return false;
      if (!weight.is_weight && point_.values.read(elements[i]) == 0) continue;
      if (!weights.empty() && weight.divisor != weights[0].first.divisor) return false;
      weight.is_curve = false;
      weights.emplace_back(std::move(weight),
                           has_counts ? (*values_)[form.roots[1]].list.values[i] > 0 : x == static_cast<double>(i + 1));
    }
    const auto seen = std::ranges::find(weights, true, &std::pair<Trace, bool>::second);
    if (seen == weights.end()) return false;
    for (const auto& [weight, was_seen] : weights)
      add_row(difference(seen->first, weight), Predictor::Kind::kOther, !was_seen);
    return true;
  }

  void add_factor(const graph::Form& form) {
    constexpr double kLevel = 1e-9;
    hold(traces_[vertex_]);
    const std::vector<int> inputs = inputs_of(form);
    const Trace predictor = common_predictor(inputs);
    if (!predictor.moves()) return;
    std::array<double, kFarValues.size()> log_densities{};
    Terms far(form.terms.size());
    for (std::size_t probe = 0; probe < kFarValues.size(); ++probe) {
      for (const int term : inputs) far[term] = far_value(term, probe);
      const double x = form.observed != graph::kNone ? far[form.observed].scalar : point_.values.read(vertex_);
      log_densities.at(probe) = graph::law_of<catalog::Numeric>(form, far).log_density(x);
    }
    const auto is_level = [&](std::size_t at) {
      return std::abs(log_densities.at(at + 1) - log_densities.at(at)) < kLevel;
    };
    add_row(predictor, Predictor::Kind::kOther, is_level(2), is_level(0));
  }

  Point& point_;
  const graph::Graph& graph_;
  Effects effects_;
  Vertex fixed_;
  std::vector<Trace> traces_;  // these three by vertex
  std::vector<bool> moves_;
  std::vector<bool> is_held_;
  std::int64_t entries_left_;
  std::map<Vertex, Slope> trends_;         // by area
  std::set<const bugs::Relation*> walks_;  // whose own factors together do not feel their trends
  Predictors found_;
  Vertex vertex_ = 0;  // the one at hand, with the traces and values of its terms
  std::vector<Trace> terms_;
  const Terms* values_ = nullptr;
};

}  // namespace

bool has_location(const graph::Form& form) {
  using Id = ir::DistributionId;
  if (form.distribution == nullptr || form.is_truncated()) return false;
  const Id id = form.distribution->id;
  return id == Id::Normal || id == Id::Student || id == Id::Logistic || id == Id::Laplace;
}

double log_width(const graph::Law& law) {
  const ir::DistributionId id = law.distribution->id;
  const bool has_precision = id == ir::DistributionId::Normal || id == ir::DistributionId::Student;
  return -std::log(law.arguments[1].scalar) / (has_precision ? 2 : 1);
}

std::optional<Predictors> find_predictors(Point& point, Effects effects, Vertex fixed) {
  try {
    return Tracer(point, effects, fixed).run();
  } catch (const TooLong&) {
    return std::nullopt;
  }
}

}  // namespace manychain::propriety
