text_data <- list(y = c(6, 1, NA, 2), group = c("south", "north", "south", "north"))

test_that("text serves as a factor, and the fit keeps no other text", {
  data <- c(text_data, list(patient = c("Ann", "Bo", "Cy", "Di"), nurse = factor(c("Anna", "Ed", "Ed", "Flo"))))
  fit <- quietly(fit_groups(data = data))
  expect_means(fit)
  expect_named(coef(fit, "mu"), c("mu[north]", "mu[south]"))
  stored <- serialize(fit$request, NULL)
  expect_length(grepRaw("north", stored), 1)
  expect_length(grepRaw("Ann", stored), 0)
  expect_named(coef(quietly(update(fit)), "mu"), c("mu[north]", "mu[south]"))
  expect_true(all(vapply(fit$parameters[-1], is.numeric, NA)))
  expect_refusal(fit_groups(data = list(y = 1:3, group = c("1", "2", "l"))), "`group` is not numeric")
})

# It is of `fit_groups(data = text_data, chains = 4, draws = 100, quantiles = 0.1)`.
test_that("a stored fit of format 2 goes on", {
  fit <- quietly(update(readRDS(test_path("fits", "format-2.rds")), ess = 4000))
  expect_means(fit)
  expect_identical(rownames(summary(fit, "mu", labels = TRUE)["q10"]), c("mu[north]", "mu[south]"))
})

test_that("an order that matters must come from a factor", {
  walk <- "model { for (i in 1:4) { y[i] ~ dnorm(mu[group[i]], 1) }
                   mu[1] ~ dnorm(0, 1)  for (k in 2:nlevels(group)) { mu[k] ~ dnorm(mu[k - 1], 1) } }"
  expect_refusal(check_model(walk, text_data), "by making it a factor")
  fit <- manychain(walk, transform(text_data, group = factor(group, c("south", "north"))), monitor = "mu", seed = 1)
  expect_named(coef(fit), c("mu[south]", "mu[north]"))
})

test_that("chosen quantiles are the run's own, and reach the file", {
  file <- tempfile(fileext = ".csv")
  fit <- fit_groups(quantiles = c(0.1, 0.9), summary = file)
  table <- summary(fit)
  expect_named(table, c("mean", "sd", "q10", "q90", "mcse", "ess", "rhat"))
  expect_within_error(stats::pnorm(table$q90, groups_mean, groups_sd), rep(0.9, 3), sqrt(0.09 / table$ess))
  written <- utils::read.csv(file)
  expect_equal(written$q10, table$q10)
  expect_identical(written$label, c("north", "south", ""))
  expect_identical(summary(fit_groups(flags = c("--quantiles", "10,90"))), table)
  expect_refusal(fit_groups(quantiles = c(5, 95)), "probabilities")
  expect_refusal(fit_groups(flags = c("--quantiles", "0.05,0.95")), "per cent")
})

test_that("text keeps its codes in each part of a batch", {
  frame <- data.frame(part = c("p", "p", "q"), y = c(1, 2, 6), group = c("north", "south", "south"))
  fits <- manychain_batch(groups_model, frame, split = "part", seed = 1)
  expect_identical(fits$label, rep(c("north", "south"), 2))
  expect_within_error(fits$mean, c(0.5, 1, 0, 3), fits$mcse)
})
