# A run is the environment behind a model. It survives serialising, except for its `engine`.
#
# Sweeps are only owed until something looks at the chains. Those before the first look then serve as one warm-up, so
# the samplers are tuned during a script's burn-in too.

# Warm-up explores from this many starts. Afterwards half of them go on, if those hold the chains that were asked for.
explorers <- 16
# Sweeps of tuning. Any that a script lacks are made and not counted.
least_tuning <- 200
ample_tuning <- 1000

# `inits` has a list for each chain that the script asked for. The others take those in turn: from starts of their own
# they would find the modes that the values were given to avoid, and spoil the tuning that all chains share.
new_run <- function(name, text, data, inits) {
  run <- list2env(list(name = name, text = text, data = data, chains = length(inits), sweeps = 0, owed = 0, tuned = 0,
                       is_adapting = TRUE, generators = generators_of(inits), seed = seed_of(inits)),
                  parent = emptyenv())
  run$data_seed <- run$seed
  count <- explorers * ceiling(run$chains / explorers)
  run$count <- if (run$chains <= explorers / 2) explorers / 2 else count
  starts <- rep_len(lapply(inits, Filter, f = length), count)
  groups <- lapply(split(starts, (seq_len(count) - 1) %/% explorers), open_engine, run = run)
  if (count > explorers) {
    run$states <- unlist(lapply(unname(groups), `[[`, "states"), recursive = FALSE)
    run$engine <- NULL
  }
  for (text in unique(sub(" \\(set [0-9]+\\)", "", field_of(groups, "warnings")))) core$warn(text)
  run
}

# New chains with new random numbers. Returns the warnings on the input, and states that are possible.
open_engine <- function(run, starts) {
  prepared <- lapply(starts, core$prepare_values)
  loaded <- core$rjags_load(run$name, paste(run$text, collapse = "\n"), core$prepare_values(run$data),
                            utils::head(prepared, explorers), run$data_seed)
  variables <- stats::setNames(loaded$variables, vapply(loaded$variables, `[[`, "", "name"))
  run$variables <- variables[names(variables) %in% words_of(run$text)]
  run$observed <- loaded$observed
  run$seed <- scrambled_seed(list(run$seed, run$sweeps))
  run$tuned <- 0
  run$engine <- list(pointer = loaded$pointer, process = Sys.getpid(),
                     states = if (length(starts) > explorers) prepared else list())
  start_chains(run, 0)
  run$states <- core$rjags_states(loaded$pointer)
  list(warnings = loaded$warnings, states = run$states)
}

start_chains <- function(run, warmup) {
  count <- if (length(run$engine$states) > 0) run$count else min(run$count, explorers)
  core$rjags_start(run$engine$pointer, run$seed, count, warmup, getOption("manychain.threads", 0), run$engine$states)
}

has_engine <- function(run) {
  identical(run$engine$process, Sys.getpid()) && !identical(run$engine$pointer, methods::new("externalptr"))
}

# After serialising or a fork the tuning is lost, and a short one gives way to a longer. New chains then go on from the
# states.
settle_owed <- function(run, progress) {
  if (!has_engine(run) || (run$tuned > 0 && run$tuned < min(run$owed, ample_tuning))) {
    run$owed <- max(run$owed, min(run$tuned, ample_tuning))
    open_engine(run, run$states)
  }
  if (run$tuned == 0) {
    start_chains(run, max(run$owed, least_tuning))
    run$tuned <- max(run$owed, least_tuning)
    run$owed <- 0
  } else if (run$owed > 0) {
    result <- core$rjags_advance(run$engine$pointer, run$owed, progress)
    run$owed <- run$owed - result$sweeps
    if (result$interrupted) pass_on_interrupt()
  }
}

# Calls `routine(engine, ...)`, which makes any warm-up that is due.
move_chains <- function(run, routine, ..., progress = shows_progress()) {
  settle_owed(run, progress)
  result <- routine(run$engine$pointer, ..., progress)
  run$sweeps <- run$sweeps + result$sweeps
  run$states <- core$rjags_states(run$engine$pointer)
  if (result$interrupted) pass_on_interrupt()
  result
}

pass_on_interrupt <- function() {
  signalCondition(structure(list(), class = c("interrupt", "condition")))
  invokeRestart("abort")
}

shows_progress <- function(bar = getOption("jags.pb")) interactive() && !is.null(bar) && bar != "none"

is_adapting <- function(run) run$is_adapting

burn_in <- function(run, sweeps) {
  run$owed <- run$owed + floor(sweeps)
  run$sweeps <- run$sweeps + floor(sweeps)
  NULL
}

# Of the chains that the script asked for.
states_of <- function(run, internal) {
  if (run$owed > 0) move_chains(run, core$rjags_advance, 0)
  lapply(seq_len(run$chains), function(chain) {
    values <- lapply(run$states[[chain]], function(value) replace(value, is.nan(value), NA))
    names(values) <- as.character(names(values))
    if (!internal) return(values)
    generator <- run$generators[chain]
    c(list(.RNG.state = generator_state(generator, list(run$seed, run$sweeps, chain))), values,
      list(.RNG.name = generator))
  })
}

# As `Variable::Role` numbers them.
roles <- c(undefined = 0, fixed = 1, observed = 2, unknown = 3, computed = 4)

variables_with <- function(run, role) Filter(function(variable) roles[[role]] %in% variable$roles, run$variables)
