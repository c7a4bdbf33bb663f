# The model and data of each script here: overdispersed counts at 12 sites, with one that is missing.
set.seed(11)
data <- list(n = 60, sites = 12, site = rep(1:12, 5), x = rnorm(60))
data$y <- replace(rpois(60, exp(1 + 0.4 * data$x + rnorm(12, 0, 0.5)[data$site])), 7, NA)
model_file <- tempfile(fileext = ".bug")
writeLines("model {
  for (i in 1:n) { y[i] ~ dpois(exp(level[site[i]] + slope * x[i])) }
  for (k in 1:sites) { level[k] ~ dnorm(mu, 1 / sigma^2) }
  mu ~ dnorm(0, 0.1)
  slope ~ dnorm(0, 0.1)
  sigma ~ dunif(0, 3)
}", model_file)
monitors <- c("slope", "sigma", "level", "mu")
inits <- function() list(mu = rnorm(1), sigma = runif(1, 0.2, 1))
seeded_inits <- lapply(1:3, function(k) c(inits(), .RNG.name = "base::Mersenne-Twister", .RNG.seed = k))
