# Checking and comparing models: log likelihoods for loo, and replicated data for bayesplot.

# The fit itself if it has saved that `part`, or else a new one of the same request.
fit_with <- function(fit, part, setting, value) {
  kept_draws(fit)
  if (!is.null(fit$kept[[part]])) return(fit)
  request <- request_of(fit)
  is_computed <- !is.null(fit[[if (part == "log_lik") "criteria" else "predictions"]])
  changes <- c(if (!is_computed) stats::setNames(list(value), setting), pointwise = TRUE)
  request$settings[names(changes)] <- changes
  message(sprintf("Fitting the model again, so these are other draws than the fit's. To keep them together, give `%s`.",
                  if (is_computed) "pointwise = TRUE" else paste(setting, "=", deparse(value))))
  # The first run has warned of the data, and loo has its own warning of Pareto k.
  fit <- suppressWarnings(run_request(request), classes = "manychain_warning")
  kept_draws(fit)
  if (is.null(fit$kept[[part]])) {
    refuse(paste(c("the model has no observation that can be checked", fit$criteria$warnings), collapse = "\n  "))
  }
  fit
}

with_log_likelihoods <- function(fit) fit_with(fit, "log_lik", "criteria", TRUE)

log_likelihoods <- function(fit, variables = NULL, by_chain = FALSE) {
  values <- chosen_draws(fit, with_log_likelihoods(fit)$kept$log_lik, variables)
  if (by_chain) values else stacked(values)
}

# The library knows from the model where a criterion is wrong, which loo cannot always see in the draws.
log_likelihoods_for <- function(fit, criterion) {
  fit <- with_log_likelihoods(fit)
  causes <- paste(fit$criteria$warnings, collapse = "\n  ")
  if (is.null(fit$criteria$waic)) refuse("this fit has no criteria\n  ", causes)
  if (is.null(fit$criteria[[criterion]])) warn(paste0("do not trust `", criterion, "` for this fit\n  ", causes))
  fit$kept$log_lik
}

loo.manychain <- function(x, ..., r_eff = NULL) { # nolint: object_name_linter.
  values <- log_likelihoods_for(x, "elpd_loo")
  if (is.null(r_eff)) {
    # Scaling changes no efficiency, and keeps small likelihoods from underflowing.
    r_eff <- loo::relative_eff(exp(sweep(values, 3, apply(values, 3, max))))
    r_eff[!is.finite(r_eff)] <- 1
  }
  loo::loo(values, ..., r_eff = r_eff)
}

waic.manychain <- function(x, ...) loo::waic(log_likelihoods_for(x, "waic"), ...) # nolint: object_name_linter.

compare_fits <- function(...) {
  fits <- list(...)
  written <- as.list(substitute(list(...)))[-1]
  names <- if (is.null(names(fits))) character(length(fits)) else names(fits)
  for (k in which(names == "")) names[k] <- if (is.name(written[[k]])) as.character(written[[k]]) else paste0("fit", k)
  for (fit in fits) require_fit(fit)
  needs_criteria <- !all(vapply(fits, function(fit) !is.null(fit[["observations"]]), TRUE))
  summaries <- vapply(fits, compared_json, "", needs_criteria)
  result <- jsonlite::parse_json(native_compare(names, summaries), simplifyVector = TRUE)
  for (text in result$warnings) warn(text)
  data.frame(result$models[-1], row.names = make.unique(result$models$file))
}

compared_json <- function(fit, needs_criteria) {
  if (needs_criteria && is.null(fit$criteria)) fit <- with_log_likelihoods(fit)
  if (!is.null(fit$criteria)) fit$criteria$warnings <- as.list(fit$criteria$warnings)
  if (!is.null(fit$cross_validation)) fit$cross_validation$warnings <- as.list(fit$cross_validation$warnings)
  fit$evidence_warnings <- as.list(fit$evidence_warnings)
  keys <- c("converged", "criteria", "cross_validation", "log_evidence", "log_evidence_mcse", "evidence_warnings",
            "observations")
  jsonlite::toJSON(fit[intersect(keys, names(fit))], auto_unbox = TRUE, digits = I(17), null = "null", na = "null")
}

replicated <- function(fit, variables = NULL) {
  fit <- fit_with(fit, "predictions", "predict", "posterior")
  yrep <- stacked(chosen_draws(fit, fit$kept$predictions, variables))
  y <- as.double(fit$predictions$observed[match(colnames(yrep), fit$predictions$name)])
  list(y = stats::setNames(y, colnames(yrep)), yrep = yrep)
}

predict.manychain <- function(object, variables = NULL, ...) {
  if (...length() > 0 || is.list(variables)) {
    refuse("`predict` takes only `variables`. To predict new cases, add them to `data` with NA as their response, ",
           "and monitor that")
  }
  replicated(object, variables)$yrep
}

pp_check.manychain <- function(object, variables = NULL, # nolint: object_name_linter.
                               fun = bayesplot::ppc_dens_overlay, ndraws = 50, ...) {
  data <- replicated(object, variables)
  rows <- round(seq(1, nrow(data$yrep), length.out = min(ndraws, nrow(data$yrep))))
  fun(unname(data$y), data$yrep[rows, , drop = FALSE], ...)
}
