# The chains that a script gets.

test_that("chains have the length, thinning and posterior that were asked for", {
  with_stand_in()
  for (chains in c(1, 3, 9, 17)) {
    model <- normal_model(n.chains = chains)
    update(model, 500)
    draws <- suppressMessages(rjags::coda.samples(model, "mu", 4001, thin = 2))
    expect_length(draws, chains)
    expect_identical(coda::mcpar(draws[[chains]]), c(1502, 5500, 2))
    expect_identical(coef(model, chains)$mu, draws[[chains]][[2000]])
    expect_lt(abs(mean(unlist(draws)) - 1.5), 5 * 0.5 / sqrt(2000 * chains))
  }
})

test_that("seeds follow .RNG.seed and .RNG.state, and otherwise R's generator", {
  with_stand_in()
  run <- function(inits, r_seed) withr::with_seed(r_seed, draws_of(normal_model(inits = inits)))
  expect_identical(run(seeded(1), 1), run(seeded(1), 2))
  expect_true(all(run(seeded(1), 1) != run(seeded(2), 1)))
  expect_true(all(run(list(.RNG.state = 1:2), 1) != run(list(.RNG.state = 2:3), 1)))
  expect_identical(run(NULL, 1), run(NULL, 1))
  expect_true(all(run(NULL, 1) != run(NULL, 2)))
})

test_that("a data block draws afresh for each seed, and stays as it is after serialising", {
  with_stand_in()
  simulated <- function() compile("data { z ~ dnorm(0, 1) } model { mu ~ dnorm(z, 1) }")
  model <- simulated()
  expect_true(model$data()$z != simulated()$data()$z)
  draws_of(model)
  expect_identical(draws_of(unserialize(serialize(model, NULL)), "z")[[1]], model$data()$z)
})

test_that("each chain is a real one from its own initial values", {
  with_stand_in()
  sides <- c(1, -1, -1)
  # The signs are stuck, since each of two unknowns holds the other on its side.
  stuck <- "model { mu ~ dnorm(0, 0.01)  nu ~ dnorm(0, 0.01)  y ~ dnorm(mu * nu, 100)  z ~ dnorm(mu^2, 1) }"
  model <- compile(stuck, list(y = 100, z = 100), function(chain) list(mu = 10 * sides[chain], nu = 10 * sides[chain]),
                   n.chains = 3)
  expect_warning(draws <- rjags::coda.samples(model, "mu", 500), class = "manychain_not_converged")
  expect_identical(vapply(draws, function(chain) mean(sign(chain)), 0), sides)

  expect_warning(draws <- draws_of(compile(stuck, list(y = 100, z = 100)), count = 500), "ran 8 chains for your 1")
  expect_length(unique(sign(draws[, "mu"])), 1)
})

test_that("chains mix in the mode that their initial values choose", {
  with_stand_in()
  x <- seq(1, 20, length = 60)
  wave <- "model { w ~ dunif(0, 50)  s ~ dunif(0, 100)  for (i in 1:60) { y[i] ~ dnorm(sin(w * x[i]), 1 / s^2) } }"
  data <- list(x = x, y = sin(2.5 * x) + rnorm(60, 0, 0.05))
  model <- compile(wave, data, list(w = 2.5, s = 0.05), n.chains = 3)
  expect_gt(min(coda::effectiveSize(rjags::coda.samples(model, c("w", "s"), 1000))), 500)
})

test_that("chains in different modes each mix", {
  with_stand_in()
  t <- seq(0.1, 20, length = 60)
  decay <- "model { for (k in 1:2) { r[k] ~ dunif(0, 10) }  s ~ dunif(0, 10)
                    for (i in 1:60) { y[i] ~ dnorm(exp(-r[1] * t[i]) + exp(-r[2] * t[i]), 1 / s^2) } }"
  data <- list(t = t, y = exp(-2 * t) + exp(-0.05 * t) + rnorm(60, 0, 0.01))
  model <- compile(decay, data, list(list(r = c(2, 0.05)), list(r = c(0.05, 2))), n.chains = 2)
  expect_warning(draws <- rjags::coda.samples(model, c("r", "s"), 1000), class = "manychain_not_converged")
  for (chain in draws) expect_gt(min(coda::effectiveSize(chain)), 250)
})

test_that("looking at the chains, or at other monitors, loses no burn-in and no tuning", {
  with_stand_in()
  text <- "model { for (k in 1:2) { raw[k] ~ dnorm(0, 1e-8) }  m <- sort(raw)
                   for (i in 1:2) { y[i] ~ dt(m[i], 100, 50) } }"
  model <- compile(text, list(y = c(5000, 5010)), list(raw = c(1000, 9000)), n.chains = 2, n.adapt = 1)
  coef(model)
  draws_of(model, "m", 1)
  update(model, 5000)
  draws_of(model, "m", 1)
  draws <- rjags::coda.samples(model, c("m", "raw"), 500)
  expect_lt(max(abs(colMeans(as.matrix(draws))[1:2] - c(5000, 5010))), 5 * 0.11 / sqrt(200))
  expect_gt(min(coda::effectiveSize(draws)), 200)
})

test_that("more than 16 chains start from their own partial initial values", {
  with_stand_in()
  model <- compile("model { a ~ dunif(0, 100)  b ~ dunif(0, a)  y ~ dnorm(b, 1e-6) }", list(y = 1),
                   function(chain) list(a = 10^-chain), n.chains = 20, n.adapt = 0)
  expect_lt(max(abs(log10(vapply(model$state(), `[[`, 0, "a")) + 1:20)), 1)
  expect_length(rjags::coda.samples(model, "a", 2), 20)
})

test_that("a model goes on after serialising and in a fork, with new random numbers", {
  with_stand_in()
  model <- normal_model(n.chains = 2)
  first <- draws_of(model)
  copy <- unserialize(serialize(model, NULL))
  expect_identical(coef(copy), coef(model))
  copy$recompile()
  later <- suppressMessages(draws_of(copy, count = 2000))
  expect_false(any(first %in% later))
  expect_lt(abs(mean(later) - 1.5), 5 * 0.5 / sqrt(4000))
  forked <- parallel::mclapply(1:2, function(worker) {
    on.exit(gc())
    draws_of(model)
  }, mc.cores = 2)
  expect_identical(lengths(forked), c(40L, 40L))
})

test_that("a state serves as initial values", {
  with_stand_in()
  text <- "model { p[1:3] ~ ddirch(ones)  y ~ dmulti(p, 6)  for (i in 1:2) { z[i] ~ dnorm(p[1], 1) } }"
  data <- list(ones = c(1, 1, 1), y = 1:3, z = c(0, NA))
  model <- compile(text, data, n.chains = 2)
  expect_named(coef(model), c("p", "z"))
  expect_identical(is.na(coef(model)$z), c(TRUE, FALSE))
  state <- model$state(TRUE)
  state[[2]]$p <- c(0.998, 0.001, 0.001) # far from any start that ignores it
  again <- compile(text, model$data(), state, n.chains = 2, n.adapt = 0)
  expect_equal(coef(again, 1)$p, coef(model, 1)$p, tolerance = 0.5)
  expect_gt(coef(again, 2)$p[1], 0.99)
})

test_that("Ctrl-C ends a call, and the model goes on", {
  session <- callr::r_session$new()
  withr::defer(session$close())
  started <- withr::local_tempfile()
  session$call(args = list(started), function(started) {
    manychain::use_as_rjags()
    model <- rjags::jags.model(textConnection("model { mu ~ dnorm(0, 1)  y ~ dnorm(mu, 1) }"), list(y = 1))
    rjags::coda.samples(model, "mu", 10)
    file.create(started)
    outcome <- tryCatch(rjags::jags.samples(model, "deviance", 1e9, type = "mean"), interrupt = function(e) "stopped")
    list(outcome, nrow(rjags::coda.samples(model, "mu", 10)[[1]]))
  })
  while (!file.exists(started) && session$poll_process(50) != "ready") next
  Sys.sleep(0.5)
  session$interrupt()
  session$poll_process(60000)
  expect_identical(session$read()$result, list("stopped", 10L))
})

test_that("it tells once that fewer iterations would have done", {
  with_stand_in()
  model <- normal_model(n.chains = 2)
  expect_message(draws_of(model, count = 20000), "about [12][0-9]00 of these 20000 iterations")
  expect_silent(draws_of(model, count = 20000))
})
