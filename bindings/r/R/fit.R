# A fit: the keys of the command line's JSON, the saved draws, and what `update` needs to go on.

# Raise this when a fit changes so that an earlier release would misread it. Fits without one have no request.
fit_format <- 2L

run_request <- function(request, checkpoint = raw(), progress = interactive()) {
  if (!isTRUE(progress) && !isFALSE(progress)) refuse("`progress` takes TRUE or FALSE")
  result <- native_fit(request, checkpoint, progress)
  # Files belong to one call. A later one must not overwrite them unasked.
  request$settings[c(path_settings, "resume", "checkpoint_every")] <- NULL
  fit <- jsonlite::parse_json(result$json, simplifyVector = TRUE)
  # Scripts take all columns but the first for numbers. The labels are in `levels`.
  fit$parameters$label <- NULL
  request$data <- without_unused_text(request$data, unlist(fit[["factors"]]), request$settings[["leave_out"]])
  if (!is.null(result$draws)) fit$kept <- Filter(Negate(is.null), result[c("draws", "thin", "predictions", "log_lik")])
  fit <- c(fit, list(interrupted = result$interrupted, levels = index_levels(result$variables),
                     format = fit_format, request = request, checkpoint = result$checkpoint))
  for (text in result$warnings) warn(text)
  warn_of_verdict(fit)
  structure(fit, class = "manychain")
}

warn_of_verdict <- function(fit) {
  for (text in grep("Pareto k", fit$criteria$warnings, fixed = TRUE, value = TRUE)) {
    warn(text, c("manychain_pareto_k", "manychain_warning"))
  }
  for (text in fit$cross_validation$warnings) warn(text)
  if (fit$interrupted) {
    warn("the run was interrupted: this is the fit so far, and `update` goes on with it",
         c("manychain_interrupted", "manychain_not_converged"))
  } else if (!fit$converged) {
    warn(paste(c("the run has not converged", fit$problems), collapse = "\n  "), "manychain_not_converged")
  }
}

require_fit <- function(fit) {
  if (!inherits(fit, "manychain")) refuse("expected a fit from `manychain`, not an object of the class ", class(fit)[1])
}

request_of <- function(fit) {
  if (is.null(fit[["format"]])) {
    refuse("this fit was saved by an earlier manychain, and does not hold its model: call `manychain` again")
  }
  if (fit$format > fit_format) refuse("this fit was saved by a later manychain: upgrade the package to go on with it")
  fit$request
}

# As [iteration, chain, variable].
kept_draws <- function(fit) {
  require_fit(fit)
  if (is.null(fit$kept)) {
    refuse("this fit has no draws: its run ended in warm-up, its `method` weighs them, or they could not be saved")
  }
  fit$kept$draws
}
