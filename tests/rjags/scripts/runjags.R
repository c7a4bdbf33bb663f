library(runjags)
fit <- run.jags(model_file, c(monitors, "deviance", "dic"), data, n.chains = 3, inits = seeded_inits, burnin = 1000,
                sample = 2000)
longer <- extend.jags(fit, sample = 4000)
dic <- extract(longer, "dic", n.iter = 4000)
parallel <- run.jags(model_file, monitors, data, n.chains = 2, inits = inits, sample = 200, method = "rjparallel")
stopifnot(parallel$mcmc[[1]][, "mu"] != parallel$mcmc[[2]][, "mu"])
kept <- c("mcmc", "deviance.table", "deviance.sum", "end.state", "burnin", "sample", "thin", "summaries")
list(objects = list(class(fit), names(fit), fit[kept], longer[kept], dic, parallel[kept]),
     draws = longer$mcmc, deviance = sum(dic$deviance), penalty = c(sum(dic$penalty), longer$deviance.sum[[2]]))
