#pragma once

#include "tests/support/text_model.hpp"

namespace manychain::test {

/// Matrices that are too large to be written out, through each function of a triangle. Two are computed side by side.
inline TextModel matrix_model() {
  return {
      "l ~ dunif(1, 3)  for (k in 1:2) { e[k] ~ dunif(0.2, 1) }  for (i in 1:6) { m[i] ~ dnorm(0, 1) }"
      "for (k in 1:2) { for (i in 1:6) { for (j in 1:6) { S[i, j, k] <- exp(-abs(i - j) / l) + e[k] * (i == j) } }"
      "  Q[1:6, 1:6, k] <- inverse(S[, , k])  y[k, ] ~ dmnorm(m, Q[, , k]) }"
      "x[1:6] ~ dmnorm(m, S[, , 1])  z ~ dnorm(x[6] + logdet(S[, , 2]) + Q[2, 5, 1] - Q[3, 3, 2] + Q[6, 1, 2], 1)",
      "y <- structure(c(1, 0, -1, 2, 0.5, 0, 1, 1, -2, 0, 0.3, 1), .Dim = c(2, 6)); z <- 1"};
}

/// Each function of a square, with pivots and numbers of squarings that differ between chains.
inline TextModel square_model() {
  return {
      "a ~ dunif(-1, 1)  b ~ dunif(0.1, 9)  h ~ dunif(0.5, 2)  A <- matrix(c(a, 0.5, -0.3, b, 1, 2, 0.2, a * h, -4), "
      "3, 3)"
      "Q <- matrix(c(-b, h, 0, b, -h - 1, 0, 0, 1, 0), 3, 3)  for (i in 1:2) { s[i] ~ dmstate(i, i * h, Q) }"
      "y ~ dt(inprod(solve(A, 1:3), 1:3) + det(A), 0.1, 2)  z ~ dt(inprod(mexp(A / 3), 1:9), 0.1, 2)"
      "w ~ dt(inprod(eigen.vals(A + t(A)), 1:3), 0.1, 2)",
      "s <- c(2, 3); y <- 1; z <- 9; w <- 2"};
}

}  // namespace manychain::test
