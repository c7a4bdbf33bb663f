fit <- fit_groups()

# Each element's mean spells its indices.
grid <- function(monitor) {
  model <- "model {
    for (i in 1:2) { for (j in 1:30) { m[i, j] ~ dnorm(100 * i + j, 1e6) } }
    y ~ dnorm(m[site[1], 1], 1)
    last ~ dnorm(0, 1)
  }"
  manychain(model, list(y = 201, site = factor("south", c("north", "south"))), monitor = monitor, seed = 1)
}

test_that("summary takes variables and quantiles", {
  expect_named(summary(fit), c("mean", "sd", "q2.5", "q25", "q50", "q75", "q97.5", "mcse", "ess", "rhat"))
  table <- summary(fit, c("y", "mu[1]"), quantiles = c(0.1, 0.5, 0.9))
  expect_identical(rownames(table), c("y[3]", "mu[1]"))
  expect_identical(table$q50, summary(fit)[rownames(table), "q50"])
  # Saved draws have an ESS of at least 1,800.
  error <- sqrt(0.1 * 0.9 / 1800) / dnorm(qnorm(0.1)) * groups_sd[rownames(table)]
  expect_within_error(table$q10, qnorm(0.1, groups_mean, groups_sd)[c(3, 1)], error)
  expect_within_error(table$q90, qnorm(0.9, groups_mean, groups_sd)[c(3, 1)], error)
  expect_refusal(summary(fit, "nu"), "no `nu`. It has `mu`, `y`")
  expect_refusal(summary(fit, quantiles = 95), "`quantiles`")
})

test_that("coef and confint give the summary's figures", {
  table <- summary(fit)
  expect_identical(coef(fit), setNames(table$mean, c("mu[north]", "mu[south]", "y[3]")))
  expect_identical(confint(fit, "mu[2]"), rbind("mu[south]" = c("2.5 %" = table$q2.5[2], "97.5 %" = table$q97.5[2])))
  expect_equal(c(confint(fit, 3, level = 0.8)), unname(quantile(fit$kept$draws[, , 3], c(0.1, 0.9))))
})

test_that("draws come by variable, with the labels of factors", {
  whole <- grid(c("m", "last"))
  draws <- variable_draws(whole)
  expect_equal(round(apply(draws$m, 2:3, mean)), outer(c(north = 100, south = 200), 1:30, `+`))
  expect_identical(draws$last, c(whole$kept$draws[, , "last"]))
  expect_identical(variable_draws(whole, "m", by_chain = TRUE)$m[, 3, "south", 7], whole$kept$draws[, 3, "m[2,7]"])
  expect_equal(round(coef(whole, c("m[south, 2:3]", "m[,30]"))),
               c("m[south,2]" = 202, "m[south,3]" = 203, "m[north,30]" = 130, "m[south,30]" = 230))
  part <- variable_draws(grid("m[1,5], m[2,9]"))$m
  expect_equal(round(part[1, , ]), matrix(c(105, NA, NA, 209), 2, dimnames = list(c("north", "south"), c(5, 9))))
})

test_that("two factors that disagree give no labels", {
  model <- "model { for (k in 1:2) { mu[k] ~ dnorm(0, 1) }  y ~ dnorm(mu[a[1]] + mu[b[2]], 1) }"
  names_with <- function(b) names(coef(manychain(model, list(y = 1, a = factor(c("p", "q")), b = factor(b)), seed = 1)))
  expect_identical(names_with(c("p", "q")), c("mu[p]", "mu[q]"))
  expect_identical(names_with(c("r", "s")), c("mu[1]", "mu[2]"))
})

test_that("print leads with the worst figures, and is short for a large fit", {
  large <- grid(c("m", "last"))
  lines <- capture.output(print(large))
  table <- summary(large, labels = TRUE)
  expect_identical(lines[1], sprintf("Converged. Worst R-hat %.3f (%s). Least ESS %.0f (%s).", max(table$rhat),
                                     rownames(table)[which.max(table$rhat)], min(table$ess),
                                     rownames(table)[which.min(table$ess)]))
  local_reproducible_output(width = 200)
  lines <- capture.output(print(large))
  expect_length(lines, 25)
  expect_match(lines[6], "^m\\[2,1\\] +south,1 ")
  expect_match(lines[24], "^last .* [01][.][0-9]{3}$")
  expect_match(lines[25], "41 more")
})

test_that("conversions keep each draw in its place", {
  third <- fit$kept$draws[, 3, "mu[2]"]
  rows <- 2 * length(third) + seq_along(third)
  expect_identical(as.matrix(fit, "mu", labels = TRUE)[rows, "mu[south]"], third)
  frame <- as.data.frame(fit)
  expect_identical(frame[frame$.chain == 3, "mu[2]"], third)
  expect_identical(frame$.iteration[rows], seq_along(third))
  skip_if_not_installed("coda")
  chains <- coda::as.mcmc.list(fit)
  expect_identical(c(chains[[3]][, "mu[2]"]), third)
  expect_equal(start(chains), fit$warmup + 1)
  expect_identical(c(coda::as.mcmc(fit)[rows, "mu[2]"]), third)
  skip_if_not_installed("posterior")
  for (convert in c(posterior::as_draws, posterior::as_draws_df, posterior::as_draws_matrix)) {
    expect_identical(unname(posterior::extract_variable_matrix(convert(fit), "mu[2]")[, 3]), third)
  }
})

test_that("plot takes variables and graphical arguments", {
  drawn <- function(...) {
    file <- tempfile(fileext = ".pdf")
    pdf(file, compress = FALSE, useKerning = FALSE)
    plot(fit, ...)
    dev.off()
    readLines(file, warn = FALSE)
  }
  count <- function(lines, text) sum(grepl(text, lines, fixed = TRUE, useBytes = TRUE))
  blue <- "0.000 0.000 1.000 SCN"
  plain <- drawn("mu")
  expect_equal(c(count(plain, "(mu[south])"), count(plain, "(y[3])"), count(plain, blue)), c(2, 0, 0))
  styled <- drawn("y", main = "Missing", col = "blue", xlab = "Sweep", lty = 2)
  expect_equal(c(count(styled, "(Missing)"), count(styled, "(Sweep)")), c(2, 1))
  expect_gt(count(styled, blue), 0)
})
