#include "host/compiler/dialects/rules.hpp"

#include <fmt/format.h>

#include <array>
#include <map>

#include "host/compiler/bugs/parser.hpp"

namespace manychain::dialects {
namespace {

using bugs::kNimble;
using bugs::kWinbugs;
using Weight = bugs::Evidence::Difference::Weight;

struct Row {
  bugs::Dialects dialects = 0;
  std::string_view pattern;
  std::string_view meaning = pattern;
  std::optional<std::string_view> readings = std::nullopt;
  Weight weight = Weight::kGrave;
};

// A negative scale must not pass for its square, hence `(positive)`.
constexpr auto kDistributions = std::to_array<Row>({
    {kNimble, "dbern(prob)"},
    {kNimble, "dbin(prob, size)"},
    {kNimble, "dcat(prob)"},
    {kNimble, "dconstraint(cond)", "dbern(cond != 0)"},
    {kNimble, "dinterval(t, c)"},
    {kNimble, "dnegbin(prob, size)"},
    {kNimble, "dpois(lambda)"},
    {kNimble, "dbeta(shape1, shape2)"},
    {kNimble, "dbeta(mean, sd)", "dbeta(mean * `(beta size)`(mean, sd), (1 - mean) * `(beta size)`(mean, sd))"},
    {kNimble, "dchisqr(df)"},
    {kNimble, "ddexp(location, rate)"},
    {kNimble, "ddexp(location, scale)", "ddexp(location, 1 / scale)"},
    {kNimble, "ddexp(location, var)", "ddexp(location, sqrt(2 / var))"},
    {kNimble, "dexp(rate)"},
    {kNimble, "dexp(scale)", "dexp(1 / scale)"},
    {kNimble, "dgamma(shape, rate)"},
    {kNimble, "dgamma(shape, scale)", "dgamma(shape, 1 / scale)"},
    {kNimble, "dgamma(mean, sd)", "dgamma(pow(mean / sd, 2), mean / pow(`(positive)`(sd), 2))"},
    {kNimble, "dinvgamma(shape, scale)"},
    {kNimble, "dinvgamma(shape, rate)", "dinvgamma(shape, 1 / rate)"},
    {kNimble, "dlnorm(meanlog, taulog)"},
    {kNimble, "dlnorm(meanlog, sdlog)", "dlnorm(meanlog, `(precision)`(sdlog))"},
    {kNimble, "dlnorm(meanlog, varlog)", "dlnorm(meanlog, 1 / varlog)"},
    {kNimble, "dlogis(location, rate)"},
    {kNimble, "dlogis(location, scale)", "dlogis(location, 1 / scale)"},
    {kNimble, "dnorm(mean, tau)"},
    {kNimble, "dnorm(mean, sd)", "dnorm(mean, `(precision)`(sd))"},
    {kNimble, "dnorm(mean, var)", "dnorm(mean, 1 / var)"},
    {kNimble, "dt(mu, tau, df)"},
    {kNimble, "dt(mu, sigma, df)", "dt(mu, `(precision)`(sigma), df)"},
    {kNimble, "dt(mu, sigma2, df)", "dt(mu, 1 / sigma2, df)"},
    {kNimble, "dunif(min, max)"},
    {kNimble, "dunif(mean, sd)", "dunif(mean - sqrt(3) * sd, mean + sqrt(3) * sd)"},
    {kNimble, "dweib(shape, lambda)"},
    {kNimble, "dweib(shape, scale)", "dweib(shape, pow(`(positive)`(scale), -shape))"},
    {kNimble, "dweib(shape, rate)", "dweib(shape, pow(`(positive)`(rate), shape))"},
    {kNimble, "ddirch(alpha)"},
    {kNimble, "dmulti(prob, size)"},
    {kNimble, "dmnorm(mean, prec)"},
    {kNimble, "dmnorm(mean, cov)", "dmnorm.vcov(mean, cov)"},
    {kNimble, "dmnorm(mean, cholesky, prec_param)", "dmnorm(mean, `(from factor)`(cholesky, !prec_param))"},
    {kNimble, "dmvt(mu, prec, df)", "dmt(mu, prec, df)"},
    {kNimble, "dmvt(mu, scale, df)", "dmt(mu, inverse(scale), df)"},
    {kNimble, "dmvt(mu, cholesky, df, prec_param)", "dmt(mu, `(from factor)`(cholesky, !prec_param), df)"},
    {kNimble, "dwish(R, df)"},
    {kNimble, "dwish(S, df)", "dwish(inverse(S), df)"},
    {kNimble, "dwish(cholesky, df, scale_param)", "dwish(`(from factor)`(cholesky, scale_param), df)"},
    {kNimble, "dinvwish(S, df)"},
    {kNimble, "dinvwish(R, df)", "dinvwish(inverse(R), df)"},
    {kNimble, "dinvwish(cholesky, df, scale_param)", "dinvwish(`(from factor)`(cholesky, !scale_param), df)"},
    {kNimble, "dlkj_corr_cholesky(eta, p)"},
    {kNimble, "dcar_normal(adj, weights = NULL, num, tau, c = NULL, zero_mean = NULL)",
     "dcar_normal(adj, weights, num, tau, c, zero_mean)"},
    {kNimble, "dcar_proper(mu, C = NULL, adj, num, M = NULL, tau, gamma, evs = NULL)",
     "dcar_proper(mu, C, adj, num, M, tau, gamma, evs)"},
    {kNimble, "car.normal(adj, weights = NULL, num, tau, c = NULL, zero_mean = NULL)",
     "dcar_normal(adj, weights, num, tau, c, zero_mean)",
     "WinBUGS holds `car.normal` to a sum of 0, and NIMBLE does not"},
    {kNimble, "car.proper(mu, C, adj, num, M, tau, gamma)"},

    {kWinbugs, "dhyper(n, m, N, psi)", "dhyper(n, N - n, m, psi)",
     "the parameters of `dhyper` are two groups and a sample in JAGS, and two margins and the total in WinBUGS"},
    {kWinbugs, "df(n, m, mu, tau)", "dgen.f(n, m, mu, tau)"},
    {kWinbugs, "dgeom0(p)", "dnegbin(p, 1)"},
    {kWinbugs, "dtriang(a, b, c)", "dtrap(a, b, b, c)"},

    {0, "dordered.logit(mu, cuts)", "dcat(`(steps)`(ilogit(cuts - mu)))"},
    {0, "dordered.probit(mu, cuts)", "dcat(`(steps)`(phi(cuts - mu)))"},
});

constexpr auto kFunctions = std::to_array<Row>({
    {kWinbugs, "rank(v, s)", "`(rank of)`(v, s)"},
    {kWinbugs, "ranked(v, s)", "`(ranked)`(v, s)"},
    {kWinbugs, "inverse(M, i, j)", "`(subset)`(inverse(M), i, j)"},
    {kWinbugs, "trunc(x)", "floor(x)", "`trunc` goes towards 0 in JAGS, and down in WinBUGS", Weight::kSlight},

    {kNimble, "round(x)", "dround(x, 0)", "`round` takes halves up in JAGS, and to the even number in NIMBLE",
     Weight::kSlight},
    {kNimble, "inverse(x)", "`(general inverse)`(x)", ""},
    {kNimble, "logdet(x)", "`(general logdet)`(x)", ""},
    {kNimble, "log(x, base)", "log(x) / log(base)"},
    {kNimble, "rep(x, times)"},
    {kNimble, "rep(x, each, times = 1)", "rep(`(each)`(x, each), times)"},
    {kNimble, "rep(x, length.out)", "`(subset)`(rep(x, length.out), 1:length.out)"},
    {kNimble, "seq(from, to, by = 1)", "seq(from, to, by)"},
    {kNimble, "seq(from, to, length.out)", "from + (to - from) * (0:(length.out - 1)) / max(length.out - 1, 1)"},
    {kNimble, "seq_along(x)", "1:length(x)"},
    {kNimble, "numeric(length, value = 0)", "rep(value, length)"},
    {kNimble, "matrix(value, nrow, ncol)"},
    {kNimble, "matrix(data, nrow, ncol)"},
    {kNimble, "identityMatrix(d)", "diag(rep(1, d))"},
    {kNimble, "ddirch(x, alpha, log = 0)", "`(density)`(logdensity.dirch(x, alpha), log)"},
    {kNimble, "dmulti(x, size, prob, log = 0)", "`(density)`(logdensity.multi(x, prob, size), log)"},
    {kNimble, "dmnorm_chol(x, mean, cholesky, prec_param = 1, log = 0)",
     "`(density)`(logdensity.mnorm(x, mean, `(from factor)`(cholesky, !prec_param)), log)"},
    {kNimble, "dmvt_chol(x, mu, cholesky, df, prec_param = 1, log = 0)",
     "`(density)`(logdensity.mt(x, mu, `(from factor)`(cholesky, !prec_param), df), log)"},
    {kNimble, "dwish_chol(x, cholesky, df, scale_param = 1, log = 0)",
     "`(density)`(logdensity.wish(x, `(from factor)`(cholesky, scale_param), df), log)"},
});

/// R's d, p and q functions, which NIMBLE has in expressions.
struct Family {
  std::string_view stem;
  std::string_view parameters;
  std::string_view own_stem;
  std::string_view own_arguments;
  bool takes_scale = false;  // where JAGS, under the same name, takes a precision or a rate
};

constexpr auto kFamilies = std::to_array<Family>({
    {"norm", "mean = 0, sd = 1", "norm", "mean, `(precision)`(sd)", true},
    {"lnorm", "meanlog = 0, sdlog = 1", "lnorm", "meanlog, `(precision)`(sdlog)", true},
    {"logis", "location = 0, scale = 1", "logis", "location, 1 / scale", true},
    {"dexp", "location = 0, scale = 1", "dexp", "location, 1 / scale", true},
    {"dexp", "location = 0, rate", "dexp", "location, rate"},
    {"t", "df", "t", "0, 1, df"},
    {"t_nonstandard", "df = 1, mu = 0, sigma = 1", "t", "mu, `(precision)`(sigma), df"},
    {"exp", "rate = 1", "exp", "rate"},
    {"exp_nimble", "rate = 1", "exp", "rate"},
    {"exp_nimble", "scale", "exp", "1 / scale"},
    {"gamma", "shape, rate = 1", "gamma", "shape, rate"},
    {"gamma", "shape, scale", "gamma", "shape, 1 / scale"},
    {"invgamma", "shape, scale = 1", "invgamma", "shape, scale"},
    {"invgamma", "shape, rate", "invgamma", "shape, 1 / rate"},
    {"weibull", "shape, scale = 1", "weib", "shape, pow(`(positive)`(scale), -shape)"},
    {"chisq", "df", "chisqr", "df"},
    {"beta", "shape1, shape2", "beta", "shape1, shape2"},
    {"unif", "min = 0, max = 1", "unif", "min, max"},
    {"binom", "size, prob", "bin", "prob, size"},
    {"nbinom", "size, prob", "negbin", "prob, size"},
    {"pois", "lambda", "pois", "lambda"},
    {"cat", "prob", "cat", "prob"},
});

class Table {
 public:
  Table() {
    for (const Row& row : kDistributions) add(row, Role::kDistribution);
    for (const Row& row : kFunctions) add(row, Role::kFunction);
    for (const Family& family : kFamilies) {
      add(family, "d{}(x, {}, log = 0)", "`(density)`(logdensity.{}(x, {}), log)");
      add(family, "p{}(q, {}, lower.tail = 1, log.p = 0)", "`(tail)`(p{}(q, {}), lower.tail, log.p)");
      add(family, "q{}(p, {}, lower.tail = 1, log.p = 0)", "q{}(`(level)`(p, lower.tail, log.p), {})");
    }
  }

  [[nodiscard]] std::span<const Rule> find(std::string_view name, Role role) const {
    const auto found = rules_.find({name, role});
    return found == rules_.end() ? std::span<const Rule>{} : found->second;
  }

 private:
  bugs::Expression parse(std::string_view text) {
    return bugs::parse_built_in_expression(*sources_.emplace_back(text::make_source("<rule>", std::string(text))));
  }

  void add(const Row& row, Role role) {
    Rule rule{row.dialects, {}, parse(row.pattern), parse(row.meaning), row.readings, row.weight};
    for (const bugs::Expression& formal : rule.pattern.arguments) {
      rule.parameters.push_back(formal.label.empty() ? bugs::Definition::Parameter{formal.name}
                                                     : bugs::Definition::Parameter{formal.label, 0, formal});
    }
    rules_[{rule.pattern.name, role}].push_back(std::move(rule));
  }

  void add(const Family& family, std::string_view pattern, std::string_view meaning) {
    constexpr std::string_view kReadings =
        "in an expression, this takes a precision or a rate in JAGS, and a standard deviation or a scale in NIMBLE";
    add({kNimble, fmt::format(fmt::runtime(pattern), family.stem, family.parameters),
         fmt::format(fmt::runtime(meaning), family.own_stem, family.own_arguments),
         family.takes_scale ? std::optional(kReadings) : std::nullopt},
        Role::kFunction);
  }

  std::vector<text::SourcePtr> sources_;
  std::map<std::pair<std::string_view, Role>, std::vector<Rule>> rules_;
};

}  // namespace

std::span<const Rule> rules_for(std::string_view name, Role role) {
  static const Table table;
  return table.find(name, role);
}

}  // namespace manychain::dialects
