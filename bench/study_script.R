# A loop over rjags with one chain for each data set. For each it prints the CPU seconds to the end of warm-up, those of
# sampling, and a line of draws for each monitor.
#   study_script.R MODEL MODULE|none SEED WARMUP SWEEPS MONITORS FILE...
arguments <- commandArgs(TRUE)
invisible(loadNamespace("rjags"))
if (arguments[2] != "none") rjags::load.module(arguments[2], quiet = TRUE)
warmup <- as.double(arguments[4])
monitors <- strsplit(arguments[6], ",", fixed = TRUE)[[1]]
cpu_seconds <- function() sum(proc.time()[c("user.self", "sys.self")])

seed <- as.double(arguments[3])
for (file in arguments[-(1:6)]) {
  seed <- seed + 1 # or the data sets would share their Monte Carlo errors
  data <- jsonlite::read_json(file, simplifyVector = TRUE)
  inits <- list(z = apply(data$y, 1, max), .RNG.name = "base::Mersenne-Twister", .RNG.seed = seed)
  start <- cpu_seconds()
  model <- rjags::jags.model(arguments[1], data, inits, n.adapt = 0, quiet = TRUE)
  rjags::adapt(model, warmup / 2, end.adaptation = TRUE, progress.bar = "none")
  update(model, warmup - model$iter(), progress.bar = "none")
  warm <- cpu_seconds()
  draws <- rjags::jags.samples(model, monitors, as.double(arguments[5]), progress.bar = "none")
  cat(warm - start, cpu_seconds() - warm, "\n")
  for (name in monitors) cat(draws[[name]], "\n")
}
