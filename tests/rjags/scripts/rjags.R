library(rjags)
model <- jags.model(model_file, data, seeded_inits, n.chains = 3)
update(model, 1000)
draws <- coda.samples(model, monitors, 4000, thin = 2)
load.module("dic")
dic <- dic.samples(model, 4000)
means <- jags.samples(model, c("level", "deviance", "WAIC", "y"), 4000, type = "mean")
list(objects = list(draws, dic, means, coef(model), model$data(), jags.samples(model, c("level[2:4]", "pD"), 10)),
     draws = draws, deviance = sum(dic$deviance), penalty = c(sum(dic$penalty), sum(means$WAIC)))
