# Objects of the class jags.

jags.model <- function(file, data = NULL, inits, n.chains = 1, n.adapt = 1000, quiet = FALSE) {
  if (missing(data)) data <- NULL
  if (missing(inits)) inits <- NULL
  text <- model_lines(file)
  adapting <- whole_number(n.adapt, 0)
  name <- if (is.character(file) && !startsWith(file, tempdir())) file else "<model>"
  run <- new_run(name, text, given_data(data, text), inits_by_chain(inits, whole_number(n.chains)))
  if (!quiet) {
    unknowns <- sum(unlist(lapply(run$variables, `[[`, "roles")) == roles[["unknown"]])
    cat(sprintf("manychain, in place of JAGS: %d observed nodes and %d unknowns\n\n", length(run$observed), unknowns))
  }
  model <- as_model(run)
  if (adapting > 0) adapt(model, adapting)
  model
}

as_model <- function(run) {
  structure(class = "jags", list(
    ptr = function() run,
    data = function() data_of(run),
    model = function() run$text,
    state = function(internal = FALSE) states_of(run, internal),
    nchain = function() run$chains,
    iter = function() as.integer(run$sweeps),
    sync = function() invisible(),
    recompile = function() invisible(run$is_adapting <- FALSE)
  ))
}

run_of <- function(model) {
  run <- if (inherits(model, "jags")) model$ptr()
  if (!is.environment(run)) core$refuse("this is no model that `jags.model` has made after `use_as_rjags()`")
  run
}

# With what a data block has made, and without the constants that the model block defines.
data_of <- function(run) {
  is_data <- function(variable) !all(is.nan(variable$values))
  values <- lapply(Filter(is_data, run$variables), function(variable) {
    values <- replace(variable$values, is.nan(variable$values), NA)
    if (length(variable$extents) > 1) array(values, variable$extents) else values
  })
  stats::setNames(values, as.character(names(values)))
}

# Tuning takes the burn-in too and has a least length, so any adaptation at all is enough.
adapt <- function(object, n.iter, end.adaptation = FALSE, ...) {
  run <- run_of(object)
  if (run$is_adapting) burn_in(run, whole_number(n.iter, 0))
  is_complete <- !run$is_adapting || run$sweeps > 0
  if (end.adaptation) run$is_adapting <- FALSE
  invisible(is_complete)
}

update.jags <- function(object, n.iter = 1, by, progress.bar, ...) {
  invisible(burn_in(run_of(object), whole_number(n.iter)))
}

coef.jags <- function(object, chain = 1, ...) {
  states <- object$state()
  if (whole_number(chain) > length(states)) core$refuse("`chain` is ", chain, ", but there are ", length(states))
  states[[chain]]
}

variable.names.jags <- function(object, ...) names(run_of(object)$variables)

list.samplers <- function(object) {
  nodes <- lapply(variables_with(run_of(object), "unknown"), function(variable) {
    element_names(variable$name, variable$extents)[variable$roles == roles[["unknown"]]]
  })
  stats::setNames(nodes, rep("manychain::Automatic", length(nodes)))
}

print.jags <- function(x, ...) {
  cat("JAGS model:\n", x$model(), sep = "\n")
  is_whole <- !vapply(x$data(), anyNA, NA)
  if (any(is_whole)) cat("Fully observed variables:\n", names(which(is_whole)), "\n")
  if (!all(is_whole)) cat("Partially observed variables:\n", names(which(!is_whole)), "\n")
  invisible(x)
}
