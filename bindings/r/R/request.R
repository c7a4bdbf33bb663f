# A call's arguments as one plain list, which the C++ side reads and a fit keeps.

is_text <- function(value) is.character(value) && length(value) == 1 && !is.na(value)

new_request <- function(model, data, inits, monitor, flags, settings) {
  if (!is.null(monitor) && (!is.character(monitor) || anyNA(monitor))) {
    refuse('`monitor` takes names, such as c("alpha", "Y[1,2]")')
  }
  flagged <- parse_flags(flags)
  settings[names(flagged$settings)] <- flagged$settings
  settings <- prepare_settings(settings)
  data_files <- c(if (names_files(data)) data, flagged$data)
  inits_files <- c(if (names_files(inits)) inits, flagged$inits)
  c(model_source(model), list(
    data = prepare_values(c(if (!names_files(data)) values_in(data, "`data`"), flagged$set)),
    inits = if (names_files(inits)) list() else prepare_inits(inits, settings[["chains"]]),
    data_files = full_paths(data_files, "data"),
    inits_files = full_paths(inits_files, "inits"),
    monitor = as.character(c(monitor, flagged$monitor)),
    settings = settings
  ))
}

# Another process must be able to resume a checkpoint.
with_seed <- function(request) {
  if (is.null(request$settings[["seed"]]) && is.null(request$settings[["checkpoint"]])) {
    request$settings$seed <- as.double(sample.int(.Machine$integer.max, 1))
  }
  request
}

names_files <- function(value) is.character(value) && is.null(names(value))

# A fit may go on in another working directory.
full_paths <- function(files, argument) {
  files <- as.character(files)
  absent <- files[!file.exists(files)]
  if (length(absent) > 0) refuse("`", argument, "` takes a named list or names of files, but no file is ", absent[1])
  normalizePath(files)
}

values_in <- function(values, what) {
  if (!(is.null(values) || is.list(values) || is.environment(values) || is.atomic(values))) {
    refuse(what, " must be a named list, not of the class ", class(values)[1])
  }
  as.list(values)
}

# The chains fall into at most this many groups that share a start.
start_count <- 8

prepare_inits <- function(inits, chains) {
  if (is.function(inits)) {
    count <- min(start_count, suppressWarnings(as.double(chains)), na.rm = TRUE)
    inits <- lapply(seq_len(max(1, count)), call_inits, inits = inits)
  } else if (!is.list(inits) || !all(vapply(inits, is_set_of_values, NA))) {
    inits <- list(inits)
  }
  sets <- lapply(unname(inits), function(set) prepare_values(Filter(length, values_in(set, "each set of `inits`"))))
  Filter(length, sets)
}

is_set_of_values <- function(value) is.null(value) || (is.list(value) && !is.data.frame(value))

call_inits <- function(chain, inits) {
  arguments <- formals(inits)
  if ("chain" %in% names(arguments)) return(inits(chain = chain))
  lacking <- setdiff(names(arguments)[!nzchar(as.character(arguments))], "...")
  if (length(lacking) == 0) return(inits())
  # The function may never use such an argument, so it is at fault only if the call fails.
  tryCatch(inits(), error = function(error) {
    refuse("`inits` failed: ", conditionMessage(error), "\nhelp: to get the chain's number, rename its argument `",
           lacking[1], "` to `chain`")
  })
}
