library(manychain)
condition_of <- function(call) tryCatch(call, condition = identity)

# With a known precision each group's mean has a normal posterior.
model <- "model {
  for (i in 1:length(y)) { y[i] ~ dnorm(mu[group[i]], 1) }
  for (k in 1:2) { mu[k] ~ dnorm(0, 1) }
}"
set.seed(1)
exact <- matrix(c(1 / 3, 2^-1074, .Machine$double.xmax, rnorm(297) * 10^runif(297, -300, 300)), 100)
data <- list(y = c(1, 2, NA, 6), group = factor(c("a", "a", "b", "b")), exact = exact)
monitor <- c("mu", "y[3]", "exact")
unused <- function(call) suppressWarnings(call, classes = "manychain_warning")
fit <- unused(manychain(model, data, function() list(mu = rnorm(2), .RNG.seed = 1), monitor, seed = 2^40))
table <- summary(fit)
stopifnot(fit$converged, fit$seed == 2^40, abs(table[1:3, "mean"] - c(1, 3, 3)) < 4.5 * table[1:3, "mcse"])
stopifnot(identical(table$mean[-(1:3)], c(exact)), identical(unname(fit$kept$draws[1, 1, -(1:3)]), c(exact)))
stopifnot(any(grepl("Converged", capture.output(print(fit)))))

file <- tempfile("a model; $(with) 'quotes'", fileext = ".bug")
writeLines(model, file)
again <- function(seed) manychain(file, data[1:2], list(mu = c(0, 1)), "mu", seed = seed)$kept
stopifnot(identical(again(3), again(3)), !identical(again(3), again(4)))

picture <- tempfile(fileext = ".pdf")
pdf(picture)
plot(fit, c("mu[1]", "y[3]"))
dev.off()
stopifnot(file.size(picture) > 5000)

if (requireNamespace("coda", quietly = TRUE)) {
  chains <- coda::as.mcmc.list(fit)
  stopifnot(identical(c(chains[[2]][, "mu[2]"]), fit$kept$draws[, 2, "mu[2]"]), start(chains) == fit$warmup + 1)
}
if (requireNamespace("posterior", quietly = TRUE)) {
  draws <- posterior::as_draws(fit)
  stopifnot(identical(c(posterior::extract_variable_matrix(draws, "mu[2]")), c(fit$kept$draws[, , "mu[2]"])))
}

misspelt <- condition_of(manychain("model { x ~ dnrom(0, 1) }"))
stopifnot(inherits(misspelt, "manychain_input_error"), grepl("did you mean `dnorm`", conditionMessage(misspelt)))
stopifnot(inherits(condition_of(manychain(model, program = "no-such-program")), "manychain_machine_error"))
stopifnot(grepl("does not use `exact`", conditionMessage(condition_of(manychain(model, data, monitor = "mu")))))
not_finite <- "model { x ~ dnorm(0, 1)  root <- sqrt(x) }"
stopifnot(inherits(condition_of(manychain(not_finite)), "manychain_not_converged"))
stopifnot(anyNA(suppressWarnings(manychain(not_finite))$kept$draws[, , "root"]))
progress <- condition_of(manychain(model, data[1:2], ess = 3e7, progress = TRUE))
stopifnot(inherits(progress, "message"), grepl("sweep", conditionMessage(progress)))
