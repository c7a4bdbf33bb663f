# Traces and histograms of the saved draws.

plot.manychain <- function(x, variables = head(x$parameters$name, 4), breaks = 40, ask = dev.interactive(),
                           ...) {
  values <- as.array(x, variables, labels = TRUE)
  names <- dimnames(values)$variable
  per_page <- 4
  old <- graphics::par(mfrow = c(min(length(names), per_page), 2), mar = c(4, 4, 2, 1),
                       ask = ask && length(names) > per_page)
  on.exit(graphics::par(old))
  for (k in seq_along(names)) plot_element(matrix(values[, , k], nrow(values)), names[k], breaks, list(...))
  invisible(x)
}

plot_element <- function(chains, name, breaks, given) {
  if (!any(is.finite(chains))) refuse("`", name, "` has no finite draw to plot")
  traces <- chains[, seq_len(min(4, ncol(chains))), drop = FALSE]
  trace <- utils::modifyList(list(type = "l", lty = 1, main = name, xlab = "draw", ylab = ""), given)
  do.call(graphics::matplot, c(list(quote(traces)), trace))
  # The rest of the arguments are about the lines and axes of a trace.
  shared <- given[grepl("^(main|sub|las|family|cex[.]|col[.]|font[.])", names(given))]
  bars <- utils::modifyList(list(freq = FALSE, border = NA, main = name, xlab = "", ylab = ""), shared)
  do.call(graphics::hist, c(list(quote(chains[is.finite(chains)]), breaks = breaks), bars))
}
