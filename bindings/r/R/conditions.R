# The conditions that the package signals. The C++ side calls `fail` too.

fail <- function(class, ...) {
  stop(errorCondition(paste0(...), class = c(class, "manychain_error")))
}

refuse <- function(...) fail("manychain_input_error", ...)

warn <- function(text, class = "manychain_warning") warning(warningCondition(text, class = class))

backticked <- function(names) toString(sprintf("`%s`", names))
