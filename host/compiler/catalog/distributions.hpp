// The distributions that a model may use.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "host/compiler/catalog/domain.hpp"
#include "kernels/distributions/distribution.hpp"
#include "kernels/random/stream.hpp"

namespace manychain::catalog {

using kernels::Family;
using kernels::Support;

template <class Domain>
struct Formulas {
  using Real = typename Domain::Real;
  using OfParameters = Real (*)(Arguments<Domain>);
  using OfValue = Real (*)(Real x, Arguments<Domain>);

  OfParameters lower_end = nullptr;
  OfParameters upper_end = nullptr;
  OfParameters validity = nullptr;  // 1 if the parameters are allowed, and otherwise 0
  OfValue log_density = nullptr;    // with all checks
  OfValue log_numerator = nullptr;  // the same under truncation, whose divisor can make up for any smallness
  OfValue log_cdf = nullptr;        // at any x, for valid parameters; null for an observable function or a level
  OfValue log_survival = nullptr;   // likewise
  /// log P(from <= X <= to), given the log of the larger of two tails that differ by it, and the `gap` to the other's.
  Real (*log_window_mass)(Real from, Real to, Real large, Real gap, Arguments<Domain>) = nullptr;

  /// What a model calls as logdensity.foo, dfoo, pfoo and qfoo, with the value or probability as the first argument.
  OfParameters call_log_density = nullptr;
  OfParameters call_density = nullptr;
  OfParameters call_cdf = nullptr;
  OfParameters call_quantile = nullptr;
  /// (log below)foo and (log above)foo, which only a rewritten model can name.
  OfParameters call_log_below = nullptr;
  OfParameters call_log_above = nullptr;
};

using Statistics = kernels::Statistics<ir::Value>;

/// A way in which a distribution is a conjugate child.
struct ConjugateLink {
  Family family;
  int parameter;  // the only one that may depend on the parent
  Statistics (*statistics)(const ir::Value& slope, const ir::Value& x, Arguments<Symbolic>);
};

struct Distribution {
  std::string_view name;
  std::string_view alias;
  ir::DistributionId id = ir::DistributionId::kNone;
  std::vector<std::string_view> parameter_names;
  std::vector<Takes> parameters;
  Support support = Support::kReal;
  double cost = 10;               // roughly the arithmetic operations of its density
  bool observable = false;        // a function too: without data, `y ~ name(...)` computes y
  bool is_level = false;          // its density is 1: it has no variates, and its bounds need no divisor
  bool has_fast_inverse = false;  // truncated draws and quantiles need no search
  PerDomain<Formulas> formulas;
  double (*draw)(const kernels::Stream<double>&, Arguments<Numeric>) = nullptr;

  /// Makes the arguments fit for a variate or a quantile.
  void (*for_drawing)(std::span<ir::Value>) = [](std::span<ir::Value>) {};

  Family prior_family = Family::kNone;
  std::vector<Family> bounded_families;  // to which it belongs but for its bounds
  Statistics (*prior_statistics)(Family, const ir::Value& x, Arguments<Symbolic>) = nullptr;
  bool can_be_thinned = false;  // it has `draw_unseen`
  std::vector<ConjugateLink> links;

  [[nodiscard]] bool is_discrete() const { return kernels::is_discrete(support); }
  /// `dflat` or `dhalfflat`.
  [[nodiscard]] bool is_flat() const { return id == ir::DistributionId::Flat || id == ir::DistributionId::HalfFlat; }
  /// Null if it is no conjugate child of that family.
  [[nodiscard]] const ConjugateLink* link(Family family) const;
};

/// Those that a model can name, but for the flat priors.
[[nodiscard]] std::span<const Distribution> distributions();
[[nodiscard]] std::span<const Distribution> flat_priors();
[[nodiscard]] const Distribution& distribution_of(ir::DistributionId id);

/// By name or alias. Null if there is none.
[[nodiscard]] const Distribution* find_distribution(std::string_view name);

/// The factors of kernels/distributions/parts.hpp, which a model cannot name.
[[nodiscard]] const Distribution& potential();
[[nodiscard]] const Distribution& multinomial_counts();
/// Density 1 on the reals and weight 1 on 0, 1, 2, ..., for an unknown whose density is a potential. They take no
/// arguments.
[[nodiscard]] const Distribution& level_reals();
[[nodiscard]] const Distribution& level_counts();
/// The forms of `dcat` in kernels/distributions/categorical_rows.hpp.
[[nodiscard]] const Distribution& picked_categorical();
[[nodiscard]] const Distribution& inline_categorical();

/// A density over a truncated mass below this would be all round-off, and could come out as high as any.
constexpr double kLeastLogMass = -1e13;

/// A distribution with its arguments and the bounds of its T(,).
template <class Domain>
struct Law {
  using Real = typename Domain::Real;

  const Distribution* distribution = nullptr;
  std::vector<typename Domain::Argument> arguments;
  std::optional<Real> from;
  std::optional<Real> to;

  /// The ends of the truncated support, where it has them. They are whole for a discrete distribution.
  [[nodiscard]] std::optional<Real> lower() const;
  [[nodiscard]] std::optional<Real> upper() const;

  /// log P(from <= X <= to), for valid parameters.
  [[nodiscard]] Real log_mass() const;

  /// Rules out a mass below kLeastLogMass.
  [[nodiscard]] static Real barrier_on_divisor(const Real& log_mass);
  /// One of the distribution's `call_` formulas at x, without regard to the bounds.
  [[nodiscard]] Real call(typename Formulas<Domain>::OfParameters formula, const Real& x) const;

  /// A truncated observable function has no divisor. The graph allows that only where it would be a constant.
  [[nodiscard]] Real log_density(const Real& x) const;
};

extern template struct Law<Numeric>;
extern template struct Law<Symbolic>;

/// The weights of any form of `dcat`, with NaN for a row that does not exist. Of another law, the elements of its first
/// argument.
[[nodiscard]] std::vector<double> weights_of(const Law<Numeric>& law);

}  // namespace manychain::catalog
