# A start that the simulated data allow. JAGS needs it; manychain finds its own.
lifetime <- c(NA, NA, NA, 2.74, NA, 2.31, NA, 2.98, NA, NA, NA, 2.32, NA, NA, 2.91, 2.6, 2.04, NA, NA, 3.82, NA, 2.45,
  NA, NA, NA, 2.19, NA, 2.45, NA, NA, NA, NA, NA, 2.74, NA, 3.2, NA, NA, NA, NA, NA, 2.58, NA, NA, NA, NA, NA, NA, NA,
  2.76, NA, NA, NA, NA, NA, NA, NA, 2.62, NA, NA, NA, NA, NA, NA, NA, 3.17, 2.1, NA, 2.85, NA, NA, 2.95, NA, NA, NA, NA,
  NA, 2.44, NA, NA)
