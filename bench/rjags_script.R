# A usual script for rjags. Prints its seconds and its estimates as JSON.
#   rjags_script.R jags|manychain FOLDER SEED MONITOR...
arguments <- commandArgs(TRUE)
invisible(loadNamespace("coda"))
seconds <- system.time({
  if (arguments[1] == "manychain") manychain::use_as_rjags()
  data <- rjags::read.jagsdata(file.path(arguments[2], "data.R"))
  inits_file <- file.path(arguments[2], "jags-inits.R")
  inits <- function(chain) {
    c(if (file.exists(inits_file)) rjags::read.jagsdata(inits_file),
      list(.RNG.name = "base::Mersenne-Twister", .RNG.seed = 10 * as.double(arguments[3]) + chain))
  }
  model <- rjags::jags.model(file.path(arguments[2], "model.bug"), data, inits, n.chains = 3, quiet = TRUE)
  update(model, 1000)
  draws <- rjags::coda.samples(model, arguments[-(1:3)], 10000)
})
pooled <- as.matrix(draws)
parameters <- data.frame(name = colnames(pooled), mean = colMeans(pooled), sd = apply(pooled, 2, stats::sd),
                         ess = coda::effectiveSize(draws), row.names = NULL)
cat(jsonlite::toJSON(list(seconds = seconds[["elapsed"]], parameters = parameters), auto_unbox = TRUE, digits = NA))
