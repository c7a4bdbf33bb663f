\name{summary.manychain}
\alias{summary.manychain}
\alias{print.manychain}
\alias{plot.manychain}
\alias{coef.manychain}
\alias{confint.manychain}
\title{Summarise and Plot a Fit}
\description{
  Tables of the posterior, and traces with histograms. Quantiles other than the usual five and those that
  the run was asked for come from the saved draws.
}
\usage{
\method{print}{manychain}(x, digits = 3, rows = 20, ...)
\method{summary}{manychain}(object, variables = NULL, quantiles = NULL, labels = FALSE, ...)
\method{coef}{manychain}(object, variables = NULL, labels = TRUE, ...)
\method{confint}{manychain}(object, parm = NULL, level = 0.95, labels = TRUE, ...)
\method{plot}{manychain}(x, variables = head(x$parameters$name, 4), breaks = 40,
     ask = dev.interactive(), ...)
}
\arguments{
  \item{x, object}{A fit.}
  \item{digits}{Significant digits. R-hat has that many decimals, and at least three.}
  \item{rows}{The most rows to print.}
  \item{variables, parm}{Variables or parts of them, such as \code{"mu"}, \code{"mu[2:3]"}, \code{"Y[1,]"} or
    \code{"mu[north]"}, or positions. \code{NULL} stands for all.}
  \item{quantiles}{Probabilities. By default those that the run was asked for, or else 0.025, 0.25, 0.5, 0.75 and
    0.975.}
  \item{labels}{Whether an index that a factor stands for is named by its level, as in \code{mu[north]}.}
  \item{level}{The probability of the central interval.}
  \item{breaks}{As in \code{\link{hist}}.}
  \item{ask}{Whether to wait between pages.}
  \item{...}{Passed on to \code{\link{print}} or \code{\link{matplot}}.}
}
\value{
  \code{summary} gives a data frame with the mean, sd, quantiles, Monte Carlo standard error, effective sample size and
  R-hat. \code{coef} gives the means, and \code{confint} a matrix of two columns. The others return the fit invisibly.
}
\examples{
model <- "model {
  for (i in 1:length(weight)) { weight[i] ~ dnorm(mu[group[i]], 2) }
  for (k in 1:3) { mu[k] ~ dnorm(0, 0.01) }
}"
fit <- manychain(model, PlantGrowth, threads = 2)
summary(fit, "mu", quantiles = c(0.1, 0.9))
confint(fit)
plot(fit, "mu[ctrl]", col = "grey40")
}
