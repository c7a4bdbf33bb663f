# A normal mean with a normal prior, for which leaving one out has a closed form.
y <- qnorm(ppoints(20), 1)

fit_mean <- function(precision = 1, ...) {
  model <- "model { for (i in 1:length(y)) { y[i] ~ dnorm(mu, precision) }  mu ~ dnorm(0, 1) }"
  manychain(model, list(y = y, precision = precision), seed = 1, ...)
}

exact_loo <- function(precision) {
  others <- 1 + precision * (length(y) - 1)
  dnorm(y, precision * (sum(y) - y) / others, sqrt(1 / precision + 1 / others), log = TRUE)
}

# The sum of the log likelihoods has an sd near 0.7, and each figure rests on an ESS of at least 1,800.
elpd_error <- 0.7 / sqrt(1800)
fit <- fit_mean(criteria = TRUE, predict = "posterior")

test_that("log likelihoods are those of the saved draws", {
  expected <- outer(variable_draws(fit)$mu, y, dnorm, log = TRUE)
  colnames(expected) <- sprintf("y[%d]", seq_along(y))
  expect_equal(log_likelihoods(fit), expected)
  expect_equal(c(log_likelihoods(fit, "y[7]", by_chain = TRUE)), expected[, 7])
})

test_that("loo and waic take a fit, and make it again if it has no criteria", {
  skip_if_not_installed("loo")
  expect_silent(result <- loo::loo(fit))
  expect_within_error(result$estimates["elpd_loo", "Estimate"], sum(exact_loo(1)), elpd_error)
  expect_equal(loo::waic(fit)$estimates, loo::waic(outer(variable_draws(fit)$mu, y, dnorm, log = TRUE))$estimates)
  expect_message(again <- loo::loo(fit_mean()), "give `criteria = TRUE`")
  expect_within_error(again$estimates["elpd_loo", "Estimate"], sum(exact_loo(1)), elpd_error)
  expect_message(loo::waic(fit_mean(criteria = TRUE, pointwise = FALSE)), "give `pointwise = TRUE`")
})

test_that("fits are ranked by their elpd_loo", {
  ranks <- compare_fits(wide = fit_mean(0.2, criteria = TRUE), fit)
  expect_identical(rownames(ranks), c("fit", "wide"))
  expect_equal(ranks$elpd_loo[1], fit$criteria$elpd_loo, tolerance = 1e-13)
  expect_within_error(ranks$difference[2], sum(exact_loo(0.2) - exact_loo(1)), sqrt(2) * elpd_error)
  expect_refusal(compare_fits(fit, quietly(fit_groups(criteria = TRUE))), "different observations")
  expect_refusal(compare_fits(fit, 1), "expected a fit")
})

test_that("a high Pareto k is a warning", {
  outlier <- list(y = c(1, 2, NA, 12), group = groups_data$group)
  expect_warning(fit_groups(data = outlier, criteria = TRUE), "y[4]", fixed = TRUE, class = "manychain_pareto_k")
})

test_that("loo warns where the model shows that its answer is wrong", {
  skip_if_not_installed("loo")
  model <- "model { for (i in 1:20) { y[i] ~ dunif(-5, top) }  top ~ dunif(0, 10) }"
  bounded <- quietly(manychain(model, list(y = y), criteria = TRUE, seed = 1))
  expect_match(capture_warnings(loo::loo(bounded)), "do not trust `elpd_loo`", all = FALSE)
})

test_that("replicated data follow the posterior predictive distribution", {
  data <- replicated(fit)
  expect_identical(data$y, setNames(y, sprintf("y[%d]", seq_along(y))))
  expect_within_error(colMeans(data$yrep), rep(sum(y) / 21, 20), sqrt((1 + 1 / 21) / 1800))
  # Given its own draw of the mean, each is standard normal.
  residuals <- data$yrep - variable_draws(fit)$mu
  expect_within_error(mean(residuals^2), 1, sqrt(2 / length(residuals)))
  expect_identical(predict(fit, "y[2:3]"), data$yrep[, 2:3])
  expect_message(predict(fit_mean()), "give `predict = \"posterior\"`")
  expect_refusal(predict(fit, newdata = list()), "add them to `data`")
})

test_that("bayesplot takes a fit", {
  skip_if_not_installed("bayesplot")
  points <- bayesplot::pp_check(fit, fun = bayesplot::ppc_data, ndraws = 10)
  expect_identical(points$value[points$is_y], y)
  expect_identical(points$value[points$rep_id %in% 1], unname(predict(fit)[1, ]))
  expect_identical(bayesplot::mcmc_trace_data(fit)$value, variable_draws(fit)$mu)
})

test_that("each method gives the evidence to compare", {
  model <- "model { m ~ dnorm(0, t)  y ~ dnorm(m, 1) }"
  for (method in c("mcmc", "tempering", "smc")) {
    fit_for <- function(t) manychain(model, list(y = 2, t = t), method = method, evidence = TRUE, seed = 1)
    table <- compare_fits(narrow = fit_for(4), wide = fit_for(0.25))
    expect_identical(rownames(table), c("wide", "narrow"))
    expect_within_error(table$log_evidence, dnorm(2, 0, sqrt(c(5, 1.25)), log = TRUE), table$log_evidence_mcse)
  }
})
