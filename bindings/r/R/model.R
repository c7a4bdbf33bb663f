# A model in any of its forms, as a name for messages and the bytes of its text.

model_source <- function(model) {
  if (is.function(model) && !is.primitive(model)) model <- function_as_model(model)
  if (inherits(model, "connection")) model <- readLines(model, warn = FALSE)
  if (!is.character(model) || length(model) == 0 || anyNA(model)) {
    refuse("`model` takes the name of a file, the model's text, a connection or a function")
  }
  if (is_path(model)) return(read_model(model))
  list(name = "<model>", text = charToRaw(paste(enc2utf8(model), collapse = "\n")))
}

is_path <- function(text) length(text) == 1 && (is_file(text) || !grepl("{", text, fixed = TRUE, useBytes = TRUE))

# Text that is too long for a path gives a warning.
is_file <- function(path) suppressWarnings(utils::file_test("-f", path))

read_model <- function(file) {
  if (!is_file(file) || file.access(file, 4) != 0) refuse("cannot read the file \"", file, "\" that `model` names")
  list(name = file, text = readBin(file, "raw", file.size(file)))
}

function_as_model <- function(model) {
  relations <- as_block(body(model))
  text_of <- function(code, control) paste(deparse(code, width.cutoff = 500, control = control), collapse = "\n")
  exact <- text_of(relations, "digits17")
  # Messages quote this text, so 0.1 should not read 0.10000000000000001 without need.
  short <- text_of(relations, NULL)
  text <- if (text_of(str2lang(short), "digits17") == exact) short else exact
  # R cannot parse `dnorm(0, 1) T(0, )`, so a function has `%_%` between the two.
  paste("model", gsub(" %_% ", " ", text, fixed = TRUE))
}

# BUGS needs the braces that R lets a function or a loop leave out.
as_block <- function(code) {
  statements <- if (inherits(code, "{")) as.list(code)[-1] else list(code)
  as.call(c(as.name("{"), lapply(statements, function(statement) {
    if (inherits(statement, "for")) statement[[4]] <- as_block(statement[[4]])
    statement
  })))
}
