# Running a model, going on with a fit, and looking at a model without running it.

manychain <- function(model, data = list(), inits = NULL, monitor = NULL, seed = NULL, ess = NULL, chains = NULL,
                      report = NULL, criteria = FALSE, flags = character(), progress = interactive(), program = NULL,
                      draws = NULL, warmup = NULL, thin = NULL, keep_chains = NULL, predict = NULL,
                      summed_criteria = FALSE, pointwise = NULL, method = NULL, sampler = NULL, scan = NULL,
                      sum_out = TRUE, backend = NULL, threads = NULL, execute = NULL, output = NULL, coda = NULL,
                      checkpoint = NULL, resume = FALSE, checkpoint_every = NULL, array_order = NULL,
                      dialect = NULL, evidence = FALSE, refit = FALSE, folds = NULL, leave_out = NULL,
                      separately = FALSE, quantiles = NULL, summary = NULL) {
  request <- with_seed(new_request(model, data, inits, monitor, flags, mget(setting_names)))
  run_request(request, progress = if ("--progress" %in% flags) TRUE else progress)
}

update.manychain <- function(object, ..., ess = NULL, draws = NULL, threads = NULL, backend = NULL, execute = NULL,
                             output = NULL, coda = NULL, report = NULL, quantiles = NULL, summary = NULL,
                             progress = interactive()) {
  changeable <- c("ess", "draws", "threads", "backend", "execute", "output", "coda", "report", "quantiles", "summary")
  if (...length() > 0) {
    refuse("`update` takes only ", backticked(changeable), " and `progress`, by name. ",
           "For other changes, call `manychain` again")
  }
  request <- request_of(object)
  changes <- prepare_settings(mget(changeable))
  if (is.null(ess) && is.null(draws)) changes <- c(changes, next_goal(object))
  request$settings[c("ess", "draws")] <- NULL
  request$settings[names(changes)] <- changes
  fit <- run_request(request, object$checkpoint, progress)
  # The request of an earlier release holds its factors as plain codes.
  fit$levels <- object$levels
  fit
}

next_goal <- function(fit) {
  settings <- fit$request$settings
  if (fit$interrupted) return(settings[intersect(c("ess", "draws"), names(settings))])
  if (!is.null(settings[["draws"]])) return(list(draws = 2 * max(fit$draws, as.double(settings[["draws"]]))))
  # A run overshoots its goal, so twice the goal may be little more than it has.
  reached <- fit$parameters$ess[!is.na(fit$parameters$ess)]
  goal <- if (is.null(settings[["ess"]])) default_ess else as.double(settings[["ess"]])
  list(ess = 2 * max(goal, if (length(reached) > 0) min(reached)))
}

check_model <- function(model, data = list(), inits = NULL, monitor = NULL, ..., flags = character()) {
  request <- new_request(model, data, inits, monitor, flags, list(...))
  for (text in native_check(request)) warn(text)
  invisible(TRUE)
}

explain_model <- function(model, data = list(), inits = NULL, monitor = NULL, ..., flags = character(),
                          what = "plan") {
  request <- new_request(model, data, inits, monitor, flags, list(...))
  if (!is_text(what)) refuse('`what` takes "plan", "ir" or "source"')
  structure(native_explain(request, what), class = "manychain_explanation")
}

print.manychain_explanation <- function(x, ...) {
  writeLines(x)
  invisible(x)
}
