\name{compare_fits}
\alias{compare_fits}
\alias{log_likelihoods}
\title{Compare Models}
\description{
  Ranks fits of the same observations by leave-one-out cross-validation and by the evidence, or gives their pointwise
  log likelihoods.
  \code{loo::loo} and \code{loo::waic} take a fit too. A fit that was made without \code{criteria = TRUE} is made again,
  with a message, unless all the fits to compare have \code{evidence = TRUE}.
}
\usage{
compare_fits(...)

log_likelihoods(fit, variables = NULL, by_chain = FALSE)
}
\arguments{
  \item{...}{Two or more fits that have converged, which may be named.}
  \item{fit}{A fit.}
  \item{variables}{Observations, as in \code{\link{summary.manychain}}.}
  \item{by_chain}{Whether to give [iteration, chain, observation] in place of [draw, observation].}
}
\value{
  \code{compare_fits} gives a data frame from best to worst, with \code{elpd_loo}, its \code{difference} from the best,
  and \code{se_difference}. If all fits have a \code{cross_validation}, \code{elpd_cv} takes the place of
  \code{elpd_loo}. Fits with the evidence give \code{log_evidence} and \code{log_bayes_factor}, each with its
  \code{_mcse}, and \code{probability}. \code{log_likelihoods} gives a matrix or an array.
}
\examples{
model <- "model {
  for (i in 1:length(y)) { y[i] ~ dnorm(mu, tau) }
  mu ~ dnorm(0, 0.01)
}"
fit_for <- function(tau) {
  manychain(model, list(y = PlantGrowth$weight, tau = tau), criteria = TRUE, threads = 2)
}
compare_fits(narrow = fit_for(2), wide = fit_for(0.2))
}
