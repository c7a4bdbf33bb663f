compile <- function(text, data = NULL, ...) rjags::jags.model(textConnection(text), data, ..., quiet = TRUE)

# The posterior of mu is normal, with a mean of 1.5 and a precision of 4.
normal_model <- function(...) {
  compile("model { for (i in 1:3) { y[i] ~ dnorm(mu, 1) }  mu ~ dnorm(0, 1) }", list(y = 1:3), ...)
}

seeded <- function(...) lapply(list(...), function(seed) list(.RNG.name = "base::Super-Duper", .RNG.seed = seed))

draws_of <- function(model, name = "mu", count = 20) as.matrix(rjags::coda.samples(model, name, count))

with_stand_in <- function(frame = parent.frame()) {
  manychain::use_as_rjags()
  withr::defer(manychain::use_as_rjags(FALSE), frame)
  set.seed(1)
}
