#include "tests/direct/cases.hpp"

// The priors let a chain reach the extremes: dgamma(0.001, 0.001) goes below exp(-3000), dlnorm(0, 0.001) below
// exp(-800), dnorm(0, 0.001) past 800, and dt(0, 1, 1) past 1e100.
//
// `seen ~ dt(0 * x, 1, 1)` has x sampled under its prior alone, and costs no code.

namespace manychain::test {
namespace {

/// Nodes of one law, as the elements of lists.
struct Nodes {
  std::string sets;  // of parameters, ascending from 1
  std::string values;
  std::string from;
  std::string to;
};

/// The law's parameters are among these: m[k] is real, s[k], t[k] and u[k] are positive, p[k] is a probability, and
/// q[k] lies below 0.3.
DirectCase scalar(std::string law, const Nodes& nodes) {
  std::string text = "for (k in 1:" + nodes.sets.substr(nodes.sets.size() - 1) + ") {\n";
  for (const std::string prior : {"m[k] ~ dt(0, 1, 1)", "s[k] ~ dlnorm(0, 0.001)", "t[k] ~ dlnorm(0, 0.001)",
                                  "u[k] ~ dlnorm(0, 1)", "p[k] ~ dbeta(0.001, 0.001)", "q[k] ~ dunif(0, 0.3)"}) {
    const std::size_t place = law.find(prior.substr(0, 4));
    if (place == std::string::npos) continue;
    law.replace(place + 2, 1, "set[i]");
    text += prior + "\n";
  }
  text += "}\nfor (i in 1:length(set)) { y[i] ~ " + law + " T(from[i], to[i])  seen[i] ~ dt(0 * y[i], 1, 1) }";
  return {law.substr(0, law.find('(')), text,
          "set <- c(" + nodes.sets + ")\nseen <- c(" + nodes.sets + ")\ny <- c(" + nodes.values + ")\nfrom <- c(" +
              nodes.from + ")\nto <- c(" + nodes.to + ")"};
}

/// Plain, observed and latent; above a far bound; latent below a bound; between wide and between tight bounds.
DirectCase continuous(const std::string& law) {
  return scalar(law, {"1, 1, 1, 2, 3, 4, 5", "0.7, 1.6, NA, 40.1, NA, 0.7, 0.70000001",
                      "-Inf, -Inf, -Inf, 40, -Inf, 0.4, 0.7", "Inf, Inf, Inf, Inf, 1.9, 1.9, 0.70000003"});
}

/// Plain, observed and latent; above 0 and above a far bound; latent between bounds.
DirectCase discrete(const std::string& law) {
  return scalar(law,
                {"1, 1, 1, 2, 3, 4", "3, 2, NA, 2, 9, NA", "-Inf, -Inf, -Inf, 1, 9, 2", "Inf, Inf, Inf, Inf, Inf, 5"});
}

std::vector<DirectCase> real_laws() {
  return {
      continuous("dnorm(m[k], s[k])"),
      continuous("dlogis(m[k], s[k])"),
      continuous("ddexp(m[k], s[k])"),
      continuous("dt(m[k], s[k], t[k])"),
      scalar("dnt(m[k], u[k], s[k])", {"1, 1, 2", "0.7, NA, 0.7", "-Inf, -Inf, -0.4", "Inf, Inf, 1.9"}),
      scalar("dunif(-s[k], 2 + t[k])", {"1, 1, 2", "0.7, NA, 0.7", "-Inf, -Inf, -0.4", "Inf, Inf, 2.5"}),
  };
}

std::vector<DirectCase> positive_laws() {
  return {
      continuous("dgamma(s[k], t[k])"),
      continuous("dexp(s[k])"),
      continuous("dweib(s[k], t[k])"),
      continuous("dlnorm(m[k], s[k])"),
      continuous("dpar(s[k], q[k])"),
      scalar("dchisqr(s[k])", {"1, 1, 2", "0.7, NA, NA", "-Inf, -Inf, 0.4", "Inf, Inf, Inf"}),
      scalar("dgen.gamma(s[k], t[k], u[k])", {"1, 1, 2", "0.7, NA, 0.7", "-Inf, -Inf, 0.4", "Inf, Inf, 1.9"}),
      scalar("df(s[k], t[k])", {"1, 1, 2", "0.7, NA, 0.7", "-Inf, -Inf, 0.4", "Inf, Inf, Inf"}),
      scalar("dinvgamma(s[k], t[k])", {"1, 1, 2", "0.7, NA, 0.7", "-Inf, -Inf, 0.4", "Inf, Inf, 1.9"}),
      scalar("dscaled.gamma(s[k], t[k])", {"1, 1, 2", "0.7, NA, 0.7", "-Inf, -Inf, 0.4", "Inf, Inf, Inf"}),
      scalar("dnchisqr(s[k], t[k])", {"1, 1, 2", "0.7, NA, 0.7", "-Inf, -Inf, -Inf", "Inf, Inf, 1.9"}),
  };
}

std::vector<DirectCase> bounded_laws() {
  return {
      scalar("dbeta(s[k], t[k])", {"1, 1, 1, 2, 3, 4", "0.7, 0.1, NA, NA, 0.7, 0.70000001",
                                   "-Inf, -Inf, -Inf, 0.5, 0.4, 0.7", "Inf, Inf, Inf, Inf, 0.9, 0.70000003"}),
      scalar("dbern(p[k])",
             {"1, 1, 2, 2, 3", "1, NA, 0, 0, 1", "-Inf, -Inf, -Inf, -Inf, 1", "Inf, Inf, Inf, Inf, Inf"}),
      discrete("dbin(p[k], 12)"),
      discrete("dbetabin(s[k], t[k], 12)"),
      discrete("dpois(s[k])"),
      discrete("dnegbin(p[k], s[k])"),
      discrete("dhyper(12, 9, 10, s[k])"),
      {"dcat",
       R"(for (k in 1:2) { for (j in 1:3) { w[k, j] ~ dgamma(0.001, 0.001) } }
          for (i in 1:2) { y[i] ~ dcat(w[1, ]) }  z ~ dcat(w[2, ]) T(2, )  seen ~ dt(0 * y[2] * z, 1, 1))",
       "y <- c(2, NA); seen <- 0"},
  };
}

std::vector<DirectCase> bounds() {
  return {
      {"far bounds", R"(for (k in 1:5) { mu[k] ~ dunif(from[k], to[k])  y[k] ~ dt(mu[k], 1, 4) })",
       R"(from <- c(-1e15, -1e300, -1e15, 0, 1000); to <- c(1e15, 1e300, 3, 1e15, 1000.001)
          y <- c(0.4, 0.4, 0.4, 0.4, 1000))"},
      {"far truncation", R"(for (k in 1:4) { mu[k] ~ dnorm(0, 0.001) T(from[k], to[k])  y[k] ~ dnorm(mu[k], 2) })",
       "from <- c(-1e15, 0, -Inf, -Inf); to <- c(Inf, Inf, 1e15, 0); y <- c(0.4, 0.4, 0.4, 0.4)"},
      {"unknown bounds",
       R"(low ~ dnorm(0, 1)  width ~ dgamma(2, 1)  x ~ dunif(low, 2 + width)  y ~ dnorm(x, 1) T(low, ))", "y <- 1.5"},
      {"uniform deviation",
       "sd ~ dunif(0, 100)  for (i in 1:2) { x[i] ~ dnorm(0, pow(sd, -2))  y[i] ~ dnorm(x[i], 1) }", "y <- c(0.3, -1)"},
      {"truncated beta with a tiny shape", "b ~ dgamma(0.5, 0.5)  se ~ dbeta(2, b) T(0.5, )  y ~ dbin(se, 20)",
       "y <- 20"},
      {"truncated gamma with a tiny shape", "la ~ dnorm(-3, 0.01)  l ~ dgamma(exp(la), 1) T(, 50)  y ~ dpois(l)",
       "y <- 0", "l"},
      {"censored",
       R"(for (k in 1:3) { rate[k] ~ dgamma(0.001, 0.001)  t[k] ~ dweib(1.5, rate[k])  y[k] ~ dinterval(t[k], cuts) })",
       "cuts <- c(0.8, 1.7); y <- c(0, 1, 2)"},
      {"censored normal",
       "m ~ dnorm(0, 0.001)  s ~ dlnorm(0, 0.001)  t ~ dnorm(m, s) T(-5, )  y ~ dinterval(t, c(0, 1))", "y <- 1"},
      {"rounded", "m ~ dnorm(0, 0.001)  x ~ dnorm(m, 1)  y ~ dround(x, 0)", "y <- 1"},
      {"observed sum", "s ~ dlnorm(0, 0.001)  a ~ dpois(s)  b ~ dpois(3)  y ~ dsum(a, b)", "y <- 7"},
  };
}

std::vector<DirectCase> limits() {
  const auto negative_binomial = [](const std::string& name, const std::string& relations) {
    return DirectCase{"dnegbin by " + name,
                      "mu ~ dgamma(1, 0.1)  alpha ~ dgamma(0.001, 0.001)  size <- 1 / alpha\n" + relations +
                          "\nfor (i in 1:2) { y[i] ~ dnegbin(p, size) }",
                      "y <- c(4, 0)"};
  };
  return {
      negative_binomial("size / (size + mu)", "p <- size / (size + mu)"),
      negative_binomial("1 / (1 + alpha * mu)", "p <- 1 / (1 + alpha * mu)"),
      negative_binomial("1 - mu / (mu + size)", "p <- 1 - mu / (mu + size)"),
      negative_binomial("an unknown index",
                        "z ~ dcat(c(1, 2))  for (j in 1:2) { each[j] <- size / (size + j * mu) }  p <- each[z]"),
      {"dnegbin with - 1e-10 * zero",
       R"(eta ~ dnorm(0, 0.1)  size ~ dlnorm(0, 0.001)
          for (i in 1:2) {
            zero[i] ~ dbern(0.3)
            p[i] <- size / (size + (1 - zero[i]) * exp(eta)) - 1e-10 * zero[i]
            y[i] ~ dnegbin(p[i], size)
          })",
       "y <- c(4, 0)"},
      {"dt with tiny freedom",
       R"(spread ~ dunif(1, 10)  freedom ~ dexp(0.03)
          for (i in 1:10) { y[i] ~ dt(0, 1 / spread^2, freedom) })",
       "y <- c(-0.88, 0.28, 0.34, -0.16, -0.04, 0.25, -0.05, -0.44, 0.8, -0.32)"},
      {"dt with huge freedom", "a ~ dgamma(0.001, 0.001)  for (i in 1:2) { y[i] ~ dt(0, 2, 1 / a) }",
       "y <- c(-0.88, 3)"},
      {"ratio of tiny gammas",
       "for (j in 1:2) { g[j] ~ dgamma(0.001, 1) }  p <- g[1] / (g[1] + g[2])  y ~ dbin(p, 5)  odds <- g[1] / g[2]",
       "y <- 3", "p, odds"},
      {"shares of tiny gammas",
       "for (j in 1:3) { g[j] ~ dgamma(0.001, 1)  p[j] <- g[j] / sum(g) }  y[1:3] ~ dmulti(p, 5)", "y <- c(3, 2, 0)",
       "p"},
      {"comparison near 1",
       "for (j in 1:2) { p[j] ~ dbeta(1, 0.001) }  y ~ dnorm(p[1] > p[2], 1)  m <- step(p[1] - p[2])", "y <- 0.2", "m"},
      {"comparison near 0", "for (j in 1:2) { g[j] ~ dgamma(0.001, 1) }  y ~ dnorm(g[1] < g[2], 1)", "y <- 0.2"},
      {"logarithms of forward draws",
       "g ~ dgamma(0.001, 1)  p ~ dbeta(0.001, 0.001)  lg <- log(g)  lp <- logit(p)  root <- pow(g, 0.01)", "",
       "lg, lp, root"},
      {"tiny monitor", "p ~ dbeta(1, 1)  y ~ dbin(p, 6)  likelihood <- pow(p, 270) * pow(1 - p, 330)", "y <- 3",
       "likelihood"},
  };
}

std::vector<DirectCase> links() {
  const auto linked = [](const std::string& link) {
    return DirectCase{link,
                      "for (k in 1:3) { eta[k] ~ dnorm(0, 0.001)  " + link +
                          "(p[k]) <- eta[k] }\nfor (k in 1:2) { y[k] ~ dbin(p[k], 5) }  z ~ dbern(1 - p[3])",
                      "y <- c(5, 2); z <- 1"};
  };
  return {
      linked("logit"),
      linked("probit"),
      linked("cloglog"),
      {"log",
       "a ~ dnorm(0, 0.001)  b ~ dnorm(0, 0.001)  for (i in 1:3) { log(m[i]) <- a + b * x[i]  y[i] ~ dpois(m[i] * "
       "n[i]) }",
       "x <- c(-1, 0, 0.5); n <- c(2, 0, 1); y <- c(1, 0, 0)"},
      {"hazard", "h ~ dlnorm(0, 0.001)  for (i in 1:2) { y[i] ~ dbin(1 - exp(-h * days[i]), 5) }",
       "days <- c(3, 0); y <- c(1, 0)"},
      {"inverse links",
       "for (j in 1:3) { p[j] ~ dbeta(0.001, 0.001) }  y ~ dt(logit(p[1]) + probit(p[2]) + cloglog(p[3]), 1, 1)",
       "y <- 1"},
      {"link through an unknown index",
       "for (j in 1:2) { eta[j] ~ dnorm(0, 0.001)  logit(p[j]) <- eta[j] }  z ~ dcat(c(1, 2))  y ~ dbern(p[z])",
       "y <- 0"},
      {"product of probabilities",
       "z ~ dbern(0.4)  p ~ dbeta(0.001, 0.001)  q ~ dbeta(0.001, 0.001)  y ~ dbin(z * p * q, 3)", "y <- 2"},
      {"beta by its mean",
       "eta ~ dnorm(0, 0.001)  n ~ dgamma(2, 0.1)  y ~ dbeta(ilogit(eta) * n, (1 - ilogit(eta)) * n)", "y <- 0.3"},
      {"ordinal",
       R"(eta ~ dnorm(0, 0.001)  for (j in 1:2) { below[j] <- ilogit(j - eta) }
          y ~ dcat(c(below[1], below[2] - below[1], 1 - below[2])))",
       "y <- 2"},
      {"stored recursion",
       R"(r ~ dlnorm(0, 0.001)  p ~ dbeta(0.001, 0.001)  m[1] <- r  for (i in 2:3) { m[i] <- m[i - 1] * p }
          y ~ dpois(m[3]))",
       "y <- 1", "m"},
      {"functions of distributions",
       "m ~ dnorm(0, 0.001)  s ~ dlnorm(0, 0.001)  y ~ dbern(pnorm(1, m, 1))  z ~ dpois(-logdensity.gamma(2, s, 1))",
       "y <- 0; z <- 0"},
  };
}

std::vector<DirectCase> arrays() {
  const std::string matrices =
      "S <- structure(c(1, 0.5, 0.5, 1, 100, -20, -20, 100), .Dim = c(2, 2, 2)); zero <- c(0, 0)\n"
      "y <- structure(c(0.1, 3, 0.2, -2), .Dim = c(2, 2))";
  return {
      {"conjugate normal",
       R"(for (j in 1:2) { b[j] ~ dnorm(0, 1e-30) }  tau ~ dgamma(0.001, 0.001)
          for (i in 1:3) { y[i] ~ dnorm(inprod(x[i, ], b), tau * w[i]) })",
       "x <- structure(c(1, 1, 1, -1, 0, 2), .Dim = c(3, 2)); w <- c(1, 2, 3); y <- c(0.3, -1, 2)"},
      {"conjugate gamma and beta",
       R"(r ~ dgamma(0.001, 0.001)  a ~ dexp(2 * r)  b ~ dweib(2, r)  c ~ dgamma(0.1, r)
          d ~ ddexp(0, r)  e ~ dlnorm(1, r)
          p ~ dbeta(0.001, 0.001)  f ~ dnegbin(p, 2.5)  g ~ dbern(p))",
       "a <- 1; b <- 0.5; c <- 2; d <- -1; e <- 3; f <- 0; g <- 1"},
      {"conjugate inverse gamma",
       R"(for (j in 1:2) { v[j] ~ dinvgamma(0.001, 0.001) }  z ~ dcat(c(1, 2))
          a ~ dnorm(1, 1 / v[z])  b ~ dexp(2 / v[1]))",
       "a <- 0.4; b <- 2"},
      {"mixture",
       R"(for (j in 1:2) { m[j] ~ dnorm(0, 0.001)  tau[j] ~ dgamma(0.001, 0.001) }
          z ~ dcat(c(1, 2))  y ~ dnorm(m[z], tau[z]))",
       "y <- 0.4"},
      {"last share of a Dirichlet",
       "p[1:3] ~ ddirch(a)  y[1:3] ~ dmulti(p, 10)  lp <- log(p[3])  H <- -sum(p * log(p))",
       "a <- c(0.001, 0.001, 0.001); y <- c(6, 4, 0)", "lp, H, p"},
      {"Dirichlet with unknown counts",
       "s ~ dlnorm(0, 0.001)  p[1:3] ~ ddirch(s * a)  y ~ dcat(p)  x[1:3] ~ ddirch(s * a)",
       "a <- c(1, 2, 3); y <- 3; x <- c(0.25, 0.25, 0.5)"},
      {"hidden multinomial",
       "p ~ dbeta(0.001, 0.001)  n[1:3] ~ dmulti(c(p, 1 - p, 0.5), 8)  for (j in 1:3) { y[j] ~ dbin(0.6, n[j]) }",
       "y <- c(1, 0, 2)"},
      {"Wishart and normal", "O[1:2, 1:2] ~ dwish(R, 1.01)  y[1:2] ~ dmnorm(c(0, 1), O)",
       "R <- structure(c(2, 0.5, 0.5, 1), .Dim = c(2, 2)); y <- c(NA, 0.4)"},
      {"covariance", "s ~ dlnorm(0, 0.001)  y[1:2] ~ dmnorm.vcov(c(0, 1), s * R)",
       "R <- structure(c(2, 0.5, 0.5, 1), .Dim = c(2, 2)); y <- c(1, 0.4)"},
      {"multivariate t", "f ~ dlnorm(0, 0.001)  y[1:2] ~ dmt(c(0, 1), R, f)",
       "R <- structure(c(2, 0.5, 0.5, 1), .Dim = c(2, 2)); y <- c(1, 0.4)"},
      {"random walk", "tau ~ dgamma(0.001, 0.001)  x[1:3] ~ drw1(tau, 1:3)  y ~ dt(x[1], 1, 4)", "y <- 0.4"},
      {"inverse of an indexed matrix",
       R"(for (i in 1:2) { z[i] ~ dcat(c(1, 1))  O[i, 1:2, 1:2] <- inverse(S[, , z[i]]) }
          for (i in 1:2) { y[i, ] ~ dmnorm(zero, O[i, , ]) })",
       matrices, "",
       R"(for (k in 1:2) { O[1:2, 1:2, k] <- inverse(S[, , k]) }
          for (i in 1:2) { z[i] ~ dcat(c(1, 1))  y[i, ] ~ dmnorm(zero, O[, , z[i]]) })"},
  };
}

std::vector<DirectCase> categorical_rows() {
  // The cuts keep apart, since the difference that the model writes would otherwise cancel in any double.
  const auto ordinal = [](const std::string& link) {
    return DirectCase{
        "ordinal " + link,
        "b ~ dnorm(0, 0.001)  gap ~ dlnorm(0, 0.01)  cut[1] <- 0  cut[2] <- 0.1 + gap\n"
        "for (i in 1:3) { for (j in 1:2) { " +
            link +
            "(q[i, j]) <- cut[j] - b * x[i] }\n"
            "p[i, 1] <- q[i, 1]  p[i, 2] <- q[i, 2] - q[i, 1]  p[i, 3] <- 1 - q[i, 2]  y[i] ~ dcat(p[i, ]) }",
        "x <- c(-1, 0.5, 2); y <- c(1, 2, 3)"};
  };
  return {
      ordinal("logit"),
      ordinal("probit"),
      {"inline weight below zero", "u ~ dnorm(0.5, 1)  for (i in 1:2) { y[i] ~ dcat(c(2, u * x[i], 0, 1 - u)) }",
       "x <- c(1, 3); y <- c(1, 4)"},
      {"picked Dirichlet",
       R"(for (k in 1:2) { P[k, 1:3] ~ ddirch(a[k, ]) }  z[1] ~ dcat(c(1, 2))
          for (t in 2:3) { z[t] ~ dcat(Q[z[t - 1], ]) }  for (t in 1:3) { y[t] ~ dcat(P[z[t], ]) })",
       "a <- structure(c(1, 2, 0.5, 0, 3, 1), .Dim = c(2, 3)); Q <- structure(c(3, 1, 1, 2), .Dim = c(2, 2))\n"
       "y <- c(1, 3, 2)"},
      {"picked row that may be invalid",
       R"(u ~ dnorm(1, 1)  w[1, 1:2] <- c(0, 0)  w[2, 1:2] <- c(u, 2)  w[3, 1:2] <- c(1, exp(u))
          z ~ dcat(c(1, 1, 1))  y ~ dcat(w[z, ]))",
       "y <- 2"},
      {"Dirichlet across the rows",
       "for (k in 1:2) { P[1:2, k] ~ ddirch(c(1, 2)) }  z ~ dcat(c(1, 2))  y ~ dcat(P[z, ])", "y <- 2"},
      {"Dirichlet in two rows",
       "p[1:2] ~ ddirch(c(1, 2))  P[1, 1:2] <- p  P[2, 1:2] <- c(p[2], p[1])  z ~ dcat(c(1, 2))  y ~ dcat(P[z, ])",
       "y <- 2"},
  };
}

/// A fault here shows at ordinary states too, and would hide HMC's density of any case that is compiled with them.
std::vector<DirectCase> exact_zeros() {
  return {
      {"certain detection", "N ~ dpois(5) T(, 20)  for (j in 1:3) { y[j] ~ dbin(p[j], N) }",
       "y <- c(3, 6, 2); p <- c(0.5, 1, 0.4)"},
      {"literal certainty", "N ~ dpois(5)  m ~ dpois(2)  for (j in 1:2) { y[j] ~ dbin(1, N)  z[j] ~ dbin(0, m) }",
       "y <- c(3, 3); z <- c(0, 0)"},
      {"impossible detection", "N ~ dpois(5)  for (j in 1:3) { y[j] ~ dbin(p[j], N) }",
       "y <- c(3, 0, 2); p <- c(0.5, 0, 0.4)"},
      {"certain and impossible states",
       "p ~ dbeta(1, 1)  for (j in 1:2) { z[j] ~ dbern(p * open[j])  y[j] ~ dbin(z[j], 3)  n[j] ~ dpois(2 * z[j]) }",
       "open <- c(1, 0); y <- c(3, 0); n <- c(1, 0)"},
      {"zero factor", "x ~ dnorm(0, 1)  y ~ dnorm(k * ilogit(log(x)), 1)", "k <- 0; y <- 0.3"},
      {"unknown zero factor", "x ~ dnorm(0, 1)  z ~ dbern(0.5)  y ~ dnorm(z * phi(sqrt(x)), 1)", "y <- 0.3"},
      {"zero factor in inprod", "x ~ dnorm(0, 1)  y ~ dnorm(inprod(k, c(log(x), x)), 1)", "k <- c(0, 1); y <- 0.3"},
      {"guarded branch", "x ~ dnorm(0, 1)  y ~ dnorm(ifelse(x > 0 && log(x) < 1, sqrt(x), 0), 1)", "y <- 0.3"},
      {"invalid parameter", "x ~ dnorm(0, 1)  y ~ dbern(ilogit(log(x)))  z ~ dpois(exp(sqrt(1 - x)))",
       "y <- 1; z <- 0"},
      {"remainder",
       R"(stay ~ dbeta(1, 1)  north ~ dbeta(1, 1)
          p[1] <- stay  p[2] <- (1 - stay) * north  p[3] <- (1 - stay) * (1 - north)  p[4] <- 1 - p[1] - p[2] - p[3]
          y[1:4] ~ dmulti(p, 12))",
       "y <- c(5, 4, 3, 0)"},
      {"remainder of data", "w <- c(share, 1 - sum(share))  age ~ dcat(w)  y ~ dnorm(age, 1)",
       "share <- c(0.2, 0.4, 0.3, 0.1); y <- 2.6", "", "w <- c(share, 0)  age ~ dcat(w)  y ~ dnorm(age, 1)"},
  };
}

}  // namespace

const std::vector<DirectSuite>& direct_suites() {
  static const std::vector<DirectSuite> suites{
      {"real_laws", real_laws()},
      {"positive_laws", positive_laws()},
      {"bounded_laws", bounded_laws()},
      {"bounds", bounds()},
      {"limits", limits()},
      {"links", links()},
      {"arrays", arrays()},
      {"categorical_rows", categorical_rows()},
      {"exact_zeros", exact_zeros()},
      {"summed_out",
       {{"chain",
         "p ~ dbeta(0.5, 0.5)  a ~ dnorm(0, 1e-4)  z[1] ~ dbern(p)  for (t in 2:3) { z[t] ~ dbern(z[t - 1] * "
         "ilogit(a)) }"
         "  for (t in 1:3) { y[t] ~ dbern(z[t] * p) }",
         "y <- c(1, 0, 0)"},
        {"mixture", "t ~ dgamma(0.1, 0.1)  m ~ dnorm(0, 1e-4)  p ~ dbeta(1, 1)  z ~ dbern(p)  y ~ dnorm(z * m, t)",
         "y <- 3"},
        {"rates",
         "r ~ dgamma(0.01, 0.01)  a ~ dnorm(0, 1e-4)  z ~ dbern(ilogit(a))  w ~ dbern(ilogit(z - a))  y ~ dpois(r * (z "
         "+ w))",
         "y <- 2"}},
       true},
  };
  return suites;
}

}  // namespace manychain::test
