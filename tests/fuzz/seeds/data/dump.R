N <- 3L; "y" = c(1.5, NA, -2e-03, Inf, TRUE)  # a comment
`M` <- structure(1:6, dim = c(2L, 3L), dimnames = list(NULL, c("a", "b", "c")))
e <- numeric(0)
k <- as.integer(c(a = 1, b = NA_real_))
