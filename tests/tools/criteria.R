# --criteria and `compare` against loo, on the very same draws.
source(file.path(Sys.getenv("SOURCE"), "tests/tools/common.R"))
set.seed(1)
x <- round(rnorm(20), 2)
y <- round(x + rnorm(20, sd = 0.5) + c(4, rep(0, 19)), 2)
writeLines("model { for (i in 1:20) { y[i] ~ dnorm(a + on * b * x[i], tau) }
  a ~ dnorm(0, 1)  b ~ dnorm(0, 1)  tau ~ dgamma(1, 1) }", "model.bug")
dump(c("x", "y"), "data.R")

results <- lapply(c(sloped = 1, flat = 0.01), function(on) {
  fit <- manychain("run", "model.bug", "--data", "data.R", "--set", paste0("on=", on), "--criteria", "--chains", "64",
                   "--draws", "64", "--keep-chains", "64", "--thin", "1", "--output", "draws.csv")
  jsonlite::write_json(fit, sprintf("on%g.json", on), auto_unbox = TRUE, digits = NA)
  draws <- read_csv_draws("draws.csv")
  log_lik <- sapply(1:20, function(i) dnorm(y[i], draws$a + on * draws$b * x[i], 1 / sqrt(draws$tau), log = TRUE))
  loo <- suppressWarnings(loo::loo(log_lik, r_eff = rep(1, 20)))
  waic <- suppressWarnings(loo::waic(log_lik))
  ours <- fit$criteria
  expect_close(ours[c("elpd_loo", "se_elpd_loo")], loo$estimates["elpd_loo", ])
  expect_close(ours$p_loo, loo$estimates["p_loo", 1])
  expect_close(ours$pointwise$pareto_k, loo$diagnostics$pareto_k)
  expect_close(ours[c("waic", "se_waic")], waic$estimates["waic", ])
  expect_close(ours$p_waic, waic$estimates["p_waic", 1])
  deviance <- -2 * rowSums(log_lik)
  expect_close(ours$dic, mean(deviance) + var(deviance) / 2)
  stopifnot(any(grepl("Pareto k", ours$warnings)) == any(loo$diagnostics$pareto_k > 0.7))
  loo
})
expected <- loo::loo_compare(results)
expect_close(manychain("compare", "on0.01.json", "on1.json")$models[c("difference", "se_difference")], expected[, 1:2])
