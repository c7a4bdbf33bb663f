# The R session of a page. See `Interpreter` in sessions.py.
local({
  missing_package <- function(file) {
    code <- readLines(file, encoding = "UTF-8")
    named <- regmatches(code, gregexpr("(?<=library\\()[[:alnum:].]+|[[:alnum:].]+(?=::)", code, perl = TRUE))
    Find(function(name) !nzchar(system.file(package = name)), c("manychain", unlist(named)))
  }

  run <- function(file) {
    status <- 0
    # tryCatch would lose the rest of the fence at a warning.
    withCallingHandlers(source(file, print.eval = TRUE, encoding = "UTF-8"),
                        manychain_not_converged = function(condition) status <<- 3)
    status
  }

  failed <- function(error) {
    cat("Error:", conditionMessage(error), "\n")
    1
  }

  options(warn = 1, width = 120)
  set.seed(1)
  requests <- file("stdin", "r")
  while (length(file <- readLines(requests, 1)) > 0) {
    absent <- missing_package(file)
    answer <- if (is.null(absent)) tryCatch(run(file), error = failed) else paste("R's", absent)
    cat("\x1e", answer, "\n")
    flush(stdout())
  }
})
