#pragma once

#include "tests/support/text_model.hpp"

namespace manychain::test {

/// Two constrained fields that HMC moves through their factor, two that are integrated out, and a proper CAR.
inline TextModel spatial_model() {
  return {
      "a ~ dnorm(0, 1)  s ~ dgamma(3, 2)  r ~ dgamma(3, 2)  v ~ dexp(1)  g ~ dunif(0, 0.9)  phi ~ dunif(0.5, 2)\n"
      "for (k in 1:2) { b[1:5, k] ~ car.normal(adj, w, num, k * s)  e[1:5, k] ~ car.normal(adj, w, num, k * r) }\n"
      "p[1:5] ~ car.proper(rep(a, 5), w / 5, adj, num, rep(0.5, 5), v, g)\n"
      "for (i in 1:5) { n[i] ~ dpois(exp(a + b[i, 1] + g * b[6 - i, 2]))  m[i] ~ dpois(exp(p[i]))\n"
      "  y[i] ~ dnorm(a + e[i, 1] + e[6 - i, 2], s) }\n"
      "z[1:3] ~ spatial.exp(rep(a, 3), c(0, 1, 2), c(0, 1, 0.5), 2, phi, 1 + g)",
      "adj <- c(2, 3, 1, 3, 1, 2, 4, 3, 5, 4); num <- c(2, 2, 3, 2, 1); w <- c(1, 2, 1, 1, 2, 1, 3, 3, 1, 1)\n"
      "n <- c(0, 3, 1, 5, 2); m <- c(1, 1, 4, 0, 2); y <- c(0.3, -1, 0.5, 2, 1); z <- c(1, 0, 0.5)"};
}

}  // namespace manychain::test
