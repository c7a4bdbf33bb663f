library(R2jags)
fit <- jags(data, inits, monitors, model_file, n.chains = 3, n.iter = 4000, n.thin = 1, pD = TRUE, n.iter.pd = 4000)
longer <- update(fit, n.iter = 4000)
parallel <- jags.parallel(data, NULL, monitors, model_file, n.chains = 2, n.iter = 400)
stopifnot(parallel$BUGSoutput$sims.array[, 1, "mu"] != parallel$BUGSoutput$sims.array[, 2, "mu"])
list(objects = list(class(fit), names(fit), fit$BUGSoutput, longer$BUGSoutput, parallel$BUGSoutput),
     draws = as.mcmc(longer), deviance = longer$BUGSoutput$mean$deviance, penalty = fit$BUGSoutput$pD)
