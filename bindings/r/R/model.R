# A model in any of its forms, as a name for messages and the bytes of its text.

model_source <- function(model) {
  if (is.function(model) && !is.primitive(model)) model <- paste("model", code_as_text(body(model)))
  if (inherits(model, "{")) model <- paste0("nimbleCode(", code_as_text(model), ")")
  if (inherits(model, "connection")) model <- readLines(model, warn = FALSE)
  if (!is.character(model) || length(model) == 0 || anyNA(model)) {
    refuse("`model` takes the name of a file, the model's text, a connection, a function or NIMBLE's code")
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

code_as_text <- function(code) {
  relations <- if (inherits(code, "{")) code else call("{", code)
  text_of <- function(code, control) paste(deparse(code, width.cutoff = 500, control = control), collapse = "\n")
  exact <- text_of(relations, "digits17")
  # Messages quote this text, so 0.1 should not read 0.10000000000000001 without need.
  short <- text_of(relations, NULL)
  if (text_of(str2lang(short), "digits17") == exact) short else exact
}
