# The files that cross between R and the program. Seventeen digits carry every bit of a double.

fail <- function(class, ...) {
  stop(errorCondition(paste0(...), class = c(class, "manychain_error")))
}

# A factor becomes its codes, as in rjags.
as_numbers <- function(value, name) {
  if (is.data.frame(value) && !any(vapply(value, is.character, NA))) value <- data.matrix(value)
  if (!is.numeric(value) && !is.logical(value) && !is.factor(value)) {
    fail("manychain_input_error", "`", name, "` is not numeric, logical or a factor")
  }
  structure(as.double(unclass(value)), dim = dim(value))
}

dump_line <- function(value, name) {
  value <- as_numbers(value, name)
  numbers <- paste0("c(", paste(sprintf("%.17g", value), collapse = ", "), ")")
  if (length(dim(value)) > 1) numbers <- sprintf("structure(%s, .Dim = c(%s))", numbers, toString(dim(value)))
  sprintf('"%s" <- %s', name, numbers)
}

write_dump <- function(values, file) {
  values <- as.list(values)
  if (length(values) > 0 && (is.null(names(values)) || !all(grepl("^[[:alpha:].][[:alnum:]._]*$", names(values))))) {
    fail("manychain_input_error", "every element of the data and the initial values needs a name such as `y` or `n.obs`")
  }
  values <- values[lengths(values) > 0 & !startsWith(as.character(names(values)), ".RNG")]
  if (length(values) == 0) return(NULL)
  writeLines(unlist(Map(dump_line, values, names(values))), file)
  file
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
