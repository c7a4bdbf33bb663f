# The files that cross between R and the program. Seventeen digits carry every bit of a double.

fail <- function(class, ...) {
  stop(errorCondition(paste0(...), class = c(class, "manychain_error")))
}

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

quoted <- function(names) encodeString(names, quote = '"')

numbers_text <- function(value) {
  numbers <- paste0("c(", paste(sprintf("%.17g", value), collapse = ", "), ")")
  if (length(dim(value)) > 1) sprintf("structure(%s, .Dim = c(%s))", numbers, toString(dim(value))) else numbers
}

# Only the program knows what the model uses. So a faulty value becomes a call, which it refuses only then. The call
# names what the value holds, in case the model's response is in there.
dump_entry <- function(value, name, is_repeated) {
  numbers <- as_numbers(value)
  if (!is_repeated && !is.null(numbers)) return(c(line = paste(quoted(name), "<-", numbers_text(numbers)), fault = NA))
  members <- if (is.list(value)) as.character(names(unclass(value)))
  fault <- "is not numeric, logical or a factor"
  if (is.null(value)) fault <- "is NULL: to draw it on purpose, leave it out or give NA for each of its elements"
  if (is_repeated) fault <- "is given twice"
  c(line = sprintf("%s <- unusable(%s)", quoted(name), toString(sprintf("%s = 0", quoted(members[!is.na(members)])))),
    fault = sprintf("`%s` %s", name, fault))
}

# Returns the file, with the fault of each line as an attribute, or NULL if there is nothing to write.
write_dump <- function(values, file) {
  values <- as.list(values)
  if (length(values) == 0) return(NULL)
  keys <- names(values)
  if (is.null(keys)) {
    fail("manychain_input_error", "the data and the initial values need names such as `y` or `n.obs`")
  }
  keys <- ifelse(is.na(keys) | keys == "", sprintf("element %d", seq_along(keys)), keys)
  kept <- !startsWith(keys, ".RNG")
  if (!any(kept)) return(NULL)
  entries <- mapply(dump_entry, values[kept], keys[kept], keys[kept] %in% keys[duplicated(keys)], USE.NAMES = FALSE)
  writeLines(enc2utf8(entries["line", ]), file, useBytes = TRUE)
  structure(file, faults = entries["fault", ])
}

# R's own words for the program's refusal of a faulty value, or else its message.
explained <- function(message, dumps) {
  for (dump in dumps) {
    faults <- attr(dump, "faults")
    is_meant <- startsWith(message, sprintf("%s:%d:", dump, seq_along(faults))) & !is.na(faults)
    if (any(is_meant) && grepl("cannot call `unusable`", message, fixed = TRUE)) return(faults[is_meant])
  }
  message
}

# As [iteration, chain, variable]. R's own reader of numbers can be off by a bit, and that of jsonlite is not.
read_draws <- function(file) {
  lines <- readLines(file)
  about <- startsWith(lines, "#")
  header <- scan(text = lines[!about][1], what = "", sep = ",", quiet = TRUE)
  cells <- gsub("(-?Inf|NaN)", '"\\1"', paste(lines[!about][-1], collapse = ","))
  table <- matrix(jsonlite::fromJSON(paste0("[", cells, "]")), ncol = length(header), byrow = TRUE)
  draws <- array(as.double(table[, -(1:3)]), c(max(table[, 2]), max(table[, 1]), length(header) - 3),
                 list(iteration = NULL, chain = NULL, variable = header[-(1:3)]))
  list(draws = draws, thin = as.numeric(sub("# thin: ", "", grep("^# thin: ", lines, value = TRUE))))
}
