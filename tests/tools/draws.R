# Saved draws in posterior and coda, and `manychain summary` against posterior's own diagnostics.
source(file.path(Sys.getenv("SOURCE"), "tests/tools/common.R"))
writeLines("model { for (i in 1:2) { for (j in 1:2) { x[i, j] ~ dnorm(i + 10 * j, 1) } }  k ~ dpois(3) }", "model.bug")
fit <- manychain("run", "model.bug", "--chains", "16", "--draws", "101", "--keep-chains", "16", "--thin", "1",
                 "--output", "draws.csv", "--coda", "CODA")
draws <- posterior::as_draws_array(posterior::as_draws_df(read_csv_draws("draws.csv")))
stopifnot(identical(dim(draws), c(101L, 16L, 5L)), identical(posterior::variables(draws), fit$parameters$name))
expect_close(apply(draws, 3, mean), fit$parameters$mean)
chains <- coda::mcmc.list(lapply(1:16, function(k) {
  coda::read.coda(sprintf("CODAchain%d.txt", k), "CODAindex.txt", quiet = TRUE)
}))
stopifnot(start(chains) == fit$warmup + 1, identical(coda::varnames(chains), fit$parameters$name))
expect_close(posterior::as_draws_array(chains), draws)

expect_agreement <- function(file, draws) {
  ours <- manychain("summary", file)$parameters
  theirs <- suppressWarnings(posterior::summarise_draws(
    draws, "mean", "sd", "rhat", "ess_bulk", "ess_tail", mcse = posterior::mcse_mean,
    q = function(x) quantile(x, 0.025, names = FALSE)))
  for (column in c("mean", "sd", "rhat", "ess_bulk", "ess_tail")) expect_close(ours[[column]], theirs[[column]])
  expect_close(ours[c("mcse", "q2.5")], theirs[7:8])
}
expect_agreement("draws.csv", draws)
expect_agreement("CODAindex.txt", draws)

# Slow, antithetic, heavy-tailed, tied and disagreeing chains, as R and a European spreadsheet save them.
set.seed(1)
series <- function(rho) c(replicate(3, arima.sim(list(ar = rho), 501)))
hard <- posterior::draws_df(slow = series(0.98), swing = series(-0.4), heavy = rcauchy(1503), tied = round(series(0.7)),
                            apart = series(0.5) + rep(1:3, each = 501), wider = series(0.5) * rep(1:3, each = 501),
                            .nchains = 3)
write.csv(as.data.frame(hard), "hard.csv")
expect_agreement("hard.csv", hard)
write.csv2(as.data.frame(hard)[sample(1503), ], "shuffled.csv", row.names = FALSE, eol = "\r\n")
expect_agreement("shuffled.csv", hard)

# The default draws are four chains that pass a referee's checks, though the run's own are short.
writeLines("model { a ~ dnorm(0, 1)  b ~ dnorm(0, 1)  s ~ dunif(0, 1)  y ~ dnorm(a + b, 1 / s) }", "slow.bug")
writeLines("y <- 1", "slow.R")
for (chains in list(NULL, c("--chains", "1024"))) {
  unsaved <- manychain("run", "slow.bug", "--data", "slow.R", "--ess", "400", chains)
  fit <- manychain("run", "slow.bug", "--data", "slow.R", "--ess", "400", chains, "--output", "slow.csv")
  stopifnot(identical(fit$parameters, unsaved$parameters))
  draws <- posterior::as_draws_df(read_csv_draws("slow.csv"))
  checks <- posterior::summarise_draws(draws, "rhat", "ess_bulk", "ess_tail")
  stopifnot(posterior::nchains(draws) == 4, checks$rhat <= 1.01, checks$ess_bulk >= 400, checks$ess_tail >= 400)
}
