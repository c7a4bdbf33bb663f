normal_model <- "model { for (i in 1:N) { y[i] ~ dnorm(mu, 1) }  mu ~ dnorm(0, 1) }"

test_that("simulated data keep their shape and their gaps, and a batch takes them", {
  model <- "model { for (i in 1:2) { for (j in 1:3) { y[i, j] ~ dnorm(mu + 100 * j, 1e6) } }  mu ~ dnorm(0, 1) }"
  drawn <- simulate_data(model, list(y = matrix(c(1, NA, 1, 1, 1, 1), 2)), sets = 3, seed = 1)
  expect_identical(dim(drawn$truth), c(3L, 1L))
  expect_equal(drawn$data[[2]]$y, drawn$truth$mu[2] + matrix(c(100, NA, 200, 200, 300, 300), 2), tolerance = 1e-4)
  fits <- manychain_batch(model, drawn$data, monitor = "mu", seed = 1, ess = 400, threads = 2)
  expect_lt(max(abs(fits$mean - drawn$truth$mu)), 0.01)
})

test_that("a study at a given value finds the bias of shrinkage", {
  study <- manychain_study(normal_model, list(N = 3), 100, at = list(mu = 2), seed = 1, ess = 400, threads = 2)
  expect_within_error(study$parameters$bias, -0.5, study$parameters$bias_mcse)
  expect_output(print(study), "at given values")
  expect_refusal(simulate_data(normal_model, list(N = 3), at = list(muu = 2)), "did you mean `mu`")
  expect_refusal(manychain_study(normal_model, list(N = 3), 2.5), "whole number")
})

test_that("cross-validation has the closed form, and fits are compared by it", {
  data <- list(N = 2, y = c(1, 2), site = factor(c("a", "b")))
  by_site <- function(model) {
    suppressWarnings(manychain(model, data, leave_out = "site", seed = 1, threads = 2), classes = "manychain_pareto_k")
  }
  fit <- by_site(normal_model)
  points <- fit$cross_validation$pointwise
  expect_within_error(points$elpd, dnorm(data$y, rev(data$y) / 2, sqrt(1.5), log = TRUE), points$mcse)
  expect_output(print(fit), "elpd_cv")
  other <- by_site(sub("mu ~ dnorm(0", "mu ~ dnorm(-3", normal_model, fixed = TRUE))
  expect_equal(compare_fits(other, fit)["fit", "elpd_cv"], fit$cross_validation$elpd)
})
