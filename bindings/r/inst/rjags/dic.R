# The monitors of the dic module, and the objects of `dic.samples`.

# The nodes' figures come from plain doubles, which may round a probability to 1. The chains' own deviance does not.
checked_nodes <- function(sampled, run) {
  deviance <- mean(matrix(sampled$values$mean, ncol = run$chains)[sampled$values$names == "deviance", ])
  of_nodes <- -2 * sum(sampled$nodes$log_likelihood) / run$chains
  is_shadowed <- "deviance" %in% names(run$variables)
  if (is_shadowed || isTRUE(abs(of_nodes - deviance) <= 1e-3 + 1e-8 * abs(deviance))) return(sampled$nodes)
  core$warn("the figures by observed node are NA, because a parameter is too near the end of its range to give them")
  lapply(sampled$nodes, `*`, NA)
}

criterion <- function(monitor, sampled, run) {
  nodes <- sampled$nodes
  if (monitor$of_nodes == 2 && !anyNA(nodes$log_likelihood) && !all(is.finite(nodes$divergence))) {
    core$warn(paste(monitor$request, "is not finite, because the support of an observed node depends on unknowns,",
                    "or the node is a ddirch or is rare under its T(,)"))
  }
  if (monitor$type == "trace") return(array(nodes$penalty_trace, c(1L, iteration = sampled$count)))
  over_chains <- function(values) rowMeans(matrix(values, ncol = run$chains))
  array(switch(monitor$request, deviance = -2 * over_chains(nodes$log_likelihood), WAIC = over_chains(nodes$variance),
               pD = over_chains(nodes$divergence) / 2, popt = nodes$optimism))
}

dic.samples <- function(model, n.iter, thin = 1, type = "pD", ...) {
  run <- run_of(model)
  if (run$chains < 2) core$refuse("2 or more parallel chains required")
  type <- match.arg(type, c("pD", "popt"))
  load.module("dic", quiet = TRUE)
  means <- jags.samples(model, c("deviance", type), n.iter, thin, "mean", ...)
  by_node <- function(values) structure(c(unclass(values)), names = run$observed, class = "mcarray")
  structure(list(deviance = by_node(means$deviance), penalty = by_node(means[[type]]), type = type), class = "dic")
}

print.dic <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  totals <- c(sum(x$deviance), sum(x$penalty), sum(x$deviance, x$penalty))
  labels <- c("Mean deviance: ", "penalty", "Penalized deviance:")
  cat(paste(labels, vapply(totals, format, "", digits = digits), "\n"), sep = "")
  invisible(x)
}

diffdic <- function(dic1, dic2) {
  if (!identical(dic1$type, dic2$type)) core$refuse("the two have penalties of different types")
  nodes <- names(dic1$deviance)
  if (!setequal(nodes, names(dic2$deviance))) core$refuse("the two are of different observed nodes")
  penalised <- function(dic) (unclass(dic$deviance) + unclass(dic$penalty))[nodes]
  structure(penalised(dic1) - penalised(dic2), class = "diffdic")
}

`-.dic` <- function(e1, e2) diffdic(e1, e2)

print.diffdic <- function(x, ...) {
  cat("Difference: ", sum(x), "\nSample standard error: ", sqrt(length(x)) * stats::sd(x), "\n", sep = "")
  invisible(x)
}
