fit <- jagsUI::jags(data, inits, monitors, model_file, n.chains = 2, n.iter = 3000, n.burnin = 1000, parallel = TRUE)
longer <- update(fit, n.iter = 6000, n.thin = 2)
kept <- c("sims.list", "mean", "q50", "Rhat", "summary", "samples", "parameters")
list(objects = list(class(fit), names(fit), fit[kept], longer[kept], longer$mcmc.info$end.values),
     draws = longer$samples, deviance = longer$mean$deviance)
