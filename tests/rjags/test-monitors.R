# What monitors give, against exact answers.

test_that("subsets and undefined elements have the names of rjags", {
  with_stand_in()
  model <- compile("model { for (i in 1:2) { for (j in 1:3) { B[i, j] <- 10 * i + j } }  g[2] ~ dnorm(0, 1) }")
  draws <- draws_of(model, c("g", "B[2,2:3]"))
  expect_identical(draws[1, 1:2], c("B[2,2]" = 22, "B[2,3]" = 23))
  expect_identical(colnames(draws)[3], "g[2]")
  expect_identical(coda::varnames(rjags::coda.samples(model, "g", 2, na.rm = FALSE)), c("g[1]", "g[2]"))
  row <- rjags::jags.samples(model, "B[2,]", 4)[[1]]
  expect_identical(dim(row), c(3L, iteration = 4L, chain = 1L))
  expect_identical(coda::as.mcmc.list(row)[[1]][4, ], c("B[2,1]" = 21, "B[2,2]" = 22, "B[2,3]" = 23))
  expect_warning(expect_named(rjags::jags.samples(model, c("g", "nope"), 2), "g"), "nope not found")
  expect_error(expect_warning(draws_of(model, "B[3,1]"), "extents 2, 3"), "No valid monitors")
})

test_that("means and variances are those of the trace", {
  with_stand_in()
  all <- rjags::jags.samples(normal_model(n.chains = 2), rep("mu", 3), 50, type = c("trace", "mean", "variance"))
  expect_equal(c(all$mean$mu), colMeans(all$trace$mu[1, , ]))
  expect_equal(c(all$variance$mu), apply(all$trace$mu[1, , ], 2, var))
})

test_that("the parts of DIC and WAIC are right", {
  with_stand_in()
  model <- normal_model(n.chains = 4)
  means <- suppressMessages(rjags::jags.samples(model, c("deviance", "pD", "popt", "WAIC"), 10000, type = "mean"))
  # No draw of these has an sd above 1.6, and those of popt, with their weights, none above 6.
  expect_close <- function(found, exact, sd = 1.6) expect_lt(max(abs(c(found) - exact)), 5 * sd / sqrt(40000))
  expect_close(means$deviance, log(2 * pi) + (1:3 - 1.5)^2 + 1 / 4)
  expect_close(means$pD, 1 / 4)
  expect_close(means$WAIC, (1:3 - 1.5)^2 / 4 + 1 / 32)
  expect_close(means$popt[1:2], 2 / 3, 6)
})

test_that("a multivariate node is one observed node, with its exact penalty", {
  with_stand_in()
  model <- compile("model { y[1, ] ~ dmulti(p, 10)  p ~ ddirch(c(1, 1, 1))  z ~ dmnorm(m, P)  m ~ dmnorm(c(0, 0), P) }",
                   list(y = rbind(c(2, 3, 5)), z = 1:2, P = rbind(c(2, 1), c(1, 2))), n.chains = 4)
  dic <- suppressMessages(rjags::dic.samples(model, 10000))
  counts <- c(3, 4, 6)
  exact <- c("y[1,1:3]" = 10 * sum(counts / 13 * (1 / counts - 1 / 13)), "z[1:2]" = 1)
  expect_setequal(names(dic$penalty), names(exact))
  expect_lt(max(abs(unclass(dic$penalty)[names(exact)] - exact)), 5 * 2 / sqrt(40000))
})

test_that("a penalty that cannot be had is NA, with a warning", {
  with_stand_in()
  model <- compile("model { y ~ ddirch(c(a, 1))  a ~ dexp(1) }", list(y = c(0.3, 0.7)), n.chains = 2)
  expect_warning(expect_true(is.na(rjags::dic.samples(model, 20)$penalty)), "ddirch")
})

test_that("figures by node are withheld where a probability rounds to 1", {
  with_stand_in()
  model <- compile("model { y ~ dbern(ilogit(a))  a ~ dnorm(80, 100) }", list(y = 0), n.chains = 2)
  expect_warning(expect_true(is.na(rjags::dic.samples(model, 20)$deviance)), "too near the end")
  expect_equal(mean(draws_of(model, "deviance")), 160, tolerance = 0.01)
})

test_that("an observed sum has a deviance of 0", {
  with_stand_in()
  model <- compile("model { a ~ dpois(2)  b ~ dpois(4)  y ~ dsum(a, b) }", list(y = 5), n.chains = 2)
  expect_identical(unique(c(draws_of(model, "deviance"))), 0)
  expect_identical(sum(rjags::dic.samples(model, 5)$deviance), 0)
})

test_that("bad input is a condition that names no temporary file", {
  with_stand_in()
  file <- withr::local_tempfile(lines = "model { a ~ dnrom(0, 1) }")
  expect_error(rjags::jags.model(file), "^model:1:13: .*dnorm", class = "manychain_input_error")
  expect_error(normal_model(inits = list(mu = 1:2)), "`inits`", class = "manychain_input_error")
  expect_error(normal_model(n.chains = NA), "`n.chains`", class = "manychain_input_error")
  expect_error(rjags::coda.samples(normal_model(), "mu", 3, thin = 5), "`n.iter`", class = "manychain_input_error")
})

test_that("data files are read in their own orders", {
  with_stand_in()
  bugs <- withr::local_tempfile(lines = "list(M = structure(.Data = c(1, 2, 3, 4, 5, 6), .Dim = c(2, 3)))")
  expect_identical(rjags::read.bugsdata(bugs)$M, rbind(c(1, 2, 3), c(4, 5, 6)))
  dump <- withr::local_tempfile(lines = c('"b" <- c(1, NA)', "a <- 2"))
  expect_identical(rjags::read.jagsdata(dump), list(a = 2, b = c(1, NA)))
})
