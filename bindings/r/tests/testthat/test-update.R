through_a_file <- function(fit) {
  file <- tempfile()
  saveRDS(fit, file)
  readRDS(file)
}

test_that("Ctrl-C returns the fit so far, and update ends as if it had never come", {
  # Long enough for several lines of progress.
  run <- function(...) fit_groups(chains = 16, draws = 1e6, execute = "interpret", threads = 1, ...)
  whole <- run()
  for (stage in c("warming up", "sampling")) {
    expect_warning(part <- interrupted_at(stage, run(progress = TRUE)), class = "manychain_interrupted")
    expect_lt(part$draws, whole$draws)
    expect_output(print(part), "^INTERRUPTED")
    rest <- update(through_a_file(part))
    expect_identical(rest[c("parameters", "kept", "converged")], whole[c("parameters", "kept", "converged")])
  }
})

test_that("progress shows the time to go, and a jump out of a run leaves R sound", {
  wait_for_time <- function(line) {
    if (grepl("to go", conditionMessage(line))) stop("saw the time to go") else invokeRestart("muffleMessage")
  }
  expect_error(withCallingHandlers(fit_groups(ess = 1e10, progress = TRUE), message = wait_for_time), "saw the time")
  expect_silent(fit <- fit_groups(progress = FALSE))
  expect_means(fit)
})

test_that("update doubles the ESS or the draws, or goes to a new goal", {
  fit <- fit_groups()
  longer <- update(through_a_file(fit))
  expect_gte(min(summary(longer)$ess), 2 * min(summary(fit)$ess))
  expect_identical(longer$warmup, fit$warmup)
  expect_means(longer)
  counted <- update(fit, draws = 1000)
  expect_equal(c(counted$draws, update(counted)$draws), c(1000, 2000))
  expect_gte(min(summary(update(counted, ess = 1e5))$ess), 1e5)
  expect_refusal(update(fit, 1000), "by name")
  expect_refusal(update(fit, seed = 2), "call `manychain` again")
})

test_that("a damaged or later fit is refused", {
  fit <- fit_groups()
  expect_refusal(update(replace(fit, "checkpoint", list(fit$checkpoint[1:500]))), "the fit")
  expect_refusal(update(replace(fit, "format", 99L)), "later manychain")
})

# Both are of `fit_groups(chains = 4, draws = 100)`. Add one for each new format, and never replace them.
test_that("a stored fit of format 1 goes on", {
  fit <- quietly(update(readRDS(test_path("fits", "format-1.rds")), ess = 4000))
  expect_true(fit$converged)
  expect_means(fit)
})

test_that("a fit without a format still prints, summarises and converts", {
  fit <- readRDS(test_path("fits", "no-format.rds"))
  expect_output(print(fit), "Least ESS")
  expect_means(fit)
  expect_identical(variable_draws(fit)$mu[, 2], c(fit$kept$draws[, , "mu[2]"]))
  expect_refusal(update(fit), "earlier manychain")
  skip_if_not_installed("coda")
  expect_identical(c(coda::as.mcmc.list(fit)[[4]][, "y[3]"]), fit$kept$draws[, 4, "y[3]"])
})

test_that("forks after a run sample as their parent does", {
  run <- function(seed) fit_groups(seed = seed, chains = 64, threads = 2)$parameters
  expected <- lapply(1:2, run)
  jobs <- lapply(1:2, function(seed) parallel::mcparallel(run(seed)))
  collect <- function(job) {
    result <- parallel::mccollect(job, wait = FALSE, timeout = 60)
    if (is.null(result)) tools::pskill(job$pid, tools::SIGKILL)
    result[[1]]
  }
  expect_identical(lapply(jobs, collect), expected)
})
