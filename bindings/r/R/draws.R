# The saved draws in the shapes that R and its packages take.

chosen_draws <- function(fit, values, variables, labels = FALSE) {
  if (!is.null(variables)) values <- values[, , places_of(fit, variables, dimnames(values)$variable), drop = FALSE]
  if (labels) dimnames(values)$variable <- labelled(fit, dimnames(values)$variable)
  values
}

stacked <- function(values) {
  matrix(values, nrow(values) * ncol(values), dimnames = list(NULL, dimnames(values)$variable))
}

as.array.manychain <- function(x, variables = NULL, labels = FALSE, ...) {
  chosen_draws(x, kept_draws(x), variables, labels)
}

as.matrix.manychain <- function(x, variables = NULL, labels = FALSE, ...) stacked(as.array(x, variables, labels))

as.data.frame.manychain <- function(x, row.names = NULL, optional = FALSE, # nolint: object_name_linter.
                                    variables = NULL, labels = FALSE, ...) {
  values <- as.array(x, variables, labels)
  frame <- as.data.frame(stacked(values), row.names = row.names)
  frame$.chain <- rep(seq_len(ncol(values)), each = nrow(values))
  frame$.iteration <- rep(seq_len(nrow(values)), ncol(values))
  frame$.draw <- seq_len(nrow(frame))
  frame
}

as.mcmc.list.manychain <- function(x, variables = NULL, labels = FALSE, ...) { # nolint: object_name_linter.
  values <- as.array(x, variables, labels)
  coda::mcmc.list(lapply(seq_len(ncol(values)), function(chain) {
    coda::mcmc(stacked(values[, chain, , drop = FALSE]), start = x$warmup + 1, thin = x$kept$thin)
  }))
}

as.mcmc.manychain <- function(x, variables = NULL, labels = FALSE, ...) { # nolint: object_name_linter.
  coda::mcmc(as.matrix(x, variables, labels))
}

as_draws.manychain <- function(x, variables = NULL, labels = FALSE, ...) { # nolint: object_name_linter.
  posterior::as_draws_array(as.array(x, variables, labels))
}

variable_draws <- function(fit, variables = NULL, by_chain = FALSE) {
  values <- chosen_draws(fit, kept_draws(fit), variables)
  leading <- if (by_chain) dim(values)[1:2] else nrow(values) * ncol(values)
  columns <- stacked(values)
  owners <- variable_of(colnames(columns))
  places <- split(seq_along(owners), factor(owners, unique(owners)))
  Map(function(own, name) shaped(columns[, own, drop = FALSE], leading, fit$levels[[name]]), places, names(places))
}

# An extent spans only the indices that were monitored, since one element of a vast array must not cost the whole.
shaped <- function(columns, leading, levels) {
  indices <- matrix(as.integer(unlist(indices_of(colnames(columns)))), ncol(columns), byrow = TRUE)
  if (ncol(indices) == 0) return(if (length(leading) == 1) c(columns) else array(columns, leading))
  extents <- seq_len(ncol(indices))
  used <- lapply(extents, function(k) sort(unique(indices[, k])))
  strides <- cumprod(c(1, lengths(used)))
  offsets <- Reduce(`+`, lapply(extents, function(k) (match(indices[, k], used[[k]]) - 1) * strides[k]))
  whole <- matrix(NA_real_, nrow(columns), prod(lengths(used)))
  whole[, offsets + 1] <- columns
  labels <- lapply(extents, function(k) {
    own <- as.character(levels[[k]])[used[[k]]]
    if (!all(is.na(own))) ifelse(is.na(own), used[[k]], own) else if (max(used[[k]]) > length(used[[k]])) used[[k]]
  })
  array(whole, c(leading, lengths(used)), if (any(lengths(labels) > 0)) c(vector("list", length(leading)), labels))
}
