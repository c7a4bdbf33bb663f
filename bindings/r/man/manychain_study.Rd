\name{manychain_study}
\alias{manychain_study}
\alias{simulate_data}
\alias{print.manychain_study}
\title{Simulate Data, and Study How Well They Are Fitted}
\description{
  \code{simulate_data} draws data sets from a model. \code{manychain_study} also fits them, and sets the estimates
  against the truth.
}
\usage{
simulate_data(model, data = list(), sets = 1, at = NULL, response = NULL,
              monitor = NULL, seed = NULL, dialect = NULL, array_order = NULL)

manychain_study(model, data = list(), sets, at = NULL, response = NULL,
                inits = NULL, monitor = NULL, ..., table = NULL,
                progress = interactive())
}
\arguments{
  \item{model, inits, monitor, seed, dialect, array_order, progress}{As for \code{\link{manychain}}.}
  \item{data}{The design, in any form that \code{\link{manychain}} takes. Responses in it are replaced, and their
    missing values stay missing.}
  \item{sets}{The number of data sets.}
  \item{at}{True values of \code{~} nodes, as a named list or names of files. The others are drawn given them.}
  \item{response}{The names of the variables to draw as data. By default, the \code{~} nodes that have data, or else
    those that no other depends on.}
  \item{...}{Arguments of \code{\link{manychain}}, such as \code{ess}, \code{seed}, \code{report} and
    \code{checkpoint}.}
  \item{table}{A file name, to write each fit's summary as CSV.}
}
\value{
  \code{simulate_data} gives a list. Its \code{data} is a list of data sets, as \code{\link{manychain_batch}} takes it,
  and its \code{truth} is a data frame with a row for each.

  \code{manychain_study} gives a list with the keys of the command line's JSON, which prints as a table. Its
  \code{parameters} is a data frame with each one's \code{bias}, \code{rmse}, \code{coverage50}, \code{coverage95} and
  \code{ranks}. It warns if any fit was refused or has not converged, or if ranks are not uniform.
}
\seealso{\code{\link{manychain}}, \code{\link{manychain_batch}}}
\examples{
model <- "model { for (i in 1:N) { y[i] ~ dpois(rate) }  rate ~ dgamma(2, 0.5) }"
simulate_data(model, list(N = 5), at = list(rate = 3))$data[[1]]
manychain_study(model, list(N = 5), sets = 50, ess = 400, threads = 2)
}
