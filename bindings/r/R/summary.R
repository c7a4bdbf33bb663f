# A fit's figures as tables.

summary.manychain <- function(object, variables = NULL, quantiles = NULL, labels = FALSE, ...) {
  if (is.null(quantiles)) quantiles <- object[["request"]]$settings[["quantiles"]]
  if (is.null(quantiles)) quantiles <- c(0.025, 0.25, 0.5, 0.75, 0.975)
  if (!is.numeric(quantiles) || anyNA(quantiles) || any(quantiles < 0 | quantiles > 1)) {
    refuse("`quantiles` takes probabilities from 0 to 1")
  }
  rows <- object$parameters[places_of(object, variables, object$parameters$name), ]
  columns <- sprintf("q%.10g", 100 * quantiles)
  is_new <- !columns %in% names(rows)
  if (any(is_new)) rows[columns[is_new]] <- quantiles_of_draws(object, rows$name, quantiles[is_new])
  table <- rows[c("mean", "sd", columns, "mcse", "ess", "rhat")]
  shown <- labelled(object, rows$name)
  rownames(table) <- if (labels) shown else rows$name
  # Scripts pick rows by index, and people read labels.
  hints <- stats::setNames(shown, rows$name)[shown != rownames(table)]
  if (length(hints) == 0) table else structure(table, labels = hints, class = c("manychain_table", "data.frame"))
}

quantiles_of_draws <- function(fit, names, quantiles) {
  of_one <- function(values) {
    if (anyNA(values)) NA_real_ * quantiles else stats::quantile(values, quantiles, names = FALSE)
  }
  as.data.frame(matrix(apply(as.matrix(fit, names), 2, of_one), length(names), byrow = TRUE))
}

print.manychain_table <- function(x, ...) {
  table <- as.data.frame(x)
  hints <- c(attr(x, "labels"), character())[rownames(x)]
  if (!all(is.na(hints))) table <- cbind(label = unname(index_text(replace(hints, is.na(hints), ""))), table)
  print(table, ...)
  invisible(x)
}

coef.manychain <- function(object, variables = NULL, labels = TRUE, ...) {
  table <- summary(object, variables, labels = labels)
  stats::setNames(table$mean, rownames(table))
}

confint.manychain <- function(object, parm = NULL, level = 0.95, labels = TRUE, ...) {
  if (!is.numeric(level) || !isTRUE(level > 0 & level < 1)) refuse("`level` takes a probability between 0 and 1")
  ends <- (1 + c(-level, level)) / 2
  table <- summary(object, parm, ends, labels)
  matrix(c(table[[3]], table[[4]]), ncol = 2, dimnames = list(rownames(table), sprintf("%.10g %%", 100 * ends)))
}

print.manychain <- function(x, digits = 3, rows = 20, ...) {
  writeLines(c(verdict_line(x), sprintf(
    ngettext(x$chains, "%d chain on the %s, with %.0f warm-up sweeps and %.0f draws.\n",
             "%d chains on the %s, each with %.0f warm-up sweeps and %.0f draws.\n"),
    x$chains, if (x$backend == "cuda") "GPU" else "CPU", x$warmup, x$draws
  )))
  names <- x$parameters$name
  # The first elements of every variable come before the later ones of any.
  rank <- stats::ave(seq_along(names), variable_of(names), FUN = seq_along)
  shown <- sort(utils::head(order(rank), rows))
  table <- summary(x, shown)
  table$rhat <- sprintf("%.*f", as.integer(max(3, digits)), table$rhat) # three significant digits would make 1.004 a 1
  print(table, digits = digits, ...)
  if (length(shown) < length(names)) cat(sprintf("... and %d more: see summary().\n", length(names) - length(shown)))
  figures <- unlist(c(x$criteria[c("dic", "waic", "elpd_loo", "se_elpd_loo")],
                      elpd_cv = x$cross_validation[["elpd"]], se_elpd_cv = x$cross_validation[["se_elpd"]],
                      x[intersect(c("log_evidence", "log_evidence_mcse"), names(x))]))
  if (length(figures) > 0) {
    cat("\n")
    print(figures, digits = 5)
  }
  remarks <- c(x$problems, x$notes, x$evidence_warnings, x$criteria$warnings, x$cross_validation$warnings)
  writeLines(strwrap(as.character(remarks), exdent = 2))
  invisible(x)
}

verdict_line <- function(fit) {
  rows <- fit$parameters
  worst <- which.max(rows$rhat)
  least <- which.min(rows$ess)
  verdict <- if (isTRUE(fit$interrupted)) "INTERRUPTED." else if (fit$converged) "Converged." else "NOT CONVERGED."
  paste(c(verdict, sprintf("Worst R-hat %.3f (%s).", rows$rhat[worst], labelled(fit, rows$name[worst])),
          sprintf("Least ESS %.0f (%s).", rows$ess[least], labelled(fit, rows$name[least]))), collapse = " ")
}
