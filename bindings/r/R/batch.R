# One model for many data sets.

manychain_batch <- function(model, sets, split = NULL, rows = NULL, data = list(), inits = NULL, monitor = NULL, ...,
                            table = NULL, progress = interactive()) {
  if (!isTRUE(progress) && !isFALSE(progress)) refuse("`progress` takes TRUE or FALSE")
  if (!is.null(rows) && !is_text(rows)) refuse('`rows` takes one name, such as "N"')
  if (!is.null(table) && !is_text(table)) refuse("`table` takes the name of a file")
  request <- with_seed(new_request(model, data, inits, monitor, character(), list(...)))
  sets <- if (is.null(split)) listed_sets(sets) else split_sets(sets, split, request$text)
  prepared <- unname(Map(batch_set, sets, names(sets)))
  result <- native_batch(request, prepared, as.character(names(sets)), paste0(rows, ""), path.expand(paste0(table, "")),
                         progress)
  for (text in result$warnings) warn(text)
  warn_of_batch(result, names(sets))
  tidy_batch(result, as.character(names(sets)), request$settings[["seed"]])
}

listed_sets <- function(sets) {
  if (is.data.frame(sets)) refuse("`sets` is one data frame, so `split` must name the column to split it by")
  if (!is.list(sets) && !is.character(sets)) refuse("`sets` takes a list of data sets, or names of files")
  given <- if (is.null(names(sets))) character(length(sets)) else names(sets)
  others <- if (is.character(sets)) sets else as.character(seq_along(sets))
  stats::setNames(as.list(sets), ifelse(is.na(given) | given == "", others, given))
}

# In the order of a factor's levels, or else of first occurrence. Factors and text keep the codes of the whole.
split_sets <- function(frame, column, model_text) {
  if (!is.data.frame(frame)) refuse("with `split`, `sets` takes one data frame")
  if (!is_text(column) || sum(names(frame) == column) != 1) {
    refuse("`split` takes the name of one column, among ", backticked(names(frame)))
  }
  labels <- frame[[column]]
  if (anyNA(labels)) refuse("row ", which(is.na(labels))[1], " has no `", column, "`, and so is in no data set")
  if (!is.factor(labels)) labels <- factor(as.character(labels), unique(as.character(labels)))
  words <- strsplit(rawToChar(model_text), "[^A-Za-z0-9._]+", useBytes = TRUE)[[1]]
  frame <- as.data.frame(frame)[names(frame) != column | column %in% words]
  is_words <- names(frame) %in% words & vapply(frame, function(values) is.character(values) && is.null(dim(values)), NA)
  frame[is_words] <- lapply(frame[is_words], as_whole_text)
  base::split(frame, labels, drop = TRUE)
}

batch_set <- function(set, name) {
  if (names_files(set)) return(list(data = list(), files = path.expand(set), is_table = FALSE))
  if (is.null(set) || (is.atomic(set) && is.null(names(set)))) {
    refuse("the data set ", name, " must be a named list, a data frame or the name of a file")
  }
  list(data = prepare_values(values_in(set, paste("the data set", name))), files = character(),
       is_table = is.data.frame(set))
}

warn_of_batch <- function(result, names) {
  warn_of <- function(verdict, text, class) {
    places <- which(result$verdicts == verdict)
    if (length(places) == 0) return()
    warn(sprintf("%d of %d data sets %s; see the columns `verdict` and `message`. The first is %s:\n%s",
                 length(places), length(names), text, names[places[1]], result$messages[places[1]]), class)
  }
  warn_of("refused", "were refused", c("manychain_refused", "manychain_warning"))
  warn_of("not converged", "have not converged", "manychain_not_converged")
  if (result$interrupted) {
    warn(sprintf("the batch was interrupted: these are the first %d of %d data sets", length(result$verdicts),
                 length(names)), c("manychain_interrupted", "manychain_not_converged"))
  }
}

tidy_batch <- function(result, names, seed) {
  places <- result$positions + 1L
  or_na <- function(texts) replace(texts, texts == "", NA_character_)
  figures <- lapply(result$figures, function(column) replace(column, is.nan(column), NA_real_))
  table <- data.frame(data = names[places], variable = or_na(result$variables), label = or_na(result$labels),
                      stats::setNames(figures, result$figure_names), verdict = result$verdicts[places],
                      message = or_na(result$messages)[places], check.names = FALSE, stringsAsFactors = FALSE)
  structure(table, seed = seed, json = stats::setNames(result$json, names[seq_along(result$json)]))
}
