\name{variable_draws}
\alias{variable_draws}
\alias{as.array.manychain}
\alias{as.matrix.manychain}
\alias{as.data.frame.manychain}
\title{The Saved Draws of a Fit}
\description{
  The draws by variable, or as one table. \code{coda::as.mcmc.list}, \code{coda::as.mcmc} and \code{posterior::as_draws}
  take a fit too, with \code{variables} and \code{labels}. \code{as.mcmc} stacks the chains, so use \code{as.mcmc.list}
  for diagnostics.
}
\usage{
variable_draws(fit, variables = NULL, by_chain = FALSE)

\method{as.array}{manychain}(x, variables = NULL, labels = FALSE, ...)
\method{as.matrix}{manychain}(x, variables = NULL, labels = FALSE, ...)
\method{as.data.frame}{manychain}(x, row.names = NULL, optional = FALSE,
              variables = NULL, labels = FALSE, ...)
}
\arguments{
  \item{fit, x}{A fit.}
  \item{variables, labels}{As in \code{\link{summary.manychain}}.}
  \item{by_chain}{Whether the first two extents are the iteration and the chain, in place of one for the draw.}
  \item{row.names}{As in \code{\link{as.data.frame}}.}
  \item{optional, ...}{Ignored.}
}
\value{
  \code{variable_draws} gives a list with an array for each variable, whose first extent is the draw. The others span
  the monitored indices and are named by the levels of a factor that indexes them. Elements that were not monitored are
  \code{NA}.

  \code{as.array} gives [iteration, chain, variable]. \code{as.matrix} and \code{as.data.frame} give a row for each
  draw, chain after chain, and the frame ends in \code{.chain}, \code{.iteration} and \code{.draw}.
}
\examples{
model <- "model {
  for (i in 1:length(weight)) { weight[i] ~ dnorm(mu[group[i]], 2) }
  for (k in 1:3) { mu[k] ~ dnorm(0, 0.01) }
}"
mu <- variable_draws(manychain(model, PlantGrowth, threads = 2))$mu
mean(mu[, "trt2"] > mu[, "ctrl"])
}
