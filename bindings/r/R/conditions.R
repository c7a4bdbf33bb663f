# The conditions that the package signals. The C++ side calls `fail` and `show_during_run`.

fail <- function(class, ...) {
  stop(errorCondition(paste0(...), class = c(class, "manychain_error")))
}

refuse <- function(...) fail("manychain_input_error", ...)

warn <- function(text, class = "manychain_warning") warning(warningCondition(text, class = class))

# A user's handler of messages runs outside the run's own handler of Ctrl-C, which must therefore wait.
show_during_run <- function(text) suspendInterrupts(message(text, appendLF = FALSE))

backticked <- function(names) toString(sprintf("`%s`", names))
