N <- 3
hit <- 3
