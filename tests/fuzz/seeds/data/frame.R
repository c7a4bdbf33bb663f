structure(list(x = c(1, 2), g = structure(1:2, levels = c("a", "b"), class = "factor")), class = "data.frame", row.names = c(NA, -2L))
