test_that("doubles cross in both directions without losing a bit", {
  set.seed(1)
  exact <- matrix(c(1 / 3, 2^-1074, .Machine$double.xmax, rnorm(297) * 10^runif(297, -300, 300)), 100)
  fit <- quietly(fit_groups(data = c(groups_data, list(exact = exact)), monitor = c("mu", "exact"), seed = 2^40))
  expect_identical(fit$seed, 2^40)
  expect_identical(summary(fit, "exact")$mean, c(exact))
  expect_identical(variable_draws(fit)$exact[1, , ], exact)
})

test_that("frames and integer64 become numbers, and what the model does not use may be anything", {
  # As bit64 lays them out: 10, -2, 2^32 + 1, 0 and NA, each as two halves.
  halves <- c(10L, 0L, -2L, -1L, 1L, 1L, 0L, 0L, 0L, NA)
  long <- structure(readBin(writeBin(halves, raw(), endian = "little"), "double", 5, endian = "little"),
                    class = "integer64")
  frame <- data.frame(dose = c(0.5, 2), site = factor(c("b", "a")), alive = c(TRUE, FALSE))
  frame$count <- structure(unclass(long)[1:2], class = "integer64")
  frame$pair <- matrix(5:8, 2)
  others <- list(f = function(x) x, formula = y ~ x, environment = globalenv(), text = "a", date = Sys.Date(),
                 nested = list(y = list(1), 2), s4 = getClass("numeric"), none = NULL, complex = 1i, 7, `a "b"` = 1,
                 twice = 1, twice = 2, names = data.frame(name = "a"), symbol = quote(a), empty = data.frame())
  fit <- quietly(fit_groups(data = c(groups_data, list(long = long, frame = frame), others),
                            monitor = c("mu", "y[3]", "long", "frame")))
  expect_means(fit)
  expect_identical(summary(fit, "long")$mean, c(10, -2, 2^32 + 1, 0))
  expect_identical(variable_draws(fit)$frame[1, , ], matrix(c(0.5, 2, 2, 1, 1, 0, 10, -2, 5, 6, 7, 8), 2))
})

test_that("data may be an environment or files", {
  file <- tempfile(fileext = ".R")
  writeLines("list(y = c(1, 2, NA, 6), group = c(1, 1, 2, 2))", file)
  expected <- fit_groups()$kept
  expect_identical(fit_groups(data = list2env(groups_data))$kept, expected)
  expect_identical(fit_groups(data = file)$kept, expected)
  expect_identical(fit_groups(data = list(), flags = c("--data", file))$kept, expected)
})

test_that("a faulty value that the model uses is refused by name", {
  expect_refusal(fit_groups(data = c(groups_data, list(y = 1:4))), "`y` is given twice")
  expect_refusal(fit_groups(inits = list(mu = c(0, 0), mu = c(1, 1))), "`mu` is given twice")
  expect_refusal(fit_groups(data = list(y = c("1", "2"), group = 1:2)), "`y` is not numeric")
  expect_refusal(fit_groups(inits = list(first = list(mu = c("0", "0")))), "`mu` is not numeric")
  expect_refusal(fit_groups(data = unname(groups_data)), "need names")
  expect_warning(fit_groups(data = c(groups_data, extra = 1)), "does not use `extra`", class = "manychain_warning")
})

test_that("a response that is not read does not leave the prior in place of the posterior", {
  model <- "model { for (i in 1:3) { y[i] ~ dnorm(mu, tau) }  mu ~ dnorm(0, 1) }"
  expect_refusal(manychain(model, list(y = NULL, tau = 1)), "`y` is NULL: to draw it on purpose, leave it out")
  expect_refusal(manychain(model, list(Y = 1:3, tau = 1)), "no data for `y`")
  expect_refusal(manychain(model, list(1:3, tau = 1)), "no data for `y`")
  expect_refusal(manychain(model, list(table = data.frame(y = 1:3, name = "a"), tau = 1)), "no data for `y`")
})
