# R's values as the library takes them: doubles with their dimensions, or else the reason why not.

# The package bit64 keeps an integer in the bits of a double. It need not be loaded, as after readRDS.
from_integer64 <- function(value) {
  bytes <- writeBin(as.vector(unclass(value)), raw(), endian = "little")
  words <- matrix(readBin(bytes, "integer", length(bytes) / 2, size = 2, signed = FALSE, endian = "little"), 4)
  high <- (words[4, ] - 2^16 * (words[4, ] >= 2^15)) * 2^16 + words[3, ]
  low <- words[2, ] * 2^16 + words[1, ]
  ifelse(high == -2^31 & low == 0, NA_real_, high * 2^32 + low)
}

from_frame <- function(frame) {
  columns <- lapply(frame, function(column) if (length(dim(column)) <= 2) as_numbers(column))
  if (!any(vapply(columns, is.null, NA))) do.call(cbind, unname(columns))
}

holds_numbers <- function(value) {
  is.atomic(value) && !inherits(value, "booltype") && any(is.numeric(value), is.logical(value), is.factor(value))
}

# A factor becomes its codes, as in rjags, and a data frame a matrix. NULL for what holds no numbers.
as_numbers <- function(value) {
  if (is.data.frame(value)) return(from_frame(value))
  if (inherits(value, "integer64")) return(structure(from_integer64(value), dim = dim(value)))
  if (holds_numbers(value)) structure(as.double(unclass(value)), dim = dim(value))
}

# Only the library knows what the model uses, and it refuses a faulty value only then. It gets the names inside the
# value, in case the model's response is among them.
prepare_value <- function(value, is_repeated) {
  is_words <- is.character(value) || inherits(value, "manychain_text")
  numbers <- if (!is_words) as_numbers(value)
  if (!is_repeated && !is.null(numbers)) return(structure(numbers, levels = if (is.factor(value)) levels_of(value)))
  fault <- "is not numeric, logical or a factor"
  if (is.null(value)) fault <- "is NULL: to draw it on purpose, leave it out or give NA for each of its elements"
  if (is_repeated) fault <- "is given twice"
  members <- as.character(if (is.list(value)) names(unclass(value)))
  c(list(fault = fault, members = members[!is.na(members)]), if (is_words && !is_repeated) text_of(value))
}

without_na <- function(text) enc2utf8(replace(text, is.na(text), ""))

levels_of <- function(value) without_na(as.character(levels(value)))

# The library decides whether text is a factor, and gives it its codes.
text_of <- function(value) {
  list(text = structure(without_na(as.character(value)), dim = dim(value)), levels = levels_of(value))
}

# Text whose parts keep the labels of the whole, as those of a factor do.
as_whole_text <- function(text) structure(factor(text, unique(text)), class = c("manychain_text", "factor"))

# A fit is saved and shared, so it must not carry such text as the names of patients.
without_unused_text <- function(values, levels, groups) {
  for (name in setdiff(names(values), groups)) {
    if (is.list(values[[name]]) && !any(values[[name]][["text"]] %in% levels)) values[[name]][["text"]] <- NULL
    if (!any(attr(values[[name]], "levels") %in% levels)) attr(values[[name]], "levels") <- NULL
  }
  values
}

# From a named list or an environment, for `to_arrays` in C++.
prepare_values <- function(values) {
  values <- as.list(values)
  if (length(values) == 0) return(list())
  keys <- names(values)
  if (is.null(keys)) refuse("the data and the initial values need names such as `y` or `n.obs`")
  keys <- ifelse(is.na(keys) | keys == "", sprintf("element %d", seq_along(keys)), keys)
  kept <- !startsWith(keys, ".RNG") & !duplicated(keys)
  stats::setNames(Map(prepare_value, values[kept], keys[kept] %in% keys[duplicated(keys)]), keys[kept])
}
