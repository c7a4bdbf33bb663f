\name{update.manychain}
\alias{update.manychain}
\title{Go On with a Fit}
\description{
  Continues a fit's chains and keeps their draws, also after \code{\link{saveRDS}}. With no new goal, an interrupted fit
  goes on to the one it had, and a finished one doubles its effective sample size, or its \code{draws}.
}
\usage{
\method{update}{manychain}(object, ..., ess = NULL, draws = NULL, threads = NULL,
       backend = NULL, execute = NULL, output = NULL, coda = NULL,
       report = NULL, quantiles = NULL, summary = NULL,
       progress = interactive())
}
\arguments{
  \item{object}{A fit.}
  \item{...}{Must be empty.}
  \item{ess, draws}{A new goal, which counts the draws so far.}
  \item{threads, backend, execute, progress}{As in \code{\link{manychain}}.}
  \item{output, coda, report, summary}{Files to write. Those of the earlier call are left alone.}
  \item{quantiles}{Probabilities, in place of those of the earlier call.}
}
\value{A new fit.}
\examples{
fit <- manychain("model { p ~ dbeta(1, 1)  y ~ dbin(p, 10) }", list(y = 3), threads = 2)
update(fit)
}
