# A run is the environment behind a model. It survives serialising, except for its `engine`.
#
# Sweeps are only owed until something first looks at the chains. All of them then serve as one warm-up, so the
# samplers are tuned during a script's burn-in too.

# Warm-up explores from this many starts. Afterwards half of them go on, if those hold the chains that were asked for.
explorers <- 16

# `inits` has a list for each chain that the script asked for. The others find their own starts.
new_run <- function(name, text, data, inits) {
  run <- list2env(list(name = name, text = text, data = data, chains = length(inits), sweeps = 0, owed = 0,
                       is_adapting = TRUE, has_moved = FALSE, generators = generators_of(inits), seed = seed_of(inits)),
                  parent = emptyenv())
  run$data_seed <- run$seed
  count <- explorers * ceiling(run$chains / explorers)
  run$count <- if (run$chains <= explorers / 2) explorers / 2 else count
  starts <- lapply(inits, initial_values)
  spare <- rep(list(list()), count - run$chains)
  warnings <- tryCatch(open_engine(run, c(starts, spare)), manychain_input_error = function(error) {
    if (length(spare) == 0 || all(lengths(starts) == 0)) stop(error)
    open_engine(run, rep_len(starts, count))
  })
  for (text in unique(sub(" \\(set [0-9]+\\)", "", warnings))) core$warn(text)
  run
}

# Returns the warnings on the input.
open_engine <- function(run, starts) {
  prepared <- lapply(starts, core$prepare_values)
  loaded <- core$rjags_load(run$name, paste(run$text, collapse = "\n"), core$prepare_values(run$data),
                            utils::head(prepared, explorers), run$data_seed)
  run$variables <- stats::setNames(loaded$variables, vapply(loaded$variables, `[[`, "", "name"))
  run$observed <- loaded$observed
  run$engine <- list(pointer = loaded$pointer, process = Sys.getpid(),
                     states = if (run$count > explorers) prepared else list())
  start_chains(run, 0)
  run$states <- core$rjags_states(loaded$pointer)
  loaded$warnings
}

start_chains <- function(run, warmup) {
  core$rjags_start(run$engine$pointer, run$seed, run$count, warmup, getOption("manychain.threads", 0),
                   run$engine$states)
}

# After serialising or a fork, new chains go on from the states. The tuning is lost, so they warm up again.
engine_of <- function(run) {
  if (identical(run$engine$pointer, methods::new("externalptr")) || run$engine$process != Sys.getpid()) {
    if (run$has_moved) {
      run$seed <- scrambled_seed(list(run$seed, run$sweeps))
      run$owed <- min(run$sweeps, 1000)
      run$has_moved <- FALSE
    }
    open_engine(run, run$states)
  }
  run$engine$pointer
}

# Calls `routine(engine, ...)` once the chains have been given the warm-up that they are owed.
move_chains <- function(run, routine, ..., progress = shows_progress()) {
  engine <- engine_of(run)
  if (!run$has_moved) start_chains(run, run$owed)
  run$has_moved <- TRUE
  run$owed <- 0
  result <- routine(engine, ..., progress)
  run$sweeps <- run$sweeps + result$sweeps
  run$states <- core$rjags_states(engine)
  if (result$interrupted) pass_on_interrupt()
  result
}

pass_on_interrupt <- function() {
  signalCondition(structure(list(), class = c("interrupt", "condition")))
  invokeRestart("abort")
}

shows_progress <- function(bar = getOption("jags.pb")) interactive() && !is.null(bar) && bar != "none"

is_adapting <- function(run) run$is_adapting

burn_in <- function(run, sweeps, progress = FALSE) {
  sweeps <- floor(sweeps)
  if (run$has_moved) engine_of(run)
  if (run$has_moved) {
    move_chains(run, core$rjags_advance, sweeps, progress = progress)
  } else {
    run$owed <- run$owed + sweeps
    run$sweeps <- run$sweeps + sweeps
  }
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
