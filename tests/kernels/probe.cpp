// Runs the code under kernels/ by name, MC_LANES rows at a time. It includes no standard header; see probe.hpp.
#include "tests/kernels/probe.hpp"

#include "kernels/distributions/bounded.hpp"
#include "kernels/distributions/discrete.hpp"
#include "kernels/distributions/noncentral.hpp"
#include "kernels/distributions/truncated.hpp"
#include "kernels/samplers/block_layout.hpp"
#include "kernels/samplers/enumerate.hpp"
#include "kernels/samplers/metropolis.hpp"
#include "kernels/samplers/slice.hpp"

namespace manychain::kernels {
namespace {

#if MC_LANES == 1
using Real = double;
#else
using Real = Pack;
#endif

/// One pack of rows. As a list it holds the input columns from `first_column` on.
struct Rows {
  using Element = Real;

  const test::Request* request;
  int first_row;
  int first_column = 0;

  [[nodiscard]] int size() const { return request->input_count - first_column; }
  Real operator[](int i) const { return Lanes<Real>::load(request->inputs[first_column + i] + first_row); }
  [[nodiscard]] Real gather(Real position) const {
    return Lanes<Real>::map(position, [&](double i, int lane) {
      return request->inputs[first_column + static_cast<int>(i)][first_row + lane];
    });
  }
  [[nodiscard]] Rows from(int column) const { return {request, first_row, first_column + column}; }

  [[nodiscard]] Stream<Real> stream(Word site = 0) const {
    return {Lanes<Real>::count_from(first_row, ~0U), request->seed, request->iteration, site};
  }

  template <class... Values>
  [[nodiscard]] int write(Values... values) const {
    int column = 0;
    (Lanes<Real>::store(request->outputs[column++] + first_row, values), ...);
    return column;
  }
};

using Operation = int (*)(const Rows&);

struct Named {
  const char* name;
  Operation run;
};

template <int Size>
Operation find(const Named (&table)[Size], const char* name) {  // NOLINT(modernize-avoid-c-arrays)
  for (const Named& entry : table) {
    if (__builtin_strcmp(entry.name, name) == 0) return entry.run;
  }
  return nullptr;
}

enum class Takes { kOne, kTwo, kThree, kFour, kList, kOneAndList };

template <Takes Kind, class Formula>
Real with_parameters(const Rows& in, const Formula& formula) {
  if constexpr (Kind == Takes::kOne) return formula(in[0]);
  if constexpr (Kind == Takes::kTwo) return formula(in[0], in[1]);
  if constexpr (Kind == Takes::kThree) return formula(in[0], in[1], in[2]);
  if constexpr (Kind == Takes::kFour) return formula(in[0], in[1], in[2], in[3]);
  if constexpr (Kind == Takes::kList) return formula(in);
  if constexpr (Kind == Takes::kOneAndList) return formula(in[0], in.from(1));
}

/// The parameters are the last columns. A truncated draw takes its bounds first, and a formula its value.
template <class D, Takes Kind>
int distribution(const Rows& in) {
  const auto asked = [&](const char* name) { return __builtin_strcmp(in.request->operation, name) == 0; };
  const auto at_value = [&](const auto& formula) { return in.write(with_parameters<Kind>(in.from(1), formula)); };
  if (asked("draw")) {
    return in.write(with_parameters<Kind>(in, [&](auto... p) { return draw_checked<D>(in.stream(), p...); }));
  }
  if (asked("log_density")) return at_value([&](auto... p) { return log_density_checked<D>(in[0], p...); });
  if constexpr (!requires { D::kObservable; }) {
    if (asked("log_cdf")) return at_value([&](auto... p) { return tails_anywhere<D>(in[0], p...).below; });
    if (asked("log_survival")) return at_value([&](auto... p) { return tails_anywhere<D>(in[0], p...).above; });
    if (asked("quantile")) return at_value([&](auto... p) { return quantile_of<D>(in[0], p...); });
    if (asked("draw_truncated")) {
      return in.write(with_parameters<Kind>(
          in.from(2), [&](auto... p) { return draw_truncated<D>(in.stream(), in[0], in[1], p...); }));
    }
  }
  return 0;
}

constexpr Named kDistributions[] = {  // NOLINT(modernize-avoid-c-arrays)
    {"dnorm", distribution<Normal, Takes::kTwo>},
    {"dlogis", distribution<Logistic, Takes::kTwo>},
    {"ddexp", distribution<Laplace, Takes::kTwo>},
    {"dt", distribution<Student, Takes::kThree>},
    {"dgamma", distribution<Gamma, Takes::kTwo>},
    {"dchisqr", distribution<ChiSquare, Takes::kOne>},
    {"dexp", distribution<Exponential, Takes::kOne>},
    {"dweib", distribution<Weibull, Takes::kTwo>},
    {"dlnorm", distribution<LogNormal, Takes::kTwo>},
    {"dpar", distribution<Pareto, Takes::kTwo>},
    {"dunif", distribution<Uniform, Takes::kTwo>},
    {"dbeta", distribution<Beta, Takes::kTwo>},
    {"dbern", distribution<Bernoulli, Takes::kOne>},
    {"dbin", distribution<Binomial, Takes::kTwo>},
    {"dcat", distribution<Categorical, Takes::kList>},
    {"dpois", distribution<Poisson, Takes::kOne>},
    {"dnegbin", distribution<NegativeBinomial, Takes::kTwo>},
    {"dnt", distribution<NoncentralT, Takes::kThree>},
    {"dgen.gamma", distribution<GeneralisedGamma, Takes::kThree>},
    {"dnchisqr", distribution<NoncentralChiSquare, Takes::kTwo>},
    {"df", distribution<VarianceRatio, Takes::kTwo>},
    {"dinvgamma", distribution<InverseGamma, Takes::kTwo>},
    {"dscaled.gamma", distribution<ScaledGamma, Takes::kTwo>},
    {"dbetabin", distribution<BetaBinomial, Takes::kThree>},
    {"dhyper", distribution<Hypergeometric, Takes::kFour>},
    {"dround", distribution<Rounded, Takes::kTwo>},
    {"dinterval", distribution<Interval, Takes::kOneAndList>}};

/// Two blocks in full: one as a pair of uniforms, and the next as a triple.
int stream_numbers(const Rows& in) {
  const Stream<Real> stream = in.stream(/*site=*/7).branch(2).branch(3);
  const Pair<Real> pair = stream.uniforms(/*attempt=*/0);
  const Triple<Real> triple = stream.triple(/*attempt=*/1);
  return in.write(pair.first, pair.second, triple.fine, triple.second, triple.third);
}

int coarse_numbers(const Rows& in) {
  CoarseUniforms<Real> uniforms(in.stream());
  Point<Real, 6> u{};
  for (Real& next : u.at) next = uniforms.next();
  return in.write(u.at[0], u.at[1], u.at[2], u.at[3], u.at[4], u.at[5]);
}

/// Room for one tile's tallies.
class Tallies {
 public:
  [[nodiscard]] Tuner<Real> tuner(const Rows& in) { return {in.request->settings, rows_.at}; }
  Real operator[](Offset index) const { return Lanes<Real>::load(rows_.at + index * tile_width(MC_LANES)); }

 private:
  Point<double, BlockLayout{3}.width() * tile_width(MC_LANES)> rows_{};
};

/// Columns: the start, then the shape and the rate of a gamma target. Below 0 its density is NaN.
template <class Step>
int step_on_gamma(const Rows& in, const Step& step) {
  Tallies tallies;
  const auto log_density = [&](Real x) { return log_density_checked<Gamma>(x, in[1], in[2]); };
  const Real end = step(in.stream(), tallies.tuner(in), log_density, in[0]);
  return in.write(end, tallies[0]);
}

/// The target has x ~ dgamma(2.5, 4), y - x ~ dnorm(0, 4) and z + y ~ dlogis(0, 3), all independent.
int block_step(const Rows& in) {
  const auto log_density = [](const Point<Real, 3>& p) {
    return log_density_checked<Gamma>(p.at[0], Real(2.5), Real(4)) + Normal::log_density(p.at[1], p.at[0], Real(4)) +
           Logistic::log_density(p.at[2], -p.at[1], Real(3));
  };
  Tallies tallies;
  const Point<Real, 3> end =
      block_metropolis(in.stream(), tallies.tuner(in), log_density, make_point(in[0], in[1], in[2]));
  return in.write(end.at[0], end.at[1], end.at[2], tallies[0], tallies[BlockLayout::centre(1)],
                  tallies[BlockLayout{3}.cell(2, 1)]);
}

/// Columns: the log densities of 1, 2, ...
int enumerate_step(const Rows& in) {
  const auto log_density = [&](Real x) { return list_at(in.from(0), x); };
  return in.write(enumerate(in.stream(), log_density, 1, in.size()));
}

int write(const Rows& in, Real x) { return in.write(x); }
int write(const Rows& in, Pair<Real> x) { return in.write(x.first, x.second); }
int write(const Rows& in, PositiveDraw<Real> x) { return in.write(x.value, x.log); }
int write(const Rows& in, UnitDraw<Real> x) { return in.write(x.value, x.log, x.log1m); }

#define OF(function, ...)                                                      \
  Named {                                                                      \
#function, [](const Rows& in) { return write(in, function(__VA_ARGS__)); } \
  }
#define UNARY(function) OF(function, in[0]),
#define ON_GAMMA(step)                                                                                   \
  Named {                                                                                                \
#step, [](const Rows& in) { return step_on_gamma(in, [](const auto&... a) { return step(a...); }); } \
  }

// NOLINTNEXTLINE(modernize-avoid-c-arrays)
constexpr Named kOperations[] = {
    // clang-format off
    MC_RARE_FUNCTIONS(UNARY)
    UNARY(abs) UNARY(sqrt) UNARY(floor) UNARY(exp) UNARY(expm1) UNARY(log) UNARY(log1p) UNARY(unit_circle)
    UNARY(log_gamma) UNARY(phi) UNARY(log_phi) UNARY(probit) UNARY(softplus) UNARY(ilogit) UNARY(logit)
    UNARY(cloglog) UNARY(icloglog) UNARY(round_half_up) UNARY(truncate) UNARY(erfc)
    // clang-format on
    OF(pow, in[0], in[1]),
    OF(product, in[0], in[1]),
    OF(list_sum, in),
    OF(list_product, in),
    OF(list_min, in),
    OF(list_max, in),
    OF(list_sd, in),
    OF(list_dot, in.from(in.size() / 2), in),
    OF(list_at, in.from(1), in[0]),
    OF(list_below, in.from(1), in[0]),
    OF(list_rank, in.from(1), in[0]),
    OF(list_ranked, in.from(1), in[0]),
    OF(list_order, in.from(1), in[0]),
    OF(list_rises, in),
    OF(list_interpolate, in[0], in.from(in.size() / 2 + 1), in.from(1)),
    OF(round_to, in[0], in[1]),
    OF(draw_normals, in.stream()),
    OF(draw_gamma, in.stream(), in[0], in[1]),
    OF(draw_beta, in.stream(), in[0], in[1]),
    ON_GAMMA(slice),
    ON_GAMMA(metropolis),
    {"block_metropolis", block_step},
    {"enumerate", enumerate_step},
    {"stream_numbers", stream_numbers},
    {"coarse_numbers", coarse_numbers},
};

int run(const test::Request& request) {
  const Operation operation =
      request.subject[0] == '\0' ? find(kOperations, request.operation) : find(kDistributions, request.subject);
  int columns = 0;
  for (int row = 0; operation != nullptr && row < request.rows; row += MC_LANES) columns = operation({&request, row});
  return columns;
}

}  // namespace
}  // namespace manychain::kernels

template <>
int manychain::test::probe<MC_LANES>(const Request& request) {
  return kernels::run(request);
}
