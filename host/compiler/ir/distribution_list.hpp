// The distributions. A row gives the struct of kernels/distributions, the types of its parameters, its name and alias
// in a model, and its parameters' names.
#pragma once

// clang-format off
#define MC_NAMED_DISTRIBUTIONS(X)                                                                        \
  X(Normal,              R(R, R),       "dnorm",      "",         "mean", "precision")                   \
  X(Logistic,            R(R, R),       "dlogis",     "",         "location", "rate")                    \
  X(Laplace,             R(R, R),       "ddexp",      "",         "location", "rate")                    \
  X(Student,             R(R, R, R),    "dt",         "",         "location", "precision", "freedom")    \
  X(NoncentralT,         R(R, R, R),    "dnt",        "",         "mean", "precision", "freedom")        \
  X(Gamma,               R(R, R),       "dgamma",     "",         "shape", "rate")                       \
  X(ChiSquare,           R(R),          "dchisqr",    "dchisq",   "freedom")                             \
  X(Exponential,         R(R),          "dexp",       "",         "rate")                                \
  X(Weibull,             R(R, R),       "dweib",      "dweibull", "shape", "rate")                       \
  X(LogNormal,           R(R, R),       "dlnorm",     "",         "mean", "precision")                   \
  X(Pareto,              R(R, R),       "dpar",       "",         "shape", "least")                      \
  X(GeneralisedGamma,    R(R, R, R),    "dgen.gamma", "dggamma",  "shape", "rate", "power")              \
  X(NoncentralChiSquare, R(R, R),       "dnchisqr",   "dnchisq",  "freedom", "noncentrality")            \
  X(VarianceRatio,       R(R, R),       "df",         "",         "top", "bottom")                       \
  X(InverseGamma,        R(R, R),       "dinvgamma",  "",         "shape", "scale")                      \
  X(ScaledGamma,         R(R, R),       "dscaled.gamma", "",      "scale", "freedom")                    \
  X(Uniform,             R(R, R),       "dunif",      "",         "from", "to")                          \
  X(Beta,                R(R, R),       "dbeta",      "",         "a", "b")                              \
  X(Bernoulli,           R(R),          "dbern",      "",         "probability")                         \
  X(Binomial,            R(R, R),       "dbin",       "dbinom",   "probability", "size")                 \
  X(BetaBinomial,        R(R, R, R),    "dbetabin",   "",         "a", "b", "size")                      \
  X(Categorical,         R(List),       "dcat",       "",         "weights")                             \
  X(Poisson,             R(R),          "dpois",      "",         "mean")                                \
  X(NegativeBinomial,    R(R, R),       "dnegbin",    "dnbinom",  "probability", "size")                 \
  X(Hypergeometric,      R(R, R, R, R), "dhyper",     "",         "marked", "others", "taken", "odds")   \
  X(Rounded,             R(R, R),       "dround",     "",         "exact", "digits")                     \
  X(Interval,            R(R, List),    "dinterval",  "",         "time", "cuts")

/// With the factors of kernels/distributions/parts.hpp and categorical_rows.hpp, which a model cannot name, and the
/// measures of flat.hpp.
#define MC_DISTRIBUTIONS(X)                                                                              \
  MC_NAMED_DISTRIBUTIONS(X)                                                                              \
  X(Potential,           R(R),             "a density", "",       "logarithm")                           \
  X(Flat,                R(),              "dflat",     "")                                              \
  X(HalfFlat,            R(),              "dhalfflat", "")                                              \
  X(LevelReals,          R(),              "a density", "")                                              \
  X(LevelCounts,         R(),              "a density", "")                                              \
  X(Counts,              R(List, List, R), "dmulti",    "",       "weights", "counts", "log coefficient")\
  X(PickedCategorical,   R(List, R, R, R), "dcat",      "",       "table", "log total", "row", "size")   \
  X(InlineCategorical,   R(R, R, R, R, R, R, R, R), "dcat", "",   "size", "1", "2", "3", "4", "5", "6", "7")
// clang-format on

namespace manychain::ir {

#define MC_ENUMERATOR(type, ...) type,
enum class DistributionId { MC_DISTRIBUTIONS(MC_ENUMERATOR) kNone };
#undef MC_ENUMERATOR

}  // namespace manychain::ir
