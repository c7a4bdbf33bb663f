# The model, data and initial values, as rjags takes them.

whole_number <- function(value, least = 1) {
  if (!is.numeric(value) || length(value) != 1 || !isTRUE(value >= least && value <= 1e9)) {
    core$refuse("`", deparse(substitute(value)), "` takes a number from ", least, " to 1e9")
  }
  as.integer(value)
}

model_lines <- function(file) {
  if (is.character(file) && !(length(file) == 1 && core$is_file(file))) {
    core$refuse("Cannot open model file \"", file[1], "\"")
  }
  if (!is.character(file) && !inherits(file, "connection")) core$refuse("`file` takes a file's name or a connection")
  readLines(file, warn = FALSE)
}

words_of <- function(text) unlist(strsplit(sub("#.*", "", text, useBytes = TRUE), "[^[:alnum:]._]+", useBytes = TRUE))

# NULL and empty values count as left out. Of an environment, only the numbers that the model names count.
given_data <- function(data, text) {
  if (is.environment(data)) data <- Filter(is.numeric, mget(intersect(words_of(text), ls(data)), data))
  if (!is.null(data) && !is.list(data)) core$refuse("`data` takes a list or an environment")
  lapply(Filter(length, as.list(data)), with_text_as_numbers)
}

with_text_as_numbers <- function(value) {
  if (is.factor(value)) return(core$as_numbers(value))
  if (!is.character(value)) return(value)
  numbers <- suppressWarnings(as.double(value))
  if (identical(is.na(numbers), c(unname(is.na(value))))) structure(numbers, dim = dim(value)) else value
}

inits_by_chain <- function(inits, chains) {
  if (is.function(inits)) {
    takes_chain <- "chain" %in% names(formals(inits))
    inits <- lapply(seq_len(chains), function(chain) if (takes_chain) inits(chain = chain) else inits())
  } else if (length(inits) == 0 || !all(vapply(inits, is_list_or_null, NA))) {
    inits <- rep(list(inits), chains)
  }
  if (length(inits) != chains) core$refuse("`inits` has ", length(inits), " lists, but `n.chains` is ", chains)
  if (!all(vapply(inits, is_list_or_null, NA))) core$refuse("`inits` takes a list, a list of lists or a function")
  lapply(unname(inits), as.list)
}

is_list_or_null <- function(value) is.null(value) || is.list(value)

read.jagsdata <- function(file) {
  values <- new.env(parent = baseenv())
  for (assignment in parse(file)) eval(assignment, values)
  as.list(values, sorted = TRUE)
}

# WinBUGS fills arrays by row.
read.bugsdata <- function(file) {
  lapply(eval(parse(file), baseenv()), function(value) {
    if (length(dim(value)) > 1) aperm(array(value, rev(dim(value)))) else value
  })
}

read.data <- function(file, format = c("jags", "bugs")) {
  if (match.arg(format) == "jags") read.jagsdata(file) else read.bugsdata(file)
}
