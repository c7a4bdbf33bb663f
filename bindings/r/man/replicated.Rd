\name{replicated}
\alias{replicated}
\alias{predict.manychain}
\title{Replicated Data}
\description{
  Fresh draws of the observed nodes, in the form that \pkg{bayesplot} takes. A fit that was made without \code{predict}
  is made again, with a message. To predict new cases, add them to the data with \code{NA} as their response, and
  monitor that.

  \code{bayesplot::pp_check(fit, variables, fun, ndraws = 50, ...)} hands evenly spaced draws to \code{fun}, by default
  \code{ppc_dens_overlay}.
}
\usage{
replicated(fit, variables = NULL)

\method{predict}{manychain}(object, variables = NULL, ...)
}
\arguments{
  \item{fit, object}{A fit.}
  \item{variables}{Observations, as in \code{\link{summary.manychain}}.}
  \item{...}{Must be empty.}
}
\value{
  \code{replicated} gives a list of the observed values \code{y} and the matrix \code{yrep}, as [draw, observation].
  \code{predict} gives the matrix alone.
}
\examples{
model <- "model {
  for (i in 1:length(y)) { y[i] ~ dpois(rate) }
  rate ~ dgamma(1, 0.1)
}"
fit <- manychain(model, list(y = c(discoveries)), predict = "posterior", threads = 2)
with(replicated(fit), mean(apply(yrep, 1, var) > var(y)))
}
