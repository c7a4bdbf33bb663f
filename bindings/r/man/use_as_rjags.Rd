\name{use_as_rjags}
\alias{use_as_rjags}
\title{Run Scripts for rjags on manychain}
\description{
  After this call, \code{library(rjags)} and \code{rjags::} reach manychain, in this process and its workers, whether or
  not JAGS is installed. So do jagsUI, R2jags, runjags and other packages that are built on rjags.
}
\usage{
use_as_rjags(use = TRUE)
}
\arguments{
  \item{use}{\code{FALSE} undoes it.}
}
\details{
  It writes a small package named rjags into the temporary folder, and puts that first in \code{.libPaths()},
  \env{R_LIBS} and \env{PATH}. If rjags is loaded, it and the packages that use it are unloaded, and those that were
  attached are attached again.

  A script gets the chains, lengths and thinning that it asks for. Further chains run beside them, up to 8 or a
  multiple of 16, and a warning of the class \code{manychain_not_converged} says when they all do not agree. Seeds follow
  \code{.RNG.seed} and \code{.RNG.state}, and without those R's own generator. The option \code{manychain.threads} limits
  the threads of each model.
}
\value{
  Invisibly, whether it was in use before.
}
\examples{
if (requireNamespace("coda", quietly = TRUE)) {
  use_as_rjags()
  text <- textConnection("model { p ~ dbeta(1, 1)  y ~ dbin(p, 10) }")
  model <- getExportedValue("rjags", "jags.model")(text, list(y = 3))
  print(coef(model))
  use_as_rjags(FALSE)
}
}
