# The arguments that stand for flags of `manychain run`. The library checks their values.

switch_settings <- c("criteria", "summed_criteria", "pointwise", "sum_out", "resume", "evidence", "refit", "separately")
word_settings <- c("predict", "method", "sampler", "scan", "backend", "execute", "array_order", "dialect")
path_settings <- c("output", "coda", "report", "summary", "checkpoint")
number_settings <- c("seed", "ess", "draws", "warmup", "chains", "thin", "keep_chains", "threads", "checkpoint_every",
                     "folds")
setting_names <- c(switch_settings, word_settings, path_settings, number_settings, "leave_out", "quantiles")

# That of `RunOptions`.
default_ess <- 4000

prepare_settings <- function(settings) {
  if (sum(nzchar(names(settings))) < length(settings)) refuse("the arguments after `monitor` need names")
  settings <- Filter(Negate(is.null), settings)
  if (all(c("ess", "draws") %in% names(settings))) refuse("give `ess` or `draws`, not both")
  Map(prepare_setting, settings, names(settings))
}

prepare_setting <- function(value, name) {
  if (is_text(value)) return(if (name %in% path_settings) path.expand(value) else value)
  if (name == "quantiles" && is.numeric(value)) as.vector(as_numbers(value)) else prepare_scalar(value, name)
}

prepare_scalar <- function(value, name) {
  number <- if (is.numeric(value) || is.logical(value)) as_numbers(value)
  if (length(number) != 1 || is.na(number)) refuse("`", name, "` takes one value that is not NA")
  is_switch <- is.logical(value) || (name %in% switch_settings && number %in% 0:1)
  if (is_switch) as.logical(number) else as.double(number)
}

# Returns the `settings`, and the values of the flags that may be repeated.
parse_flags <- function(flags) {
  if (!is.null(flags) && (!is.character(flags) || anyNA(flags))) refuse("`flags` takes the words of a command line")
  words <- unlist(lapply(flags, function(word) {
    if (grepl("^--[^=]+=", word)) c(sub("=.*", "", word), sub("^[^=]+=", "", word)) else word
  }))
  parsed <- list(settings = list(), set = list())
  while (length(words) > 0) {
    name <- flag_name(words[1])
    takes_value <- !name %in% c(switch_settings, "no_sum_out", "json", "progress")
    if (takes_value && length(words) == 1) refuse("in `flags`, ", words[1], " needs a value")
    parsed <- with_flag(parsed, name, if (takes_value) words[2] else TRUE)
    words <- words[-seq_len(1 + takes_value)]
  }
  parsed
}

flag_name <- function(word) {
  name <- chartr("-", "_", substring(word, 3))
  known <- c(setting_names, "data", "inits", "monitor", "set", "no_sum_out", "json", "progress")
  if (!startsWith(word, "--") || !name %in% known) refuse("`flags` has \"", word, "\", which is no flag of a run")
  name
}

with_flag <- function(parsed, name, value) {
  if (name %in% setting_names) parsed$settings[[name]] <- if (name %in% word_settings) tolower(value) else value
  if (name %in% c("data", "inits", "monitor")) parsed[[name]] <- c(parsed[[name]], value)
  if (name == "quantiles") parsed$settings$quantiles <- flagged_quantiles(value)
  if (name == "no_sum_out") parsed$settings$sum_out <- FALSE
  if (name == "set") parsed$set <- c(parsed$set, flagged_scalar(value))
  parsed
}

# The flag takes per cent.
flagged_quantiles <- function(text) {
  per_cent <- trimws(sub("%", "", strsplit(text, ",", fixed = TRUE)[[1]], fixed = TRUE))
  probabilities <- suppressWarnings(as.double(paste0(per_cent, "e-2")))
  if (anyNA(probabilities) || (max(probabilities) < 0.01 && !grepl("%", text, fixed = TRUE))) {
    refuse("in `flags`, --quantiles takes per cent, such as 5,50,95, not \"", text, "\"")
  }
  probabilities
}

flagged_scalar <- function(text) {
  number <- suppressWarnings(as.double(sub("^[^=]+=", "", text)))
  if (!grepl("=", text, fixed = TRUE) || is.na(number)) {
    refuse("in `flags`, --set takes a name and a number, such as N=20, not \"", text, "\"")
  }
  stats::setNames(list(number), sub("=.*", "", text))
}
