# Methods for the arrays of `jags.samples`.

is_sampled <- function(x) seq_along(dim(x)) %in% which(names(dim(x)) %in% c("iteration", "chain"))

summary.mcarray <- function(object, FUN, ...) {
  sampled <- is_sampled(object)
  stat <- if (any(sampled)) apply(object, which(!sampled), FUN, ...) else c(unclass(object))
  structure(list(stat = stat, drop.dims = dim(object)[sampled]), class = "summary.mcarray")
}

print.summary.mcarray <- function(x, ...) {
  cat("mcarray:\n")
  print(x$stat, ...)
  if (length(x$drop.dims) > 0) {
    cat("\nMarginalizing over:", paste0(names(x$drop.dims), "(", x$drop.dims, ")", collapse = ","), "\n")
  }
  invisible(x)
}

print.mcarray <- function(x, ...) {
  print(summary(x, mean), ...)
  invisible(x)
}

as.mcmc.list.mcarray <- function(x, ...) {
  extents <- dim(x)
  if (!"iteration" %in% names(extents)) core$refuse("only a trace can become an mcmc.list")
  shape <- unname(extents[!is_sampled(x)])
  name <- attr(x, "varname")
  names <- if (!grepl("[", name, fixed = TRUE)) element_names(name, shape) else subset_names(name, shape)
  values <- array(x, c(prod(shape), extents[["iteration"]], length(x) / prod(shape) / extents[["iteration"]]))
  coda::mcmc.list(lapply(seq_len(dim(values)[3]), function(chain) {
    coda::mcmc(matrix(values[, , chain], ncol = prod(shape), byrow = TRUE, dimnames = list(NULL, names)))
  }))
}

# The elements of a request such as "B[1,2:3]". Its empty indices take their lengths from the shape.
subset_names <- function(request, shape) {
  parts <- core$subset_parts(request)
  is_range <- parts == "" | sub(" *:.*", "", parts) != sub(".*: *", "", parts)
  extents <- rep(.Machine$integer.max, length(parts))
  extents[is_range & parts == ""] <- c(shape, rep(1, length(parts)))[seq_len(sum(is_range))][parts[is_range] == ""]
  element_names(sub("\\[.*", "", request), extents, subset_indices(request, extents))
}
