\name{check_model}
\alias{check_model}
\alias{explain_model}
\title{Look at a Model without Sampling}
\description{
  \code{check_model} gives the errors and warnings that \code{\link{manychain}} would for the model, the data and the
  initial values. \code{explain_model} shows which update each node gets, and why.
}
\usage{
check_model(model, data = list(), inits = NULL, monitor = NULL, ...,
            flags = character())

explain_model(model, data = list(), inits = NULL, monitor = NULL, ...,
              flags = character(), what = "plan")
}
\arguments{
  \item{model, data, inits, monitor, flags}{As in \code{\link{manychain}}.}
  \item{...}{Its other arguments by name, such as \code{sampler}.}
  \item{what}{\code{"plan"}, or \code{"ir"} for the program of a sweep, or \code{"source"} for its C++.}
}
\value{\code{check_model} returns \code{TRUE} invisibly. \code{explain_model} returns text that prints as lines.}
\examples{
model <- "model { p ~ dbeta(1, 1)  y ~ dbin(p, 10) }"
check_model(model, list(y = 3))
explain_model(model, list(y = 3))
}
