manychain <- function(...) {
  result <- processx::run(Sys.getenv("MANYCHAIN"), c(..., "--json"))
  jsonlite::fromJSON(result$stdout)
}
read_csv_draws <- function(file) read.csv(file, comment.char = "#", check.names = FALSE)
expect_close <- function(found, expected, tolerance = 1e-8) {
  verdict <- all.equal(as.numeric(unlist(found)), as.numeric(unlist(expected)), tolerance = tolerance, countEQ = FALSE)
  if (!isTRUE(verdict)) stop(deparse(substitute(found)), ": ", verdict)
}
