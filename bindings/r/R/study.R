# Data that are drawn from a model, and simulation studies.

simulate_data <- function(model, data = list(), sets = 1, at = NULL, response = NULL, monitor = NULL, seed = NULL,
                          dialect = NULL, array_order = NULL) {
  request <- with_seed(new_request(model, data, NULL, monitor, character(), mget(c("seed", "dialect", "array_order"))))
  result <- native_simulate(request, new_simulation(at, response), count_of_sets(sets))
  for (text in result$warnings) warn(text)
  truth <- matrix(result$truth, length(result$data), byrow = TRUE, dimnames = list(NULL, result$names))
  list(data = result$data, truth = as.data.frame(truth), seed = request$settings[["seed"]])
}

manychain_study <- function(model, data = list(), sets, at = NULL, response = NULL, inits = NULL, monitor = NULL, ...,
                            table = NULL, progress = interactive()) {
  if (!isTRUE(progress) && !isFALSE(progress)) refuse("`progress` takes TRUE or FALSE")
  if (!is.null(table) && !is_text(table)) refuse("`table` takes the name of a file")
  request <- with_seed(new_request(model, data, inits, monitor, character(), list(...)))
  result <- native_study(request, new_simulation(at, response), count_of_sets(if (!missing(sets)) sets),
                         path.expand(paste0(table, "")), progress)
  study <- jsonlite::parse_json(result$json, simplifyVector = TRUE)
  for (text in result$warnings) warn(text)
  warn_of_study(study)
  structure(study, table = result$table, class = "manychain_study")
}

warn_of_study <- function(study) {
  classes <- c(if (study$interrupted) "manychain_interrupted", if (study$refused > 0) "manychain_refused",
               if (study$interrupted || study$not_converged > 0) "manychain_not_converged", "manychain_warning")
  if (length(study$warnings) > 0) warn(paste(study$warnings, collapse = "\n  "), classes)
}

print.manychain_study <- function(x, ...) {
  cat(attr(x, "table"))
  invisible(x)
}

count_of_sets <- function(sets) {
  if (!is.numeric(sets) || length(sets) != 1 || is.na(sets)) refuse("`sets` takes the number of data sets")
  as.double(sets)
}

new_simulation <- function(at, response) {
  if (!is.null(response) && (!is.character(response) || anyNA(response))) refuse('`response` takes names, such as "y"')
  list(files = full_paths(if (names_files(at)) at, "at"),
       values = prepare_values(if (!names_files(at)) values_in(at, "`at`")), response = as.character(response))
}
