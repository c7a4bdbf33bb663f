test_that("a model may be a file, lines, a connection or a function", {
  expected <- fit_groups()
  expect_means(expected)
  file <- tempfile("a {model}; $(with) 'quotes'", fileext = ".bug")
  writeLines(groups_model, file)
  as_function <- function() {
    for (i in 1:length(y)) y[i] ~ dnorm(mu[group[i]], 1) # nolint: seq_linter.
    for (k in 1:2) mu[k] ~ dnorm(0, 1)
  }
  connection <- textConnection(groups_model)
  on.exit(close(connection))
  for (model in list(file, readLines(file), connection, as_function)) {
    expect_identical(manychain(model, groups_data, monitor = c("mu", "y[3]"), seed = 1)$kept, expected$kept)
  }
})

test_that("NIMBLE's code is a model, and `dialect` settles how it is read", {
  code <- quote({
    x ~ T(dnorm(0, sd = 2), 0, Inf) # nolint: T_and_F_symbol_linter.
    p <- pnorm(2, 0, 2)
  })
  expect_error(manychain(code), "dialect")
  fit <- manychain(code, monitor = c("x", "p"), dialect = "nimble", seed = 1)
  expect_equal(coef(fit)[["p"]], pnorm(1))
  expect_means(manychain(code, monitor = "x", dialect = "nimble", seed = 1), c(x = 2 * sqrt(2 / pi)))
})

test_that("a function truncates with %_%, and keeps every digit", {
  model <- function() {
    above ~ dnorm(0, 1) %_% T(0, ) # nolint: T_and_F_symbol_linter.
    below ~ dnorm(0, 1) %_% I(, 0)
    constant <- 0.30000000000000004
  }
  fit <- manychain(model, monitor = c("above", "below", "constant"), seed = 1)
  expect_means(fit, c(above = 1, below = -1) * sqrt(2 / pi))
  expect_identical(coef(fit)[["constant"]], 0.1 + 0.2)
})

test_that("set.seed sets the seed, unless one is given", {
  after <- function(r_seed, seed = NULL) {
    set.seed(r_seed)
    fit_groups(seed = seed)$kept
  }
  expect_identical(after(1), after(1))
  expect_false(identical(after(1), after(2)))
  expect_identical(after(1, seed = 5), after(2, seed = 5))
})

test_that("an inits function gets the chain only through an argument of that name", {
  seen <- NULL
  recording <- function(scale = 10, chain = 0) {
    seen <<- rbind(seen, c(scale, chain))
    list(mu = c(chain, scale), .RNG.seed = chain)
  }
  expect_means(fit_groups(inits = recording, chains = 3))
  expect_identical(seen, cbind(10, 1:3))
  expect_refusal(fit_groups(inits = function(k) list(mu = c(k, k))), "rename its argument `k` to `chain`")
  expect_refusal(fit_groups(inits = function(chain) list(mu = numeric(2 + (chain == 5)))), "`inits` (set 5)")
})

test_that("arguments and flags reach the run alike", {
  fit <- fit_groups(draws = 300, warmup = 200, chains = 32, thin = 3, keep_chains = 5, sampler = "slice",
                    sum_out = FALSE, scan = "random", threads = 1, backend = "cpu", execute = "interpret")
  expect_equal(c(fit$draws, fit$warmup, fit$chains, fit$kept$thin, dim(fit$kept$draws)), c(300, 200, 32, 3, 100, 5, 3))
  expect_means(fit)
  flags <- c("--draws", "300", "--warmup=200", "--chains", "32", "--thin=3", "--keep-chains", "5", "--sampler", "SLICE",
             "--no-sum-out", "--scan=random", "--monitor", "mu,y[3]", "--json")
  expect_identical(fit_groups(monitor = NULL, flags = flags, program = "no-such-program")$kept, fit$kept)
  expect_means(manychain("model { x ~ dnorm(m, 1) }", seed = 1, flags = c("--set", "m=2.5")), c(x = 2.5))
})

test_that("importance sampling gives the evidence, and no draws", {
  fit <- manychain("model { p ~ dbeta(1, 1)  y ~ dbin(p, 10) }", list(y = 3), method = "importance", seed = 1)
  expect_within_error(fit$log_evidence, -log(11), fit$log_evidence_mcse)
  expect_output(print(fit), "log_evidence")
  expect_refusal(as.matrix(fit), "no draws")
})

test_that("files are written, and a checkpoint is resumed", {
  stem <- tempfile()
  files <- paste0(stem, c(".csv", ".html", "index.txt", ".ckpt"))
  fit <- fit_groups(output = files[1], report = files[2], coda = stem, checkpoint = files[4], ess = 20000)
  expect_true(all(file.exists(files)))
  expect_equal(read.csv(files[1], comment.char = "#", check.names = FALSE)[["mu[2]"]], c(as.matrix(fit, "mu[2]")))
  expect_identical(fit_groups(checkpoint = files[4], resume = TRUE)$draws, fit$draws)
  unlink(files)
  expect_means(update(fit))
  expect_false(any(file.exists(files)))
})

test_that("check_model and explain_model look without sampling", {
  expect_true(check_model(groups_model, groups_data))
  expect_warning(check_model(groups_model, c(groups_data, extra = 1)), "does not use `extra`")
  expect_refusal(check_model(groups_model, groups_data, monitor = "nu"), "no variable `nu`")
  expect_output(print(explain_model(groups_model, groups_data)), "conjugate normal")
  expect_no_match(explain_model(groups_model, groups_data, sampler = "slice"), "conjugate normal")
  expect_match(explain_model(groups_model, groups_data, what = "source"), "#include")
})

test_that("errors are in R's words", {
  expect_refusal(manychain("model {\n x ~ dnrom(0, 1) }"), "model:2:6: there is no distribution `dnrom`")
  expect_refusal(manychain("absent.bug"), "\"absent.bug\" that `model` names")
  expect_refusal(fit_groups(inits = list(mu = 1:3)), "`inits`: `mu` is a vector of 2")
  expect_refusal(fit_groups(chains = 0), "`chains` is 0")
  expect_refusal(fit_groups(ess = 10, draws = 10), "`ess` or `draws`")
  expect_refusal(fit_groups(flags = "--fast"), "\"--fast\", which is no flag")
  expect_refusal(fit_groups(flags = "--thin"), "needs a value")
})

test_that("no unfit argument gets through, and its error names no flag or temporary file", {
  unfit <- list(NA, -1, Inf, 1:2, "?", list(list(1)), sum, 1i, quote(a))
  paths <- c("output", "coda", "report", "checkpoint")
  for (name in setdiff(names(formals(manychain)), c("program", "checkpoint_every", paths))) {
    for (value in unfit) {
      arguments <- list(model = groups_model, data = groups_data)
      arguments[name] <- list(value)
      error <- expect_error(do.call(manychain, arguments, quote = TRUE), class = "manychain_input_error", info = name)
      expect_no_match(conditionMessage(error), "--[a-z]|manychain-fit|Rtmp")
    }
  }
})

test_that("a run that has not converged warns, and returns its fit", {
  model <- "model { x ~ dnorm(0, 1)  root <- sqrt(x) }"
  expect_warning(fit <- manychain(model, seed = 1), class = "manychain_not_converged")
  expect_identical(is.na(fit$kept$draws[, , "root"]), fit$kept$draws[, , "x"] < 0)
  expect_output(print(fit), "^NOT CONVERGED")
})
