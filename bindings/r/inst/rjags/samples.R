# Sampling for a fixed number of sweeps, with the results in the shapes of rjags and coda.

# Returns the tallies of `rjags_sample`, with the numbers of the `iterations`.
sample_monitors <- function(run, monitors, n.iter, thin, progress.bar = getOption("jags.pb"), ...) {
  thin <- whole_number(thin)
  count <- whole_number(n.iter, thin) %/% thin
  run$is_adapting <- FALSE
  iterations <- c(start = run$sweeps + thin, end = run$sweeps + count * thin, thin = thin)
  of_nodes <- max(0, field_of(monitors, "of_nodes"))
  watched <- unique(c(field_of(monitors, "watched"), if (of_nodes > 0) "deviance"))
  traced <- as.character(field_of(monitors[field_of(monitors, "type") == "trace"], "variable"))
  result <- move_chains(run, core$rjags_sample, watched, count, thin, run$chains, traced, of_nodes,
                        progress = shows_progress(progress.bar))
  if (result$sweeps >= 100) judge(run, result$sweeps)
  if (of_nodes > 0) result$nodes <- checked_nodes(result, run)
  dim(result$values$trace) <- c(length(result$values$traced), count, run$chains)
  c(result, list(iterations = iterations, count = count))
}

judge <- function(run, sweeps) {
  verdict <- core$rjags_verdict(run$engine$pointer)
  if (!verdict$converged) {
    heading <- sprintf("these draws may not be from the posterior. manychain ran %d chains for your %d, and found:",
                       run$count, run$chains)
    core$warn(paste(c(heading, verdict$problems), collapse = "\n  "), "manychain_not_converged")
  }
  enough_ess <- 4000
  share <- enough_ess / (verdict$ess_per_chain * run$chains)
  if (verdict$converged && isTRUE(share <= 1 / 4) && !session$has_told_of_excess) {
    session$has_told_of_excess <- TRUE
    message(sprintf("manychain: about %s of these %.0f iterations would have given every monitored mean an ESS of %d.",
                    format(signif(max(share * sweeps, 100), 2), scientific = FALSE), sweeps, enough_ess))
  }
}

jags.samples <- function(model, variable.names, n.iter, thin = 1, type = "trace", force.list = FALSE, ...) {
  run <- run_of(model)
  monitors <- find_monitors(run, variable.names, type)
  sampled <- sample_monitors(run, monitors, n.iter, thin, ...)
  arrays <- lapply(monitors, function(monitor) {
    values <- (if (is.null(monitor$of_nodes)) monitored_values else criterion)(monitor, sampled, run)
    structure(values, class = "mcarray", varname = monitor$request, type = monitor$type,
              iterations = sampled$iterations)
  })
  types <- field_of(monitors, "type")
  by_type <- split(arrays, factor(types, intersect(type, types)))
  if (length(unique(type)) == 1 && !force.list) by_type[[1]] else by_type
}

monitored_values <- function(monitor, sampled, run) {
  tally <- sampled$values
  if (monitor$type == "trace") {
    values <- tally$trace[match(monitor$elements, tally$traced), , ]
    dim(values) <- c(monitor$extents, iteration = sampled$count, chain = run$chains)
  } else {
    values <- matrix(tally[[monitor$type]], ncol = run$chains)[match(monitor$elements, tally$names), ]
    dim(values) <- c(monitor$extents, chain = run$chains)
  }
  values
}

coda.samples <- function(model, variable.names = NULL, n.iter, thin = 1, na.rm = TRUE, ...) {
  run <- run_of(model)
  monitors <- find_monitors(run, variable.names, "trace")
  if (!is.null(field_of(monitors, "of_nodes"))) core$refuse("pD belongs to no one chain: use `jags.samples`")
  sampled <- sample_monitors(run, monitors, n.iter, thin, ...)
  names <- field_of(monitors, "elements")
  if (na.rm) names <- names[field_of(monitors, "defined")]
  rows <- match(names, sampled$values$traced)
  coda::mcmc.list(lapply(seq_len(run$chains), function(chain) {
    values <- matrix(sampled$values$trace[rows, , chain], sampled$count, byrow = TRUE, dimnames = list(NULL, names))
    coda::mcmc(values, start = sampled$iterations[["start"]], thin = sampled$iterations[["thin"]])
  }))
}
