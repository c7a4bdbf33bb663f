\name{manychain}
\alias{manychain}
\alias{print.manychain}
\alias{summary.manychain}
\alias{plot.manychain}
\title{Sample the Posterior of a BUGS Model}
\description{
  Runs the \command{manychain} program, which chooses and tunes the samplers, warms up until the chains agree, and
  samples until every monitored mean has the wanted effective sample size.
}
\usage{
manychain(model, data = list(), inits = NULL, monitor = NULL, seed = 1, ess = NULL,
          chains = NULL, report = NULL, criteria = FALSE, flags = character(),
          progress = interactive(), program = Sys.getenv("MANYCHAIN", "manychain"))

\method{print}{manychain}(x, digits = 3, ...)
\method{summary}{manychain}(object, ...)
\method{plot}{manychain}(x, variables = head(x$parameters$name, 4), ...)
}
\arguments{
  \item{model}{A file name, the model's text, or a connection.}
  \item{data}{A named list of numbers, logicals, factors, arrays and data frames. \code{NA} is a missing value.
    What the model does not use may be anything.}
  \item{inits}{Optional initial values: a named list, a list of such lists, or a function that returns one.}
  \item{monitor}{Names such as \code{"alpha"} or \code{"Y[1,2]"}. By default, the scalars and small arrays.}
  \item{seed}{The same seed gives the same fit.}
  \item{ess}{The least effective sample size. By default, 4000.}
  \item{chains}{The number of chains. By default, to suit the machine and the model.}
  \item{report}{A file name for an HTML page with plots.}
  \item{criteria}{Whether to add DIC, WAIC and PSIS-LOO.}
  \item{flags}{More flags of the program, such as \code{c("--thin", "10")}.}
  \item{progress}{Whether to show progress.}
  \item{program}{The program's name or path.}
  \item{x, object}{A fit.}
  \item{digits}{Significant digits.}
  \item{variables}{The values whose traces and histograms are drawn.}
  \item{...}{Passed on to \code{print} or \code{matplot}.}
}
\value{
  A fit: a list with the keys of the program's JSON output, and some of the draws in \code{kept}. \code{summary} gives
  a data frame from all draws. \code{coda::as.mcmc.list} and \code{posterior::as_draws} give the kept ones.

  Errors have the class \code{manychain_input_error} or \code{manychain_machine_error}, and \code{manychain_error}. A
  run that has not converged gives a warning of the class \code{manychain_not_converged}.
}
\examples{
if (nzchar(Sys.which(Sys.getenv("MANYCHAIN", "manychain")))) {
  fit <- manychain("model { p ~ dbeta(1, 1)  y ~ dbin(p, 10) }", list(y = 3))
  print(fit)
}
}
