#include "host/compiler/propriety/rays.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "host/compiler/propriety/cone.hpp"

namespace manychain::propriety {
namespace {

using graph::Law;

/// Two distances at which the density is compared.
struct Distances {
  double near = 0;
  double far = 0;
};

/// A node that is no exponent reaches this, and the density may then fall as a power.
constexpr Distances kFarthest{0x1p80, 0x1p160};
/// An exponent goes as far as the arithmetic does, and there the density must be level.
constexpr double kLargestExponent = 0x1p14;
constexpr double kLeastExponent = 16;

/// The factors that a node reaches, at one distance.
struct Reading {
  std::vector<double> log_densities;
  std::vector<double> log_widths;  // NaN for one that has no location
  std::vector<double> residuals;
  bool is_extreme = false;  // some term is near overflow or underflow
};

/// Which other unknowns move with the node.
enum class Company {
  kNone,
  kFollowers,      // its continuous descendants, as effects do that shrink with their scale
  kMultiplicands,  // those that it multiplies, which keep the products
};

/// A second flat node on the way to infinity, as both shapes of a beta go with its mean fixed.
struct Partner {
  enum class Pace {
    kProportional,
    kAlongside,  // both are exponents
    kOpposite,
    kExponential,  // only the first is an exponent
  };

  Vertex node = graph::kNone;
  Pace pace = Pace::kProportional;

  /// Its value, while the first node goes `from` one value `to` another. Its range never narrows.
  [[nodiscard]] double moved(double start, double from, double to) const {
    if (pace == Pace::kProportional) return start * to / from;
    if (pace == Pace::kExponential) return start * std::exp(std::abs(to - from));
    return pace == Pace::kAlongside ? start + (to - from) : start - (to - from);
  }
};

/// A node that keeps its quantile.
struct Follower {
  Vertex node = 0;
  double quantile = 0;
};

/// The distribution function at the ends of a truncation.
std::pair<double, double> ends_of(const Law& law) {
  const auto cdf = law.distribution->formulas.numeric.call_cdf;
  return {law.from ? law.call(cdf, *law.from) : 0, law.to ? law.call(cdf, *law.to) : 1};
}

/// Not the median, which a growing width would leave in its place.
double quantile_of(double x, const Law& law) {
  constexpr double kMargin = 1e-3;
  const auto [low, high] = ends_of(law);
  const double share = (law.call(law.distribution->formulas.numeric.call_cdf, x) - low) / (high - low);
  return std::abs(share - 0.5) < kMargin ? 0.5 + kMargin : std::clamp(share, kMargin, 1 - kMargin);
}

/// NaN where it may have been held off an end of its support.
double value_at(double quantile, const Law& law) {
  const auto [low, high] = ends_of(law);
  const double x = law.call(law.distribution->formulas.numeric.call_quantile, low + quantile * (high - low));
  const bool is_held = (law.distribution->support != catalog::Support::kReal && std::abs(x) < kernels::kLeastHeld) ||
                       (law.distribution->support == catalog::Support::kUnit && x > 1 - kernels::kRoundOff);
  return high > low && !is_held && std::abs(x) < kernels::kLargestShape ? x : kernels::kNaN;
}

/// There its probability has too few digits for its mean, but its density no longer changes.
bool is_at_poisson_limit(const Law& law) {
  constexpr double kNearOneBy = 1e-9;
  constexpr double kHugeSize = 1e12;
  return law.distribution->id == ir::DistributionId::NegativeBinomial && law.arguments[0].scalar > 1 - kNearOneBy &&
         law.arguments[0].scalar <= 1 && law.arguments[1].scalar > kHugeSize && std::isfinite(law.arguments[1].scalar);
}

class RayTracer {
 public:
  RayTracer(Point& point, plan::Dependents& dependents)
      : point_(point),
        graph_(point.graph),
        dependents_(dependents),
        moved_(point.values),
        evaluations_left_(kSpareEvaluations + kEvaluationsPerVertex * graph_.size()) {}

  [[nodiscard]] bool has_budget() const { return evaluations_left_ >= 0; }

  std::optional<OpenRay> probe(Vertex node, std::optional<Partner> partner = std::nullopt) {
    partner_ = partner;
    for (const Company company : {Company::kNone, Company::kFollowers, Company::kMultiplicands}) {
      if (partner && company == Company::kMultiplicands) break;
      if (evaluations_left_ < 0 || !set_path(node, company)) continue;
      std::optional<OpenRay> open = probe_side(node, false);
      if (!open) open = probe_side(node, true);
      if (open) return open;
      for (const Vertex vertex : path_) restore(vertex);
    }
    return std::nullopt;
  }

 private:
  static constexpr double kSpareEvaluations = 5e6;
  static constexpr double kEvaluationsPerVertex = 30;
  static constexpr double kEvaluationsPerSearch = 200;
  static constexpr double kEntriesPerEvaluation = 16;  // of a list or a table
  static constexpr double kWorkOfRanks = 1e9;
  static constexpr double kExtremeDigits = 60;
  static constexpr double kRoundOff = 1e-6;

  [[nodiscard]] bool can_follow(Vertex vertex) const {
    if (!graph_.is_unknown(vertex)) return false;
    const catalog::Distribution& own = *graph_.form(vertex).distribution;
    return !own.is_discrete() && own.formulas.numeric.call_quantile != nullptr;
  }

  /// The operands in a product of any depth.
  void add_operands(Vertex vertex, int position, std::vector<graph::Operand>& operands) const {
    const graph::Term& term = graph_.form(vertex).terms[position];
    if (term.kind == graph::Term::Kind::kOperand) operands.push_back(graph_.parents(vertex)[term.column]);
    if (term.kind != graph::Term::Kind::kCall || term.function->linearity != catalog::Linearity::kProduct) return;
    for (const int side : {0, 1}) add_operands(vertex, term.arguments.at(side), operands);
  }

  std::vector<Vertex> multiplicands_of(Vertex node) {
    const auto is_multiplicand = [&](graph::Operand x) {
      return x >= 0 && x != node && graph_.is_unknown(x) && !graph_.form(x).distribution->is_discrete();
    };
    std::set<Vertex> found;
    const plan::Reach& reach = dependents_.reach({&node, 1});
    std::vector<graph::Operand> operands;
    for (const std::vector<Vertex>* readers : {&reach.changed, &reach.factors}) {
      for (const Vertex reader : *readers) {
        for (int term = 0; !graph_.is_list(reader) && term < std::ssize(graph_.form(reader).terms); ++term) {
          operands.clear();
          add_operands(reader, term, operands);
          const auto other = std::ranges::find_if(operands, is_multiplicand);
          if (other != operands.end() && std::ranges::count(operands, node) > 0) found.insert(*other);
        }
      }
    }
    return {found.begin(), found.end()};
  }

  /// Finds all that changes with the node. False if it has no such company.
  bool set_path(Vertex node, Company company) {
    multiplicands_ = company == Company::kMultiplicands ? multiplicands_of(node) : std::vector<Vertex>{};
    if (company == Company::kMultiplicands && multiplicands_.empty()) return false;
    const bool effects_follow = company == Company::kFollowers;
    std::set<Vertex> followers;
    std::set<Vertex> reached(multiplicands_.begin(), multiplicands_.end());
    reached.insert(node);
    if (partner_) reached.insert(partner_->node);
    for (std::vector<Vertex> fresh(reached.begin(), reached.end()); !fresh.empty() && evaluations_left_ >= 0;) {
      const plan::Reach& reach = dependents_.reach(fresh);
      evaluations_left_ -= static_cast<double>(reach.changed.size() + reach.factors.size());
      reached.insert(reach.changed.begin(), reach.changed.end());
      reached.insert(reach.factors.begin(), reach.factors.end());
      fresh.clear();
      for (const Vertex factor : reach.factors) {
        if (effects_follow && can_follow(factor) && followers.insert(factor).second) fresh.push_back(factor);
      }
    }
    path_.assign(reached.begin(), reached.end());
    followers_.clear();
    for (const Vertex follower : followers)
      followers_.push_back({follower, quantile_of(point_.values.read(follower), point_.values.law(follower))});
    return evaluations_left_ >= 0 && (!effects_follow || !followers_.empty());
  }

  void restore(Vertex vertex) {
    if (graph_.is_stochastic(vertex)) return moved_.set(vertex, point_.values.read(vertex));
    moved_.refresh(vertex);
  }

  /// None where the density is 0 or cannot be computed.
  std::optional<Reading> read_at(Vertex node, double value) {
    Reading reading;
    moved_.set(node, value);
    for (const Vertex other : multiplicands_)
      moved_.set(other, point_.values.read(other) * point_.values.read(node) / value);
    if (partner_) {
      moved_.set(partner_->node, partner_->moved(point_.values.read(partner_->node), point_.values.read(node), value));
      if (!std::isfinite(moved_.read(partner_->node))) return std::nullopt;
      reading.is_extreme = is_extreme(moved_.read(partner_->node));
    }
    auto follower = followers_.begin();
    for (const Vertex vertex : path_) {
      evaluations_left_ -=
          1 + (graph_.is_list(vertex) ? static_cast<double>(graph_.parents(vertex).size()) / kEntriesPerEvaluation : 0);
      if (!graph_.is_stochastic(vertex)) {
        moved_.refresh(vertex);
        reading.is_extreme = reading.is_extreme || is_extreme(moved_.read(vertex));
        continue;
      }
      // Not through Values::law, which keeps a probability off 0 and so would level any tail.
      const graph::Form& form = graph_.form(vertex);
      const graph::TermValues<catalog::Numeric>& terms = moved_.terms(vertex);
      const Law law = graph::law_of<catalog::Numeric>(form, terms);
      for (std::size_t i = 0; i < form.terms.size(); ++i) {
        if (form.terms[i].kind == graph::Term::Kind::kCall && is_extreme(terms[i].scalar)) reading.is_extreme = true;
      }
      if (follower != followers_.end() && follower->node == vertex) {
        evaluations_left_ -= law.distribution->has_fast_inverse ? 1 : kEvaluationsPerSearch;
        moved_.set(vertex, value_at(follower++->quantile, law));
        if (std::isnan(moved_.read(vertex)) || evaluations_left_ < 0) return std::nullopt;
        continue;
      }
      const double x = form.observed != graph::kNone ? terms[form.observed].scalar : moved_.read(vertex);
      reading.log_densities.push_back(is_at_poisson_limit(law) ? 0 : law.log_density(x));
      reading.log_widths.push_back(has_location(form) ? log_width(law) : kernels::kNaN);
      reading.residuals.push_back(has_location(form) ? x - law.arguments[0].scalar : kernels::kNaN);
      if (!std::isfinite(reading.log_densities.back())) return std::nullopt;
    }
    return reading;
  }

  static bool is_extreme(double x) { return x != 0 && std::abs(std::log10(std::abs(x))) > kExtremeDigits; }

  std::optional<OpenRay> probe_side(Vertex node, bool rises) {
    const double sign = rises ? 1 : -1;
    Distances distances = kFarthest;
    double allowed_fall = std::log(distances.far / distances.near);
    const bool is_exponent = partner_ && partner_->pace != Partner::Pace::kProportional;
    std::optional<Reading> far = is_exponent ? std::nullopt : read_at(node, sign * distances.far);
    if (!far && !is_exponent && (partner_ || !multiplicands_.empty())) return std::nullopt;
    for (int halvings = 0; !far && kLargestExponent / std::exp2(halvings) >= kLeastExponent; ++halvings) {
      distances.far = kLargestExponent / std::exp2(halvings);
      distances.near = distances.far / 2;
      allowed_fall = 0;
      far = read_at(node, sign * distances.far);
      // It was a bound that stopped the node, and no overflow.
      if (far && !far->is_extreme) return std::nullopt;
    }
    const std::optional<Reading> near = far ? read_at(node, sign * distances.near) : std::nullopt;
    if (!near) return std::nullopt;
    std::optional<OpenRay> open =
        multiplicands_.empty() ? judge(*near, *far, allowed_fall + kRoundOff) : judge_products(node, *near, *far);
    if (open) open = {node, rises, open->cause, open->child, partner_ ? partner_->node : graph::kNone};
    return open;
  }

  /// The range of each multiplicand shrinks as the node grows, but in the directions that flat locations make up for.
  std::optional<OpenRay> judge_products(Vertex node, const Reading& near, const Reading& far) {
    const double change = std::inner_product(far.log_densities.begin(), far.log_densities.end(),
                                             near.log_densities.begin(), 0.0, std::plus{}, std::minus{});
    const double power = (change + kRoundOff) / std::log(kFarthest.far / kFarthest.near) + 1;
    const auto count = static_cast<double>(multiplicands_.size());
    if (power < 0 || (power < count && power + freed_directions(multiplicands_, node) < count)) return std::nullopt;
    return OpenRay{.cause = OpenRay::Cause::kTooFew, .child = multiplicands_[0]};
  }

  /// The factors whose widths change alone.
  struct Widths {
    std::vector<Vertex> factors;
    std::vector<double> residuals;
    double least_growth = kernels::kInfinity;
    double change = 0;  // in their log densities
  };

  std::optional<OpenRay> judge(const Reading& near, const Reading& far, double allowed_fall) {
    Widths growing;
    Widths shrinking;
    double others = 0;
    std::size_t i = 0;
    auto follower = followers_.begin();
    for (const Vertex vertex : path_) {
      if (follower != followers_.end() && follower->node == vertex) {
        ++follower;
      } else if (graph_.is_stochastic(vertex)) {
        const double change = far.log_densities[i] - near.log_densities[i];
        const double growth = far.residuals[i] == near.residuals[i] ? far.log_widths[i] - near.log_widths[i] : 0;
        const double residual = far.residuals[i++];
        Widths* const widths = growth > 1 ? &growing : growth < -1 ? &shrinking : nullptr;
        (widths != nullptr ? widths->change : others) += change;
        if (widths == nullptr) continue;
        widths->factors.push_back(vertex);
        widths->residuals.push_back(residual);
        widths->least_growth = std::min(widths->least_growth, growth);
      }
    }
    const double margin = others + growing.change + allowed_fall;
    if (margin + shrinking.change >= 0) return OpenRay{};
    if (!followers_.empty() || partner_) return std::nullopt;
    if (shrinking.factors.empty() && !growing.factors.empty() &&
        margin + growing.least_growth * freed_directions(growing.factors) >= 0)
      return OpenRay{.cause = OpenRay::Cause::kTooFew, .child = growing.factors[0]};
    if (!shrinking.factors.empty() && margin >= 0 && can_fit_exactly(shrinking)) {
      const Vertex child = shrinking.factors[0];
      return OpenRay{.cause = graph_.is_observed(child) ? OpenRay::Cause::kExactFit : OpenRay::Cause::kLevel,
                     .child = child};
    }
    return std::nullopt;
  }

  const Predictors* predictors(Vertex fixed = graph::kNone) {
    if (fixed_ != fixed) {
      predictors_ = find_predictors(point_, Effects::kColumns, fixed);
      evaluations_left_ -= graph_.size();
    }
    fixed_ = fixed;
    if (predictors_) evaluations_left_ -= static_cast<double>(predictors_->rows.size()) / kEntriesPerEvaluation;
    return predictors_ ? &*predictors_ : nullptr;
  }

  static bool is_residual_of(const Predictor& row, const std::vector<Vertex>& factors) {
    return row.kind == Predictor::Kind::kResidual && std::ranges::binary_search(factors, row.reader);
  }

  /// How many directions those factors alone confine. The posterior spreads in each as their width grows.
  int freed_directions(const std::vector<Vertex>& factors, Vertex fixed = graph::kNone) {
    const Predictors* all = work_left_ > 0 ? predictors(fixed) : nullptr;
    if (all == nullptr) return 0;
    std::vector<const Predictor*> others;
    for (const Predictor& row : all->rows) {
      if (!is_residual_of(row, factors)) others.push_back(&row);
    }
    const std::optional<int> rank = rank_of(others, work_left_);
    if (!rank) work_left_ = 0;
    return rank ? static_cast<int>(all->nodes.size()) - *rank : 0;
  }

  /// If so, their integral over the other unknowns stays above 0 as their width shrinks. An unknown that any other
  /// kind of factor reads may be confined by it, and does not count.
  bool can_fit_exactly(const Widths& widths) {
    const Predictors* all = predictors();
    if (all == nullptr) return false;
    std::vector<bool> is_confined(all->nodes.size());
    for (const Predictor& row : all->rows) {
      for (const Slope& slope : row.slopes) {
        const Vertex node = all->nodes[slope.column];
        const bool is_own_prior = graph_.form(node).part && &graph_.relation(node) == &graph_.relation(row.reader);
        if (row.kind != Predictor::Kind::kResidual && !is_own_prior) is_confined[slope.column] = true;
      }
    }
    // The present residuals are a last column, which the others must be able to cancel.
    const int last = static_cast<int>(all->nodes.size());
    Predictors fit{std::vector<Vertex>(last + 1), std::vector<Predictor>(widths.factors.size())};
    for (const Predictor& row : all->rows) {
      if (!is_residual_of(row, widths.factors)) continue;
      std::ranges::copy_if(
          row.slopes,
          std::back_inserter(
              fit.rows[std::ranges::lower_bound(widths.factors, row.reader) - widths.factors.begin()].slopes),
          [&](const Slope& slope) { return !is_confined[slope.column]; });
    }
    for (std::size_t i = 0; i < fit.rows.size(); ++i) {
      if (widths.residuals[i] != 0) fit.rows[i].slopes.push_back({last, widths.residuals[i]});
    }
    const std::optional<OpenDirection> open = find_open_direction(fit, work_left_);
    return open && open->steps.back().column == last;
  }

  Point& point_;
  const graph::Graph& graph_;
  plan::Dependents& dependents_;
  graph::Values moved_;
  double evaluations_left_;
  double work_left_ = kWorkOfRanks;
  std::vector<Vertex> path_;  // these three ascend
  std::vector<Follower> followers_;
  std::vector<Vertex> multiplicands_;
  std::optional<Partner> partner_;
  std::optional<Vertex> fixed_;  // with which the predictors were sought
  std::optional<Predictors> predictors_;
};

/// Pairs each scale with the suspects that share its first factor.
std::optional<OpenRay> probe_pairs(RayTracer& tracer, plan::Dependents& dependents, const Suspects& suspects) {
  const auto factors_of = [&](Vertex node) {
    std::vector<Vertex> factors = dependents.reach({&node, 1}).factors;
    std::erase(factors, node);
    return factors;
  };
  std::multimap<Vertex, Vertex> read_by;
  for (const std::vector<Vertex>* nodes : {&suspects.scales, &suspects.linked}) {
    for (const Vertex node : *nodes) {
      if (!tracer.has_budget()) return std::nullopt;
      for (const Vertex factor : factors_of(node)) read_by.emplace(factor, node);
    }
  }
  for (const Vertex node : suspects.scales) {
    const std::vector<Vertex> factors = factors_of(node);
    if (factors.empty()) continue;
    for (auto [other, end] = read_by.equal_range(factors[0]); other != end && tracer.has_budget(); ++other) {
      if (other->second == node) continue;
      using enum Partner::Pace;
      for (const Partner::Pace pace : {kProportional, kAlongside, kOpposite, kExponential}) {
        if (std::optional<OpenRay> open = tracer.probe(node, Partner{other->second, pace})) return open;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<OpenRay> find_open_ray(Point& point, plan::Dependents& dependents, const Suspects& suspects) {
  RayTracer tracer(point, dependents);
  for (const std::vector<Vertex>* nodes : {&suspects.scales, &suspects.linked, &suspects.locations}) {
    for (const Vertex node : *nodes) {
      if (std::optional<OpenRay> open = tracer.probe(node)) return open;
    }
  }
  return suspects.scales.empty() ? std::nullopt : probe_pairs(tracer, dependents, suspects);
}

}  // namespace manychain::propriety
