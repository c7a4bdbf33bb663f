#pragma once

#include "tests/support/text_model.hpp"

namespace manychain::test {

/// Defined distributions as data, as unknowns and drawn forward, a function, censoring, ranks and both tricks.
inline TextModel dialect_model() {
  return {R"(
      function softplus(x) { return(log1p(exp(x))) }
      distribution dtilted(x, rate) on reals(0, 1) where rate > 0 { return(log(rate / expm1(rate)) + rate * x) }
      model {
        a ~ dgev(0, 1, 0.1)
        b ~ dgamma(3, 2)
        p ~ dtilted(softplus(a))
        for (i in 1:3) {
          t[i] ~ dgpz(b, softplus(a)) C(0.2, )
          w[i] ~ dnormmix(c(a, 1), c(1, b), c(p, 1 - p))
          ones[i] ~ dbern(exp(-pow(w[i] - a, 2)) / 100)
          zeros[i] ~ dpois(pow(w[i] - b, 2) + 100)
        }
        seen ~ dCJS_ss(p, ilogit(a), 4)
        counts ~ dNmixture_s(4 * b, p, -1, -1, 2)
        fresh[1:2] ~ dOcc_s(p, p, 2)
        place <- rank(c(a, b, p), 1) + ranked(c(a, b, p), 2)
      })",
          "t <- c(0.3, NA, 0.1); w <- c(0, 1, 2); ones <- c(1, 1, 1); zeros <- c(0, 0, 0); seen <- c(1, 0, 1, 0); "
          "counts <- c(2, 3)",
          {"a", "b", "p", "fresh", "place"}};
}

}  // namespace manychain::test
