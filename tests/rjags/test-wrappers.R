# Each script runs on JAGS, and again after the one line. A wrapper that is not installed is skipped.

result_of <- function(script, uses_manychain) {
  callr::r(args = list(normalizePath("scripts"), script, uses_manychain), function(folder, script, uses_manychain) {
    if (uses_manychain) manychain::use_as_rjags()
    source(file.path(folder, "setup.R"))
    result <- source(file.path(folder, paste0(script, ".R")))$value
    c(result, has_loaded_jags = any(grepl("libjags", readLines("/proc/self/maps"))))
  })
}

shape_of <- function(x) {
  list(class(x), names(x), dim(x), dimnames(x), length(x), if (is.list(x)) lapply(unclass(x), shape_of))
}

means_of <- function(draws) {
  all <- as.matrix(draws)
  list(mean = colMeans(all), variance = apply(all, 2, var) / coda::effectiveSize(draws))
}

for (script in c("rjags", "jagsUI", "R2jags", "runjags")) {
  test_that(paste("a script for", script, "gives JAGS's answer in the same objects"), {
    skip_if(!all(c("rjags", script) %in% .packages(TRUE)), "it is not installed")
    theirs <- result_of(script, FALSE)
    ours <- result_of(script, TRUE)
    expect_true(theirs$has_loaded_jags)
    expect_false(ours$has_loaded_jags)
    expect_identical(shape_of(ours$objects), shape_of(theirs$objects))
    a <- means_of(ours$draws)
    b <- means_of(theirs$draws)
    expect_lt(max(abs(a$mean - b$mean) / sqrt(a$variance + b$variance)), 5)
    # The deviance has an sd of 5, and a draw of the penalty less. Each run has over 3,000 effective draws.
    allowed <- 5 * 5 * sqrt(2 / 3000)
    expect_lt(max(abs(c(ours$deviance, ours$penalty) - c(theirs$deviance, theirs$penalty))), allowed)
  })
}
