# With a known precision, each group's mean has a normal posterior, and so has the missing y[3].
groups_model <- "model {
  for (i in 1:length(y)) { y[i] ~ dnorm(mu[group[i]], 1) }
  for (k in 1:2) { mu[k] ~ dnorm(0, 1) }
}"
groups_data <- list(y = c(1, 2, NA, 6), group = factor(c("north", "north", "south", "south")))
groups_mean <- c("mu[1]" = 1, "mu[2]" = 3, "y[3]" = 3)
groups_sd <- sqrt(c("mu[1]" = 1 / 3, "mu[2]" = 1 / 2, "y[3]" = 3 / 2))

fit_groups <- function(..., data = groups_data, monitor = c("mu", "y[3]"), seed = 1) {
  manychain(groups_model, data, monitor = monitor, seed = seed, ...)
}

# A sound estimate is this many standard errors off once in 150,000 times.
errors_allowed <- 4.5

expect_within_error <- function(estimate, exact, error) {
  testthat::expect_length(estimate, length(exact))
  testthat::expect_lt(max(abs(estimate - exact) / error), errors_allowed)
}

expect_means <- function(fit, exact = groups_mean) {
  table <- summary(fit, names(exact))
  expect_within_error(table$mean, exact, table$mcse)
}

expect_refusal <- function(call, message) {
  testthat::expect_error(call, message, fixed = TRUE, class = "manychain_input_error")
}

quietly <- function(call) suppressWarnings(call, classes = "manychain_warning")

# Sends this process Ctrl-C at the first line of progress that matches.
interrupted_at <- function(pattern, call) {
  withCallingHandlers(call, message = function(line) {
    if (grepl(pattern, conditionMessage(line))) tools::pskill(Sys.getpid(), tools::SIGINT)
    invokeRestart("muffleMessage")
  })
}
