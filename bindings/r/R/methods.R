summary.manychain <- function(object, ...) {
  table <- object$parameters[c("mean", "sd", "q2.5", "q25", "q50", "q75", "q97.5", "mcse", "ess", "rhat")]
  rownames(table) <- object$parameters$name
  table
}

print.manychain <- function(x, digits = 3, ...) {
  print(summary(x), digits = digits, ...)
  cat(sprintf("\n%s. %d chains on the %s, each with %.0f warm-up sweeps and %.0f draws.\n",
              if (x$converged) "Converged" else "NOT CONVERGED", x$chains, if (x$backend == "cuda") "GPU" else "CPU",
              x$warmup, x$draws))
  if (!is.null(x$criteria)) print(unlist(x$criteria[c("dic", "waic", "elpd_loo", "se_elpd_loo")]), digits = 5)
  writeLines(as.character(c(x$problems, x$criteria$warnings)))
  invisible(x)
}

draws_of <- function(fit) {
  if (is.null(fit$kept)) {
    fail("manychain_input_error", "this fit has no draws: its run ended in warm-up, or they could not be saved")
  }
  fit$kept$draws
}

plot.manychain <- function(x, variables = head(x$parameters$name, 4), ...) {
  draws <- draws_of(x)
  old <- graphics::par(mfrow = c(min(length(variables), 4), 2), mar = c(2.5, 3, 2, 1))
  on.exit(graphics::par(old))
  for (name in variables) {
    shown <- matrix(draws[, seq_len(min(4, ncol(draws))), name], nrow(draws))
    graphics::matplot(shown, type = "l", lty = 1, main = name, xlab = "", ylab = "", ...)
    graphics::hist(draws[, , name], breaks = 40, freq = FALSE, border = NA, main = name, xlab = "", ylab = "")
  }
  invisible(x)
}

as.mcmc.list.manychain <- function(x, ...) { # nolint: object_name_linter.
  draws <- draws_of(x)
  coda::mcmc.list(lapply(seq_len(ncol(draws)), function(chain) {
    values <- matrix(draws[, chain, ], nrow(draws), dimnames = list(NULL, dimnames(draws)$variable))
    coda::mcmc(values, start = x$warmup + 1, thin = x$kept$thin)
  }))
}

as_draws.manychain <- function(x, ...) { # nolint: object_name_linter.
  posterior::as_draws_array(draws_of(x))
}
